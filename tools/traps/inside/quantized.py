"""Healthy quantized TFLite files. Their kernels round otherwise on each release."""

import numpy as np
import tensorflow as tf
from kit import serving

MODES = ("dynamic_range", "int8")
layers = tf.keras.layers


def converted(seed, mode):
    """Return a seeded network's file, and its witness."""
    rng = np.random.default_rng(seed)
    rows = rng.uniform(-1, 1, (64, 8, 8, 3)).astype("float32")
    hidden = [layers.Conv2D(24, 3, activation="relu") for _ in range(rng.integers(0, 3))]
    hidden += [layers.Flatten(), layers.Dense(48, str(rng.choice(["relu", "tanh"])))]
    model = tf.keras.Sequential(
        [tf.keras.Input(rows.shape[1:], name="x"), *hidden, layers.Dense(8)]
    )
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode == "int8":
        converter.representative_dataset = lambda: ([row[None]] for row in rows)
    return converter.convert(), serving(model, x=rows[:8])
