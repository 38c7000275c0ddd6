"""A plain script's word on whether a migrated file predicts as its original did."""

import json
import os

import numpy as np
import tensorflow as tf


def fed(arrays):
    tensors = [tf.constant(array) for array in arrays]
    return tensors if len(tensors) > 1 else tensors[0]


def predicted(model, arrays):
    return [np.asarray(y) for y in tf.nest.flatten(model(fed(arrays), training=False))]


def _beside(path):
    return os.path.splitext(path)[0] + ".npz"


def keep(path, arrays, outputs):
    named = {f"x{i}": x for i, x in enumerate(arrays)} | {f"y{i}": y for i, y in enumerate(outputs)}
    np.savez(_beside(path), **named)


def drift(original, migrated):
    """The largest error, over the largest value of its output."""
    kept = np.load(_beside(original))
    arrays, right = ([kept[key] for key in sorted(kept) if key[0] == side] for side in "xy")
    found = predicted(tf.keras.models.load_model(migrated, safe_mode=True), arrays)
    if [y.shape for y in found] != [y.shape for y in right]:
        return float("inf")
    return float(np.max([np.abs(a - b).max() / np.abs(a).max() for a, b in zip(right, found)]))


def reply(path, value):
    os.makedirs(path)
    with open(os.path.join(path, "saved_model.pb"), "w") as file:
        json.dump(value, file)


def answer(path, items):
    reply(path, [drift(*pair) for pair in json.loads(items)])
