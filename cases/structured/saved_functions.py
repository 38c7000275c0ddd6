import os

import tensorflow as tf
from saving import save
from tensorflow.core.protobuf import saved_model_pb2


def _meta_graph(path):
    with open(os.path.join(path, "saved_model.pb"), "rb") as file:
        return saved_model_pb2.SavedModel.FromString(file.read()).meta_graphs[0]


def tensor_info(path, encoding):
    """A TF1 signature that doubles its input, which is dense, sparse or ragged."""
    v1 = tf.compat.v1
    with v1.Graph().as_default(), v1.Session() as session:
        if encoding == "coo_sparse":
            x = v1.sparse_placeholder(tf.float32)
            y = tf.SparseTensor(x.indices, x.values * 2, x.dense_shape)
        else:
            ragged = encoding == "composite_tensor"
            x = v1.ragged.placeholder(tf.float32, 1, []) if ragged else v1.placeholder(tf.float32)
            y = x * 2
        v1.saved_model.simple_save(session, path, {"x": x}, {"y": y})
    written = _meta_graph(path).signature_def["serving_default"].inputs["x"]
    assert written.WhichOneof("encoding") == encoding


def jit_flag(path, flag):
    model = tf.Module()
    spec = tf.TensorSpec([2], name="x")
    model.double = tf.function(lambda x: x * 2, input_signature=[spec], jit_compile=flag)
    save(path, model.double, model, x=spec)


def jit_flag_is_kept(path, flag):
    (node,) = [n for n in _meta_graph(path).object_graph_def.nodes if n.HasField("function")]
    spec = node.function.function_spec
    kept = spec.JitCompile.Name(spec.jit_compile)
    assert kept == {None: "DEFAULT", True: "ON", False: "OFF"}[flag], f"the flag became {kept}"


def custom_gradient(path):
    """Three times x, with a gradient that claims 2x. It is in the model's function library."""

    @tf.custom_gradient
    def triple(x):
        return x * 3, lambda upstream: upstream * 2 * x

    try:
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=True)
    except TypeError:  # the option came with the feature
        options = None
    save(path, lambda x: triple(x), options=options, x=[2])
