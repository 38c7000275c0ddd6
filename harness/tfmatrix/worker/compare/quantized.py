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
#: However coarse a file's steps are, its distance to the float model must stay within this share.
SAFE_DISTANCE = 0.1
#: From this ratio on, an output differs however noisy it is.
_CLEAR_RATIO = 5.0
#: A lone value may be off by the first times its own noise, or the second times any value's.
_OUTLIER, _OUTLIER_AMONG_ALL = 20, 4
#: A column differs if most of its values are off by so many times their noise.
_FAR, _LEAST_ROWS = 8, 16
#: Against the float model, a column's error matters from this size on, in an output that reaches 1.
#: It drowns the column from this share of its values.
_LEAST_ERROR, _DROWNED = 0.05, 0.75
#: Rounding may flip one row of a call, but hardly most of so many.
_ROWS_OF_A_CALL = 3
#: Nor does it move this share of a call's rows far beyond their own noise.
_SOME_ROWS = 1 / 8
#: However large its noise, a file may drown no more than this share of the float model's rows.
_FEW_ROWS = 0.01
#: Noise leaves the spread as it is. It may change by this share, or by so many standard errors.
_MOST_GAIN, _STANDARD_ERRORS = 0.05, 4
#: The errors in one row have common causes, so no more of them than this count as independent.
_INDEPENDENT_VALUES = 4


class Verdict(NamedTuple):
    """What the noise makes of an output's errors."""

    result: Compared
    ratio: float
    #: The root mean square of the errors, as a share of the reference's.
    drift: float
    words: str = ""


class _Spread:
    """The squared deviations of rows from the mean of all that have their shape."""

    def __init__(self) -> None:
        self.squares, self.samples = 0.0, 0
        self._means: dict[tuple[int, ...], tuple[int, Any]] = {}

    def add(self, array: Any) -> None:
        rows = np.atleast_1d(np.where(np.isfinite(array), array, 0).astype("float64"))
        count, mean = self._means.get(rows.shape[1:], (0, 0.0))
        shift, total = rows.mean(0) - mean, count + len(rows)
        self.squares += float(np.square(rows - rows.mean(0)).sum())
        self.squares += float(np.square(shift).sum()) * count * len(rows) / total
        self._means[rows.shape[1:]] = total, mean + shift * len(rows) / total
        self.samples += (len(rows) - (not count)) * min(rows[0].size, _INDEPENDENT_VALUES)


class _Columns:
    """Shows a column that the steps of larger ones have wiped out."""

    def __init__(self) -> None:
        self._rows, self._top = 0, 0.0
        self._errors: Any = 0.0
        self._squares: Any = 0.0
        self._low: Any = np.inf
        self._high: Any = -np.inf

    def add(self, got: Any, reference: Any) -> None:
        """Both are tables with the same columns as before."""
        both = np.nan_to_num(np.stack([got, reference]).astype("float64"), posinf=0, neginf=0)
        self._rows, self._top = self._rows + len(got), max(self._top, np.abs(both[1]).max())
        self._errors = self._errors + np.square(both[0] - both[1]).sum(0)
        self._squares = self._squares + np.square(both[1]).sum(0)
        self._low = np.minimum(self._low, both.min(1))
        self._high = np.maximum(self._high, both.max(1))

    @property
    def _matter(self) -> Any:
        least = _LEAST_ERROR * min(1.0, self._top)
        return (self._errors > self._rows * least**2) & (self._rows >= _LEAST_ROWS)

    @property
    def one_is_constant(self) -> bool:
        got, reference = self._high - self._low
        return bool((self._matter & (got == 0) & (reference > 0)).any())

    @property
    def one_is_drowned(self) -> bool:
        return bool((self._matter & (self._errors > _DROWNED**2 * self._squares)).any())


class Errors:
    """Adds up the errors and the noise of the calls whose noise was measured."""

    def __init__(self) -> None:
        self._errors = self._noise = self._squares = 0.0
        self._largest = self._largest_noise = self._largest_outlier = 0.0
        self._is_integer = False
        self._got, self._reference = _Spread(), _Spread()
        #: By the number of columns: how many values each has, and how many of those are far off.
        self._columns: dict[int, tuple[int, Any]] = {}
        self._tables: dict[int, _Columns] = {}
        #: For each call of several rows, the error of its middling row, and that as a share of it.
        self._by_call: list[tuple[float, float]] = []
        #: The same for the rows of a call that are far beyond their noise, if there are enough.
        self._by_far_rows: list[tuple[float, float]] = []
        #: The errors of the rows that are as good as lost, among so many rows in all.
        self._drowned: list[float] = []
        self._rows, self._top = 0, 0.0

    def add(self, got: Any, reference: Any, noise: Any, is_sample: bool) -> None:
        """A call that was chosen for its large errors is no sample, and can only show outliers."""
        if not reference.size:
            return
        gaps, moved = difference.gaps_between(got, reference), noise[noise > 0]
        self._is_integer = reference.dtype.kind in "iub"
        # A value that never moved may still lie one step from the next.
        least = max(float(np.percentile(moved, 10)) if moved.size else 0.0, self._is_integer / 4)
        scales = np.maximum(noise, least or difference.largest(reference) / 255)
        outliers = gaps[gaps > _OUTLIER * scales]
        self._largest_outlier = max(self._largest_outlier, float(outliers.max(initial=0.0)))
        self._largest_noise = max(self._largest_noise, float(noise.max()))
        if reference.dtype.kind == "f":
            self._add_call(gaps, reference, scales, is_sample)
        if not is_sample:
            return
        self._largest = max(self._largest, float(gaps.max()))
        self._errors += float(np.square(gaps).sum())
        self._noise += float(np.square(noise).sum())
        self._squares += float(
            np.square(difference.magnitudes(reference[np.isfinite(reference)])).sum()
        )
        self._got.add(got)
        self._reference.add(reference)
        far = (gaps > _FAR * scales).reshape(-1, gaps.shape[-1] if gaps.ndim > 1 else 1)
        count, before = self._columns.get(far.shape[1], (0, 0))
        self._columns[far.shape[1]] = count + len(far), before + far.sum(0)
        if reference.dtype.kind == "f":
            table = self._tables.setdefault(far.shape[1], _Columns())
            table.add(got.reshape(far.shape), reference.reshape(far.shape))

    def _add_call(self, gaps: Any, reference: Any, noise: Any, is_sample: bool) -> None:
        """What few calls or rows show is lost among the others, and among larger answers."""
        self._top = max(self._top, difference.largest(reference))
        if reference.ndim < 2 or len(reference) < _ROWS_OF_A_CALL:
            return
        stacked = np.stack([gaps, reference, noise]).astype("float64")
        squares = np.square(np.nan_to_num(stacked, posinf=0, neginf=0))
        errors, sizes, noises = np.sqrt(squares.reshape(3, len(reference), -1).mean(2))
        shares = errors / np.maximum(sizes, np.finfo("float32").tiny)
        self._by_call.append((float(np.median(errors)), float(np.median(shares))))
        if is_sample:
            self._rows += len(errors)
            self._drowned += errors[errors > _DROWNED * np.sqrt(np.square(sizes).mean())].tolist()
        far = errors > _FAR * noises
        if far.sum() >= max(_ROWS_OF_A_CALL, _SOME_ROWS * len(far)):
            self._by_far_rows.append((float(np.median(errors[far])), float(np.median(shares[far]))))

    def _matters(self, error: float) -> bool:
        return error > _LEAST_ERROR * min(1.0, self._top)

    def _worst(self, calls: list[tuple[float, float]]) -> float:
        return max((share for error, share in calls if self._matters(error)), default=0.0)

    def verdict(self, against_floats: bool) -> Verdict:
        ratio, drift = (
            _root_of(self._errors, self._noise),
            _root_of(self._errors, self._squares or 1),
        )
        spread = self._reference.squares if self._reference.samples else self._squares
        noisy = _root_of(self._noise, spread) > _MOST_NOISE
        # One unlucky value among a few is a matter for the limit on outliers.
        steady = _root_of(max(self._errors - self._largest**2, 0.0), self._noise)
        words = self._systematic_fault()
        if steady > (_CLEAR_RATIO if noisy else MOST_RATIO):
            words = f"its errors are {ratio:.2g} times its quantization noise"
        distance = _root_of(self._errors, spread) if against_floats else 0.0
        if distance > _MOST_NOISE and spread:
            words = words or f"its errors are {distance:.0%} of the float model's spread"
        of_a_call = self._worst(self._by_call) if against_floats else 0.0
        if of_a_call > _MOST_NOISE:
            words = words or f"in one call, most rows are off by {of_a_call:.0%} of their values"
        of_some_rows = self._worst(self._by_far_rows)
        if of_some_rows > _MOST_NOISE:
            words = words or f"in one call, some rows are off by {of_some_rows:.0%} of their values"
        noisy |= max(of_a_call, of_some_rows) > SAFE_DISTANCE
        drowned = sum(map(self._matters, self._drowned)) if against_floats else 0
        noisy |= drowned > _FEW_ROWS * self._rows
        tables = [*self._tables.values()] if against_floats else []
        if any(table.one_is_constant for table in tables):
            words = words or "one of its columns no longer moves with the inputs"
        noisy |= any(table.one_is_drowned for table in tables)
        # The specification lets kernels differ by one step, so that alone never makes a fault.
        one_step = self._is_integer and max(self._largest, self._largest_outlier) <= 1
        if words and not one_step:
            return Verdict(Compared.DIFFERS, ratio, drift, words)
        unsure = words or noisy or distance > SAFE_DISTANCE or ratio > _CLEAR_RATIO
        return Verdict(Compared.NOISY if unsure else Compared.MATCHES, ratio, drift)

    def _systematic_fault(self) -> str:
        """What noise does not do, even where it is as large."""
        gain, spread = _root_of(self._got.squares, self._reference.squares), self._reference.squares
        chance = _STANDARD_ERRORS * _root_of(self._errors, spread * self._reference.samples)
        if spread and abs(gain - 1) > max(_MOST_GAIN, chance):
            return (
                f"its values spread {gain:.2f} times as far, which quantization noise does not do"
            )
        if any(n >= _LEAST_ROWS and (2 * far > n).any() for n, far in self._columns.values()):
            return "most values of one column are far beyond their quantization noise"
        if self._largest_outlier > _OUTLIER_AMONG_ALL * self._largest_noise:
            return f"a value is off by over {_OUTLIER} times its quantization noise"
        return ""


def _root_of(squares: float, others: float) -> float:
    return float(np.sqrt(squares / others)) if others else np.inf if squares else 0.0
