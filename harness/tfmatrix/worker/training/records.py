"""What a few steps of training have done, and how that is stored."""

from __future__ import annotations

import json
import os
from typing import Any, Mapping, NamedTuple, Sequence

import numpy as np

STEPS = 3
#: Each weight's update is kept after these steps. The first is free of the later ones' noise.
KEPT_AFTER = (1, STEPS)


class Weight(NamedTuple):
    """A weight before training."""

    name: str
    #: Its size and a digest of its values. Names and order differ between releases of Keras.
    key: str
    #: The gap between two floats at its largest value, below which no update can be seen.
    resolution: float
    #: Its layer, as `layers.leaves_of` names that.
    layer: str = ""


class Trained(NamedTuple):
    """One run of the steps."""

    losses: Sequence[float]
    #: By what it is in words: the optimizer's step, rate and slots, and each dropout rate.
    state: Mapping[str, float]
    weights: Sequence[Weight]
    #: By `update_key`, a weight's whole change since the start.
    updates: Mapping[str, Any]


STEP, RATE, SLOTS = "the optimizer's step", "the learning rate", "the sum of the optimizer's slots"
ACCUMULATED = "the number of batches in one update"
ACTIVE, VARIES = "the number of random layers that `fit` turns on", "the randomness of the loss"


def update_key(index: int, step: int) -> str:
    return f"{index}_{step}"


def write(folder: str, trained: Trained) -> None:
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, "about.json"), "w") as file:
        json.dump(trained[:-1], file, sort_keys=True)
    np.savez(os.path.join(folder, "updates.npz"), **trained.updates)


def read(folder: str) -> Trained:
    with open(os.path.join(folder, "about.json")) as file:
        losses, state, weights = json.load(file)
    updates = np.load(os.path.join(folder, "updates.npz"))
    return Trained(losses, state, [Weight(*one) for one in weights], updates)
