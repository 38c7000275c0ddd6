"""What a release knows, for the tables that `inspect` reads. These run as a case's functions do."""

import contextlib
import importlib
import json
import os

import tensorflow as tf

_NEGATE = """
module @jit_f { func.func public @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "stablehlo.negate"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
} }"""


def ops(path, payload):
    """`payload` is what `oldest_payload` left, in hex."""
    from tensorflow.python.framework import c_api_util, kernels

    known = c_api_util.ApiDefMap()
    dump = {
        "ops": {
            name: {attr.name: _default(attr) for attr in known.get_op_def(name).attr}
            for name in known.op_names()
        },
        "kinds": _kinds(),
    }
    compat = importlib.import_module("tfmatrix_worker.compat")
    compat.enable_eager()
    with contextlib.suppress(Exception):  # XLA registers its kernels when it is first used
        compat.jit(lambda x: x * 2)(tf.constant(1.0))
    registered = kernels.get_all_registered_kernels().kernel
    dump["xla"] = sorted({k.op for k in registered if k.device_type == "XLA_CPU_JIT"})
    dump["cpu"] = sorted({k.op for k in registered if k.device_type in ("CPU", "DEFAULT")})
    if "XlaCallModule" in dump["ops"]:
        attributes, portable = dump["ops"]["XlaCallModule"], bytes.fromhex(payload)
        runs = {
            module: [v for v in range(1, 30) if _runs(compat, attributes, module, v)]
            for module in (portable, _NEGATE, _NEGATE.replace("stablehlo", "mhlo"))
        }
        dump["xla_call_module"] = sorted({v for versions in runs.values() for v in versions})
        api = _stablehlo()
        dump["stablehlo"] = (
            api.get_current_version() if api else "0.9.0" if runs[portable] else None
        )
    _leave(path, json.dumps(dump).encode())


def oldest_payload(path):
    """A module in the oldest portable form of StableHLO, which is 0.9.0."""
    api = _stablehlo()
    serialize = getattr(api, "serialize_portable_artifact_str", None)
    _leave(path, (serialize or api.serialize_portable_artifact)(_NEGATE, "0.9.0"))


def _stablehlo():
    with contextlib.suppress(ImportError):
        return importlib.import_module("tensorflow.compiler.mlir.stablehlo.stablehlo")


def _runs(compat, attributes, module, version):
    """Older releases cannot be asked which versions of the op they know, so each is tried."""
    from tensorflow.compiler.tf2xla.ops import gen_xla_ops

    wanted = {"version": version, "platforms": ["CPU"] if version > 2 else [], "dim_args_spec": []}
    given = {name: value for name, value in wanted.items() if name in attributes}

    def call(x):
        return gen_xla_ops.xla_call_module([x], module=module, Sout=[()], Tout=[x.dtype], **given)

    try:
        ran = compat.jit(call)(tf.constant(1.0))[0].numpy() == -1
    except tf.errors.OpError:
        return False
    return bool(ran and ("version" in given or version == 1))


def _kinds():
    """The kinds of structured value, type spec and object that the release's schemas have."""
    from tensorflow.core.protobuf import saved_object_graph_pb2, struct_pb2

    found = []
    for message in (struct_pb2.StructuredValue, saved_object_graph_pb2.SavedObject):
        found += [field.name for field in message.DESCRIPTOR.oneofs_by_name["kind"].fields]
    return sorted(found + struct_pb2.TypeSpecProto.TypeSpecClass.keys())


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
