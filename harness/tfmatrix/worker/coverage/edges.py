"""Propose the everyday inputs on which a converter's rewrite of an op parts from the op itself.

No branch in the graph points to these. TensorFlow's own loaders run the graph as it is, so they are
tried only for a model that is converted.
"""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from ..data.tensors import Tensor, parts_of
from .trials import Trial, Trials
from .variations import Inputs, Variations, shapes_of, with_arrays

_MOST_INPUTS = 4
#: A resize rounds its scale, and meets ties only at some sizes. These are of real photographs.
_PHOTO_SIDES, _MOST_PIXELS = (480, 375), 1 << 20
#: Rows are scaled by these factors. Those that are kept span no more than the last.
_MOST_ROWS, _SCALES, _WIDEST = 512, (0.01, 1e4), 100


def of_conversions(trials: Trials, vary: Variations) -> Iterator[Trial | None]:
    sites, start = trials.tally.sites, trials.kept[0]
    floats = [key for key in start.arrays if key in vary.floats][:_MOST_INPUTS]
    if sites.has_fed("Select|SelectV2|DivNoNan|MulNoNan|Xlogy|Xdivy|Xlog1py"):
        # A converter may compute what a guard keeps out, and multiply that by zero.
        for keys in dict.fromkeys([*((key,) for key in floats), tuple(floats)]) if floats else ():
            yield trials.attempt(with_arrays(start.inputs, {k: _gaps(start, k, 0) for k in keys}))
        yield from (_with_masked_nan(trials, start, key) for key in floats)
    if sites.has_fed("Where|NonMaxSuppression.*|CombinedNonMaxSuppression"):
        # A converter may pad a result that has fewer rows than it could have, or none.
        for key in floats:
            for low, high in ((-1, 0), (0, 0.01)):
                yield trials.attempt(vary.in_range(low, high, [key], vary.base))
    if floats and sites.has_fed("Softplus"):
        yield trials.attempt(vary.in_range(-1e3, 1e3, floats, vary.base))
    if sites.has_fed("Resize.*"):
        yield from map(trials.attempt, _photographs(vary))
    if floats and trials.tally.decisions:
        yield _where_decisions_flip(trials, vary)


def of_integers(trials: Trials, vary: Variations) -> Iterator[Trial | None]:
    """A mask has no large values, so they are kept only if they look like ids, hashes or times."""
    for trial in map(trials.attempt, vary.with_wide_integers()):
        if trial and (trials.tally.sites.computes_with_ids or _gives_wide_integers(trial)):
            yield trial


def _gives_wide_integers(trial: Trial) -> bool:
    arrays = (part.array for value in trial.seen.outputs.values() for part in parts_of(value))
    return any(array.dtype.kind in "iu" and (array >= 2**24).any() for array in arrays)


def _gaps(start: Trial, key: str, value: float) -> Any:
    """Every third value is replaced, from the first on."""
    array = start.arrays[key]
    return np.where(np.arange(array.size).reshape(array.shape) % 3, array, value)


def _with_masked_nan(trials: Trials, start: Trial, key: str) -> Trial | None:
    """A call with missing values, if the model keeps them out as it does either infinity."""
    array = start.arrays[key]
    masks = [
        value.array == 0
        for value in start.seen.call.inputs.values()
        if isinstance(value, Tensor) and value.array.dtype.kind in "biu"
        if value.array.ndim and array.shape[: value.array.ndim] == value.array.shape
    ]
    shaped = (mask.reshape(mask.shape + (1,) * (array.ndim - mask.ndim)) for mask in masks)
    for places in (
        np.isnan(_gaps(start, key, np.nan)),
        *(m for one in shaped for m in (one, ~one)),
    ):
        missing, *endless = (
            trials.attempt(with_arrays(start.inputs, {key: np.where(places, value, array)}))
            for value in (np.nan, np.inf, -np.inf)
        )
        if places.any() and missing and all(e and _answer_alike(missing, e) for e in endless):
            return missing
    return None


def _answer_alike(one: Trial, other: Trial) -> bool:
    pairs = ((value, other.seen.outputs[key]) for key, value in one.seen.outputs.items())
    parts = (both for ours, theirs in pairs for both in zip(parts_of(ours), parts_of(theirs)))
    return one.is_finite and all(np.array_equal(a.array, b.array) for a, b in parts)


def _where_decisions_flip(trials: Trials, vary: Variations) -> Trial | None:
    """The score behind a converted model's flag cannot be read, so many rows must lie near it."""
    count = min(_MOST_ROWS, _MOST_PIXELS // max(trials.kept[0].size, 1))
    plain = trials.attempt(vary.sized(vary.base, count))
    arrays = plain.arrays if plain and count > 3 else {}
    arrays = {k: a for k, a in arrays.items() if k in vary.floats and a.shape[:1] == (count,)}
    if plain is None or not arrays:
        return None

    def at(scales: Any) -> Trial | None:
        scaled = {key: (array.T * scales).T for key, array in arrays.items()}
        return trials.attempt(with_arrays(plain.inputs, scaled))

    scales = np.geomspace(*_SCALES, count)
    probe, flips = at(scales), np.zeros(count - 1, bool)
    for key in trials.tally.decisions if probe else ():
        assert probe is not None
        decided = parts_of(probe.seen.outputs[key])[0].array
        if decided.shape[:1] == (count,):
            flips |= (decided[1:] != decided[:-1]).reshape(count - 1, -1).any(1)
    between = scales[1:][flips]
    if not between.size:
        return None
    first, last = between[0], min(between[-1], _WIDEST * between[0])
    # A class that changes at every scale has no threshold, and other calls have its rows. A count
    # also goes on changing, but starts only where the inputs are larger than usual.
    if last < between[-1] and first <= 1:
        return None
    return at(np.geomspace(first / 1.5, last * 1.5, count))


def _photographs(vary: Variations) -> Iterator[Inputs]:
    for side in _PHOTO_SIDES:
        inputs = vary.sized(vary.base, 1, side)
        size = sum(np.prod(shape) for shape in shapes_of(inputs) if shape)
        if size <= _MOST_PIXELS and shapes_of(inputs) != shapes_of(vary.sized(vary.base, 1)):
            yield inputs
