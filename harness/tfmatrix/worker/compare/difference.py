"""Measure how far a tensor is from its reference, a piece at a time.

One scale for a whole output would let large values hide small ones, and a purely relative error
would raise an alarm wherever values cancel. So each element is allowed a share of its own
magnitude, a small floor, and a multiple of the rounding noise that was measured for it.
"""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple

import numpy as np

from ..data.calls import Rule

FLOAT32_TOLERANCE = 1e-4
#: The floor, as a share of the default tolerance. It shrinks for an output that is all below 1.
_FLOOR = 1e-2
#: The noise is allowed so many times. A half type is shaken by a whole step, and gets the second.
NOISE_FACTOR, HALF_NOISE_FACTOR = 20, 6
#: An error of this share is more than smooth rounding gives, unless values cancel.
_JUMP = 1e-2
PIECE = 1 << 15
SIGNIFICANT_BITS = {
    "bfloat16": 8,
    "float16": 11,
    "float32": 24,
    "float64": 53,
    "complex64": 24,
    "complex128": 53,
}
_LARGEST = float(np.finfo("float64").max)


class Allowance(NamedTuple):
    """How far the floats of one output may be off."""

    tolerance: float
    #: The default tolerance of its dtype. A smaller `tolerance` shrinks the other terms too.
    usual: float
    atol: float = 0.0
    #: The significant bits of the narrowest float type on the way to it.
    bits: int = 24
    #: Whether noise may excuse a jump, as when rounding tips a value over a threshold.
    jumps: bool = True


class Difference(NamedTuple):
    """What differs between two arrays of one shape and dtype."""

    wrong: int
    #: The flat index of the worst element that is wrong.
    worst: int | None = None
    #: The largest relative error. It is infinite where a NaN or an infinity is out of place, and
    #: None for values that are not floats.
    drift: float | None = None
    #: The least tolerance, and the least `atol`, under which no element would be wrong.
    least_tolerance: float = 0.0
    least_atol: float = 0.0
    #: How many elements only their noise excuses, and how many of those have jumped.
    within_noise: int = 0
    jumped: int = 0
    #: Some wrong element is further off than smooth rounding would take it.
    grave: bool = False


def default_tolerance(bits: int) -> float:
    """The tolerance that asks the same share of right digits of every float type."""
    return float(FLOAT32_TOLERANCE ** (bits / 24))


def allowance_of(rule: Rule, dtype: str, jumps: bool = True) -> Allowance:
    usual = default_tolerance(SIGNIFICANT_BITS[dtype])
    tolerance = usual if rule.tolerance is None else rule.tolerance
    return Allowance(tolerance, usual, rule.atol, min(rule.bits, SIGNIFICANT_BITS[dtype]), jumps)


def coarse_tolerance(rule: Rule, dtype: str) -> float:
    """The tolerance for what has no measured noise, and so goes by the narrowest type before it."""
    if rule.tolerance is not None:
        return rule.tolerance
    return default_tolerance(min(rule.bits, SIGNIFICANT_BITS[dtype]))


def coarse_scales(values: Any, top: float | None = None) -> Any:
    """The scales for that tolerance: each magnitude, but at least 1 unless all are smaller."""
    return np.maximum(magnitudes(values), min(1.0, largest(values) if top is None else top))


def coarse_drift(got: Any, reference: Any, atol: float = 0.0) -> float:
    """The largest error in units of its coarse scale, among those that are above `atol`."""
    top, found = largest(reference), 0.0
    for x, y in zip(pieces(got), pieces(reference)):
        gaps = gaps_between(x, y)
        with np.errstate(all="ignore"):
            drifts = np.where(gaps > atol, gaps / coarse_scales(np.nan_to_num(y), top), 0.0)
        found = max(found, float(drifts.max()))
    return found


def pieces(array: Any) -> Iterator[Any]:
    flat = array.reshape(-1)
    return (flat[start : start + PIECE] for start in range(0, flat.size, PIECE))


def largest(reference: Any) -> float:
    """The largest finite magnitude. A reference that is all zeros counts as 1."""
    sizes = (magnitudes(piece[np.isfinite(piece)]).max(initial=0.0) for piece in pieces(reference))
    return float(max(sizes, default=0.0)) or 1.0


def floor_of(usual: float, top: float) -> float:
    return usual * _FLOOR * min(1.0, top)


def jump_sizes(sizes: Any, top: float, bits: int) -> Any:
    """For elements of these magnitudes, the errors beyond which they have jumped."""
    return _JUMP * sizes + default_tolerance(bits) * top


def noise_factor(bits: int) -> int:
    return NOISE_FACTOR if bits >= SIGNIFICANT_BITS["float32"] else HALF_NOISE_FACTOR


def gaps_between(x: Any, y: Any) -> Any:
    """The distances. That of a NaN or an infinity is zero in its place, and else infinite."""
    with np.errstate(all="ignore"):
        finite = np.isfinite(x) & np.isfinite(y)
        gaps = magnitudes(_wide(x) - _wide(y))
        if finite.all():
            return gaps
        misplaced = _unequal(x.real, y.real) | _unequal(x.imag, y.imag)
        return np.where(finite, gaps, np.where(misplaced, np.inf, 0.0))


def float_difference(got: Any, reference: Any, allowed: Allowance, noise: Any = None) -> Difference:
    top, found, worst_drift = largest(reference), Difference(0, drift=0.0), -1.0
    noises = pieces(np.zeros(0) if noise is None else noise)
    for number, (x, y) in enumerate(zip(pieces(got), pieces(reference))):
        with np.errstate(all="ignore"):
            one = _piece(gaps_between(x, y), y, top, allowed, next(noises, 0.0))
        worst = found.worst
        if one.worst is not None and (one.drift or 0.0) > worst_drift:
            worst, worst_drift = number * PIECE + one.worst, one.drift or 0.0
        found = added(found, one)._replace(worst=worst)
    return found


def _piece(gaps: Any, reference: Any, top: float, allowed: Allowance, noise: Any) -> Difference:
    if not gaps.any():
        return Difference(0, drift=0.0)
    sizes = np.where(np.isfinite(reference), magnitudes(reference), 0.0)
    floor, jumps = floor_of(allowed.usual, top), jump_sizes(sizes, top, allowed.bits)
    ceiling = np.maximum(jumps, 2 * noise) if allowed.jumps else jumps
    slack = floor + np.minimum(noise_factor(allowed.bits) * noise, ceiling)
    share, relative = min(1.0, allowed.tolerance / allowed.usual), allowed.tolerance * sizes
    beyond = (gaps > np.maximum(relative + share * floor, allowed.atol)) | np.isinf(gaps)
    wrong = beyond & ((gaps > relative + share * slack) | np.isinf(gaps))
    drifts = np.minimum(gaps / (sizes + floor / allowed.usual), _LARGEST)
    drifts = np.where(np.isinf(gaps), np.inf, drifts)
    excused, large = beyond & ~wrong, gaps > jumps + floor
    strict = gaps / (sizes + slack / allowed.usual)
    needs = np.where(strict <= allowed.usual, strict, (gaps - slack) / sizes)
    return Difference(
        int(wrong.sum()),
        int(np.argmax(np.where(wrong, drifts, -1.0))) if wrong.any() else None,
        float(drifts.max()),
        float(needs[wrong].max(initial=0.0)),
        float(gaps[wrong].max(initial=0.0)),
        int(excused.sum()),
        int((excused & large).sum()),
        bool((wrong & large).any()),
    )


def added(one: Difference, other: Difference) -> Difference:
    """The two as one, without a worst element."""
    drifts = [drift for drift in (one.drift, other.drift) if drift is not None]
    return Difference(
        one.wrong + other.wrong,
        None,
        max(drifts, default=None),
        max(one.least_tolerance, other.least_tolerance),
        max(one.least_atol, other.least_atol),
        one.within_noise + other.within_noise,
        one.jumped + other.jumped,
        one.grave or other.grave,
    )


def exact_difference(got: Any, reference: Any, atol: float = 0.0, noise: Any = None) -> Difference:
    """An integer or a flag may be as far off as rounding alone has been seen to move it."""
    count, worst, excused = 0, None, 0
    noises = pieces(np.zeros(0) if noise is None else noise)
    for number, (x, y) in enumerate(zip(pieces(got), pieces(reference))):
        wrong = x != y
        if (atol or noise is not None) and x.dtype.kind in "iub":
            # Unsigned subtraction wraps round to the right distance, also between int64's ends.
            gaps = np.maximum(x, y).astype("uint64") - np.minimum(x, y).astype("uint64")
            beyond = gaps > (atol if x.dtype.kind != "b" else 0)
            wrong = beyond & (gaps > next(noises, 0))
            excused += int((beyond & ~wrong).sum())
        if worst is None and wrong.any():
            worst = number * PIECE + int(np.argmax(wrong))
        count += int(wrong.sum())
    return Difference(count, worst, within_noise=excused, jumped=excused, grave=bool(count))


def _wide(values: Any) -> Any:
    return values.astype("complex128" if values.dtype.kind == "c" else "float64", copy=False)


def magnitudes(values: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.minimum(np.abs(_wide(values)), _LARGEST)


def _unequal(x: Any, y: Any) -> Any:
    return (x != y) & ~(np.isnan(x) & np.isnan(y))
