"""The job that compares two runs of training. It needs only numpy.

An update's drift is the sum of its errors over the sum of its sizes. Under Adam, a value whose
gradient is nearly zero can move either way, so the largest error would say nothing.
"""

from __future__ import annotations

import math
import os
from collections import defaultdict
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from ..job import Job, Mismatch, NothingCompared
from ..messages import Compared, OutputResult, Training
from . import records
from .records import KEPT_AFTER, Trained, update_key

#: Healthy updates drift by 5e-5 at most, and the real changes that are known by 4e-2 or more.
TOLERANCE = 1e-3
#: A difference counts as rounding up to this many times the noise that was measured.
_NOISE_FACTOR = 10
#: With more allowed than this, a match proves nothing.
_MOST_ALLOWED = 0.02
#: An update with this much noise is rounding alone, as that of a bias before a batch norm is.
_ONLY_NOISE = 0.1
#: The share of the values that move which may be too noisy to compare.
_NOISY_SHARE = 0.25
#: An update proves something if it is this many times a weight's resolution.
_VISIBLE = 20


class _Item(NamedTuple):
    """One thing that was compared."""

    words: str
    drift: float
    noise: float = 0.0
    #: How many values it has that move far enough to prove something.
    values: int = 1
    #: For an update, its weight.
    weight: records.Weight | None = None

    def allowed(self, tolerance: float) -> float:
        return max(tolerance, _NOISE_FACTOR * self.noise)


def run(job: Job[Training]) -> None:
    job.phase("compare")
    reference, candidate = (records.read(job.inputs[role]) for role in ("reference", "trained"))
    folder = job.inputs.get("noise")
    shaken = (
        [records.read(os.path.join(folder, name)) for name in sorted(os.listdir(folder))]
        if folder
        else []
    )
    outputs = job.result.outputs = compare(reference, candidate, shaken, job.args.tolerance)
    faults = [output.message for output in outputs.values() if output.message]
    if faults:
        raise Mismatch("; ".join(faults))
    if outputs["updates"].result is Compared.CONSTANT:
        raise NothingCompared("no weight moves in three steps on the batches that were tried")
    if any(output.result is Compared.ALL_NAN for output in outputs.values()):
        raise NothingCompared("training gives NaN on the batches that were tried")
    if any(output.result is Compared.NOISY for output in outputs.values()):
        raise NothingCompared("training is random, or so noisy that a fault would look the same")


def compare(
    reference: Trained, candidate: Trained, shaken: Sequence[Trained], tolerance: float | None
) -> dict[str, OutputResult]:
    tolerance = max(TOLERANCE, tolerance or 0)
    updates = _judged(list(_updates(reference, candidate, shaken)), tolerance, _NOISY_SHARE)
    state = _state(reference, candidate, updates.result is Compared.DIFFERS)
    found = {"optimizer": _judged(list(state), tolerance, 0), "updates": updates}
    if reference.losses:
        found["loss"] = _judged(list(_losses(reference, candidate, shaken)), tolerance, 0)
    return {key: found[key] for key in ("optimizer", "loss", "updates") if key in found}


def _judged(items: Sequence[_Item], tolerance: float, noisy_share: float) -> OutputResult:
    clear = [item for item in items if item.noise < _ONLY_NOISE]
    wrong = [item for item in clear if item.drift > item.allowed(tolerance)]
    values = sum(item.values for item in items)
    noisy = sum(item.values for item in items if item.allowed(0) > max(_MOST_ALLOWED, tolerance))
    drift = max((item.drift for item in wrong or clear if math.isfinite(item.drift)), default=None)
    result = OutputResult(Compared.MATCHES, values, drift=drift, tolerance=tolerance)
    if wrong:
        result.result, result.differing = Compared.DIFFERS, sum(item.values for item in wrong)
        result.message = wrong[0].words + f" (and {len(wrong) - 1} more)" * bool(wrong[1:])
        first = wrong[0].weight
        result.first_weight = {"name": first.name, "layer": first.layer} if first else None
    elif any(math.isnan(item.drift) for item in items):
        result.result = Compared.ALL_NAN
    elif not values:
        result.result = Compared.CONSTANT
    elif noisy > noisy_share * values:
        result.result = Compared.NOISY
    return result


def _relative(right: float, found: float) -> float:
    if not math.isfinite(right):
        return math.nan if not math.isfinite(found) else math.inf
    if not math.isfinite(found):
        return math.inf
    return abs(found - right) / max(abs(right), abs(found), 1e-30)


def _state(reference: Trained, candidate: Trained, updates_differ: bool) -> Iterator[_Item]:
    """A checkpoint fills the slots only once the first step has made them."""
    for key, right in reference.state.items():
        found = candidate.state.get(key, right)
        words = f"{key} is {found:.6g}, but was {right:.6g}"
        if key == records.SLOTS and not (right and found):
            if right and updates_differ:
                yield _Item("the optimizer's slots are not restored", 1.0)
        elif key == records.VARIES:
            words = f"the loss {'is no longer' if right else 'has become'} random in training"
            yield _Item(words, float(found != right))
        else:
            drift = float(found != right) if key == records.STEP else _relative(right, found)
            yield _Item(words, drift)


def _losses(reference: Trained, candidate: Trained, shaken: Sequence[Trained]) -> Iterator[_Item]:
    for step, right in enumerate(reference.losses):
        found = candidate.losses[step] if candidate.losses[step:] else math.nan
        noise = max((_relative(right, one.losses[step]) for one in shaken), default=0.0)
        words = f"the loss of step {step + 1} is {found:.6g}, but was {right:.6g}"
        yield _Item(words, _relative(right, found), noise)


def _updates(reference: Trained, candidate: Trained, shaken: Sequence[Trained]) -> Iterator[_Item]:
    """Weights with equal values, such as fresh biases, are paired by their nearest updates."""
    free: dict[str, list[int]] = defaultdict(list)
    for index, weight in enumerate(candidate.weights):
        free[weight.key].append(index)
    pairs = []
    for index, weight in enumerate(reference.weights):
        right, others = _kept(reference, index), free[weight.key]
        errors = (_error(right, _kept(candidate, other), weight.resolution) for other in others)
        pairs += [(error, index, other) for error, other in zip(errors, others)]
    drifts, taken = {}, set()
    for error, index, other in sorted(pairs, key=lambda pair: (math.isnan(pair[0]), pair)):
        if index not in drifts and other not in taken:
            drifts[index] = error
            taken.add(other)
    for index, weight in enumerate(reference.weights):
        right = _kept(reference, index)
        values = _visible(right, weight.resolution)
        if index in drifts:
            noise = max(
                (_error(right, _kept(one, index), weight.resolution) for one in shaken), default=0.0
            )
            words = f"the update of {weight.name} differs by {drifts[index]:.2g} of its size"
            yield _Item(words, drifts[index], noise, values, weight)
        elif values:
            words = f"no weight starts from the values of {weight.name}"
            yield _Item(words, math.inf, 0, values, weight)
    for other, weight in enumerate(candidate.weights):
        if other not in taken and _visible(_kept(candidate, other), weight.resolution):
            yield _Item(f"{weight.name} is trained, but the reference has no such weight", math.inf)


def _kept(trained: Trained, index: int) -> list[Any]:
    return [trained.updates[update_key(index, step)] for step in KEPT_AFTER]


def _visible(updates: Sequence[Any], resolution: float) -> int:
    return int((np.abs(updates[-1]) > _VISIBLE * resolution).sum())


def _error(right: Sequence[Any], found: Sequence[Any], resolution: float) -> float:
    """The drift after the step at which it is largest. Each value may be off by its resolution."""
    drifts = []
    for one, other in zip(right, found):
        if not (np.isfinite(one).all() and np.isfinite(other).all()):
            return math.inf if np.isfinite(one).all() or np.isfinite(other).all() else math.nan
        error = np.maximum(np.abs(one - other) - resolution, 0).sum(dtype="float64")
        size = max(np.abs(side).sum(dtype="float64") for side in (one, other))
        drifts.append(float(error / size) if error else 0.0)
    return max(drifts)
