"""Functions for `--build`. Each makes a model that some release of Keras trains in its own way."""

import numpy as np
import tensorflow as tf

keras, layers = tf.keras, tf.keras.layers


def _compiled(*stack, shape=(6,), dtype="float32"):
    model = keras.Sequential([keras.Input(shape, name="x", dtype=dtype), *stack])
    model.compile(keras.optimizers.Adam(0.01), "mean_squared_error")
    return model


def plain():
    return _compiled(layers.Dense(8, "tanh"), layers.Dense(2))


def false_alarms():
    """The first bias has a gradient of zero, and each Keras draws its own dropout masks."""
    first = [layers.Dense(8), layers.BatchNormalization(), layers.Dropout(0.3, seed=1)]
    return _compiled(*first, layers.Activation("tanh"), layers.Dense(2))


def activity():
    return _compiled(layers.Dense(8, activity_regularizer="l2"), layers.Dense(2))


def image_norm():
    stack = [layers.Conv2D(4, 3, use_bias=False), layers.BatchNormalization(), layers.Flatten()]
    return _compiled(*stack, layers.Dense(2), shape=(4, 4, 1))


def repeated_ids():
    return _compiled(layers.Embedding(50_000, 3), layers.Flatten(), shape=(9,), dtype="int32")


def masked_loss():
    stack = [layers.Embedding(20, 4, mask_zero=True), layers.LSTM(5, return_sequences=True)]
    loss = "sparse_categorical_crossentropy"
    model = keras.Sequential([keras.Input([9], dtype="int32"), *stack, layers.Dense(3, "softmax")])
    model.compile(keras.optimizers.SGD(0.5), loss)
    return model


def frozen_after_compiling():
    model = plain()
    model.layers[0].trainable = False
    return model


class Subclassed(keras.Model):
    def __init__(self):
        super().__init__()
        self.hidden, self.head = layers.Dense(8, "tanh"), layers.Dense(2)

    def call(self, x):
        return self.head(self.hidden(x))


def subclassed():
    return Subclassed(), np.zeros((2, 6))


class WithDropout(Subclassed):
    """Its `call` takes no `training`, which Keras 2 hands to the dropout all the same."""

    def __init__(self):
        super().__init__()
        self.dropout = layers.Dropout(0.5)

    def call(self, x):
        return self.head(self.dropout(self.hidden(x)))


def unflagged_dropout():
    model = WithDropout()
    model.compile("sgd", "mean_squared_error")
    return model, np.zeros((2, 6))


class WithOwnStep(Subclassed):
    def train_step(self, data):
        x, y = data
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean((self(x) - y) ** 2)
        self.optimizer.minimize(loss, self.trainable_weights, tape=tape)
        return {"loss": loss}


def own_step():
    model = WithOwnStep()
    model.compile("sgd")
    return model, np.zeros((2, 6))


class Module(tf.Module):
    def __init__(self):
        self.w = tf.Variable(tf.random.normal([6, 2]))

    def __call__(self, x):
        return tf.tanh(x @ self.w)


def module():
    return tf.train.Checkpoint(net=Module()), np.zeros((2, 6))
