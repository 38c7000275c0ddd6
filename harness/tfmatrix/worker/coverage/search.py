"""Search for inputs that take a signature's branches and move its outputs.

A call is kept if it adds to the coverage. The search is seeded, so it finds the same calls again.
"""

from __future__ import annotations

import contextlib
import re
import time
from typing import Any, Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from .. import compare
from ..calls import Call, Rule
from ..tensors import Tensor, parts_of
from . import variations
from .sites import Threshold
from .tally import Seen, Tally
from .variations import RANGES, Inputs, Variations

#: The search ends after so many calls, input values or seconds.
MOST_TRIALS, MOST_VALUES, MOST_SECONDS = 400, 1 << 25, 120
#: Rounding is stood in for by a change of this share in each float input.
_SHAKE = 2.0**-20
#: A decision shows a fault only in the rows that it flips, so it gets more rows.
_ROWS, _ROWS_FOR_DECISIONS, _MOST_CALLS_FOR_ROWS = 32, 512, 128
_SIZES = (1, 2, 4, 5, 7, 16, 32, 33, 64, 128, 224, 256)


class _Spent(Exception):
    """The search has used up its calls or its time."""


class Search:
    """Finds the generated calls of one signature.

    `run` makes a call on the watched model and raises if the model refuses it. `tally` has what the
    user's own calls have reached. With `stateful`, no two calls can be expected to agree.
    """

    def __init__(
        self,
        build: Callable[[Inputs], Call],
        run: Callable[[Tally, Call], Seen],
        tally: Tally,
        rules: Mapping[str, Rule],
        stateful: bool,
    ) -> None:
        self._build, self._run, self._rules, self._stateful = build, run, rules, stateful
        self.tally, self._for_branches = tally, not tally.by_rows
        self.kept: list[tuple[Inputs, Seen]] = []
        #: Calls that add coverage, but on which the model amplifies rounding or gives NaN.
        self._reserve: list[tuple[Inputs, Seen]] = []
        self._constants: dict[Threshold, list[Any]] = {}
        self._errors: list[str] = []
        self._trials = self._values = 0
        self._deadline = time.monotonic() + MOST_SECONDS

    def find(self, guesses: Sequence[Variations], search: bool) -> None:
        """Fill `kept`. It stays empty if the model refuses everything."""
        vary = None
        with contextlib.suppress(_Spent):
            vary = self._start(guesses, search)
            if vary and search:
                self._usual_ranges(vary)
                self._fill_gaps(vary)
        for inputs, seen in self._reserve:
            if self.tally.with_call(seen).score > self.tally.score:
                self._keep(inputs, seen)
        if vary and search and self._for_branches:
            self._trials = self._values = 0
            with contextlib.suppress(_Spent):
                self._more_rows(vary)

    def _fill_gaps(self, vary: Variations) -> None:
        score = -1
        while self._lacks() and self.tally.score > score:  # a branch may hide more of them
            score = self.tally.score
            for inputs in self._candidates(vary):
                if self._offer(inputs) and vary.again(inputs) != inputs:
                    self._offer(vary.again(inputs), always=True)
                if not self._lacks():
                    return

    def _lacks(self) -> bool:
        return self.tally.lacks(self._for_branches)

    def _start(self, guesses: Sequence[Variations], search: bool) -> Variations | None:
        """Find two calls that run, with finite answers if any of their size have them."""
        found = None
        for vary, pair in self._pairs(guesses, search):
            if found and (vary is not found[0] or self._trials > 24):
                break
            first = self._try(pair[0])
            second = first and self._try(pair[1])
            if first and second:
                finite = _is_finite(first) and _is_finite(second)
                found = (vary, pair, (first, second)) if finite or not found else found
                if finite or not search:
                    break
        if found is None:
            return None
        found[0].base = found[1][0]
        for inputs, seen in zip(*found[1:]):
            self._keep(inputs, seen)
        return found[0]

    def _pairs(
        self, guesses: Sequence[Variations], search: bool
    ) -> Iterator[tuple[Variations, Sequence[Inputs]]]:
        for vary in guesses:
            yield vary, vary.pair
            groups = [vary.floats, vary.integers, vary.floats + vary.integers] if search else []
            for keys in dict.fromkeys(tuple(keys) for keys in groups if keys):
                for low, high in RANGES[:3]:
                    yield vary, [vary.in_range(low, high, keys, inputs) for inputs in vary.pair]
            for inputs in vary.with_words(()) if search else ():
                yield vary, [inputs, vary.again(inputs)]
        # A refusal often names the size that was wanted.
        named = re.findall(r"(?<![\w.:/-])\d{1,4}(?![\w.])", " ".join(self._errors))
        for size in dict.fromkeys([*map(int, named), *_SIZES]) if search and guesses else ():
            for vary in guesses[::2]:
                for sizes in ((size, None), (None, size)):
                    inputs = vary.sized(vary.base, *sizes)
                    if _shapes(inputs) != _shapes(vary.base):
                        yield vary, [inputs, vary.again(inputs)]

    def _usual_ranges(self, vary: Variations) -> None:
        """A fault may need larger values, with nothing in the graph to say so."""
        # Beside other inputs, an integer is often a mask or a length, which has no larger values.
        keys = vary.floats or (vary.integers if len(vary.base) == 1 else [])
        if keys and self._for_branches and not self._stateful:
            for low, high in ((-8, 8), (0, 255)):
                self._offer(vary.in_range(low, high, keys, vary.base), always=True)

    def _candidates(self, vary: Variations) -> Iterator[Inputs]:
        def constants(sized: bool, exact: bool | None = None) -> list[Any]:
            some = (t for t in self._constants if t.sized == sized and exact in (None, t.exact))
            return list(dict.fromkeys(value for t in some for value in self._constants[t]))[:12]

        numbers = [c for c in constants(False) if not isinstance(c, bytes) and abs(c) < 1e9]
        keys = vary.floats + vary.integers
        groups = dict.fromkeys(tuple(g) for g in (vary.floats, *([k] for k in keys[:8]), keys) if g)
        for _ in range(3):
            yield vary.again(vary.base)
        yield from vary.with_words([c for c in constants(False) if isinstance(c, bytes)])
        fills = [c for c in constants(False, exact=True) if c in numbers]
        fills += [np.nan] * self.tally.sites.tests_for_nan
        for start, seen in self.kept[:1] + self.kept[2:][-2:]:
            for key, array in _arrays(start, seen).items():
                for value in (v for v in fills if v == v or array.dtype.kind == "f"):
                    for filled in variations.padded(array, value):
                        yield variations.with_arrays(start, {key: filled})
        sizes = [
            int(c) + step for c in constants(True) for step in (1, 0, -1) if 0 < c + step < 1025
        ]
        if any(threshold.sized for threshold in self.tally.sites.thresholds):
            for size in dict.fromkeys([*sizes, *_SIZES]):
                for inputs in (vary.sized(vary.base, size), vary.sized(vary.base, None, size)):
                    yield from [inputs] if _shapes(inputs) != _shapes(vary.base) else []
        for low, high in (*RANGES[:2], *variations.around(numbers), *RANGES[2:]):
            for group in groups:
                yield vary.in_range(low, high, group, vary.base)
        for threshold in (one for one in self.tally.sites.thresholds if not one.sized):
            yield from self._crossings(threshold)
        chance = np.random.RandomState(self._trials)
        levels = [end for span in (*variations.around(numbers), (-8, 8)) for end in span]
        start, seen = self.kept[0]
        for _ in range(24):  # each feature gets a level of its own
            arrays = _arrays(start, seen)
            mixed = {k: a + chance.choice(levels, a.shape[-1:] or None) for k, a in arrays.items()}
            yield from [variations.with_arrays(start, mixed)] if mixed else []

    def _crossings(self, threshold: Threshold) -> Iterator[Inputs]:
        """Calls just beyond a comparison that has gone only one way, found by the secant method."""
        margins = [(seen.margin(threshold), inputs, seen) for inputs, seen in self.kept]
        reached = [(m, inputs, seen) for m, inputs, seen in margins if m is not None]
        if len({np.sign(m) for m, *_ in reached} - {0}) != 1 or not all(m for m, *_ in reached):
            return
        margin, start, seen = min(reached, key=lambda one: abs(one[0]))
        score = self.tally.score
        for key, array in _arrays(start, seen).items():
            columns: Any = (
                np.eye(array.shape[-1])[:16] if array.ndim and array.shape[-1] < 999 else []
            )
            for direction in (np.ones(array.shape), array, *columns):

                def at(step: float, key: str = key, x: Any = array, by: Any = direction) -> Inputs:
                    return variations.with_arrays(start, {key: x + step * by})

                root = self._root(at, threshold, margin)
                for beyond in (
                    () if root is None else (0,) if threshold.exact else (0.3, 0.02, 1e-3)
                ):
                    assert root is not None
                    yield at(root * (1 + beyond) + np.sign(root) * beyond * 3)
                    if self.tally.score > score:
                        return

    def _root(
        self, at: Callable[[float], Inputs], threshold: Threshold, margin: float
    ) -> float | None:
        before, step, first = 0.0, 1.0, margin
        for _ in range(8):
            seen = self._try(at(step))
            now = seen.margin(threshold) if seen else None
            if now is None or now == margin:
                return None
            if abs(now) < 1e-5 * abs(first):
                break
            before, step, margin = step, step - now * (step - before) / (now - margin), now
            if abs(step) > 1e9:
                return None
        return step

    def _more_rows(self, vary: Variations) -> None:
        """Repeat calls with more rows, or where the batch has a fixed size, with other values."""
        decides = bool(self.tally.decisions)
        size = max(1, _count(self.kept[0][1].call))
        for inputs, _ in self.kept[:1] + (self.kept[2:10] if decides else []):
            if any("npy" in written for written in inputs.values()) or not inputs:
                continue
            rows = min(
                _ROWS_FOR_DECISIONS if decides else _ROWS, (1 << (20 if decides else 15)) // size
            )
            larger = vary.sized(inputs, rows)
            if rows > 3 and _shapes(larger) != _shapes(inputs) and self._offer(larger, always=True):
                continue
            for _ in range(
                min(rows, _MOST_CALLS_FOR_ROWS // (1 + 3 * (len(self.kept) > 64))) * decides
            ):
                self._offer(vary.again(inputs), always=True)

    def _offer(self, inputs: Inputs, always: bool = False) -> bool:
        """Try a call, and keep it if it adds coverage, or with `always` if it merely runs well."""
        seen = self._try(inputs)
        if seen is None:
            return False
        adds = self.tally.with_call(seen).score > self.tally.score
        if not (adds or always):
            return False
        if (_is_finite(seen) or not _is_finite(self.kept[0][1])) and self._is_steady(seen):
            self._keep(inputs, seen)
            return True
        self._reserve += [(inputs, seen)] * adds
        return False

    def _keep(self, inputs: Inputs, seen: Seen) -> None:
        self.tally = self.tally.with_call(seen)
        self.kept.append((inputs, seen))

    def _is_steady(self, seen: Seen) -> bool:
        """Whether rounding leaves this call's branches and answers as they are."""
        if self._stateful:
            return True
        chance, shaken = np.random.RandomState(0), dict(seen.call.inputs)
        for key, value in shaken.items():
            if isinstance(value, Tensor) and value.dtype in ("float32", "complex64"):
                factors = 1 + _SHAKE * chance.uniform(-1, 1, value.array.shape)
                factors = np.where(value.array == np.round(value.array), 1, factors)  # ids, padding
                shaken[key] = Tensor(
                    value.dtype, np.asarray(value.array * factors, value.array.dtype)
                )
        again = self._call(Call(shaken))
        if again is None or again.taken != seen.taken:
            return False
        found = compare.compare([Call({}, seen.outputs)], [again.outputs], dict(self._rules))
        floats = [one for one in found.values() if one.tolerance and one.drift is not None]
        return all(one.drift <= one.tolerance / 10 for one in floats if one.drift and one.tolerance)

    def _try(self, inputs: Inputs) -> Seen | None:
        try:
            call = self._build(inputs)
        except Exception:  # the values do not fit their dtype, or are too many
            return None
        return self._call(call)

    def _call(self, call: Call) -> Seen | None:
        self._trials, self._values = self._trials + 1, self._values + _count(call)
        spent = self._trials > MOST_TRIALS or (self._values > MOST_VALUES and self._trials > 24)
        if spent or time.monotonic() > self._deadline:
            raise _Spent
        try:
            seen = self._run(self.tally, call)
        except Exception as error:
            self._errors += [str(error)[-600:]] * (len(self._errors) < 1)
            return None
        for threshold in self.tally.sites.thresholds:
            if threshold.constant in seen.constants:
                assert threshold.constant is not None
                self._constants[threshold] = seen.constants[threshold.constant]
        return seen


def _arrays(inputs: Inputs, seen: Seen) -> dict[str, Any]:
    """The numeric inputs of a call that are small enough to be written out."""
    dense = {
        k: v.array
        for k, v in seen.call.inputs.items()
        if "dtype" in inputs.get(k, ()) and isinstance(v, Tensor)
    }
    return {
        k: a.astype("float64") if a.dtype.kind == "f" else a.astype("int64")
        for k, a in dense.items()
        if a.dtype.kind in "fiu" and a.size < 1 << 20
    }


def _parts(values: Iterable[Any]) -> Iterator[Any]:
    return (part.array for value in values for part in parts_of(value))


def _count(call: Call) -> int:
    return sum(array.size for array in _parts(call.inputs.values()))


def _shapes(inputs: Inputs) -> list[Any]:
    return [written.get("shape") for written in inputs.values()]


def _is_finite(seen: Seen) -> bool:
    return all(np.isfinite(a).all() for a in _parts(seen.outputs.values()) if a.dtype.kind in "fc")
