"""The op rows that vary attributes: their export function, and the choice of their combinations."""

import ast
import contextlib
import inspect
import itertools
import json
import os
import sys
from pathlib import Path
from unittest import mock

# This file is not in `ops`, where any change to it would make every op row run again.
sys.path.append(str(Path(__file__).parents[1] / "ops"))

import op_models
import tensorflow as tf
from attribute_table import NOT_VARIED, NOT_WIDENED, TABLE
from hinting import HINTS, Hint
from tensorflow.python.framework import op_def_registry

_SPATIAL = ("strides", "dilations", "ksize", "rates")


class Model(op_models.Model):
    """One op with some attributes. Its right answer is that of the same call in a wider type."""

    def __init__(self, op, dtype, values):
        self.values = values
        with mock.patch.dict(HINTS, {op: Hint(TABLE[op][0], "", frozenset())}):
            super().__init__(op, dtype)

    def right_answers(self, inputs):
        return None if self.op in NOT_WIDENED else super().right_answers(inputs)

    def _apply(self, inputs, dtype):
        names = {**op_models._vocabulary(tf.as_dtype(dtype)), **_vocabulary(self.values, dtype)}
        names.update({self.names[letter]: tensor for letter, tensor in inputs.items()})
        names["op"] = names["same"](getattr(tf.raw_ops, self.op))
        return op_models._keyed(eval(self.hint.call, names))


def _vocabulary(values, dtype):
    layout = values.get("data_format", "NHWC")
    first = layout.startswith("NC") or layout == "CHANNELS_FIRST"

    def whole(sizes, one=1):
        return [one, one, *sizes] if first else [one, *sizes, one]

    given = {name: whole(value) if name in _SPATIAL else value for name, value in values.items()}
    if values.get("padding") == "EXPLICIT":
        given["explicit_paddings"] = sum(whole([[1, 0], [0, 1]], [0, 0]), [])  # noqa: RUF017

    def same(raw):
        """A raw op that takes its inputs in order, and has the row's attributes."""
        order = inspect.signature(raw).parameters
        own = {name: value for name, value in given.items() if name in order}
        return lambda *inputs, **more: raw(**dict(zip(order, inputs)), **own, **more)

    def laid(x):
        """A tensor whose channels come last, in the row's data format."""
        rank = len(x.shape)
        return tf.transpose(x, [0, rank - 1, *range(1, rank - 1)]) if first else x

    def like(pool, other):
        shape = tf.TensorShape(other if isinstance(other, list) else other.shape)
        return tf.reshape(pool[: shape.num_elements()], shape)

    def ends(low, high):
        shape = [] if values.get("axis") == -1 else [3]
        return [tf.constant(end, dtype, shape) for end in (low * values["signed_input"], high)]

    return {"A": values, "same": same, "laid": laid, "like": like, "ends": ends}


def export(path, op, dtype, attributes):
    pairs = (one.split("=") for one in attributes.split())
    values = {name: text if text.isupper() else ast.literal_eval(text) for name, text in pairs}
    return Model(op, dtype, values).save(path).finite_calls(extreme=False)


def _choices(op):
    """The values of each attribute that is varied."""
    found = {}
    for attribute in op_def_registry.get(op).attr:
        names = [name.decode() for name in attribute.allowed_values.list.s]
        if attribute.name not in NOT_VARIED and (names or attribute.type == "bool"):
            found[attribute.name] = names or [False, True]
    return {**found, **TABLE.get(op, ("", {}))[1]}


def _runs(op, dtype, values):
    """Whether the plain kernel takes the combination."""
    with contextlib.suppress(ValueError, TypeError, tf.errors.OpError):
        model = Model(op, dtype, values)
        inputs = model._ordinary()
        model._apply({k: tf.constant(a.astype(model.dtypes[k])) for k, a in inputs.items()}, dtype)
        return True
    return False


def _covering(combinations):
    """A few of them, which between them have each value, and each pair of values, that any has."""

    def pairs(values):
        return {*itertools.combinations_with_replacement(map(str, values.items()), 2)}

    left = set().union(*map(pairs, combinations))
    while left:
        best = max(combinations, key=lambda values: len(pairs(values) & left))
        yield best
        left -= pairs(best)


def combinations(path, dtypes):
    """What `nox -s op_rows` asks: by op and dtype, the texts of the rows' attributes."""
    found = []
    for op, names in json.loads(dtypes).items():
        choices = _choices(op)
        if not choices:
            continue
        every = [dict(zip(choices, values)) for values in itertools.product(*choices.values())]
        for dtype in names:
            texts = [
                " ".join(f"{name}={value}".replace(" ", "") for name, value in values.items())
                for values in _covering(
                    [one for one in every if op in TABLE and _runs(op, dtype, one)]
                )
            ]
            found.append({"op": op, "dtype": dtype, "attributes": texts})
    os.mkdir(path)
    with open(os.path.join(path, "saved_model.pb"), "w") as file:
        json.dump(found, file)
