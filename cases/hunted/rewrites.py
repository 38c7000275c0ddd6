"""Small graphs that `tfmatrix hunt` found TFLite to get wrong."""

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
