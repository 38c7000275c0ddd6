"""Let the indices of a top-k or an argmax trade places where their scores are nearly equal."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from . import difference

#: How many times k candidates are kept for each row of a top-k.
DEPTH = 5


class Ranking(NamedTuple):
    """The reference's best candidates for each row, best first, and their scores."""

    candidates: Any
    scores: Any
    #: The runners-up are not known, so the last places may go to candidates that are not listed.
    open_ended: bool = False


def best_first(scores: Any, count: int) -> Any:
    """The indices of the largest `count` scores in each row."""
    rows, width = scores.shape
    count, step = min(count, width), max(1, difference.PIECE // width)
    found = np.zeros([rows, count], "int64")
    for start in range(0, rows, step):
        negated = -scores[start : start + step].astype("float64")
        best = np.argpartition(negated, count - 1, 1)[:, :count]
        order = np.argsort(np.take_along_axis(negated, best, 1), 1, kind="stable")
        found[start : start + step] = np.take_along_axis(best, order, 1)
    return found


def from_scores(indices: Any, scores: Any) -> Ranking | None:
    """The ranking that `ranked_by` describes, or None if the two shapes do not belong together.

    The scores are either those of the chosen candidates, in order, or those of all candidates.
    """
    if not scores.ndim or not scores.size or not indices.size:
        return None
    table = scores.reshape(-1, scores.shape[-1])
    if indices.shape == scores.shape:
        with np.errstate(invalid="ignore"):
            steps = np.diff(table, axis=1)
            if not (steps > 0).any() or not (steps < 0).any():
                return Ranking(indices.reshape(table.shape), table, open_ended=True)
    if indices.dtype.kind not in "iu" or scores.shape[:-1] not in (
        indices.shape,
        indices.shape[:-1],
    ):
        return None
    best = best_first(table, DEPTH * (indices.size // len(table)))
    return Ranking(best, np.take_along_axis(table, best, 1))


def tie_limits(scores: Any, tolerance: float, atol: float = 0.0) -> Any:
    """How far another score may be from each of these, and still tie with it."""
    scales = np.where(np.isfinite(scores), difference.coarse_scales(scores), 0.0)
    return np.maximum(tolerance * scales, atol)


def undo_trades(got: Any, reference: Any, ranking: Ranking, limits: Any) -> tuple[Any, int, int]:
    """`got` with the reference's index wherever a tie may explain the difference.

    It also counts the places where the tie was measured, and those where it was not.
    """
    restored = got.reshape(len(ranking.scores), -1).copy()
    right = reference.reshape(restored.shape)
    traded = unmeasured = 0
    for row in np.flatnonzero((restored != right).any(1)):
        scores, candidates = ranking.scores[row], ranking.candidates[row].tolist()
        given, wanted = restored[row].tolist(), right[row].tolist()
        seen, known = Counter(given), Counter(candidates)
        for place in np.flatnonzero(restored[row] != right[row]):
            with np.errstate(invalid="ignore"):
                tied = np.abs(scores - scores[place]) <= limits[row, place]
            equals = [candidates[i] for i in np.flatnonzero(tied)]
            index = given[place]
            # A row of one index has nothing else that could show it to be right.
            newcomer = ranking.open_ended and len(given) > 1 and tied[-1] and index not in known
            repeated = seen[index] > max(known[index], 1)
            if (index in equals or newcomer) and wanted[place] in equals and not repeated:
                restored[row, place] = right[row, place]
                traded += not newcomer
                unmeasured += bool(newcomer)
    return restored.reshape(got.shape), traded, unmeasured
