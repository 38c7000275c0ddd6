"""Python values and type specs, declared in YAML, through the protos that a SavedModel keeps."""

import collections
import os
import pprint
import warnings

import tensorflow as tf
from tensorflow.core.protobuf import struct_pb2
from tensorflow.python.framework import tensor_spec, type_spec
from tensorflow.python.saved_model import nested_structure_coder

#: A class through 2.7, and the module's own functions from 2.8.
CODER = nested_structure_coder
if not hasattr(CODER, "encode_structure"):
    CODER = CODER.StructureCoder()
X = tf.TensorSpec([2], name="x")


def build(written):
    """A mapping with one key names a kind; anything else stands for itself."""
    if isinstance(written, list):
        return [build(item) for item in written]
    if not isinstance(written, dict):
        return written
    ((kind, it),) = written.items()
    return {
        "tuple": lambda: tuple(build(it)),
        "dict": lambda: {key: build(item) for key, item in it.items()},
        "namedtuple": lambda: collections.namedtuple("Point", it)(*map(build, it.values())),
        "dtype": lambda: tf.as_dtype(it),
        "shape": lambda: tf.TensorShape(it),
        "tensor": lambda: tf.TensorSpec(**it),
        "bounded": lambda: tensor_spec.BoundedTensorSpec(**it),
        "sparse": lambda: tf.SparseTensorSpec(**it),
        "ragged": lambda: tf.RaggedTensorSpec(**it),
        "dataset": lambda: tf.data.DatasetSpec(build(it)),
        "extension": lambda: _extension_spec(build(it)),
        "registered": lambda: _registered_spec(it),
    }[kind]()


def _extension_spec(spec):
    fields = {"__name__": "cases.Masked", "__annotations__": {"values": tf.Tensor}}
    base = tf.experimental.ExtensionType
    return type(base)("Masked", (base,), fields).Spec(values=spec)


def _registered_spec(size):
    try:
        from tensorflow.python.framework.type_spec_registry import register
    except ImportError:  # before 2.12
        register = type_spec.register

    @register("cases.SizedSpec")
    class SizedSpec(tf.TypeSpec):
        value_type = object
        _component_specs = _to_components = _from_components = None

        def __init__(self, size):
            self.size = size

        def _serialize(self):
            return (self.size,)

    return SizedSpec(size)


def _write(path, encoded):
    tf.saved_model.save(tf.Module(), path)
    with open(os.path.join(path, "value.pb"), "wb") as file:
        file.write(encoded.SerializeToString())


def _read(path):
    with open(os.path.join(path, "value.pb"), "rb") as file:
        return struct_pb2.StructuredValue.FromString(file.read())


def encode(path, value, warns=False):
    _write(path, CODER.encode_structure(build(value)))


def decode(path, value, warns=False):
    wanted, stored = build(value), _read(path)
    decoded = CODER.decode_proto(stored)
    # As text, since == takes True for 1 and a namedtuple for a tuple.
    assert pprint.pformat(decoded) == pprint.pformat(wanted), f"decoded {decoded!r}, not {wanted!r}"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        again = CODER.encode_structure(decoded)
    assert again == stored, f"encoded again, it is {again}, not {stored}"
    warned = any("imported and registered" in str(warning.message) for warning in caught)
    assert warned or not warns, "encoding gave no warning that the type must be registered"


def encode_future(path):
    encoded = struct_pb2.StructuredValue()
    spec = encoded.type_spec_value
    spec.type_spec_class, spec.type_spec_class_name = 9999, "QuantumTensorSpec"
    spec.type_state.tuple_value.SetInParent()
    _write(path, encoded)


def refuse_future(path):
    try:
        decoded = CODER.decode_proto(_read(path))
    except ValueError as error:
        assert "QuantumTensorSpec" in str(error), f"refused without its name: {error}"
    else:
        raise AssertionError(f"decoded a spec that it cannot know, as {decoded!r}")


def save_traces(path, value):
    """Two traces of one function, which only the structure of `extra` tells apart."""
    model = tf.Module()
    model.scale = tf.function(
        lambda x, extra: x * (5 if isinstance(extra, dict) and "decoy" in extra else 2),
        autograph=False,
    )
    for extra in ({"decoy": 1}, build(value)):
        model.scale.get_concrete_function(X, extra)
    tf.saved_model.save(model, path)


def find_trace(path, value):
    extra = _example(build(value))  # first, since this registers an extension type
    model = tf.saved_model.load(path)
    got = model.scale(tf.constant([1.0, 2.0]), extra).numpy().tolist()
    assert got == [2, 4], f"got {got}, not [2, 4]: the call took the wrong trace"


def _example(value):
    """A value that a spec describes; any other stays as it is."""
    if isinstance(value, tf.TensorSpec):
        return tf.ones([size or 1 for size in value.shape.as_list()], value.dtype)
    if isinstance(value, tf.SparseTensorSpec):
        return tf.sparse.from_dense(tf.ones(value.shape, value.dtype))
    if isinstance(value, tf.RaggedTensorSpec):
        return tf.ragged.constant([[1], [2, 3]], tf.int32)
    if isinstance(value, tf.data.DatasetSpec):
        return tf.data.Dataset.range(3)
    if isinstance(value, tf.TypeSpec):
        return value.value_type(values=_example(value.values))
    return value
