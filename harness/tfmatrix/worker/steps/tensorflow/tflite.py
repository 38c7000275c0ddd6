"""`tflite`: one release converts the model, and another may interpret it."""

from __future__ import annotations

import os
from typing import Any, Sequence

import numpy as np
import tensorflow as tf

from ... import calling, compare, compat
from ...calls import Call, read_calls
from ...job import Job, Unavailable, Unsupported
from ...tensors import Tensor, Value
from .tflite_messages import Converting, Interpreting

_FILE = "model.tflite"


def convert(job: Job[Converting]) -> None:
    calling.set_up(job)
    compat.enable_eager()
    lite, tags = tf.compat.v2.lite, job.args.tags
    job.phase("convert")
    converter = lite.TFLiteConverter.from_saved_model(
        job.inputs["model"], signature_keys=[job.args.signature], tags=tags and set(tags)
    )
    args = job.args
    if args.quantize or args.float16 or args.int8:
        converter.optimizations = [lite.Optimize.DEFAULT]
    if args.float16:
        converter.target_spec.supported_types = [tf.float16]
    if args.int8:
        converter.representative_dataset = lambda: map(_sample, read_calls(job.inputs["calls"]))
    if args.select_tf_ops:
        converter.target_spec.supported_ops = [
            lite.OpsSet.TFLITE_BUILTINS,
            lite.OpsSet.SELECT_TF_OPS,
        ]
    converter.allow_custom_ops = args.custom_ops
    converted = converter.convert()
    os.mkdir(os.path.join(job.output, "tflite"))
    with open(os.path.join(job.output, "tflite", _FILE), "wb") as file:
        file.write(converted)


def _sample(call: Call) -> Any:
    """Only a list is understood before 2.7, and its order is not promised."""
    arrays = arrays_of(call)
    return list(arrays.values()) if len(arrays) == 1 else arrays


def interpret(job: Job[Interpreting]) -> None:
    if job.device.gpu:
        raise Unavailable("the TFLite interpreter computes on the CPU")
    calls, make = read_calls(job.inputs["calls"]), tf.lite.Interpreter
    job.phase("run")
    interpreter = make(model_path=os.path.join(job.inputs["tflite"], _FILE))
    names = interpreter.get_signature_list() if hasattr(interpreter, "get_signature_list") else ()
    if job.args.signature in names:
        runner = interpreter.get_signature_runner(job.args.signature)
        results = [runner(**arrays_of(call)) for call in calls]
    else:
        results = [_by_position(interpreter, arrays_of(call), job.args.outputs) for call in calls]
    answers = [{key: tensor_of(array) for key, array in result.items()} for result in results]
    compare.check_answers(job, calls, answers)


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
