"""The benchmark's models, which tfmatrix and its rivals all run. No two are the same."""

import numpy as np
import tensorflow as tf


def export(path, number):
    width = 2 + number // 3
    model = tf.Module()
    model.weights = tf.Variable(np.arange(2 * width, dtype="float32").reshape(2, width))
    model.bias = tf.Variable(float(number))
    finish = (tf.nn.relu, tf.square, tf.negative)[number % 3]
    serve = tf.function(lambda x: {"y": finish(x @ model.weights + model.bias)})
    spec = tf.TensorSpec([None, 2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))


def wide(path, to, width, answers):
    """Write a model with four values for each row, and one with very many."""
    for name, size in (("narrow", 4), ("wide", answers)):
        model = tf.Module()
        model.w = tf.Variable(tf.random.normal([width, 4], seed=1))
        serve = _tiled(model.w, size // 4)
        signature = serve.get_concrete_function(tf.TensorSpec([None, width], name="x"))
        tf.saved_model.save(model, f"{to}/{name}", signatures=signature)
    export(path, 0)


def _tiled(weights, times):
    return tf.function(lambda x: {"y": tf.tile(x @ weights, [1, times])})


def trained(path, to):
    """A small image classifier, saved by Keras 2 with its optimizer."""
    layers = tf.keras.layers
    stack = [tf.keras.Input([32, 32, 3]), layers.Conv2D(16, 3), layers.BatchNormalization()]
    stack += [layers.ReLU(), layers.MaxPooling2D(), layers.Conv2D(32, 3, activation="relu")]
    stack += [layers.GlobalAveragePooling2D(), layers.Dropout(0.2), layers.Dense(10, "softmax")]
    model = tf.keras.Sequential(stack)
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(tf.random.uniform([64, 32, 32, 3]), tf.range(64) % 10, verbose=0)
    for place in (path, to):
        model.save(place)


def resnet(path, to):
    """ResNet50 as a Keras file, with batch norms that have seen a batch."""
    model = tf.keras.applications.ResNet50(weights=None, classifier_activation=None)
    for layer in model.layers:
        layer.momentum = 0.0
    model(tf.random.uniform([8, 224, 224, 3]), training=True)
    model.save(to)
    export(path, 0)
