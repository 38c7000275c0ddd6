"""Build seeded models on Keras 2.15, and keep what each file predicts there."""

import json
import os
import random
import shutil

import numpy as np
import tensorflow as tf
import truth
import zoo
from ops import OPS

keras = tf.keras
L = keras.layers
_OPS = {f"op_{name}": lambda op=op: op for name, op in OPS.items()}
#: Model number N holds the part at place N, counted round, so that every part is in some model.
PARTS = [
    *((name, 0) for name in zoo.FIRST),
    *((name, 2 + i % 3) for i, name in enumerate(zoo.ANY)),
    *((name, rank) for rank, some in zoo.BY_RANK.items() for name in some),
    *((name, 3) for name in _OPS),
]
_MAKERS = {**zoo.ANY, **_OPS, **{k: v for some in zoo.BY_RANK.values() for k, v in some.items()}}
#: A row that depends on the others has no one right answer once `predict` splits a batch.
_ONLY_WHEN_ASKED = {"LSTMTimeMajor", "Activation_exponential", "Lambda", "LambdaOps"}
_OPTIMIZERS = "Adam AdamW Adadelta Adagrad Adamax Adafactor Nadam Ftrl Lion RMSprop SGD".split()


def _applied(part, x):
    """The part's output, or None if it does not take this tensor."""
    try:
        y = part(x)
    except (ValueError, TypeError):
        return None
    return y if None not in y.shape[1:] and 0 < np.prod(y.shape[1:]) < 2000 else None


def _chain(draw, x, count, parts):
    for _ in range(count):
        rank, is_masked = len(x.shape), getattr(x, "_keras_mask", None) is not None
        pools = [zoo.ANY, zoo.BY_RANK[rank], *([_OPS] if rank == 3 else [])]
        pool = (
            zoo.RECURRENT if is_masked and rank == 3 and draw.random() < 0.7 else draw.choice(pools)
        )
        part = _MAKERS[draw.choice(sorted(pool.keys() - _ONLY_WHEN_ASKED))]()
        y = _applied(part, x)
        if y is not None:
            x = y
            parts.append(part)
    return x


def _branch(draw, name, rank, label):
    """An input, the tensor that comes of it, and the parts between the two."""
    shape, dtype, make = zoo.FIRST.get(name) or (zoo.SHAPES[rank], "float32", None)
    x = start = keras.Input(shape, dtype=dtype, name=label)
    parts = make() if make else [_MAKERS[name]()]
    for part in parts:
        x = part(x)
    if None in x.shape[1:]:
        parts.append(L.GlobalAveragePooling2D())
        x = parts[-1](x)
    return start, _chain(draw, x, draw.randint(1, 3), parts), parts


def _nested(draw, x):
    inner, parts = keras.Input(x.shape[1:]), []
    y = _chain(draw, inner, 2, parts)
    is_a_chain = parts and all(isinstance(part, L.Layer) for part in parts) and draw.random() < 0.5
    model = keras.Sequential([inner, *parts]) if is_a_chain else keras.Model(inner, L.Dense(3)(y))
    model.trainable = draw.random() < 0.7
    return model(x)


def _head(x, name):
    return [L.Flatten(), L.Dense(2, name=name)] if len(x.shape) > 2 else [L.Dense(2, name=name)]


def build(draw, name, rank):
    start, x, parts = _branch(draw, name, rank, "first")
    shape = draw.choice(["chain", "chain", "nested", "shared", "several"])
    if shape == "chain" and all(isinstance(part, L.Layer) for part in parts):
        return keras.Sequential([start, *parts, *_head(x, "y")])
    inputs, ends = [start], [x]
    if shape == "nested":
        ends = [_nested(draw, x)]
    elif shape == "shared":
        shared = L.Dense(x.shape[-1], "tanh")
        ends = [L.Add()([shared(x), shared(shared(x))])]
    elif shape == "several":
        other, y, _ = _branch(draw, draw.choice(["EmbeddingMask", "Masking", "Dense"]), 2, "second")
        inputs, ends = [start, other], [L.Concatenate()([L.Flatten()(x), L.Flatten()(y)]), y]
    outputs = []
    for place, end in enumerate(ends):
        for layer in _head(end, "yz"[place]):
            end = layer(end)  # noqa: PLW2901
        outputs.append(end)
    return keras.Model(inputs if inputs[1:] else start, outputs if outputs[1:] else outputs[0])


def disturb(model, batch):
    """A fresh bias is right whether or not it was carried over, so every weight is moved."""
    for weight in model.weights:
        if getattr(weight, "dtype", None) == tf.float32 and hasattr(weight, "assign"):
            value = weight.numpy()
            if "variance" not in weight.name and "summary" not in weight.name:
                scale = 0.1 * (value.std() if value.ndim > 1 and value.std() else 1)
                weight.assign(value + np.random.normal(0, scale, value.shape))
    norms = [one for one in model.submodules if isinstance(one, L.BatchNormalization)]
    for layer in (one for one in model.submodules if isinstance(one, L.Normalization)):
        layer.finalize_state()
    momenta = [norm.momentum for norm in norms]
    for norm in norms:
        norm.momentum = 0.0
    if norms:
        model(batch, training=True)
    for norm, momentum in zip(norms, momenta):
        norm.momentum = momentum


def rows_for(model, count):
    arrays = []
    for one in model.inputs:
        shape = (count, *one.shape[1:])
        if one.dtype == tf.string:
            words = np.random.choice([*zoo.WORDS, "odd"], (*shape, 3 if shape[1] == 1 else 1))
            array = np.array([" ".join(row) for row in words.reshape(-1, words.shape[-1])])
        else:
            is_whole = one.dtype.is_integer
            array = np.random.randint(1, 9, shape) if is_whole else np.random.normal(0, 1, shape)
            array = array.astype(one.dtype.name)
            if shape[1:] in ((6,), (6, 4)):
                array[::2, -2:] = 0  # padding, for a mask
        arrays.append(array.reshape(shape))
    return arrays


def write(model, path, arrays):
    """Save a model beside its truth. Raises if Keras 2 does not load it, or it says nothing."""
    model.save(path)
    outputs = truth.predicted(keras.models.load_model(path), arrays)
    if not all(np.isfinite(y).all() and np.ptp(y, axis=0).max() > 1e-3 for y in outputs):
        raise ValueError("it gives one answer to every input")
    truth.keep(path, arrays, outputs)


def _one(root, seed, number, attempt):
    draw, (name, rank) = random.Random(f"{seed} {number} {attempt}"), PARTS[number % len(PARTS)]
    keras.backend.clear_session()
    keras.utils.set_random_seed(draw.getrandbits(31))
    suffix = draw.choices([".h5", ".keras", ""], [6, 3, 1])[0]
    path = os.path.join(root, f"{number:03}_{name}{suffix}")
    try:
        model = build(draw, name, rank)
        arrays = rows_for(model, 6)
        disturb(model, truth.fed(arrays))
        if draw.random() < 0.2:
            model.compile(getattr(keras.optimizers, draw.choice(_OPTIMIZERS))(), "mse", ["mae"])
            model.train_on_batch(truth.fed(arrays), [np.ones((6, 2))] * len(model.outputs))
        write(model, path, arrays)
    except Exception as error:
        print(f"{os.path.basename(path)} is left out: {str(error)[:200]!r}")
        if os.path.exists(path):
            (shutil.rmtree if os.path.isdir(path) else os.remove)(path)
        return None
    return os.path.basename(path)


def generate(root, seed, numbers):
    """The names of the files. A number is tried again until Keras 2 itself can use its model."""
    os.makedirs(root, exist_ok=True)
    tries = ((_one(root, seed, number, attempt) for attempt in range(12)) for number in numbers)
    return [next(filter(None, own), None) for own in tries]


def answer(path, items, root, seed):
    truth.reply(path, generate(root, int(seed), json.loads(items)))
