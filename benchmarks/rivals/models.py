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
