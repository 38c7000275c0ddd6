"""A Keras model with a layer that can be loaded only where this file has been imported."""

import numpy as np
import tensorflow as tf


@tf.keras.utils.register_keras_serializable("reports")
class Scale(tf.keras.layers.Layer):
    def build(self, shape):
        self.factors = self.add_weight(name="factors", shape=[shape[-1]], initializer="ones")

    def call(self, inputs):
        return inputs * self.factors


def export(path):
    x = tf.keras.Input([2], name="x")
    model = tf.keras.Model(x, Scale(name="y")(x))
    model.set_weights([np.float32([3, -2])])
    model.save(path)
