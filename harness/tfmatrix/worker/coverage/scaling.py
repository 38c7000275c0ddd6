"""Find the range that a model expects of its inputs, from how it shifts and scales them.

A model that normalizes pressures or years saturates on anything else, and then shows no fault.
"""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from .trials import Trials
from .variations import Inputs, Variations, with_arrays

#: An input with more features than this gets one range for all of them.
_MOST_FEATURES = 256


def normalized(trials: Trials, vary: Variations) -> Iterator[Inputs]:
    """Calls whose features come out of the model's own shifts and scales at about -1 to 1, or 3."""
    start = trials.kept[0]
    arrays = {key: array for key, array in start.arrays.items() if key in vary.floats}
    ranges = _ranges(trials, arrays) if trials.tally.sites.normalized and arrays else {}
    for spread in (1, 3) if ranges else ():
        inputs = vary.again(start.inputs)
        for key, (centre, scale) in ranges.items():
            if np.ptp(centre) + np.ptp(scale) < scale.min():  # one range serves them all
                low, high = (centre.mean() + side * spread * scale.mean() for side in (-1, 1))
                inputs = vary.in_range(low, high, [key], inputs)
            else:
                noise = np.random.RandomState(spread).uniform(-spread, spread, arrays[key].shape)
                inputs = with_arrays(inputs, {key: centre + scale * noise})
        yield inputs


def _ranges(trials: Trials, arrays: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The centre and the scale of each feature, for the inputs that expect more than -1 to 1.

    Three calls give them: one of zeros, one of a large value, and one in which that value also
    says which feature it is.
    """
    features, count = {}, 0
    for key, array in arrays.items():
        width = array.shape[-1] if array.ndim > 1 and array.shape[-1] <= _MOST_FEATURES else 1
        features[key], count = np.arange(count, count + width).squeeze(), count + width
    large = 1e3 if trials.tally.sites.sized_by_values else 1e6
    found = []
    for level, step in ((0, 0), (large, 0), (large, large / count)):
        values = {key: np.full(arrays[key].shape, level) + step * features[key] for key in arrays}
        trial = trials.attempt(with_arrays(trials.kept[0].inputs, values))
        if trial is None:
            return {}
        found.append(trial.seen.normalized)
    centre, scale = np.zeros(count), np.ones(count)
    for tap in trials.tally.sites.normalized:
        if not all(tap in one and one[tap].shape == found[0][tap].shape for one in found):
            continue
        zero, level, marked = (one[tap].astype("float64").reshape(-1) for one in found)
        with np.errstate(all="ignore"):
            slope, feature = (
                (level - zero) / large,
                np.round((marked - level) / (level - zero) * count),
            )
            known = np.isfinite(feature) & (feature >= 0) & (feature < count)
            # A tensor that is centred says more than one that is only scaled.
            known[known] = (zero[known] != 0) | (centre[feature[known].astype(int)] == 0)
            places = feature[known].astype(int)
            centre[places], scale[places] = -zero[known] / slope[known], 1 / abs(slope[known])
    ranges = {key: (centre[own], scale[own]) for key, own in features.items()}
    return {
        key: (np.asarray(at), np.asarray(size))
        for key, (at, size) in ranges.items()
        if np.any(abs(at) > 1) or np.any(abs(np.log10(size)) > 0.5)
    }
