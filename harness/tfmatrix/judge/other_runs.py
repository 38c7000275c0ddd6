"""What other runs measured of a case, so that `accept` does not widen a range over their passes."""

import contextlib
from collections.abc import Container
from pathlib import Path

from packaging.version import Version

from tfmatrix.errors import BadInput
from tfmatrix.judge.expectations import Failure, Point
from tfmatrix.judge.proposals import SeenStep, seen_steps
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.folder import MATRIX, read_matrix
from tfmatrix.results.ledger import LEDGER, Entry, read_ledger
from tfmatrix.results.stored import Matrix


class Evidence:
    """The runs, earlier runs and ledgers in some results folders."""

    def __init__(self, *folders: Path) -> None:
        self._runs: list[Matrix] = []
        self._entries: list[Entry] = []
        for folder in dict.fromkeys(folders):
            for path in (folder / MATRIX, *folder.glob("previous/matrix-*.json")):
                with contextlib.suppress(BadInput):  # most are simply not there
                    self._runs.append(read_matrix(path))
            self._entries += read_ledger(folder / LEDGER).entries

    def passes(self, case: str, digests: Container[str | None]) -> list[SeenStep]:
        """The passes of this case. Those of an earlier model or other calls are left out."""
        runs = [
            run for run in self._runs if case in run.cases and run.cases[case].digest in digests
        ]
        found = seen_steps(cell for run in runs for cell in run.cells if cell.case == case)
        for entry in self._entries:
            if entry.case == case and entry.case_digest in digests:
                found += [
                    SeenStep(
                        Point(step, release, release, entry.device, entry.variant),
                        Failure(Outcome.OK),
                    )
                    for seen in entry.measured
                    for step in entry.steps
                    if seen.outcome is Outcome.OK and (release := Version(seen.release))
                ]
        return [seen for seen in found if seen.outcome is Outcome.OK]
