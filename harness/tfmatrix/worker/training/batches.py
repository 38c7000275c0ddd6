"""Make the fixed batches: inputs from a cell's calls, and targets that fit the model's loss."""

from __future__ import annotations

import re
from typing import Any, Iterator, Mapping, Sequence

import numpy as np

from ..data.calls import Call
from ..data.tensors import Tensor
from ..job import Broken
from .records import STEPS

_ROWS = 8
#: Inputs larger than this get half as many rows, and so on down to two.
_VALUES_IN_A_BATCH = 1 << 19
#: The search for inputs goes to extremes that nobody trains on.
_LARGEST = 10
#: By the names that a loss may have, the targets that it takes. Any other takes fractions.
_KINDS = {"classes": "sparse", "one_hot": "categorical|kl_?d|kullback", "bits": "binary|hinge|dice"}


def inputs_from(
    calls: Sequence[Call], fixed_rows: bool, padding: float | None
) -> list[dict[str, Tensor]]:
    """`fixed_rows` says that the model takes batches of one size. `padding` is what it masks."""
    usable = _usable(calls)
    if fixed_rows or any(not one.array.ndim for one in usable[0].values()):
        batches = [usable[step % len(usable)] for step in range(STEPS)]
    else:
        pool = {key: np.concatenate([one[key].array for one in usable]) for key in usable[0]}
        row = sum(array[:1].size for array in pool.values())
        rows = int(np.clip(_VALUES_IN_A_BATCH // max(row, 1), 2, _ROWS))
        pool = {key: _filled(array, rows * STEPS) for key, array in pool.items()}
        batches = [
            {key: Tensor(usable[0][key].dtype, pool[key][step::STEPS]) for key in pool}
            for step in range(STEPS)
        ]
    if calls[0].file:
        return batches
    batches = [{key: _with_a_repeat(one) for key, one in batch.items()} for batch in batches]
    if padding is None:
        return batches
    return [{key: _padded(one, padding) for key, one in batch.items()} for batch in batches]


def _usable(calls: Sequence[Call]) -> list[dict[str, Tensor]]:
    """The first calls that have rows of one shape. The user's own rows come first."""
    found: list[dict[str, Tensor]] = []
    for call in (call for call in calls[: _ROWS * STEPS] if call.form == calls[0].form):
        dense = {key: one for key, one in call.inputs.items() if isinstance(one, Tensor)}
        if len(dense) < len(call.inputs):
            raise Broken("we cannot make batches of sparse or ragged inputs")
        same = (call.file, call.pixels) == (calls[0].file, calls[0].pixels)
        if all(one.array.size for one in dense.values()) and same:
            found += [dense] if not found or _is_like(dense, found[0], bool(call.file)) else []
    if not found:
        raise Broken("there are no inputs to make batches of")
    return found


def _is_like(inputs: Mapping[str, Tensor], first: Mapping[str, Tensor], are_real: bool) -> bool:
    for key, (dtype, array) in inputs.items():
        if array.shape[1:] != first[key].array.shape[1:]:
            return False
        made_up = "float" in dtype and not are_real
        if made_up and not np.abs(array).max() <= _LARGEST * max(np.abs(first[key].array).max(), 1):
            return False
    return True


def _filled(rows: Any, count: int) -> Any:
    """More rows, each of whose values comes from the same place in one of the given rows."""
    if len(rows) >= count:
        return rows[:count]
    sources = np.random.RandomState(0).randint(len(rows), size=(count - len(rows), *rows.shape[1:]))
    return np.concatenate([rows, np.take_along_axis(rows, sources, 0)])


def _with_a_repeat(tensor: Tensor) -> Tensor:
    """Real ids come twice in a batch, and generated ones from a large table never would."""
    array = tensor.array.copy()
    if array.ndim and len(array) > 3:
        array[-1] = array[1]
    return Tensor(tensor.dtype, array)


def _padded(tensor: Tensor, padding: float) -> Tensor:
    """Every other sequence ends early, so that the mask has something to hide."""
    array = tensor.array.copy()
    if array.ndim > 1 and array.shape[1] > 1 and tensor.dtype != "string":
        array[::2, -max(array.shape[1] // 3, 1) :] = padding
    return Tensor(tensor.dtype, array)


def kinds_of_target(losses: Sequence[str]) -> Iterator[list[str]]:
    """For each output, the kind that its loss's name suggests; then guesses for a custom loss."""
    named = [
        next(
            (kind for kind, names in _KINDS.items() if re.search(names, loss.lower())), "fractions"
        )
        for loss in losses
    ]
    guesses = [[kind] * len(losses) for kind in ("classes", "one_hot", "bits")]
    yield from map(list, dict.fromkeys(map(tuple, [named, *guesses])))


def target(kind: str, shape: Sequence[int], seed: int) -> Tensor:
    random, classes = np.random.RandomState(seed), shape[-1] if len(shape) > 1 else 2
    if kind == "classes":
        return Tensor("int32", random.randint(classes, size=shape[:-1] or shape).astype("int32"))
    if kind == "one_hot" and len(shape) > 1:
        values = np.arange(classes) == random.randint(classes, size=(*shape[:-1], 1))
    else:
        values = (
            random.randint(2, size=shape) if kind == "bits" else random.uniform(0.1, 0.9, shape)
        )
    return Tensor("float32", values.astype("float32"))
