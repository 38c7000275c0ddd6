"""`keras_load`: load a Keras file, a SavedModel or weights as a Keras model, and call that."""

from __future__ import annotations

import inspect
import os
from collections import Counter
from dataclasses import replace
from typing import Any, Callable, Collection, NamedTuple

import tensorflow as tf

from ..data.calls import FORMS, Call, Caller, WithWeights, read_rules
from ..data.tensors import Value
from ..formats import KERAS, MAIN_SIGNATURE, SAVED_MODEL, WEIGHTS, entry_points, keras_config
from ..job import Broken, Job
from ..messages import Reading, Tap, TensorSpec, Using
from ..tensorflow import building, calling, compat, custom_objects, probes

#: This file is among the calls if the writer could restore the model's loss and optimizer too.
COMPILES = "compiles"
#: Each release of Keras makes its own graph of a model, so a tensor in it has no lasting name.
KEEPS_NAMES = False
_CALLS_IN_EACH_FORM = 16
_TRACED: dict[str, _Traced] = {}


class Opened(NamedTuple):
    """A loaded model, and how it is called."""

    model: Any
    #: None for a SavedModel, whose signature names its inputs and outputs.
    ends: keras_config.Ends | None
    #: If a function of the user's has made the model, what that returned.
    made: building.Made | None = None

    def given(self, inputs: dict[str, Any], form: str = "") -> Any:
        """The inputs as a list or as a dict, or else in the structure that the model has."""
        if self.ends is None:
            return next(iter(inputs.values())) if len(inputs) == 1 else inputs
        listed = [inputs[key] for key in self.ends.inputs]
        if form in ("list", "dict"):
            return listed if form == "list" else dict(zip(self.ends.inputs, listed))
        if self.made:
            return tf.nest.pack_sequence_as(self.made.structure, listed)
        is_graph = len(listed) > 1 or isinstance(building.input_of(self.model), dict)
        return tf.nest.pack_sequence_as(self.model.input, listed) if is_graph else listed[0]

    def __call__(self, given: Any) -> Any:
        takes_the_mode = self.ends and building.is_keras(self.model)
        return self.model(given, training=False) if takes_the_mode else self.model(given)


def opener(job: Job[Any], with_ends: bool = True) -> Callable[[bool], Opened]:
    """Do our own part of loading. The returned function does Keras's, and takes `compile`."""
    compat.enable_eager()
    path, kind = calling.model_path(job), job.model.format
    ends = _ends(job) if with_ends and kind not in (SAVED_MODEL.name, WEIGHTS.name) else None
    imported, options = custom_objects.imported(job), {}
    if "safe_mode" in inspect.signature(tf.keras.models.load_model).parameters:
        options["safe_mode"] = job.model.safe_mode
    compat.keep_whole_tracebacks()  # again, now that Keras is imported
    path = compat.for_keras(path, job.scratch)

    def open_(compile: bool) -> Opened:
        if kind == WEIGHTS.name:
            made = building.make(job)
            building.restore(made, path)
            return Opened(made.model, made.ends, made)
        custom = {**custom_objects.pickled(job), **imported} or None
        return Opened(tf.keras.models.load_model(path, custom, compile, **options), ends)

    return open_


def load(job: Job[Using]) -> Caller:
    keys = sorted(key for key, rule in read_rules(job.inputs["calls"]).items() if not rule.tap)
    could = os.path.exists(os.path.join(job.inputs["calls"], COMPILES))
    wanted = job.args.options.get("compile", True)
    calling.set_up(job)
    open_ = opener(job, bool(job.args.signature))
    job.phase("load")
    opened = open_(could and wanted)
    if wanted and not could and _was_compiled_with_xla(job):
        opened.model.compile(jit_compile=True)
    return _caller(job, opened, keys)


def _caller(job: Job[Any], opened: Opened, keys: list[str]) -> Caller:
    made: Counter[str] = Counter()
    model = opened.model

    def call(form: str, inputs: dict[str, Any]) -> dict[str, Any]:
        given = opened.given(inputs, form)
        made[form] += 1
        returned = (
            _predict(model, given, made[form] <= _CALLS_IN_EACH_FORM) if form else opened(given)
        )
        if opened.ends:
            return _named(returned, opened.ends)
        return calling.named(returned, keys, getattr(model, "output_names", None) or ())

    def caller(one: Call) -> dict[str, Value]:
        if one.signature:  # Keras restores none of a SavedModel's other signatures
            return {}
        return calling.as_caller(job, lambda **inputs: call(one.form, inputs))(one)

    return WithWeights(caller, lambda: getattr(model, "weights", None) or model.variables)


def _predict(model: Any, given: Any, whole: bool) -> Any:
    """`predict_on_batch` runs the same function, and spares a dataset `predict`'s slow start."""

    def array(tensor: Any) -> Any:
        return tensor.numpy() if hasattr(tensor, "numpy") and tensor.dtype != tf.string else tensor

    arrays = tf.nest.map_structure(array, given)
    if not whole:
        return model.predict_on_batch(arrays)
    return model.predict(arrays, batch_size=tf.nest.flatten(arrays)[0].shape[0], verbose=0)


def in_each_form(job: Job[Any], calls: list[Call]) -> list[Call]:
    """The calls through `predict`, and the first of them in each other way that works here."""
    forms = ["predict", ""]
    if job.model.format != SAVED_MODEL.name:
        traced = _trace(job)
        caller, inputs = _caller(job, traced.opened, []), dict.fromkeys(traced.ends.inputs)
        is_dict = isinstance(traced.opened.given(inputs), dict)
        tried = ["dict"] if is_dict else ["list", "dict"] if len(traced.ends.inputs) > 1 else []
        forms = [form for form in tried if _works(caller, calls[0], form)]
        forms = [*(forms or (["predict"] if _works(caller, calls[0], "predict") else [])), ""]
    first = calls[:_CALLS_IN_EACH_FORM]
    others = [
        replace(one, outputs={}, stated=(), recorded=False, labels={}, form=form)
        for form in forms[1:]
        for one in first
    ]
    return [*(replace(call, form=forms[0]) for call in calls), *others]


def _works(caller: Caller, call: Call, form: str) -> bool:
    try:
        caller(Call(call.inputs, form=form))
    except Exception as error:
        print(f"{FORMS[form]} is left out, since it fails here: {error}")
        return False
    return True


def outline(job: Job[Reading]) -> Any:
    """Trace a Keras file into a meta graph, from which its outputs and their rules are read."""
    traced = _trace(job)
    concrete, meta = traced.concrete, tf.compat.v1.MetaGraphDef()
    meta.graph_def.CopyFrom(concrete.graph.as_graph_def())
    _fold_fixed_sizes(meta.graph_def, concrete.graph)
    signature = meta.signature_def[MAIN_SIGNATURE]
    for (key, spec), tensor in zip(traced.ends.inputs.items(), concrete.inputs):
        entry_points.describe_tensor(signature.inputs[key], tensor.name, spec)
    for key, tensor in concrete.structured_outputs.items():
        if not isinstance(tensor, tf.Tensor):
            raise Broken(f"the output '{key}' is not dense; check the model as a SavedModel")
    for key, tensor in zip(sorted(concrete.structured_outputs), concrete.outputs):
        shape = None if tensor.shape.rank is None else tensor.shape.as_list()
        spec = TensorSpec(tensor.dtype.name, shape)
        entry_points.describe_tensor(signature.outputs[key], tensor.name, spec)
    return meta


def _fold_fixed_sizes(definition: Any, graph: Any) -> None:
    """Make a constant of each size that the model fixes, since no input can turn a branch on it."""
    for node in definition.node:
        if node.op == "StridedSlice" and node.attr["shrink_axis_mask"].i == 1:
            shape, begin, *_ = graph.get_operation_by_name(node.name).inputs
            axis, sizes = (
                tf.get_static_value(begin),
                shape.op.type == "Shape" and shape.op.inputs[0].shape,
            )
            is_known = axis is not None and axis.size == 1 and sizes
            size = sizes.as_list()[axis[0]] if is_known else None
            if size is not None:
                node.CopyFrom(tf.compat.v1.NodeDef(name=node.name, op="Const"))
                node.attr["dtype"].type = shape.dtype.as_datatype_enum
                node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(size, shape.dtype))


def watch(
    job: Job[Reading], taps: Collection[Tap], report: probes.Report, compiled: bool
) -> Caller:
    """Run the graph that `outline` traced, from the state that the model was loaded with."""
    traced = _trace(job)
    for variable, value in traced.state:
        variable.assign(value)
    function = probes.edited_function(traced.concrete, probes.editor(taps, report, compiled))
    keys = sorted(traced.concrete.structured_outputs)

    def call(**inputs: Any) -> dict[str, Any]:
        return dict(zip(keys, function(*(inputs[key] for key in traced.ends.inputs))))

    return calling.as_caller(job, call)


class _Traced(NamedTuple):
    opened: Opened
    ends: keras_config.Ends
    concrete: Any
    #: The variables that a call may change, each with the value that it was loaded with.
    state: list[tuple[Any, Any]]


def _trace(job: Job[Any]) -> _Traced:
    """Load and trace a Keras file, once in a job.

    People load such a file with its loss and optimizer, which is Keras's default, if that works.
    So the readers are held to that exactly when it works here.
    """
    if job.scratch in _TRACED:
        return _TRACED[job.scratch]
    open_ = opener(job)
    try:
        opened = open_(True)
        open(os.path.join(job.scratch, COMPILES), "w").close()
    except Exception as error:
        print(f"Loading with compile=False, since the default failed: {error}")
        opened = open_(False)
    ends = opened.ends
    assert ends is not None

    def call(*given: Any) -> dict[str, Any]:
        return _named(opened(opened.given(dict(zip(ends.inputs, given)))), ends)

    specs = [tf.TensorSpec(spec.shape, spec.dtype) for spec in ends.inputs.values()]
    concrete = tf.function(call).get_concrete_function(*specs)
    state = [(one, one.numpy()) for one in concrete.graph.variables if not one.trainable]
    _TRACED.clear()
    return _TRACED.setdefault(job.scratch, _Traced(opened, ends, concrete, state))


def as_signature(job: Job[Any]) -> tuple[Any, Any]:
    """A Keras file's model, and a concrete function whose inputs and outputs have their names."""
    opened, ends, concrete, _ = _trace(job)
    specs = [tf.TensorSpec(spec.shape, spec.dtype, key) for key, spec in ends.inputs.items()]

    def serve(*given: Any) -> Any:
        return concrete(*given)

    return opened.model, tf.function(serve).get_concrete_function(*specs)


def _was_compiled_with_xla(job: Job[Reading]) -> bool:
    """`compile=False`, which a loss that cannot be restored calls for, would lose this setting."""
    if job.model.format != KERAS.name:
        return False
    config = keras_config.read(calling.model_path(job)).config or {}
    return (config.get("compile_config") or {}).get("jit_compile") is True


def _ends(job: Job[Reading]) -> keras_config.Ends:
    config = keras_config.read(calling.model_path(job)).config
    ends = keras_config.ends_of(config) if config else None
    if ends is None:
        raise Broken("the file does not describe dense inputs, so only a `custom` step can call it")
    return ends


def _named(returned: Any, ends: keras_config.Ends) -> dict[str, Any]:
    results = tf.nest.flatten(returned)
    keys = ends.outputs
    if len(keys) != len(results):
        named = isinstance(returned, dict) and len(returned) == len(results)
        keys = sorted(returned) if named else [f"output_{i}" for i in range(len(results))]
    return dict(zip(keys, results))
