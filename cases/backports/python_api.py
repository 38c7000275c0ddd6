"""Faults in the loader and in Keras that patch releases mended."""

import numpy as np
import tensorflow as tf
from saving import save

keras = tf.keras


def double(path):
    save(path, lambda x: x * 2, x=[2])


def leaves_no_function(path):
    tf.saved_model.load(path)
    left = len(tf.compat.v1.get_default_graph().as_graph_def().library.function)
    assert not left, f"loading left {left} functions in the default graph, which is never freed"


def _dense():
    """y = 2 * x[0] - x[1]"""
    x = keras.Input([2], name="x")
    model = keras.Model(x, keras.layers.Dense(1, use_bias=False, name="y")(x))
    model.set_weights([np.float32([[2], [-1]])])
    return model


def own_metric(path):
    class Gap(keras.metrics.Mean):
        def update_state(self, right, found, sample_weight=None):
            return super().update_state(tf.cast(right, found.dtype) - found)

    model = _dense()
    model.compile("sgd", "mse", metrics=[Gap()])
    model.fit(np.float32([[1, 1]]), np.float32([[1]]), verbose=0)  # no error, so nothing changes
    model.save(path)


def load_uncompiled(path):
    model = keras.models.load_model(path, compile=False)
    return lambda x: model(x)


def reverse_sequence(path):
    x = keras.Input([3], name="x")
    model = keras.Model(x, tf.reverse_sequence(x, [2], seq_axis=1, batch_axis=0))
    save(path, lambda x: model(x), x=[1, 3])


def eager_rmsprop(path):
    keras.mixed_precision.set_global_policy("mixed_float16")
    model = _dense()
    keras.optimizers.RMSprop().apply_gradients([(tf.zeros([2, 1]), model.weights[0])])
    save(path, lambda x: model(x), model, x=[1, 2])
