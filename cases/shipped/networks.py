"""Small networks in the Keras that a release comes with, or in tf_keras."""

import importlib

import numpy as np
import tensorflow as tf

SHAPES = {"convolutional": [2, 9, 7, 3], "recurrent": [2, 5, 3], "attention": [2, 5, 4]}


def export(path, kind, package=None, policy=None):
    keras = importlib.import_module(package) if package else tf.keras
    if policy:
        keras.mixed_precision.set_global_policy(policy)
    layers, x = keras.layers, keras.Input(SHAPES[kind][1:])
    if kind == "convolutional":
        hidden = layers.BatchNormalization()(layers.Conv2D(4, 3, padding="same")(x))
        hidden = layers.Flatten()(layers.MaxPooling2D()(layers.ReLU()(hidden)))
    elif kind == "recurrent":
        hidden = layers.LSTM(4)(x)
    else:
        hidden = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 3)(x, x))
    model = keras.Model(x, layers.Dense(3, dtype="float32")(hidden))
    random = np.random.RandomState(0)
    for weight in model.trainable_weights:
        weight.assign(random.uniform(-0.5, 0.5, weight.shape).astype("float32"))

    def serve(x):
        return {"y": model(x, training=False)}

    spec = tf.TensorSpec(SHAPES[kind], name="x")
    if hasattr(keras, "ops"):  # Keras 3
        archive = keras.export.ExportArchive()
        archive.track(model)
        archive.add_endpoint("serving_default", serve, [spec])
        archive.write_out(path)
    else:
        model.save(path, signatures=tf.function(serve).get_concrete_function(spec))
    return serve
