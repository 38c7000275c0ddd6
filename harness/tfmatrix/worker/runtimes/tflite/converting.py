"""Convert a SavedModel to TFLite."""

from __future__ import annotations

import os
from typing import Any

import tensorflow as tf

from ...data.calls import Call, read_calls
from ...job import Job, Unsupported
from ...tensorflow import calling, compat
from . import interpreting as interpreting
from .interpreting import FILE
from .messages import Converting


def convert(job: Job[Converting]) -> None:
    calling.set_up(job)
    compat.enable_eager()
    lite, tags = tf.compat.v2.lite, job.args.tags
    only_lists = job.args.int8 and not compat.calibrates_by_name()
    if only_lists and any(len(call.inputs) > 1 for call in read_calls(job.inputs["calls"])):
        raise Unsupported("this release's converter takes no samples of several named inputs")
    job.phase("convert")
    keys = [job.args.signature, *job.args.writers]
    converter = lite.TFLiteConverter.from_saved_model(
        job.inputs["model"], signature_keys=keys, tags=tags and set(tags)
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
    with open(os.path.join(job.product("tflite"), FILE), "wb") as file:
        file.write(converted)


def _sample(call: Call) -> Any:
    """A lone input goes in a list, which every release understands."""
    arrays = call.arrays()
    return list(arrays.values()) if len(arrays) == 1 else arrays
