"""One op on two inputs, so that no converter can fold it."""

import tensorflow as tf
from saving import save

OPS = {
    "add": tf.add,
    "multiply": tf.multiply,
    "floordiv": tf.math.floordiv,
    "floormod": tf.math.floormod,
    "scatter_nd": lambda x, z: tf.scatter_nd(tf.cast(z, tf.int32)[:, None], x, [2]),
}


def export(path, op, dtype):
    spec = tf.TensorSpec([2], dtype)
    save(path, lambda x, z: OPS[op](x, z), x=spec, z=spec)
