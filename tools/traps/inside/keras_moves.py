"""Traps that a move of Keras alone springs, in predicting or only in training."""

import json
from pathlib import Path

import keras
import numpy as np

layers = keras.layers
_STEPS, _IDS = 12, 30


def _recurrent(random):
    kind = [layers.LSTM, layers.GRU, layers.SimpleRNN][random.integers(3)]
    layer = kind(int(random.integers(4, 12)), return_sequences=True)
    return layers.Bidirectional(layer) if random.integers(2) else layer


def _padded(random, faulty):
    """The layers up to a recurrent one, with rows that end early. Only a trap masks them."""
    ids = random.integers(1, _IDS, (8, _STEPS)) * (
        np.arange(_STEPS) < random.integers(2, 7, (8, 1))
    )
    if random.integers(2):
        first = [
            keras.Input([_STEPS], dtype="int32"),
            layers.Embedding(_IDS, 6, "random_normal", mask_zero=faulty),
        ]
        return [*first, _recurrent(random)], ids.astype("int32")
    first = [keras.Input([_STEPS, 1]), layers.Masking() if faulty else layers.Identity()]
    return [*first, _recurrent(random)], (ids / _IDS)[..., None].astype("float32")


def mask_after_rnn(random, faulty):
    first, x = _padded(random, faulty)
    last = layers.GRU(4) if random.integers(2) else layers.GlobalAveragePooling1D()
    return keras.Sequential([*first, last]), x


def masked_loss(random, faulty):
    first, x = _padded(random, faulty)
    return keras.Sequential([*first, layers.Dense(3)]), x


def activity_regularizer(random, faulty):
    stack = [
        layers.Dense(int(random.integers(4, 12)), "tanh") for _ in range(random.integers(1, 4))
    ]
    penalty = {"activity_regularizer" if faulty else "kernel_regularizer": "l2"}
    stack.insert(random.integers(len(stack)), layers.Dense(8, **penalty))
    x = random.uniform(-1, 1, (8, 5)).astype("float32")
    return keras.Sequential([keras.Input([5]), *stack]), x


#: By move, its differences, and whether each shows only in training.
DIFFERENCES = {
    "keras-3.16": [(mask_after_rnn, False), (masked_loss, True)],
    "keras-3.14": [(activity_regularizer, True)],
}


def build(root, move, seed, pair, faulty):
    function, trains = DIFFERENCES[move][pair % len(DIFFERENCES[move])]
    keras.utils.set_random_seed((seed + pair) % 2**32)
    random = np.random.default_rng([seed, pair])
    model, x = function(random, faulty)
    if trains:
        optimizers = [keras.optimizers.SGD(0.1, 0.5), keras.optimizers.Adagrad(0.1)]
        model.compile(optimizers[random.integers(2)], "mean_squared_error")
    place = "training" if trains else "predicting"
    name = f"k{pair:03}-{function.__name__}-{'trap' if faulty else 'twin'}"
    (root / "built" / name).mkdir(parents=True)
    model.save(root / "built" / name / "model.keras")
    calls = [{"signature": "", "inputs": {"x": {"dtype": x.dtype.str, "values": x.tolist()}}}]
    witness = {"path": f"{name}/model.keras", "loader": "trained" if trains else "keras"}
    (root / "witnesses").mkdir(exist_ok=True)
    with open(root / "witnesses" / f"{name}.json", "w") as file:
        json.dump({**witness, "calls": calls, "step": "", "by_column": False}, file)
    about = {"name": name, "pair": pair, "difference": function.__name__, "place": place}
    return {**about, "format": "keras 3", "step": "", "faulty": faulty}


def answer(path, root, move, seed, start, stop):
    """Serve `tools.asking`, which takes its answer from where a model would be."""
    pairs = range(int(start), int(stop))
    built = [build(Path(root), move, int(seed), one, f) for one in pairs for f in (True, False)]
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(built))
