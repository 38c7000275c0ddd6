"""Judge a quantized model's output against its own quantization noise.

Kernels need not round alike, and one step in an early layer changes the rounding in all later ones.
So single values say little, and the root mean square of the errors is compared with the noise's.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..messages import Compared
from . import difference

#: The errors may be so many times the noise.
MOST_RATIO = 2.0
#: Noise above this share of the output's spread could hide a fault.
_MOST_NOISE = 0.25
#: From this ratio on, an output differs however noisy it is.
_CLEAR_RATIO = 5.0
#: One value may be off by so many times its own noise.
_OUTLIER = 20


class Verdict(NamedTuple):
    """What the noise makes of an output's errors."""

    result: Compared
    ratio: float
    #: The root mean square of the errors, as a share of the reference's.
    drift: float
    words: str


class Errors:
    """Adds up the errors and the noise of the calls whose noise was measured."""

    def __init__(self) -> None:
        self._count, self._errors, self._noise, self._squares = 0, 0.0, 0.0, 0.0
        self._largest, self._is_integer = 0.0, False
        #: The smallest noise that is not zero, which is a part of one step of the output.
        self._step = np.inf
        #: The largest error over its noise, and the largest in a call that had no noise at all.
        self._outlier = self._in_silence = 0.0
        #: By the shape of a row: the number of rows, their mean, and their squared deviations.
        self._rows: dict[tuple[int, ...], tuple[int, Any, float]] = {}

    def add(self, got: Any, reference: Any, noise: Any, is_sample: bool) -> None:
        """A call that was chosen for its large errors is no sample, and can only show outliers."""
        gaps = difference.gaps_between(got, reference)
        self._is_integer = reference.dtype.kind in "iub"
        self._largest = max(self._largest, float(gaps.max(initial=0.0)))
        moved = noise[noise > 0]
        if moved.size:
            least = max(float(np.percentile(moved, 10)), self._is_integer / 4)
            self._step = min(self._step, float(moved.min()))
            self._outlier = max(self._outlier, float((gaps / np.maximum(noise, least)).max()))
        else:
            self._in_silence = max(self._in_silence, float(gaps.max(initial=0.0)))
        if is_sample and gaps.size:
            values = np.where(np.isfinite(reference), reference, 0).astype("float64")
            self._count += gaps.size
            self._errors += float(np.square(gaps).sum())
            self._noise += float(np.square(noise.astype("float64")).sum())
            self._squares += float(np.square(values).sum())
            self._add_rows(np.atleast_1d(values))

    def _add_rows(self, rows: Any) -> None:
        count, mean, deviations = self._rows.get(rows.shape[1:], (0, 0.0, 0.0))
        shift, total = rows.mean(0) - mean, count + len(rows)
        deviations += float(np.square(rows - rows.mean(0)).sum())
        deviations += float(np.square(shift).sum()) * count * len(rows) / total
        self._rows[rows.shape[1:]] = total, mean + shift * len(rows) / total, deviations

    def verdict(self) -> Verdict:
        noise, count = self._noise, max(self._count, 1)
        if self._is_integer and self._largest <= 1:  # the specification allows one step
            noise = max(noise, self._errors)
        ratio = _root_of(self._errors, noise)
        # One unlucky value among a few is a matter for the limit on outliers.
        steady = _root_of(max(self._errors - self._largest**2, 0.0), noise)
        step = 0.25 if self._is_integer else self._step if self._step < np.inf else 0.0
        outlier = max(self._outlier, _root_of(self._in_silence**2, step**2))
        spread = sum(deviations for _, _, deviations in self._rows.values())
        if all(rows == 1 for rows, _, _ in self._rows.values()):
            spread = self._squares
        noisy = _root_of(noise, spread) > _MOST_NOISE
        drift = _root_of(self._errors, self._squares or count)
        words = f"its errors are {ratio:.2g} times its quantization noise"
        if steady > (_CLEAR_RATIO if noisy else MOST_RATIO):
            return Verdict(Compared.DIFFERS, ratio, drift, f"{words}, and {MOST_RATIO:g} may pass")
        if outlier > _OUTLIER:
            words = f"a value is off by over {_OUTLIER} times its quantization noise"
            return Verdict(Compared.DIFFERS, ratio, drift, words)
        unsure = noisy or ratio > _CLEAR_RATIO
        return Verdict(Compared.NOISY if unsure else Compared.MATCHES, ratio, drift, "")


def _root_of(squares: float, others: float) -> float:
    return float(np.sqrt(squares / others)) if others else np.inf if squares else 0.0
