"""Make the models of the README and the tutorial. They were saved with TensorFlow 2.15.1.

Run it as `python make_models.py FOLDER` in an environment with that release.
"""

import os
import sys

import numpy as np
import tensorflow as tf


def forecast(folder):
    """Predicts the next value of a wave from its last eight. It survives an upgrade."""
    series = np.sin(np.arange(2000) / 5).astype("float32")
    windows = np.lib.stride_tricks.sliding_window_view(series, 9)
    layers = [tf.keras.layers.Dense(16, "tanh", input_shape=[8]), tf.keras.layers.Dense(1)]
    model = tf.keras.Sequential(layers)
    model.compile("adam", "mse")
    model.fit(windows[:, :8], windows[:, 8], epochs=10, verbose=0)
    module = tf.Module()
    module.weights = list(model.weights)
    spec = tf.TensorSpec([None, 8], name="history")
    serve = tf.function(lambda history: {"next": model(history)}).get_concrete_function(spec)
    tf.saved_model.save(module, os.path.join(folder, "forecast"), signatures=serve)
    np.savetxt(os.path.join(folder, "history.csv"), windows[:64, :8], "%.4f", ",")


def sentiment(folder):
    """An LSTM in a Keras 2 file, which Keras 3 refuses."""
    layers = [
        tf.keras.layers.Embedding(50, 4, input_length=6),
        tf.keras.layers.LSTM(4),
        tf.keras.layers.Dense(1, "sigmoid"),
    ]
    tf.keras.Sequential(layers).save(os.path.join(folder, "sentiment.h5"))


if __name__ == "__main__":
    tf.keras.utils.set_random_seed(0)
    forecast(sys.argv[1])
    sentiment(sys.argv[1])
