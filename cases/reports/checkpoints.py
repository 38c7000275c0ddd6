"""A report about a checkpoint that one release writes, and another goes on training."""

import numpy as np
import tensorflow as tf


def _train(weight, adam, gradient):
    adam.apply_gradients([(tf.constant(gradient), weight)])


def _training():
    weight, adam = tf.Variable([1.0, 2.0]), tf.keras.optimizers.Adam(0.1)
    return weight, adam, tf.train.Checkpoint(weight=weight, optimizer=adam)


def after_one_step(path):
    weight, adam, checkpoint = _training()
    _train(weight, adam, [1.0, -2.0])
    checkpoint.write(path)


def trains_on(path):
    """The second step goes against the first, so its size shows whether Adam has its moments."""
    weight, adam, checkpoint = _training()
    checkpoint.restore(path).expect_partial()
    _train(weight, adam, [-3.0, 1.0])
    first, second = np.array([1.0, -2.0]), np.array([-3.0, 1.0])
    mean = (0.9 * first + second) / 1.9
    square = (0.999 * first**2 + second**2) / 1.999
    right = np.array([0.9, 2.1]) - 0.1 * mean / np.sqrt(square)
    found = weight.numpy()
    assert np.allclose(found, right, atol=1e-4), f"the weights are {found}, and not {right}"
