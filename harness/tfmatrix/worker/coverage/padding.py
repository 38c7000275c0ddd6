"""Find calls in which a mask hides a whole row, such as an empty sentence or history.

A mask has gone both ways once any step is padded, so no branch asks for such a row. What callers
pad with need not be in the graph either, since a lookup or a shift may come first. So the first
row is filled with one likely value after another, and the masks show which of them matter.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from typing import Any, Dict, FrozenSet, Iterator, Tuple

import numpy as np

from ..data.tensors import Tensor
from ..messages import Tap
from .proposals import USUAL_PADDING, fewest_columns
from .trials import MOST_VALUES, Spent, Trial, Trials
from .variations import Inputs, Variations, padded, with_arrays, with_first_row

_LEAST_TRIED, _MOST_TRIED, _MOST_KEPT, _MOST_NARROWED = 8, 64, 12, 2

#: The value that fills the first row of each of some inputs.
Fill = Dict[str, Any]
#: The masks whose first row is all true or all false, each with which of the two.
Pattern = FrozenSet[Tuple[Tap, bool]]


def pad(trials: Trials, vary: Variations, search: bool) -> bool:
    """Keep the padded calls that change a whole row of a mask. False if some were left untried."""
    if not any(trial.seen.wide_masks for trial in trials.kept):
        return True
    trials.renew()
    with contextlib.suppress(Spent):
        if search:
            _Padding(trials, vary).keep()
            return True
    return False


class _Padding:
    def __init__(self, trials: Trials, vary: Variations) -> None:
        self._trials, self._start = trials, trials.kept[0]
        splits_text = bool(vary.words) and trials.tally.sites.splits_text
        self._inputs = vary.sentences() if splits_text else self._start.inputs
        given = self._start.seen.call.inputs
        flags = {
            key: one.array
            for key, one in given.items()
            if isinstance(one, Tensor) and one.dtype == "bool"
            if "dtype" in self._inputs.get(key, ())
        }
        arrays = {**self._start.arrays, **flags}
        self._arrays = {key: array for key, array in arrays.items() if array.ndim and array.size}
        self._words = vary.words
        widths = {key: array[0].size for key, array in self._arrays.items()}
        widths.update({k: np.prod(self._inputs[k]["shape"][1:]) + splits_text for k in vary.words})
        self._sequences = [key for key in widths if widths[key] > 1]
        self._others = [key for key in widths if widths[key] == 1]
        self._found: dict[Pattern, tuple[Fill, Trial]] = {}

    def keep(self) -> None:
        affordable = max(MOST_VALUES // max(self._start.size, 1) // 2, _LEAST_TRIED)
        usual = _pattern(self._start)
        for fill in itertools.islice(self._fills(), min(affordable, _MOST_TRIED)):
            trial = self._trials.attempt(self._filled(fill))
            if trial and not _pattern(trial) <= usual:
                self._found.setdefault(_pattern(trial), (fill, trial))
        first, reached = [], set(usual)
        for pattern in self._found:  # a row that no other call has comes before a new mix of rows
            first += [pattern] * (not pattern <= reached)
            reached |= pattern
        chosen = [self._found[one] for one in dict.fromkeys([*first, *self._found])][:_MOST_KEPT]
        self._trials.renew()
        for _, trial in chosen:
            self._trials.offer(trial, always=True)
        with contextlib.suppress(Spent):
            for fill, trial in chosen:
                keys = [key for key in fill if key in self._arrays and key in self._sequences]
                ends = {key: next(padded(self._arrays[key], fill[key])) for key in keys}
                early = self._trials.attempt(with_arrays(self._inputs, ends)) if ends else None
                self._trials.offer(early, always=True)
                narrowed = self._narrowed(trial, keys, _pattern(trial) - usual)
                self._trials.offer(narrowed, always=True)

    def _narrowed(self, trial: Trial, keys: list[str], wanted: Pattern) -> Trial | None:
        """The same with fewer features filled. One input may hold both a mask and what it hides."""
        best = trial

        def hiding(key: str, values: Any) -> Trial | None:
            other = self._trials.attempt(with_arrays(best.inputs, {key: values}))
            return other if other and wanted <= _pattern(other) else None

        for key in (key for key in keys[:_MOST_NARROWED] if key in trial.arrays):
            having = functools.partial(hiding, key)
            best = next(fewest_columns(trial.arrays[key], self._arrays[key], having), best)
        return None if best is trial else best

    def _fills(self) -> Iterator[Fill]:
        """Each sequence alone, all at once, and if that did something, all but one."""
        compared = [(t.exact, v) for t, own in self._trials.constants.items() if t.fed for v in own]
        words = [b"", *(value for _, value in compared if isinstance(value, bytes))]
        numbers = [one for one in compared if not isinstance(one[1], bytes) and abs(one[1]) < 1e9]
        likely = [*(value for exact, value in numbers if exact), *USUAL_PADDING]
        bounds = [value + step for exact, value in numbers if not exact for step in (0, 1, -1)]
        tried: list[Fill] = []
        for values in (likely, [1, *bounds]):
            for word, number in zip(itertools.cycle(words), dict.fromkeys(values)):
                every = {key: word if key in self._words else number for key in self._sequences}
                fills = [*({key: every[key]} for key in every), every]
                for fill in (fill for fill in fills if fill and fill not in tried):
                    tried.append(fill)
                    yield fill
                if len(every) > 2 and any(fill == every for fill, _ in self._found.values()):
                    yield from ({k: v for k, v in every.items() if k != key} for key in every)
            if values is likely:  # a length of zero hides a whole row too
                yield from ({key: b"" if key in self._words else 0} for key in self._others)

    def _filled(self, fill: Fill) -> Inputs:
        inputs = self._inputs
        for key, value in fill.items():
            if key in self._words:
                inputs = with_first_row(inputs, key, value)
            else:
                array = self._arrays[key].copy()
                array[0] = value
                inputs = with_arrays(inputs, {key: array})
        return inputs


def _pattern(trial: Trial) -> Pattern:
    masks = trial.seen.wide_masks
    return frozenset((tap, bool(true)) for tap, (true, false) in masks.items() if not true * false)
