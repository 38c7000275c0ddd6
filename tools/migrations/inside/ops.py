"""TensorFlow's ops as models hold them. Each takes and gives a tensor of rank 3."""

import numpy as np
import tensorflow as tf

_M = tf.math


def _sum_of(*functions):
    return lambda x: tf.add_n([tf.cast(function(x), "float32") for function in functions])


def _with_the_last(*functions):
    """For functions of two tensors, the second of which is positive."""
    return _sum_of(*(lambda x, f=f: f(x, tf.abs(x[..., -1:]) + 0.7) for f in functions))


def _reduced(*functions):
    return lambda x: x + tf.add_n([function(x, axis=1, keepdims=True) for function in functions])


def _logic(x):
    a, b = x > 0, x[..., :1] <= 0.3
    some = tf.reduce_any(a, 1, True) & ~tf.reduce_all(b, 1, True)
    return tf.where(tf.logical_or(a & b, some), x, -2.0 * x)


def _shapes(x):
    rows, steps = tf.shape(x)[0], tf.shape(x)[1]
    y = tf.reshape(tf.transpose(x, [0, 2, 1]), [rows, -1, steps])
    return tf.reshape(y, [rows, steps, x.shape[2]])


def _pieces(x):
    first, rest = tf.split(x, [1, -1], axis=1)
    last = tf.stack(tf.unstack(rest, axis=1)[::-1], axis=1)
    return tf.concat([last, tf.tile(first, [1, 2, 1]), tf.repeat(first, 2, axis=1)], 1)


def _indices(x):
    depth = x.shape[-1]
    return tf.one_hot(tf.argmax(x, -1), depth) - tf.one_hot(tf.argmin(x, -1), depth) + x


def _products(x):
    table = np.linspace(-1, 1, x.shape[-1] * 2, dtype="float32").reshape(-1, 2)
    mixed = tf.matmul(tf.matmul(x, x, transpose_b=True), x)
    return tf.nn.bias_add(tf.tensordot(mixed / 9, table, 1), [0.5, 1.0])


OPS = {
    "arithmetic": lambda x: (1.0 - x / 2) * np.arange(x.shape[-1], dtype="float32") - -x + x**2,
    "waves": _sum_of(tf.sin, tf.cos, tf.atan, tf.tanh, _M.erf, tf.sigmoid, _M.log_sigmoid),
    "bounded": lambda x: _sum_of(tf.asin, tf.acos, tf.tan, tf.sinh, tf.cosh, tf.exp, _M.expm1)(
        tf.clip_by_value(x, -0.9, 0.9)
    ),
    "positive": lambda x: _sum_of(_M.log, _M.log1p, tf.sqrt, _M.rsqrt, _M.reciprocal)(
        tf.square(x) + 0.5
    ),
    "steps": _sum_of(tf.floor, _M.ceil, tf.round, tf.sign, tf.identity, tf.stop_gradient),
    "activations": _sum_of(
        *(getattr(tf.nn, name) for name in "relu relu6 elu selu silu softplus softsign".split()),
        *(tf.nn.gelu, tf.nn.leaky_relu, tf.nn.softmax, tf.nn.log_softmax),
    ),
    "binary": _with_the_last(
        *(tf.add, tf.divide, tf.maximum, tf.minimum, tf.atan2, _M.divide_no_nan, _M.floormod),
        *(_M.squared_difference, _M.floordiv, lambda x, y: x // y),
    ),
    "comparisons": _with_the_last(
        *(
            lambda x, y, f=f: f(tf.sign(x - tf.reduce_mean(x, 1, True)), 1.0)
            for f in (tf.equal, tf.not_equal)
        ),
        *(tf.less, tf.greater_equal, tf.maximum),
    ),
    "reductions": _reduced(
        *(tf.reduce_mean, tf.reduce_sum, tf.reduce_max, tf.reduce_min, tf.reduce_prod, tf.norm),
        *(_M.reduce_std, _M.reduce_variance, tf.reduce_logsumexp),
    ),
    "logic": _logic,
    "slices": lambda x: tf.squeeze(tf.expand_dims(x, 1)[:, :, ::-1, None][..., 0, :], 1),
    "shapes": _shapes,
    "pieces": _pieces,
    "indices": _indices,
    "products": _products,
    "padding": lambda x: tf.gather(tf.pad(x, [[0, 0], [1, 2], [0, 0]]), [2, 0, 1, 1], axis=1),
    "running": lambda x: tf.cumsum(tf.reverse(x, [1]), 1) + tf.ones_like(x) - tf.zeros_like(x),
    "resizing": lambda x: tf.image.resize(tf.convert_to_tensor(x)[..., None], (5, 3))[..., 0],
}
