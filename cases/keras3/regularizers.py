"""What a layer adds to the loss, which no output of the model shows."""

import keras
import numpy as np
from common import exported, layers, stack

penalized = exported(lambda: stack([1], layers.Dense(1, activity_regularizer="l1")))


def keeps_its_penalty(path):
    model = keras.models.load_model(path)
    model(np.ones([1, 1], "float32"))
    assert model.losses, "the loaded model adds no penalty to its loss"


def averages_its_penalty(path):
    """The regularizer is set again, since older files lack it."""
    model = keras.models.load_model(path)
    model.layers[-1].activity_regularizer = keras.regularizers.L1(1.0)
    penalties = []
    for rows in (1, 4):
        model(np.ones([rows, 1], "float32"))
        penalties.append(float(sum(model.losses)))
    assert np.isclose(*penalties), f"the penalties of one row and of four are {penalties}"
