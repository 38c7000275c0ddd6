"""`keras_load`: load a Keras file or a SavedModel as a Keras model, and call that."""

from __future__ import annotations

import inspect
import os
from typing import Any

import tensorflow as tf

from ... import calling, case_code, compat
from ...calls import read_rules
from ...formats import MAIN_SIGNATURE, SAVED_MODEL, entry_points, keras_config
from ...job import Broken, Job
from ...messages import Reading, TensorSpec

#: This file stands among the calls if the writer could restore the model's loss and optimizer too.
COMPILES = "compiles"


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load)


def load(job: Job[Reading]) -> calling.Caller:
    keys = sorted(read_rules(job.inputs["calls"]))
    is_file = job.model.format != SAVED_MODEL.name
    ends = _ends(job) if is_file and job.args.signature else None
    compiles = os.path.exists(os.path.join(job.inputs["calls"], COMPILES))
    calling.set_up(job)
    options = _options(job)
    job.phase("load")
    model = tf.keras.models.load_model(calling.model_path(job), compile=compiles, **options)

    def call(**inputs: Any) -> dict[str, Any]:
        if ends:
            return _call(model, ends, [inputs[key] for key in ends.inputs])
        given = next(iter(inputs.values())) if len(inputs) == 1 else inputs
        return calling.named(model(given), keys, getattr(model, "output_names", None) or ())

    return lambda one: calling.call_all(job, call, [one])[0]


def outline(job: Job[Reading]) -> Any:
    """Trace a Keras file into a meta graph, from which its outputs and their rules are read.

    People load such a file with its loss and optimizer, which is Keras's default, if that works.
    So the readers are held to that exactly when it works here.
    """
    ends, path, options = _ends(job), calling.model_path(job), _options(job)
    try:
        model = tf.keras.models.load_model(path, **options)
        open(os.path.join(job.scratch, COMPILES), "w").close()
    except Exception as error:
        print(f"Loading with compile=False, since the default failed: {error}")
        model = tf.keras.models.load_model(path, compile=False, **options)
    specs = [tf.TensorSpec(spec.shape, spec.dtype) for spec in ends.inputs.values()]
    traced = tf.function(lambda *given: _call(model, ends, list(given)))
    concrete, meta = traced.get_concrete_function(*specs), tf.compat.v1.MetaGraphDef()
    meta.graph_def.CopyFrom(concrete.graph.as_graph_def())
    signature = meta.signature_def[MAIN_SIGNATURE]
    for (key, spec), tensor in zip(ends.inputs.items(), concrete.inputs):
        entry_points.describe_tensor(signature.inputs[key], tensor.name, spec)
    for key, tensor in concrete.structured_outputs.items():
        if not isinstance(tensor, tf.Tensor):
            raise Broken(f"the output '{key}' is not dense; check the model as a SavedModel")
    for key, tensor in zip(sorted(concrete.structured_outputs), concrete.outputs):
        shape = None if tensor.shape.rank is None else tensor.shape.as_list()
        spec = TensorSpec(tensor.dtype.name, shape)
        entry_points.describe_tensor(signature.outputs[key], tensor.name, spec)
    return meta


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


def _call(model: Any, ends: keras_config.Ends, inputs: list[Any]) -> dict[str, Any]:
    is_graph = len(inputs) > 1 or isinstance(getattr(model, "input", None), dict)
    given = tf.nest.pack_sequence_as(model.input, inputs) if is_graph else inputs[0]
    returned = model(given, training=False)
    results = tf.nest.flatten(returned)
    keys = ends.outputs
    if len(keys) != len(results):
        named = isinstance(returned, dict) and len(returned) == len(results)
        keys = sorted(returned) if named else [f"output_{i}" for i in range(len(results))]
    return dict(zip(keys, results))
