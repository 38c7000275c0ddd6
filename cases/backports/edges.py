"""Kernels that ended the process on rare but sensible inputs. Each bias shows that one ran."""

import tensorflow as tf
from saving import save


def int64_shape(path):
    def count(bias):
        shape = tf.constant([1, 3], tf.int64)
        drawn = tf.raw_ops.ParameterizedTruncatedNormal(
            shape=shape, means=0.0, stdevs=1.0, minvals=1.0, maxvals=2.0
        )
        return tf.reduce_sum(tf.sign(drawn)) + bias

    save(path, count, bias=[])


def draw_on_float16(path):
    def draw(image):
        box, colour = [[[0.0, 0.0, 1.0, 1.0]]], [[1.0, 1.0, 1.0, 1.0]]
        drawn = tf.image.draw_bounding_boxes(tf.cast(image, tf.float16), box, colour)
        return tf.cast(drawn, tf.float32)[0, :, :, 0]

    save(path, draw, image=[1, 3, 3, 1])


def gradient_of_no_channels(path):
    def total(gradient, bias):
        filters = tf.ones([1, 1, 2, 0])
        back = tf.raw_ops.Conv2DBackpropInput(
            input_sizes=[3, 1, 1, 2],
            filter=filters,
            out_backprop=gradient,
            strides=[1] * 4,
            padding="SAME",
        )
        return tf.reduce_sum(back) + bias

    save(path, total, gradient=[3, 1, 1, None], bias=[])


def histogram(path):
    save(path, lambda x: tf.histogram_fixed_width(x, [0.0, 2.0], 2), x=[2])


def long_ranges(path):
    save(path, lambda limits: tf.ragged.range(limits).row_lengths(), limits=[1])
