"""Small graphs that `tfmatrix hunt` found TFLite or XLA to get wrong."""

import tensorflow as tf
from saving import save


def swapped_operands(path, op):
    save(path, lambda x: getattr(tf, op)(6.0, tf.transpose(x)), x=[2, 2])


def sum_of_broadcast(path):
    save(path, lambda x: tf.reduce_sum(tf.broadcast_to(x, [3, 2]), 0), x=[2])


def large_softplus(path):
    save(path, lambda x: tf.nn.softplus(x), x=[2])


def updated_variable(path):
    model = tf.Module()
    model.total = tf.Variable([1.0, 2.0])

    def serve(x):
        total = model.total.assign_add(x).read_value()
        return total + total

    save(path, serve, model, x=[2])


def times_zero(path):
    save(path, lambda x: tf.abs(x * 0.0), x=[None, 2])


def dropped_tile(path):
    save(path, lambda x, y: tf.tile(x, [2, 1]) - y, x=[None, 2], y=[None, 2])


def reversed_constant(path):
    save(path, lambda x: tf.reverse(tf.where([True], [6.0, -2.0], x), [-1]), x=[2])


def last_of_mask(path):
    save(path, lambda x: tf.boolean_mask(x, x > 0)[-1], x=[3])


def broadcast_of_mask(path):
    save(path, lambda x: tf.boolean_mask(x, x > 0) + tf.constant([1.0, 2.0]), x=[2])
