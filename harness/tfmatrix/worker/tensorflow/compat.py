"""Every difference between TensorFlow releases that the steps have to bridge."""

from __future__ import annotations

import inspect
import os
import shutil
import sys
from typing import Any, Sequence

import tensorflow as tf

from ..job import Unsupported


def enable_eager() -> None:
    if tf.__version__.startswith("1."):
        tf.compat.v1.enable_v2_behavior()


def keep_whole_tracebacks() -> None:
    """From 2.7 TensorFlow hides its own frames, by which we tell its exceptions from a case's."""
    if hasattr(tf.debugging, "disable_traceback_filtering"):
        tf.debugging.disable_traceback_filtering()
    keras_config: Any = getattr(sys.modules.get("keras"), "config", None)
    if hasattr(keras_config, "disable_traceback_filtering"):
        keras_config.disable_traceback_filtering()


def for_keras(path: str, scratch: str) -> str:
    """Keras 3.0 and 3.1 open a `.keras` file for writing too, which a job's inputs do not allow."""
    version = getattr(sys.modules.get("keras"), "__version__", "")
    if not (path.endswith(".keras") and version.startswith(("3.0.", "3.1."))):
        return path
    return shutil.copyfile(path, os.path.join(scratch, os.path.basename(path)))


def load(folder: str, tags: Sequence[str] | None) -> Any:
    return tf.compat.v2.saved_model.load(folder, tags=tags)


def jit(function: Any) -> Any:
    for flag in ("jit_compile", "experimental_compile"):
        if flag in inspect.signature(tf.function).parameters:
            return tf.function(function, **{flag: True})
    raise Unsupported("this release's tf.function cannot ask for XLA")


def calibrates_by_name() -> bool:
    """Before 2.7 the TFLite converter takes a sample only as a list, in an order of its own."""
    return tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 7)


def split_cpu(count: int) -> None:
    config = tf.config.experimental
    parts = [config.VirtualDeviceConfiguration() for _ in range(count)]
    config.set_virtual_device_configuration(config.list_physical_devices("CPU")[0], parts)


def set_tf32(enabled: bool) -> None:
    if hasattr(tf.config.experimental, "enable_tensor_float_32_execution"):  # from 2.4
        tf.config.experimental.enable_tensor_float_32_execution(enabled)
