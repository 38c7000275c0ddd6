"""Load a model and call it: what the TensorFlow steps share."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
import tensorflow as tf

from . import compat, devices
from .job import Job, Mismatch
from .tensors import Call, Composite, Tensor, Value, held_as


def set_up(job: Job) -> None:
    """Runs before the first phase, so that a failure here is never TensorFlow's."""
    devices.configure(job)
    for module in job.args.get("imports", ()):
        importlib.import_module(module)
    compat.keep_whole_tracebacks()


def load(job: Job, phase: str) -> Any:
    set_up(job)
    compat.enable_eager()
    job.phase(phase)
    return compat.load(job.inputs["model"], job.args["tags"])


def signature_of(model: Any, job: Job) -> Any:
    name = job.args["signature"]
    if not name:  # a model without signatures can still be loaded
        return None
    if name not in model.signatures:
        raise Mismatch(f"the file has the signature '{name}', but the loaded model lacks it")
    return model.signatures[name]


def call_all(job: Job, function: Any, calls: list[Call]) -> list[dict[str, Value]]:
    answers = []
    for call in calls:
        outputs = function(**feed(call))
        devices.prove_placement(job, outputs)
        answers.append({key: from_tensorflow(value) for key, value in outputs.items()})
    return answers


def feed(call: Call) -> dict[str, Any]:
    return {key: to_tensorflow(value) for key, value in call.inputs.items()}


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
    return Tensor(dtype, np.asarray(tensor.numpy()).astype(held_as(dtype)))
