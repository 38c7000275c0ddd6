"""Compare two sets of draws of a random output by their means, spreads and correlations.

If both come from one distribution, the difference of two draws is as likely to have either sign.
Hoeffding's bound then limits any sum of such differences, whatever that distribution is. So the
rate of false alarms holds for dropout, for sampled classes and for heavy tails alike.
"""

from __future__ import annotations

from typing import Any, Iterator, Sequence

import numpy as np

from . import difference

#: The chance, at most, that an output whose distribution is unchanged is said to differ.
FALSE_ALARMS = 1e-4
#: Five tests share that chance.
_EACH = FALSE_ALARMS / 5
#: Stands for NaN and infinity, so that they count as values.
_HUGE = 1e100
_SIDES = ("got", "reference")


class Draws:
    """One call's draws on both sides, each by draw, row and value."""

    def __init__(
        self, number: int, got: Any, reference: Any, tolerance: float, atol: float
    ) -> None:
        self.number, top = number, difference.largest(reference)
        self.got, self.reference = (
            np.clip(np.where(np.isnan(one), _HUGE, one), -_HUGE, _HUGE) for one in (got, reference)
        )
        both = np.concatenate([self.got, self.reference])
        # Rounding goes by the sizes in a value's column, and a little by the largest of all.
        columns = np.where(np.abs(both) < _HUGE, np.abs(both), 0.0).max((0, 1))
        scales = difference.coarse_scales(columns, top) + top / 100
        self.rounding = np.maximum(tolerance * scales, atol)
        self._middle, self._unit = np.median(both, 0), both.std(0) + self.rounding + 1e-300

    def shifts(self) -> Any:
        return self._beyond_rounding(self.got - self.reference)

    def widenings(self) -> Any:
        distances = (np.abs(one - self._middle) for one in (self.got, self.reference))
        return self._beyond_rounding(next(distances) - next(distances))

    def couplings(self) -> Any:
        """How the products of neighbours differ: of those in a row, and of those in a column."""
        centre, sides = (self.got.mean(0) + self.reference.mean(0)) / 2, []
        for one in (self.got, self.reference):
            z = self._beyond_rounding(one - centre)
            products = z[:, 1:] * z[:, :-1], z[:, :, 1:] * z[:, :, :-1]
            sides.append(np.concatenate([part.reshape(len(z), 1, -1) for part in products], 2))
        return sides[0] - sides[1]

    def _beyond_rounding(self, gaps: Any) -> Any:
        return np.sign(gaps) * np.maximum(np.abs(gaps) - self.rounding, 0.0) / self._unit


def fault(calls: Sequence[Draws]) -> str | None:
    """Words for the first test that tells the two sides apart."""
    return next(_faults(calls), None)


def _faults(calls: Sequence[Draws]) -> Iterator[str]:
    count = sum(one.reference[0].size for one in calls)
    along, widths, coupled = [], [], []
    for one in calls:
        shifts, widenings = one.shifts(), one.widenings()
        for what, gaps, measure in (("mean", shifts, np.mean), ("spread", widenings, np.std)):
            scores = _scores(gaps)
            if scores.max() > _limit(count):
                at: Any = (slice(None), *np.unravel_index(np.argmax(scores), scores.shape))
                values = f"{measure(one.got[at]):.3g}, expected {measure(one.reference[at]):.3g}"
                yield f"in call {one.number}, the {what} of a value is {values}"
        along.append(_along_their_direction(shifts))
        coupled.append(_along_their_direction(one.couplings()))
        widths.append(widenings.sum((1, 2)))
    if _scores(np.concatenate(widths)) > _limit(1):
        got, wanted = (
            np.mean([getattr(one, side).std(0).mean() for one in calls]) for side in _SIDES
        )
        yield f"its spread is {got:.3g}, expected {wanted:.3g}"
    if _scores(np.concatenate(along)) > _limit(1):
        yield "the means of its values have moved"
    if _scores(np.concatenate(coupled)) > _limit(1):
        yield "its values vary together in another way"


def _along_their_direction(gaps: Any) -> Any:
    """Half of the draws give the direction of a change, and the other half test it."""
    half = len(gaps) // 2
    return (gaps[half:] * gaps[:half].mean(0)).sum((1, 2))


def _scores(gaps: Any) -> Any:
    return np.abs(gaps.sum(0)) / np.sqrt(np.square(gaps).sum(0) + 1e-300)


def _limit(tests: int) -> float:
    return float(np.sqrt(2 * np.log(2 * tests / _EACH)))


def follows_its_inputs(calls: Sequence[Draws]) -> bool:
    """Whether some value's mean differs between rows by more than chance would give."""
    for width in {one.reference.shape[2] for one in calls}:
        own = [one for one in calls if one.reference.shape[2] == width]
        means, spreads = (
            np.concatenate([measure(one.reference, 0) for one in own])
            for measure in (np.mean, np.std)
        )
        rounding = 10 * np.concatenate([[one.rounding] for one in own]).min(0)
        # Two rows whose ranges do not meet are told apart.
        margins = 5 * spreads / np.sqrt(len(own[0].reference))
        if ((means - margins).max(0) - (means + margins).min(0) > rounding).any():
            return True
    return False


def widest(calls: Sequence[Draws]) -> float:
    """The largest distance between two of the reference's draws of one value."""
    return max(float(np.ptp(one.reference, 0).max()) for one in calls)
