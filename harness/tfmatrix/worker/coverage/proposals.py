"""Propose calls: some that the model may accept, some that may reach further, and gentler ones."""

from __future__ import annotations

import itertools
import re
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from .sites import Threshold
from .trials import Trial, Trials
from .variations import (
    RANGES,
    Inputs,
    Variations,
    around,
    padded,
    shapes_of,
    with_arrays,
)

#: Callers pad with these, whatever the model then makes of them.
USUAL_PADDING = (0, -1)
_SIZES = (1, 2, 4, 5, 7, 16, 32, 33, 64, 128, 224, 256)
_MOST_CONSTANTS, _MOST_COLUMNS, _MOST_BUCKETS, _MOST_SIZE = 12, 16, 32, 1024


def acceptable(
    trials: Trials, guesses: Sequence[Variations], search: bool
) -> Iterator[tuple[Variations, Sequence[Inputs]]]:
    """Pairs of calls, the likeliest to be accepted first."""

    def in_ranges(vary: Variations, ranges: Sequence[tuple[float, float]]) -> Iterator[Any]:
        groups = (vary.floats, vary.integers, vary.floats + vary.integers)
        for keys in dict.fromkeys(tuple(keys) for keys in groups if keys):
            for low, high in ranges:
                yield vary, [vary.in_range(low, high, keys, inputs) for inputs in vary.pair]

    for vary in guesses:
        yield vary, vary.pair
        if search:
            yield from in_ranges(vary, RANGES[:3])
            yield from ((vary, [inputs, vary.again(inputs)]) for inputs in vary.with_words(()))
    if search and guesses:
        stated = trials.tally.sites.stated_constants[:_MOST_CONSTANTS]
        yield from in_ranges(guesses[0], [*around(stated), *RANGES[3:]])
        # A refusal often names the size that was wanted.
        named = re.findall(r"(?<![\w.:/-])\d{1,4}(?![\w.])", trials.first_error[-600:])
        for vary in guesses[::2]:
            for inputs in _resized(vary, [*map(int, named), *_SIZES]):
                yield vary, [inputs, vary.again(inputs)]


def further(trials: Trials, vary: Variations) -> Iterator[Inputs]:
    """Calls that may take another branch or move a still tensor, the plainest first."""
    sites = trials.tally.sites

    def constants(sized: bool, exact: bool | None = None) -> list[Any]:
        some = (t for t in trials.constants if t.sized == sized and exact in (None, t.exact))
        return list(dict.fromkeys(v for t in some for v in trials.constants[t]))[:_MOST_CONSTANTS]

    numbers = [c for c in constants(False) if not isinstance(c, bytes) and abs(c) < 1e9]
    numbers += sites.boundaries[:: 1 + len(sites.boundaries) // _MOST_BUCKETS]
    keys = vary.floats + vary.integers
    yield from (vary.again(vary.base) for _ in range(3))
    yield from vary.with_words([c for c in constants(False) if isinstance(c, bytes)])
    fills = [c for c in constants(False, exact=True) if c in numbers]
    fills += [usual for usual in USUAL_PADDING if fills and usual not in fills]
    fills += [np.nan] * sites.tests_for_nan
    for start in trials.kept[:1] + trials.kept[2:][-2:]:
        for key, array in start.arrays.items():
            for value in (v for v in fills if v == v or array.dtype.kind == "f"):
                yield from (with_arrays(start.inputs, {key: one}) for one in padded(array, value))
    cases = max(
        (branch.among for branch in sites.branches if type(branch.choice) is int), default=0
    )
    for index in range(max([cases, *trials.tally.part_counts.values()])):
        yield from (
            vary.in_range(index, index, [key], vary.base) for key in (vary.integers or keys)[:8]
        )
    if any(threshold.sized for threshold in sites.thresholds):
        sizes = [int(c) + step for c in constants(True) for step in (1, 0, -1)]
        yield from _resized(vary, [*sizes, *_SIZES])
    groups = dict.fromkeys(tuple(g) for g in (*([key] for key in keys[:8]), vary.floats, keys) if g)
    for low, high in (*RANGES[:2], *around(numbers), *RANGES[2:]):
        yield from (vary.in_range(low, high, group, vary.base) for group in groups)
    for threshold in (one for one in sites.thresholds if not one.sized):
        yield from _crossings(trials, threshold)
    yield from _negative_ids(trials.kept[0]) if 0 in constants(False, exact=False) else ()
    yield from _rare_rows(trials, vary)
    chance, start = np.random.RandomState(trials.count), trials.kept[0]
    levels = [end for span in (*around(numbers), (-8, 8)) for end in span]
    for _ in range(24 if start.arrays else 0):  # each feature gets a level of its own
        mixed = {
            k: a + chance.choice(levels, a.shape[-1:] or None) for k, a in start.arrays.items()
        }
        yield with_arrays(start.inputs, mixed)


def _resized(vary: Variations, sizes: Sequence[int]) -> Iterator[Inputs]:
    for size in dict.fromkeys(size for size in sizes if 0 < size <= _MOST_SIZE):
        for inputs in (vary.sized(vary.base, size), vary.sized(vary.base, None, size)):
            if shapes_of(inputs) != shapes_of(vary.base):
                yield inputs


def _negative_ids(start: Trial) -> Iterator[Inputs]:
    """Keras counts an id below 0 from the end. An id of 0 hides that no call has tried one."""
    for key, array in start.arrays.items():
        if array.dtype.kind == "i" and array.size:
            yield with_arrays(start.inputs, {key: next(padded(array, -1))})
            yield with_arrays(start.inputs, {key: np.full(array.shape, -1)})


def _rare_rows(trials: Trials, vary: Variations) -> Iterator[Inputs]:
    """Many rows, for a branch that only a rare id, word or direction takes."""
    rows = min(_MOST_SIZE, (1 << 17) // max(trials.kept[0].size, 1))
    larger = vary.sized(vary.base, rows)
    if rows > 3 and shapes_of(larger) != shapes_of(vary.base):
        yield from (larger, vary.again(larger))
        yield from (vary.in_range(-size, size, vary.floats, larger) for size in (3, 8, 100))
    else:
        yield from (vary.again(vary.base) for _ in range(min(rows, 128)))


def _crossings(trials: Trials, threshold: Threshold) -> Iterator[Inputs]:
    """Calls just beyond a comparison that has gone only one way."""
    margins = ((trial.seen.margin(threshold), trial) for trial in trials.kept)
    reached = [(margin, trial) for margin, trial in margins if margin is not None]
    if {np.sign(margin) for margin, _ in reached} not in ({1}, {-1}):
        return
    (margin, start), score = min(reached, key=lambda one: abs(one[0])), trials.tally.score
    for key, array in start.arrays.items():
        width = array.shape[-1] if array.ndim else 0
        columns = [np.arange(width) == column for column in range(min(width, _MOST_COLUMNS))]
        for direction in (np.ones(array.shape), array, *columns):

            def at(step: float, key: str = key, x: Any = array, by: Any = direction) -> Inputs:
                return with_arrays(start.inputs, {key: x + step * by})

            root = _root(trials, at, threshold, margin)
            if root is None:
                continue
            for beyond in (0,) if threshold.exact else (0.3, 0.02, 1e-3):
                yield at(root * (1 + beyond) + np.sign(root) * beyond * 3)
                if trials.tally.score > score:
                    return


def _root(
    trials: Trials, at: Callable[[float], Inputs], threshold: Threshold, margin: float
) -> float | None:
    """The step at which a comparison flips, by the secant method."""
    before, step, first = 0.0, 1.0, margin
    for _ in range(8):
        trial = trials.attempt(at(step))
        now = trial.seen.margin(threshold) if trial else None
        if now is None or now == margin:
            return None
        if abs(now) < 1e-5 * abs(first):
            break
        before, step, margin = step, step - now * (step - before) / (now - margin), now
        if abs(step) > 1e9:
            return None
    return step


def gentler(
    trial: Trial, plain: Trial, vary: Variations, reaching: Callable[[Inputs], Trial | None]
) -> Iterator[Trial]:
    """Calls that reach what `trial` does, and are otherwise as near to `plain` as they can be.

    Values that are large enough to open a branch often saturate what lies in it, or dwarf it.
    """
    first = trial
    for key in (key for key in first.inputs if first.inputs[key] != plain.inputs[key]):
        if len(first.inputs) > 1:
            trial = reaching({**trial.inputs, key: plain.inputs[key]}) or trial
    again = vary.again(trial.inputs)
    yield from [trial] if trial is not first else []
    yield from filter(None, [reaching(again)] if again != trial.inputs else [])
    for key, array in trial.arrays.items():
        base = plain.arrays.get(key)
        if base is None or base.shape != array.shape or array.dtype.kind != "f":
            continue
        if not array.size or np.array_equal(array, base) or not np.isfinite(array).all():
            continue

        def having(values: Any, key: str = key, inputs: Inputs = trial.inputs) -> Trial | None:
            return reaching(with_arrays(inputs, {key: values}))

        yield from fewest_columns(array, base, having)
        for level in (array.mean(), array.min(), array.max()):
            flat = having(level + base)
            if flat:
                yield from filter(None, [flat, having(level + 3 * abs(level) * base)])
                break
        nearer = (having(base + (array - base) / 2**step) for step in range(1, 12))
        yield from filter(None, list(itertools.takewhile(bool, nearer))[-1:])


def fewest_columns(array: Any, base: Any, having: Callable[[Any], Trial | None]) -> Iterator[Trial]:
    """Halve the features that differ from the base's, for as long as either half will do."""
    columns, found = np.arange(array.shape[-1] if array.ndim else 0), None
    while len(columns) > 1:
        for half in np.array_split(columns, 2):
            trial = having(np.where(np.isin(np.arange(array.shape[-1]), half), array, base))
            if trial:
                columns, found = half, trial
                break
        else:
            break
    yield from [found] if found else []
