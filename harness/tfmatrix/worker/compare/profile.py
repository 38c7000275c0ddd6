"""Show where an output has changed: its errors by size, and the rows that moved most."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..data.calls import Call
from ..data.tensors import Tensor
from ..messages import ERROR_EDGES
from . import difference

MOST_ROWS = 10


class Profile:
    """Adds up the relative errors of one dense output."""

    def __init__(self) -> None:
        self._counts = np.zeros(len(ERROR_EDGES) + 2, "int64")
        #: By the file or the call, and by the number of the row there.
        self._rows: dict[tuple[str | int, int], float] = {}

    def add(self, number: int, call: Call, got: Tensor, reference: Tensor) -> None:
        a, b = (np.atleast_1d(one.array) for one in (got, reference))
        if np.array_equal(a, b):
            self._counts[0] += b.size
            return
        a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
        top = 1.0 if b.dtype.kind == "O" else difference.largest(b)
        # Such an output has no row for each of the file's, so the call's first stands for all.
        by_rows = len(b) >= call.rows
        step = max(1, difference.PIECE // b.shape[1])
        for start in range(0, call.rows if call.rows and by_rows else len(b), step):
            stop = min(start + step, call.rows if call.rows and by_rows else len(b))
            errors, moves = _errors(a[start:stop], b[start:stop], top)
            sizes = np.where(errors > 0, 1 + np.searchsorted(ERROR_EDGES, errors, "right"), 0)
            self._counts += np.bincount(sizes.reshape(-1), minlength=len(self._counts))
            moves = moves.max(1)
            for row in np.argsort(-moves, kind="stable")[:MOST_ROWS].tolist():
                place = call.file or number, (call.first_row or 1) + (start + row) * by_rows
                self._rows[place] = max(self._rows.get(place, 0.0), float(moves[row]))
            self._rows = dict(sorted(self._rows.items(), key=lambda one: -one[1])[:MOST_ROWS])

    @property
    def errors(self) -> list[int] | None:
        return self._counts.tolist() if self._counts[1:].any() else None

    @property
    def moved_most(self) -> list[dict[str, Any]] | None:
        return [
            {
                "file" if isinstance(source, str) else "call": source,
                "row": row,
                **({"error": float(f"{move:.3g}")} if move < 1e300 else {}),
            }
            for (source, row), move in self._rows.items()
            if move
        ] or None


def _errors(got: Any, reference: Any, top: float) -> tuple[Any, Any]:
    """Relative errors, and errors on the coarse scale, on which a tiny value counts for little."""
    if reference.dtype.kind == "O":
        return ((got != reference) * 1.0,) * 2
    gaps = difference.gaps_between(got, reference)
    sizes = np.where(np.isfinite(reference), difference.magnitudes(reference), 0.0)
    with np.errstate(all="ignore"):
        return gaps / (sizes + min(1.0, top) / 100), gaps / np.maximum(sizes, min(1.0, top))
