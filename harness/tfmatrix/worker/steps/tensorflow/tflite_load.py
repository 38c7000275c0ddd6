"""`tflite_load`: run a TFLite file that exists already in the release's interpreter."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ... import calling
from ...calls import Call
from ...formats import entry_points, tflite_file
from ...job import Job, Unavailable, Unsupported
from ...messages import Reading
from ...tensors import Value
from .tflite import arrays_of, tensor_of


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load)


def load(job: Job[Reading]) -> calling.Caller:
    if job.device.gpu:
        raise Unavailable("the TFLite interpreter computes on the CPU")
    calling.set_up(job)
    path, name, make = calling.model_path(job), job.args.signature, tf.lite.Interpreter
    entry = tflite_file.read(path).entry_points.get(name)
    if entry and entry.subgraph and not hasattr(make, "get_signature_runner"):
        raise Unsupported("this release's interpreter runs only a file's first signature")
    job.phase("load")
    interpreter = make(model_path=path)
    runner = interpreter.get_signature_runner(name) if entry and entry.subgraph else None
    if runner is None:
        interpreter.allocate_tensors()

    def call(call: Call) -> dict[str, Value]:
        assert entry is not None
        arrays = arrays_of(call)
        results = runner(**arrays) if runner else _invoke(interpreter, entry, arrays)
        return {key: tensor_of(array) for key, array in results.items()}

    return call


def outline(job: Job[Reading]) -> Any:
    found, meta = tflite_file.read(calling.model_path(job)), tf.compat.v1.MetaGraphDef()
    signatures = {name: entry.signature for name, entry in found.entry_points.items()}
    entry_points.add_bare_signatures(meta, signatures)
    return meta


def _invoke(interpreter: Any, entry: tflite_file.EntryPoint, arrays: dict[str, Any]) -> Any:
    shapes = {one["index"]: tuple(one["shape"]) for one in interpreter.get_input_details()}
    resized = [key for key, index in entry.inputs.items() if shapes[index] != arrays[key].shape]
    for key in resized:
        interpreter.resize_tensor_input(entry.inputs[key], list(arrays[key].shape))
    if resized:
        interpreter.allocate_tensors()
    for key, index in entry.inputs.items():
        interpreter.set_tensor(index, arrays[key])
    interpreter.invoke()
    return {key: interpreter.get_tensor(index) for key, index in entry.outputs.items()}
