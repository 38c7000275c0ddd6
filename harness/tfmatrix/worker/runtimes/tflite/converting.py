"""Convert a SavedModel or a Keras file to TFLite, as its users do."""

from __future__ import annotations

import os
import re
from typing import Any, Mapping, Sequence

import tensorflow as tf

from ...data.calls import Call, read_calls
from ...formats import SAVED_MODEL, keras_config, tflite_file
from ...job import Job, Unsupported
from ...messages import Converted
from ...tensorflow import calling, compat
from .. import keras_load, names
from . import interpreting as interpreting
from .interpreting import FILE
from .messages import Converting


def convert(job: Job[Converting]) -> Converted:
    calling.set_up(job)
    compat.enable_eager()
    only_lists = job.args.int8 and not compat.calibrates_by_name()
    if only_lists and any(len(call.inputs) > 1 for call in read_calls(job.inputs["calls"])):
        raise Unsupported("this release's converter takes no samples of several named inputs")
    path = os.path.join(job.product("tflite"), FILE)
    (_from_saved_model if job.model.format == SAVED_MODEL.name else _from_keras)(job, path)
    file = tflite_file.read(path)
    return Converted(os.path.getsize(path), file.oldest_runtime, file.needs_reset or None)


def _from_saved_model(job: Job[Converting], path: str) -> None:
    keys, tags = [job.args.signature, *job.args.writers], job.args.tags
    job.phase("convert")
    converter = tf.compat.v2.lite.TFLiteConverter.from_saved_model(
        job.inputs["model"], signature_keys=keys, tags=tags and set(tags)
    )
    _write(job, converter, path, job.args.int8)


def _from_keras(job: Job[Converting], path: str) -> None:
    open_, start = keras_load.opener(job), tf.compat.v2.lite.TFLiteConverter.from_keras_model
    job.phase("convert")
    model, ends, _ = open_(False)
    assert ends is not None
    # Samples of several inputs go by the converter's names, which only a conversion shows.
    twice = job.args.int8 and len(ends.inputs) > 1
    _write(job, start(model), path, job.args.int8 and not twice)
    if twice:
        _write(job, start(model), path, True, _names(model, ends, path).inputs)
    _names(model, ends, path).write(job)


def _names(model: Any, ends: keras_config.Ends, path: str) -> names.Names:
    """Each generation of Keras keeps some keys or layers' names, and numbers the others."""
    (entry,) = tflite_file.read(path).entry_points.values()

    def ways(keys: Sequence[str], side: str, pattern: str) -> list[dict[str, str]]:
        layers = [one._keras_history[0].name for one in getattr(model, side, None) or ()]
        plain = [keys, *([layers] if len(layers) == len(keys) else [])]
        spelled = [[re.sub(r"\W", "_", name).lower() for name in way] for way in plain]
        numbered = [pattern.format(number) for number in range(len(keys))]
        return [dict(zip(keys, way)) for way in (*plain, *spelled, numbered)]

    return names.Names(
        names.paired(ways([*ends.inputs], "inputs", "args_{}"), entry.inputs),
        names.paired(ways(ends.outputs, "outputs", "output_{}"), entry.outputs),
    )


def _write(
    job: Job[Converting],
    converter: Any,
    path: str,
    calibrate: bool,
    renamed: Mapping[str, str] | None = None,
) -> None:
    lite, args = tf.compat.v2.lite, job.args
    if args.quantize or args.float16 or args.int8:
        converter.optimizations = [lite.Optimize.DEFAULT]
    if args.float16:
        converter.target_spec.supported_types = [tf.float16]
    if calibrate:
        calls = read_calls(job.inputs["calls"])
        samples = [call for call in calls if call.file] or calls
        converter.representative_dataset = lambda: (_sample(one, renamed) for one in samples)
    if args.select_tf_ops:
        converter.target_spec.supported_ops = [
            lite.OpsSet.TFLITE_BUILTINS,
            lite.OpsSet.SELECT_TF_OPS,
        ]
    converter.allow_custom_ops = args.custom_ops
    converted = converter.convert()
    with open(path, "wb") as file:
        file.write(converted)


def _sample(call: Call, renamed: Mapping[str, str] | None) -> Any:
    """A lone input goes in a list, which every release understands."""
    arrays = call.arrays()
    if len(arrays) == 1:
        return list(arrays.values())
    return {name: arrays[key] for key, name in renamed.items()} if renamed else arrays
