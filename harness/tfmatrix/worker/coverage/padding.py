"""Learn which values a model takes for padding, and propose calls with rows of them.

A mask has gone both ways once any step is padded, so no branch asks for a row that is all padding.
"""

from __future__ import annotations

import itertools
from collections import Counter
from typing import Any, Iterator, Mapping, Sequence

import numpy as np

from ..data.tensors import Tensor
from .sites import Sites, Threshold
from .tally import Seen
from .variations import Inputs, Variations, padded, with_arrays, with_first_row

#: Callers pad with these, whatever the model then makes of them.
USUAL = (0, -1)
#: So many pairs of an input and a value that may stand for padding are tried.
_MOST_PAIRS = 16
_MOST_COUNTED = 4096


class Padding:
    """A mask may come after a lookup or a shift, so callers need not pad with its constant."""

    def __init__(self, sites: Sites) -> None:
        self._masks = [one for one in sites.thresholds if one.tested]
        self._splits_text = sites.splits_text
        self._constants: dict[Any, None] = {}
        #: For a mask and an input, the value that most likely set it off, after how sure that is.
        self._causes: dict[tuple[Threshold, str], tuple[float, Any]] = {}

    def learn(self, seen: Seen) -> None:
        for mask in self._masks:
            constants = seen.constants.get(mask.constant, []) if mask.constant else []
            self._constants.update(dict.fromkeys(constants))
            tested = seen.tested.get(mask.tested) if mask.tested else None
            if tested is None or len(constants) != 1:
                continue
            hits = np.asarray(tested == np.array(constants[0], tested.dtype)).reshape(-1)
            for key, value in seen.call.inputs.items() if hits.any() else ():
                if isinstance(value, Tensor) and value.array.size and _width(value.array.shape) > 1:
                    found = _cause(value.array.reshape(-1), hits)
                    if found[0] > self._causes.get((mask, key), (0.0,))[0]:
                        self._causes[mask, key] = found

    def probes(self, start: Inputs, arrays: Mapping[str, Any]) -> Iterator[Inputs]:
        """Calls to learn from, padded as callers usually do, while some mask has hidden nothing."""
        wide = [key for key, one in arrays.items() if one.size and _width(one.shape) > 1]
        for key, value in itertools.islice(itertools.product(wide, USUAL), _MOST_PAIRS):
            if set(self._masks) - {mask for mask, _ in self._causes}:
                yield with_arrays(start, {key: next(padded(arrays[key], value))})

    def calls(self, start: Inputs, arrays: Mapping[str, Any], vary: Variations) -> Iterator[Inputs]:
        """For each input in turn, rows that end early, and a row that is all padding."""
        shapes = {key: one.shape for key, one in arrays.items() if one.ndim > 1 and one.size}
        shapes.update({key: start[key]["shape"] for key in vary.words})
        blank = [b""] * (self._splits_text and bool(self._masks))
        likeliest = sorted(self._causes.items(), key=lambda item: -item[1][0])
        pairs = [
            *((value, key) for (_, key), (sureness, value) in likeliest if sureness > 1),
            *itertools.product([*blank, *self._constants], shapes),
            *((value, key) for (_, key), (_, value) in likeliest),
        ]
        fitting = [
            (value, key)
            for value, key in dict.fromkeys(pairs)
            if key in shapes and isinstance(value, bytes) == (key in vary.words)
            if isinstance(value, bytes) or abs(value) < 1e9
        ]
        fitting.sort(key=lambda pair: _width(shapes[pair[1]]) == 1)  # sequences before features
        for value, key in fitting[:_MOST_PAIRS]:
            if isinstance(value, bytes):
                yield with_first_row(vary.sentences() if self._splits_text else start, key, value)
                continue
            empty = arrays[key].copy()
            empty[0] = value
            for array in (next(padded(arrays[key], value)), empty):
                yield with_arrays(start, {key: array})


def _cause(values: Any, hits: Any) -> tuple[float, Any]:
    """The commonest value at the places that were masked, or in all if those cannot be told."""
    aligned = values.size == hits.size
    some = (values[hits] if aligned else values)[:_MOST_COUNTED].tolist()
    ((value, count),) = Counter(some).most_common(1)
    if not aligned and count == 1:
        return 0.0, value
    return aligned + count / len(some), value


def _width(shape: Sequence[int]) -> int:
    return int(np.prod(shape[1:]))
