import tensorflow as tf
from saving import save


def mutual_recursion(path):
    """Tracing one function takes its lock, which the other then asks for again."""

    @tf.function
    def double(x, turns):
        return add_one(x * 2, turns - 1) if turns else x

    @tf.function
    def add_one(x, turns):
        return double(x + 1, turns - 1) if turns else x

    save(path, lambda x: double(x, 4), x=[2])


def empty_convolution(path):
    """An image with no rows, padded: every output is zero, and the bias shows that it ran."""

    def convolve(x, bias):
        padding = [[0, 0], [1, 1], [0, 0], [0, 0]]
        return tf.nn.conv2d(x, tf.ones([1, 1, 1, 1], tf.float64), 1, padding) + bias

    image, bias = tf.TensorSpec([1, None, 2, 1], tf.float64), tf.TensorSpec([], tf.float64)
    save(path, convolve, x=image, bias=bias)
