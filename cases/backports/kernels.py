"""Kernels that patch releases mended or broke, on inputs that a model may really meet."""

import tensorflow as tf
from saving import save


def conjugate_scalar(path):
    def conjugate(real, imaginary):
        return tf.math.imag(tf.transpose(tf.complex(real, imaginary), conjugate=True))

    save(path, conjugate, real=[], imaginary=[])


def empty_argmax_pool(path):
    """The gradient for a batch of no images. The bias shows that it ran."""

    def total(x, bias):
        with tf.GradientTape() as tape:
            tape.watch(x)
            pooled = tf.nn.max_pool_with_argmax(x, 1, 1, "SAME")[0]
        return tf.reduce_sum(tape.gradient(pooled, x)) + bias

    save(path, total, x=[None, 2, 2, 1], bias=[])


def empty_ctc_batch(path):
    def total(logits, bias):
        steps, batch = tf.shape(logits)[0], tf.shape(logits)[1]
        return tf.reduce_sum(tf.nn.ctc_greedy_decoder(logits, tf.fill([batch], steps))[1]) + bias

    save(path, total, logits=[2, None, 3], bias=[])


def shuffle_scalar(path):
    save(path, lambda x: tf.random.shuffle(x), x=[])


def compare(path):
    save(path, lambda a, b: tf.cast(a > b, tf.float32), a=[1, 4], b=[1, 4])
