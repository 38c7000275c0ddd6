"""Load a model and call it: what TensorFlow's runtimes share."""

from __future__ import annotations

from typing import Any, Callable, Sequence

import numpy as np
import tensorflow as tf

from ..data.calls import Call, Caller, WithWeights
from ..data.tensors import Composite, Tensor, Value, held_as
from ..formats import FORMATS, entry_points, path_to_read
from ..job import Broken, Job, Mismatch
from ..messages import Reading
from . import case_code, compat, devices, signatures


def set_up(job: Job[Any]) -> None:
    """Prepare a job. This runs before the first phase, so a failure here is never TensorFlow's."""
    devices.configure(job)
    case_code.import_modules(job)
    compat.keep_whole_tracebacks()


def model_path(job: Job[Any]) -> str:
    kind = FORMATS[job.model.format]
    path = path_to_read(job.inputs["model"], kind)
    if path is None:
        raise Broken(f"the model is not {kind.title}")
    return path


def load(job: Job[Reading], phase: str) -> Any:
    set_up(job)
    compat.enable_eager()
    job.phase(phase)
    return compat.load(job.inputs["model"], job.args.tags)


def caller_of(model: Any, job: Job[Reading], wrap: Callable[[Any], Any] = lambda f: f) -> Caller:
    """Call the signatures of a model that `tf.saved_model.load` gave, which this keeps alive."""
    known = {"": as_caller(job, signature_of(model, job), wrap)} if job.args.signature else {}

    def call(call: Call) -> dict[str, Value]:
        if call.signature not in known:
            known[call.signature] = as_caller(job, signature_of(model, job, call.signature), wrap)
        return known[call.signature](call)

    def weights() -> list[Any]:
        saved = getattr(getattr(model, job.args.signature, None), "concrete_functions", ())
        functions = (*model.signatures.values(), *saved)
        return [variable for function in functions for variable in function.graph.variables]

    return WithWeights(call, weights)


def signature_of(model: Any, job: Job[Reading], other: str = "") -> Any:
    name = other or job.args.signature
    if not name:  # a model without signatures can still be loaded
        return None
    if name in model.signatures:
        return model.signatures[name]
    saved = signatures.saved_function(job.inputs["model"], job.args.tags, name)
    if saved is None or not hasattr(model, name):
        raise Mismatch(f"the file has the signature '{name}', but the loaded model lacks it")

    def call(**inputs: Any) -> dict[str, Any]:
        takes = saved.canonicalized_input_signature
        tensors = (inputs[key] for key in entry_points.tensor_specs(takes, "input"))
        arguments, keywords = entry_points.rebuild(takes, lambda: next(tensors))
        results = tf.nest.flatten(getattr(model, name)(*arguments, **keywords))
        keys = entry_points.tensor_specs(saved.output_signature, "output")
        return dict(zip(keys, (result for result in results if isinstance(result, tf.Tensor))))

    return call


def as_caller(job: Job[Any], function: Any, wrap: Callable[[Any], Any] = lambda f: f) -> Caller:
    """Call a function that takes tensors as keywords, and returns a dict of them."""
    keywords, wrapped = getattr(function, "_arg_keywords", None) or (), wrap(function)

    def call(call: Call) -> dict[str, Value]:
        outputs = wrapped(**feed(call, keywords))
        devices.prove_placement(job, outputs)
        return {key: from_tensorflow(value) for key, value in outputs.items()}

    return call


def feed(call: Call, keywords: Sequence[str] = ()) -> dict[str, Any]:
    """A call's inputs as tensors. A TF1 signature takes a composite in parts, under new names."""
    given: dict[str, Any] = {}
    for key, value in call.inputs.items():
        parts = value.parts if isinstance(value, Composite) else []
        sparse = [f"{key}_{name}" for name in ("indices", "values", "dense_shape")]
        numbered = [f"{key}_component_{i}" for i in range(len(parts))]
        names = next((n for n in (sparse, numbered) if parts and n[0] in keywords), None)
        try:
            given.update(
                zip(names, map(to_tensorflow, parts)) if names else {key: to_tensorflow(value)}
            )
        except (TypeError, ValueError, tf.errors.OpError) as error:
            raise Broken(f"we could not make a tensor of the input '{key}': {error}") from None
    return given


def named(outputs: Any, keys: list[str], order: Sequence[str] = ()) -> dict[str, Any]:
    """What a plain callable returned, under the signature's keys. `order` names a list's items."""
    if isinstance(outputs, (list, tuple)) and len(outputs) == len(order) and sorted(order) == keys:
        outputs = dict(zip(order, outputs))
    if not isinstance(outputs, dict):
        items = list(outputs) if isinstance(outputs, (list, tuple)) else [outputs]
        alone = len(items) == len(keys) == 1
        outputs = {keys[0] if alone else f"output_{i}": item for i, item in enumerate(items)}
    if sorted(outputs) != keys:
        raise ValueError(f"it returned {sorted(outputs)}, but the signature gives {keys}")
    if any(
        isinstance(value, tf.Tensor) and not hasattr(value, "numpy") for value in outputs.values()
    ):
        raise ValueError("it returned graph tensors, which have no values")
    return dict(outputs)


def to_tensorflow(value: Value) -> Any:
    if isinstance(value, Composite):
        parts = [to_tensorflow(part) for part in value.parts]
        if value.kind == "sparse":
            return tf.SparseTensor(*parts)
        return tf.RaggedTensor.from_nested_row_splits(parts[0], parts[1:])
    if value.dtype == "bfloat16":
        return tf.cast(value.array, tf.bfloat16)
    return tf.constant(value.array, tf.as_dtype(value.dtype))


def from_tensorflow(value: Any) -> Value:
    if isinstance(value, tf.SparseTensor):
        kind, parts = "sparse", [value.indices, value.values, value.dense_shape]
    elif isinstance(value, tf.RaggedTensor):
        kind, parts = "ragged", [value.flat_values, *value.nested_row_splits]
    elif hasattr(value, "_type_spec") and not hasattr(value, "numpy"):
        kind, parts = "composite", tf.nest.flatten(value, expand_composites=True)
    else:
        return _dense(value)
    return Composite(kind, [_dense(part) for part in parts])


def _dense(value: Any) -> Tensor:
    tensor = tf.convert_to_tensor(value)
    dtype = tensor.dtype.base_dtype.name
    if dtype == "string":
        return Tensor(dtype, np.array(tensor.numpy(), dtype=object))
    return Tensor(dtype, np.asarray(tensor.numpy()).astype(held_as(dtype), copy=False))
