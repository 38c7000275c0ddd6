"""Set a job's device up, and prove that it was used."""

from __future__ import annotations

import contextlib
from typing import Any, ContextManager

import tensorflow as tf

from ..job import Broken, Job, Unavailable
from . import compat


def configure(job: Job[Any]) -> None:
    """Set up the job's device. This must run before anything starts TensorFlow's runtime."""
    if not job.device.gpu:
        return
    gpus = tf.config.experimental.list_physical_devices("GPU")
    if not gpus:
        raise Unavailable("TensorFlow found no usable GPU; the log names any library it missed")
    for gpu in gpus:
        tf.config.experimental.set_memory_growth(gpu, True)
    compat.set_tf32(job.device.tf32)


def saving_scope(job: Job[Any]) -> ContextManager[Any]:
    """The distribution strategy to save under. The readers use one device."""
    count = job.device.replicas
    if count == 1:
        return contextlib.nullcontext()
    compat.enable_eager()
    compat.split_cpu(count)
    strategy = tf.distribute.MirroredStrategy([f"/cpu:{i}" for i in range(count)])
    if strategy.num_replicas_in_sync != count:
        raise Broken(f"asked for {count} replicas and got {strategy.num_replicas_in_sync}")
    scope: ContextManager[Any] = strategy.scope()
    return scope


def prove_placement(job: Job[Any], outputs: Any) -> None:
    """Check that outputs came from the GPU, since TensorFlow falls back to the CPU silently."""
    values = tf.nest.flatten(outputs, expand_composites=True)
    places = (getattr(value, "backing_device", "/cpu:0") for value in values)  # numpy has none
    found = sorted({tf.DeviceSpec.from_string(place).device_type for place in places})
    job.result.computed_on = found
    if job.device.gpu and "GPU" not in found:
        raise Unavailable("no output was computed on the GPU: TensorFlow fell back to the CPU")
