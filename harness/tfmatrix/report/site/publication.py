from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.results.answers import CheckAnswer
from tfmatrix.results.changes import Diff
from tfmatrix.results.history import History
from tfmatrix.results.ledger import Entry
from tfmatrix.results.stored import Matrix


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
