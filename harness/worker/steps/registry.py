"""Not a step: what a release knows, for the tables that `inspect` reads."""

from __future__ import annotations

import base64
import contextlib
import importlib
from typing import Any

import tensorflow as tf

from .. import compat
from ..job import Job


def ops(job: Job) -> None:
    from tensorflow.python.framework import c_api_util, kernels

    known = c_api_util.ApiDefMap()
    job.data["ops"] = {
        name: {attr.name: _default(attr) for attr in known.get_op_def(name).attr}
        for name in known.op_names()
    }
    with contextlib.suppress(ImportError, AttributeError):
        xla = importlib.import_module("tensorflow.compiler.tf2xla.python.xla")
        job.data["xla_call_module"] = xla.call_module_maximum_supported_version()
    compat.enable_eager()
    with contextlib.suppress(Exception):  # XLA registers its kernels when it is first used
        compat.jit(lambda x: x * 2)(tf.constant(1.0))
        registered = kernels.get_all_registered_kernels().kernel
        job.data["xla"] = sorted({k.op for k in registered if k.device_type == "XLA_CPU_JIT"})


def descriptors(job: Job) -> None:
    """The schemas of `saved_model.pb` and `tf.Example`, each file after those that it imports."""
    from google.protobuf import descriptor_pb2
    from tensorflow.core.protobuf import saved_model_pb2

    files = descriptor_pb2.FileDescriptorSet()

    def add(file: Any) -> None:
        if all(file.name != added.name for added in files.file):
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(files.file.add())

    add(saved_model_pb2.DESCRIPTOR)
    add(tf.train.Example.DESCRIPTOR.file)
    job.data["files"] = [base64.b64encode(files.SerializeToString()).decode()]


def _default(attr: Any) -> str | None:
    if not attr.HasField("default_value"):
        return None
    return str(attr.default_value.SerializeToString(deterministic=True).hex())
