from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tfmatrix.model.outcomes import Verdict
from tfmatrix.report.wrong_answers import Cause, causes
from tfmatrix.results.answers import CheckAnswer
from tfmatrix.results.changes import Diff
from tfmatrix.results.history import History
from tfmatrix.results.ledger import Entry
from tfmatrix.results.stored import Matrix

#: A static host takes only so many bytes and files.
MOST_CELLS_UNPACKED, MOST_LOGS = 20_000, 2_000
_AS_EXPECTED = (Verdict.PASS, Verdict.KNOWN, Verdict.SKIPPED, Verdict.UNPROMISED)


@dataclass(frozen=True)
class Publication:
    """All that a site shows."""

    matrix: Matrix
    #: Where its logs and locks are. The first is the run's own.
    folders: Sequence[Path]
    diff: Diff | None
    history: History
    ledger: Sequence[Entry]
    #: By case, the text of each of its files.
    sources: Mapping[str, Mapping[str, str]]
    #: For the results of `check`, its answer.
    answer: CheckAnswer | None

    @cached_property
    def causes(self) -> Sequence[Cause]:
        return causes(self.matrix)

    @property
    def is_large(self) -> bool:
        return len(self.matrix.cells) > MOST_CELLS_UNPACKED

    def files(self) -> Iterable[str]:
        """The locks and logs that it holds. A large one has the logs of surprises alone."""
        if not self.is_large:
            return self.matrix.files()
        steps = (step for cell in self.matrix.cells for step in cell.steps)
        logs = [step.log for step in steps if step.verdict not in _AS_EXPECTED][:MOST_LOGS]
        return filter(None, [*(env.lock for env in self.matrix.environments.values()), *logs])
