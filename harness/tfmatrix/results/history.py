"""The format of `history.json`: what changed in each published run."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from tfmatrix.files import FORMAT
from tfmatrix.results.base import Stored
from tfmatrix.results.changes import Change, Diff, Kind
from tfmatrix.results.folder import read_stored
from tfmatrix.results.stored import Matrix
from tfmatrix.results.upgrade import upgrade_history

HISTORY = "history.json"
#: A lost shard changes thousands of steps, and the file must not grow by that much a night.
MOST_CHANGES = 200


class Run(Stored):
    """One published run, and what changed since the one before it."""

    started: str
    #: When the run before it started; None for the first.
    since: str | None
    verdicts: dict[str, int]
    counts: dict[Kind, int]
    #: The gravest first.
    changes: tuple[Change, ...]


class History(Stored):
    """The published runs of a site."""

    format: int = FORMAT
    #: The newest first.
    runs: tuple[Run, ...] = ()

    def with_run(self, matrix: Matrix, before: Matrix | None, diff: Diff | None) -> History:
        """Add a run, unless it is there already."""
        if matrix.run is None or any(run.started == matrix.run.started for run in self.runs):
            return self
        changes = diff.changes if diff else ()
        run = Run(
            started=matrix.run.started,
            since=before.run.started if before and before.run else None,
            verdicts=Counter(str(cell.verdict) for cell in matrix.cells),
            counts=Counter(change.kind for change in changes),
            changes=tuple(
                change.model_copy(update={"also_changed": change.also_changed[:8]})
                for change in changes[:MOST_CHANGES]
            ),
        )
        return History(runs=(run, *self.runs))


def read_history(path: Path) -> History:
    if not path.exists():
        return History()
    return read_stored(History, path, "a tfmatrix history", upgrade=upgrade_history)
