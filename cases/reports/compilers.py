"""Reports of what XLA or TFLite does to a model that a plain call gets right."""

import numpy as np
import tensorflow as tf
from saving import save

INT = tf.TensorSpec([], tf.int32)


def bilinear_resize(path):
    save(path, lambda x: tf.image.resize(x[None, :, :, None], [12, 12])[0, :, :, 0], x=[4, 4])
    places = (np.arange(12) + 0.5) / 3 - 0.5
    weights = np.array([np.interp(places, range(4), row) for row in np.eye(4)], "float32")
    return lambda x: weights.T @ x.numpy() @ weights


def growing_array(path):
    def collect(x):
        array = tf.TensorArray(tf.float32, size=0, dynamic_size=True, element_shape=[])

        def write(i, array):
            return i + 1, array.write(i, x[i])

        return tf.while_loop(lambda i, _: i < 3, write, [0, array])[1].stack()

    save(path, collect, x=[3])


def stateless_uniform(path):
    save(
        path, lambda seed: tf.random.stateless_uniform([4], seed), seed=tf.TensorSpec([2], tf.int32)
    )


def loop_overshoot(path):
    save(path, lambda x: x + tf.while_loop(lambda i: i < 1, lambda i: [i + 2], [0])[0], x=INT)


def wrapped_square(path):
    save(path, lambda x: tf.where(x * x < 0, tf.abs(x * x), x * x), x=tf.TensorSpec([5], tf.int8))


def large_eigenvalues(path):
    save(path, lambda x: tf.linalg.eigvalsh(x), x=[2, 2])


def squeeze_where(path):
    save(path, lambda x: tf.squeeze(tf.where(x != 6)), x=tf.TensorSpec([2], tf.int32))


def mask_inner_axis(path):
    mask = tf.TensorSpec([2], tf.bool)
    save(path, lambda x, mask: tf.boolean_mask(x, mask, axis=1), x=[2, 2, 1], mask=mask)


def log_of_power(path):
    save(path, lambda x: tf.math.log(tf.pow(x, x)), x=[2])


def searchsorted_nan(path):
    save(path, lambda x: tf.searchsorted([2.0, 4, 8, 16, 32, 64], x, side="right"), x=[2])


def unstack_concat(path):
    def transpose(x):
        return tf.reshape(tf.concat(tf.unstack(x[:, :, None], axis=1), 0), [2, 3])

    save(path, transpose, x=[2, 3])


def l2_normalize_all(path):
    save(path, lambda x: tf.math.l2_normalize(tf.transpose(x + 1)), x=[1, 1, 2])


def scalar_into_matmul(path):
    def project(x):
        row = tf.reshape(tf.reduce_sum(x) + tf.constant([1.0, 2]), [1, 2])
        return row @ tf.constant([[31.0, 41], [51, 61]]) + [11, 21]

    save(path, project, x=[2, 2])


def large_matmul(path):
    """With over 1,024 weights, since the converter leaves fewer as floats."""
    weights = np.cos(np.arange(2048, dtype="float32")).reshape(64, 32) ** 3
    save(path, lambda x: x @ weights, x=[1, 64])
    return lambda x: x.numpy() @ weights
