"""Keep what a random output gives over repeated calls, so that its distribution can be compared."""

from __future__ import annotations

import zlib
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from .tensors import Tensor, Value

#: How often a call is repeated.
COUNT = 64
#: Of a larger output, evenly spaced rows and values are kept.
_MOST_ROWS, _MOST_VALUES = 64, 16_384
_SUFFIX = " (its draws)"


def key_of(output: str) -> str:
    """The name under which an output's draws are among a call's answers."""
    return output + _SUFFIX


def is_key(key: str) -> bool:
    return key.endswith(_SUFFIX)


def gathered(answers: Iterable[Mapping[str, Value]], keys: Sequence[str]) -> dict[str, Value]:
    """For each of these outputs that keeps its shape, an array by draw, row and value."""
    found: dict[str, list[Any]] = {key: [] for key in keys}
    for answer in answers:
        for key in keys:
            value = answer.get(key)
            found[key] += [_sample(value)] if isinstance(value, Tensor) and value.array.size else []
    return {
        key_of(key): Tensor("float64", np.stack(some))
        for key, some in found.items()
        if len(some) == COUNT and len({one.shape for one in some}) == 1
    }


def as_numbers(array: Any) -> Any:
    """A string becomes its checksum, and a complex number its two parts."""
    if array.dtype.kind == "O":
        return np.array([zlib.crc32(one) for one in array.flat], "float64").reshape(array.shape)
    return (np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array).astype(
        "float64"
    )


def evenly(count: int, most: int) -> Any:
    """Up to `most` indices below `count`, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype("int64")


def _sample(value: Tensor) -> Any:
    table = value.array.reshape(len(value.array) if value.array.ndim else 1, -1)
    rows = evenly(len(table), _MOST_ROWS)
    kept = table[np.ix_(rows, evenly(table.shape[1], _MOST_VALUES // len(rows)))]
    return as_numbers(kept).reshape(len(rows), -1)
