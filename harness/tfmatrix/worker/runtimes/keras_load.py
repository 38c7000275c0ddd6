"""`keras_load`: load a Keras file or a SavedModel as a Keras model, and call that."""

from __future__ import annotations

import inspect
import os
from collections import Counter
from dataclasses import replace
from typing import Any, Collection, NamedTuple

import tensorflow as tf

from ..data.calls import FORMS, Call, Caller, WithWeights, read_rules
from ..data.tensors import Value
from ..formats import MAIN_SIGNATURE, SAVED_MODEL, entry_points, keras_config
from ..job import Broken, Job
from ..messages import Reading, Tap, TensorSpec
from ..tensorflow import calling, case_code, compat, probes

#: This file is among the calls if the writer could restore the model's loss and optimizer too.
COMPILES = "compiles"
#: Each release of Keras makes its own graph of a model, so a tensor in it has no lasting name.
KEEPS_NAMES = False
_CALLS_IN_EACH_FORM = 16
_TRACED: dict[str, _Traced] = {}


def load(job: Job[Reading]) -> Caller:
    keys = sorted(key for key, rule in read_rules(job.inputs["calls"]).items() if not rule.tap)
    is_file = job.model.format != SAVED_MODEL.name
    ends = _ends(job) if is_file and job.args.signature else None
    compiles = os.path.exists(os.path.join(job.inputs["calls"], COMPILES))
    calling.set_up(job)
    options = _options(job)
    job.phase("load")
    model = tf.keras.models.load_model(calling.model_path(job), compile=compiles, **options)
    if is_file and not compiles and _was_compiled_with_xla(job):
        model.compile(jit_compile=True)
    return _caller(job, model, ends, keys)


def _caller(job: Job[Any], model: Any, ends: keras_config.Ends | None, keys: list[str]) -> Caller:
    made: Counter[str] = Counter()

    def call(form: str, inputs: dict[str, Any]) -> dict[str, Any]:
        if ends:
            given = _structure(model, ends, [inputs[key] for key in ends.inputs], form)
        else:
            given = next(iter(inputs.values())) if len(inputs) == 1 else inputs
        made[form] += 1
        if form:
            returned = _predict(model, given, whole=made[form] <= _CALLS_IN_EACH_FORM)
        else:
            returned = model(given, training=False) if ends else model(given)
        if ends:
            return _named(returned, ends)
        return calling.named(returned, keys, getattr(model, "output_names", None) or ())

    def caller(one: Call) -> dict[str, Value]:
        if one.signature:  # Keras restores none of a SavedModel's other signatures
            return {}
        return calling.as_caller(job, lambda **inputs: call(one.form, inputs))(one)

    return WithWeights(caller, lambda: getattr(model, "weights", ()))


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
        caller = _caller(job, traced.model, traced.ends, [])
        is_dict = isinstance(getattr(traced.model, "input", None), dict)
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
    model: Any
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
    ends, path, options = _ends(job), calling.model_path(job), _options(job)
    try:
        model = tf.keras.models.load_model(path, **options)
        open(os.path.join(job.scratch, COMPILES), "w").close()
    except Exception as error:
        print(f"Loading with compile=False, since the default failed: {error}")
        model = tf.keras.models.load_model(path, compile=False, **options)

    def call(*given: Any) -> dict[str, Any]:
        return _named(model(_structure(model, ends, list(given), ""), training=False), ends)

    specs = [tf.TensorSpec(spec.shape, spec.dtype) for spec in ends.inputs.values()]
    concrete = tf.function(call).get_concrete_function(*specs)
    state = [(one, one.numpy()) for one in concrete.graph.variables if not one.trainable]
    _TRACED.clear()
    return _TRACED.setdefault(job.scratch, _Traced(model, ends, concrete, state))


def _was_compiled_with_xla(job: Job[Reading]) -> bool:
    """`compile=False`, which a loss that cannot be restored calls for, would lose this setting."""
    config = keras_config.read(calling.model_path(job)).config or {}
    return (config.get("compile_config") or {}).get("jit_compile") is True


def _ends(job: Job[Reading]) -> keras_config.Ends:
    config = keras_config.read(calling.model_path(job)).config
    ends = keras_config.ends_of(config) if config else None
    if ends is None:
        raise Broken("the file does not describe dense inputs, so only a `custom` step can call it")
    return ends


def _options(job: Job[Reading]) -> dict[str, Any]:
    """The classes and functions of the user's modules are the model's custom objects."""
    compat.enable_eager()
    custom = {
        name: value
        for module in case_code.import_modules(job)
        if not module.__name__.startswith(("keras", "tf_keras", "tensorflow"))
        for name, value in vars(module).items()
        if callable(value) and str(getattr(value, "__module__", "")).startswith(module.__name__)
    }
    options: dict[str, Any] = {"custom_objects": custom or None}
    if "safe_mode" in inspect.signature(tf.keras.models.load_model).parameters:
        options["safe_mode"] = job.model.safe_mode
    compat.keep_whole_tracebacks()  # again, now that Keras is imported
    return options


def _structure(model: Any, ends: keras_config.Ends, inputs: list[Any], form: str) -> Any:
    """The inputs as a list or as a dict, or else in the structure that the model was built from."""
    if form in ("list", "dict"):
        return inputs if form == "list" else dict(zip(ends.inputs, inputs))
    is_graph = len(inputs) > 1 or isinstance(getattr(model, "input", None), dict)
    return tf.nest.pack_sequence_as(model.input, inputs) if is_graph else inputs[0]


def _named(returned: Any, ends: keras_config.Ends) -> dict[str, Any]:
    results = tf.nest.flatten(returned)
    keys = ends.outputs
    if len(keys) != len(results):
        named = isinstance(returned, dict) and len(returned) == len(results)
        keys = sorted(returned) if named else [f"output_{i}" for i in range(len(results))]
    return dict(zip(keys, results))
