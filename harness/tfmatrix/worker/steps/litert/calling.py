"""Call a TFLite interpreter. TensorFlow's and LiteRT's have the same methods."""

from __future__ import annotations

import os
from typing import Any, Callable, Sequence

import numpy as np

from ... import compare
from ...calls import Call, read_calls
from ...formats import TFLITE, path_to_read, tflite_file
from ...job import Job, Unavailable, Unsupported
from ...messages import Reading
from ...tensors import Tensor, Value
from .messages import Interpreting

FILE = "model.tflite"


def interpret(job: Job[Interpreting], make: Any) -> None:
    """Run the file that the `tflite` step converted. `make` is the interpreter's class."""
    calls = read_calls(job.inputs["calls"])
    job.phase("run")
    interpreter = make(model_path=os.path.join(job.inputs["tflite"], FILE))
    names = interpreter.get_signature_list() if hasattr(interpreter, "get_signature_list") else ()
    if job.args.signature in names:
        runner = interpreter.get_signature_runner(job.args.signature)
        results = [runner(**arrays_of(call)) for call in calls]
    else:
        results = [_by_position(interpreter, arrays_of(call), job.args.outputs) for call in calls]
    answers = [{key: tensor_of(array) for key, array in result.items()} for result in results]
    compare.check_answers(job, calls, answers)


def load(job: Job[Reading], make: Any) -> Callable[[Call], dict[str, Value]]:
    """Load a file that exists already."""
    path, name = str(path_to_read(job.inputs["model"], TFLITE)), job.args.signature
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


def arrays_of(call: Call) -> dict[str, Any]:
    arrays = {}
    for key, value in call.inputs.items():
        if not isinstance(value, Tensor) or value.dtype == "bfloat16":
            raise Unavailable(f"it converted, but we cannot pass input '{key}' to the interpreter")
        arrays[key] = value.array.copy()
    return arrays


def _by_position(
    interpreter: Any, arrays: dict[str, Any], outputs: Sequence[str]
) -> dict[str, Any]:
    """Before 2.5 there are no signatures, and the order of tensors is nowhere promised."""
    takes, gives = interpreter.get_input_details(), interpreter.get_output_details()
    if {len(arrays), len(outputs), len(takes), len(gives)} != {1}:
        raise Unsupported("without signatures, only one input and one output can be paired")
    (array,) = arrays.values()
    interpreter.resize_tensor_input(takes[0]["index"], array.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(takes[0]["index"], array)
    interpreter.invoke()
    return {outputs[0]: interpreter.get_tensor(gives[0]["index"])}


def tensor_of(result: Any) -> Value:
    array = np.array(result)
    if array.dtype.kind in "SO":
        return Tensor("string", array.astype(object))
    return Tensor(array.dtype.name, array)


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
