"""What other runs measured of a case, so that `accept` does not widen a range over their passes."""

from __future__ import annotations

import contextlib
from pathlib import Path

from packaging.version import Version

from harness.analysis.accept import Sighting, sightings
from harness.errors import BadInput
from harness.model.outcomes import Outcome
from harness.results.folder import MATRIX, read_matrix
from harness.results.ledger import LEDGER, Entry, read_ledger
from harness.results.stored import Matrix
from harness.results.verdicts import Failure, Place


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

    def passes(self, case: str, digest: str | None) -> list[Sighting]:
        """Only of the same model and calls: an edited case's old passes say nothing."""
        runs = [run for run in self._runs if case in run.cases and run.cases[case].digest == digest]
        found = sightings(cell for run in runs for cell in run.cells if cell.case == case)
        for entry in self._entries:
            if (entry.case, entry.case_digest) == (case, digest):
                found += [
                    Sighting(
                        Place(step, release, release, entry.device, None, entry.variant),
                        Failure(Outcome.OK),
                    )
                    for seen in entry.measured
                    for step in entry.steps
                    if seen.outcome is Outcome.OK and (release := Version(seen.release))
                ]
        return [seen for seen in found if seen.outcome is Outcome.OK]
