"""What a release knows, for the tables that `inspect` reads. These run as a case's functions do."""

import contextlib
import importlib
import json
import os

import tensorflow as tf


def ops(path):
    from tensorflow.python.framework import c_api_util, kernels

    known = c_api_util.ApiDefMap()
    dump = {
        "ops": {
            name: {attr.name: _default(attr) for attr in known.get_op_def(name).attr}
            for name in known.op_names()
        }
    }
    with contextlib.suppress(ImportError, AttributeError):
        xla = importlib.import_module("tensorflow.compiler.tf2xla.python.xla")
        dump["xla_call_module"] = xla.call_module_maximum_supported_version()
    compat = importlib.import_module("tfmatrix_worker.compat")
    compat.enable_eager()
    with contextlib.suppress(Exception):  # XLA registers its kernels when it is first used
        compat.jit(lambda x: x * 2)(tf.constant(1.0))
        registered = kernels.get_all_registered_kernels().kernel
        dump["xla"] = sorted({k.op for k in registered if k.device_type == "XLA_CPU_JIT"})
    _leave(path, json.dumps(dump).encode())


def descriptors(path):
    """The schemas of `saved_model.pb` and of warm-up requests, each after those that it imports."""
    from google.protobuf import descriptor_pb2
    from tensorflow.core.protobuf import saved_model_pb2
    from tensorflow_serving.apis import prediction_log_pb2

    files = descriptor_pb2.FileDescriptorSet()

    def add(file):
        if all(file.name != added.name for added in files.file):
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(files.file.add())

    add(saved_model_pb2.DESCRIPTOR)
    add(prediction_log_pb2.DESCRIPTOR)
    _leave(path, files.SerializeToString())


def _leave(path, content):
    """A job that exports keeps only what it finds under this name."""
    os.mkdir(path)
    with open(os.path.join(path, "saved_model.pb"), "wb") as file:
        file.write(content)


def _default(attr):
    if not attr.HasField("default_value"):
        return None
    return attr.default_value.SerializeToString(deterministic=True).hex()
