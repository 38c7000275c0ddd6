"""Call a converted model by the names that its original has for its inputs and outputs."""

from __future__ import annotations

import json
import os
from typing import Any, Callable, Collection, Mapping, NamedTuple, Sequence

import numpy as np

from ..data.calls import Call, Caller
from ..data.tensors import Tensor, Value, from_numpy
from ..job import Job, Unavailable

_ROLE, _FILE = "names", "names.json"


class Names(NamedTuple):
    """By the original's key, what the converted model calls each input and output."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]

    def write(self, job: Job[Any]) -> None:
        with open(os.path.join(job.product(_ROLE), _FILE), "w") as file:
            json.dump(self, file)


def read(job: Job[Any]) -> Names | None:
    if _ROLE not in job.inputs:
        return None
    with open(os.path.join(job.inputs[_ROLE], _FILE)) as file:
        return Names(*json.load(file))


def paired(ways: Sequence[Mapping[str, str]], theirs: Collection[str]) -> Mapping[str, str]:
    """The first way of naming that accounts for all of a converted model's names.

    A guess could swap two tensors, and the converter would be blamed for the wrong answers.
    """
    for way in ways:
        if set(way.values()) >= set(theirs):
            return {key: name for key, name in way.items() if name in theirs}
    if len(ways[0]) == len(theirs) == 1:
        return dict(zip(ways[0], theirs))
    raise Unavailable(f"we cannot pair the converter's names {sorted(theirs)} with {[*ways[0]]}")


def caller(names: Names, run: Callable[[dict[str, Any]], Mapping[str, Any]]) -> Caller:
    """`run` takes and gives arrays by the converted model's names, with strings as text."""

    def call(call: Call) -> dict[str, Value]:
        if call.signature:
            raise Unavailable("one signature is converted alone, so no other can write its state")
        arrays = call.arrays()
        results = run({name: _as_text(arrays[key]) for key, name in names.inputs.items()})
        found = ((key, results[name]) for key, name in names.outputs.items() if name in results)
        return {key: _as_tensor(array) for key, array in found}

    return call


def _as_text(array: Any) -> Any:
    if array.dtype.kind != "O":
        return array
    try:
        return np.array([one.decode() for one in array.flat], object).reshape(array.shape)
    except UnicodeDecodeError:
        raise Unavailable("this runtime's Python takes only strings that are UTF-8") from None


def _as_tensor(value: Any) -> Tensor:
    array = np.asarray(value)
    if array.dtype.kind in "OU":
        array = np.array([one.encode() for one in array.flat], object).reshape(array.shape)
    return from_numpy(array)
