"""Reports about Keras models. `tf.keras` is Keras 2 through 2.15, and Keras 3 from 2.16."""

import os
import tempfile

import numpy as np
import tensorflow as tf
from tensorflow.python.saved_model import loader_impl

keras = tf.keras
KERAS_3 = hasattr(keras, "ops")


def _write(model, path):
    """By each Keras's own way to a SavedModel."""
    if KERAS_3:
        model.export(path)
    else:
        model.save(path)


def _input_specs(path):
    signature = loader_impl.parse_saved_model(path).meta_graphs[0].signature_def["serving_default"]
    return {key: tf.as_dtype(info.dtype).name for key, info in signature.inputs.items()}


def _dense():
    """y = 2 * x[0] - x[1] + 0.5"""
    x = keras.Input([2], name="x")
    model = keras.Model(x, keras.layers.Dense(1, name="y")(x))
    model.set_weights([np.array([[2.0], [-1.0]]), np.array([0.5])])
    return model


def dense(path):
    """By `tf.saved_model.save`, with a signature whose names are the same on every release."""
    model = _dense()
    serve = tf.function(lambda x: {"y": model(x)})
    spec = tf.TensorSpec([None, 2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))


def dense_default_signature(path):
    model = _dense()
    tf.saved_model.save(model, path)
    return lambda **inputs: next(iter(inputs.values())).numpy() @ np.float32([[2], [-1]]) + 0.5


def dense_exported(path):
    _write(_dense(), path)


def stores_weights_once(path):
    kernels = [
        name
        for name, shape in tf.train.list_variables(path + "/variables/variables")
        if shape == [2, 1]
    ]
    assert len(kernels) == 1, f"the kernel is stored {len(kernels)} times"


def dict_inputs(path):
    class Difference(keras.Model):
        def call(self, inputs):
            return inputs["left"] - inputs["right"]

    model = Difference()
    model({"left": tf.ones([1, 2]), "right": tf.ones([1, 2])})
    model.save(path)


def keras_resave_keeps_keys(path):
    again = os.path.join(tempfile.mkdtemp(), "again")
    keras.models.load_model(path).save(again)
    keys = sorted(_input_specs(again))
    assert keys == ["left", "right"], f"the inputs left and right became {keys}"


def named_embedding(path):
    ids = keras.Input([2], dtype="int32", name="ids")
    tf.saved_model.save(keras.Model(ids, keras.layers.Embedding(5, 2)(ids)), path)


def keeps_name_and_dtype(path):
    specs = _input_specs(path)
    assert specs == {"ids": "int32"}, f"the int32 input 'ids' became {specs}"


def inverted_normalization(path):
    x = keras.Input([1], name="x")
    layer = keras.layers.Normalization(axis=None, mean=2.0, variance=4.0, invert=True, name="y")
    keras.Model(x, layer(x)).save(path)


def string_lookup(path):
    x = keras.Input([1], dtype=tf.string, name="x")
    keras.Model(x, keras.layers.StringLookup(vocabulary=["a", "b"], name="y")(x)).save(path)


def custom_layer(path):
    class Triple(keras.layers.Layer):
        def call(self, inputs, training=False):
            return inputs * 3

    x = keras.Input([2], name="x")
    keras.Model(x, Triple(name="y")(x)).save(path)


def load_save_load(path):
    again = os.path.join(tempfile.mkdtemp(), "again")
    keras.models.load_model(path).save(again)
    model = keras.models.load_model(again)
    return lambda x: model(x)


def random_flip(path):
    """At inference it changes nothing, but it has a seed to keep."""
    model = keras.Sequential([keras.Input([1, 2, 1]), keras.layers.RandomFlip()])
    serve = tf.function(lambda x: {"y": model(x, training=False)})
    spec = tf.TensorSpec([1, 1, 2, 1], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
