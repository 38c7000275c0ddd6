"""Measure how far a tensor is from its reference, a piece at a time.

One scale for a whole output would let a mask of -1e9 hide every other error, and a scale for each
element would raise an alarm wherever values cancel. So magnitudes are sorted into bands, and an
element's scale is the largest magnitude in its band.
"""

from __future__ import annotations

from typing import Any, Iterable, Iterator, NamedTuple

import numpy as np

FLOAT32_TOLERANCE = 1e-4
#: Stands in for the largest value of a reference that is all zeros.
ZERO_SCALE = 1e-2
#: A magnitude that is over this many times the one before it starts a new band.
BAND_GAP = 100.0
PIECE = 1 << 16
SIGNIFICANT_BITS = {
    "bfloat16": 8,
    "float16": 11,
    "float32": 24,
    "float64": 53,
    "complex64": 24,
    "complex128": 53,
}
_LARGEST = float(np.finfo("float64").max)


class Difference(NamedTuple):
    """What differs between two arrays of one shape and dtype."""

    wrong: int
    #: The flat index of the worst element that is wrong.
    worst: int | None = None
    #: The largest error in units of its scale. It is infinite where a NaN or an infinity is out
    #: of place, and None for values that are not floats.
    drift: float | None = None


def default_tolerance(bits: int) -> float:
    """The tolerance that asks the same share of right digits of every float type."""
    return float(FLOAT32_TOLERANCE ** (bits / 24))


def pieces(array: Any) -> Iterator[Any]:
    flat = array.reshape(-1)
    return (flat[start : start + PIECE] for start in range(0, flat.size, PIECE))


def band_tops(references: Iterable[Any]) -> Any:
    """The largest magnitude of each band, in order. Magnitudes below 1 count as 1."""
    spans = []
    for piece in (piece for array in references for piece in pieces(array)):
        sizes = np.maximum(_magnitudes(piece[np.isfinite(piece)]), 1.0)
        if sizes.size and sizes.max() / BAND_GAP <= sizes.min():
            spans.append((sizes.min(), sizes.max()))
        elif sizes.size:
            sizes.sort()
            ends = np.flatnonzero(sizes[1:] / BAND_GAP > sizes[:-1])
            spans += zip(sizes[[0, *(ends + 1)]], sizes[[*ends, -1]])
    tops: list[float] = []
    for low, high in sorted(spans):
        if tops and low / BAND_GAP <= tops[-1]:
            tops[-1] = max(tops[-1], high)
        else:
            tops.append(high)
    return np.array(tops or [1.0])


def largest(reference: Any) -> float:
    """No element's scale is above this, so an output of small values is judged by its own size."""
    sizes = (_magnitudes(piece[np.isfinite(piece)]).max(initial=0.0) for piece in pieces(reference))
    return float(max(sizes, default=0.0)) or ZERO_SCALE


def scales(values: Any, tops: Any, most: float) -> Any:
    bands = np.minimum(np.searchsorted(tops, _magnitudes(values)), len(tops) - 1)
    return np.minimum(tops[bands], most)


def float_difference(
    got: Any, reference: Any, tops: Any, tolerance: float, atol: float = 0.0
) -> Difference:
    most = largest(reference)
    count, worst, worst_drift, drift = 0, None, -1.0, 0.0
    for number, (x, y) in enumerate(zip(pieces(got), pieces(reference))):
        with np.errstate(all="ignore"):
            finite = np.isfinite(x) & np.isfinite(y)
            gaps = np.where(finite, _magnitudes(_wide(x) - _wide(y)), 0.0)
            scale = scales(y, tops, most)
            misplaced = ~finite & (_unequal(x.real, y.real) | _unequal(x.imag, y.imag))
            drifts = np.where(misplaced, np.inf, np.minimum(gaps / scale, _LARGEST))
            wrong = misplaced | (gaps > np.maximum(tolerance * scale, atol))
        drift = max(drift, float(drifts.max()))
        count += int(wrong.sum())
        at = int(np.argmax(np.where(wrong, drifts, -1.0)))
        if wrong[at] and drifts[at] > worst_drift:
            worst, worst_drift = number * PIECE + at, drifts[at]
    return Difference(count, worst, drift)


def exact_difference(got: Any, reference: Any, atol: float = 0.0) -> Difference:
    count, worst = 0, None
    for number, (x, y) in enumerate(zip(pieces(got), pieces(reference))):
        wrong = x != y
        if atol and x.dtype.kind in "iu":
            # Unsigned subtraction wraps round to the right distance, also between int64's ends.
            wrong &= np.maximum(x, y).astype("uint64") - np.minimum(x, y).astype("uint64") > atol
        if worst is None and wrong.any():
            worst = number * PIECE + int(np.argmax(wrong))
        count += int(wrong.sum())
    return Difference(count, worst)


def _wide(values: Any) -> Any:
    return values.astype("complex128" if values.dtype.kind == "c" else "float64", copy=False)


def _magnitudes(values: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.minimum(np.abs(_wide(values)), _LARGEST)


def _unequal(x: Any, y: Any) -> Any:
    return (x != y) & ~(np.isnan(x) & np.isnan(y))
