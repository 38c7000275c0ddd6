"""The format of `backports.json`: what each branch was measured to do."""

import json
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import Field

from tfmatrix.files import FORMAT, file_lock, write_atomically
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.base import ReleaseName, Stored
from tfmatrix.results.folder import read_stored

LEDGER = "backports.json"


class Status(StrEnum):
    """What became of a fix on one branch."""

    LANDED = "landed"
    CLAIMED_BUT_FAILING = "claimed_but_failing"
    NEVER_FIXED = "never_fixed"
    NEVER_AFFECTED = "never_affected"
    FLAKY = "flaky"
    REGRESSED = "regressed"
    REFUSED = "refused_on_purpose"
    NOT_MEASURED = "not_measured"


class Observation(Stored):
    """What a step did on one release."""

    release: ReleaseName
    outcome: Outcome
    #: The step that had this outcome, unless that is `ok`.
    step: str | None = None
    #: How many runs, each under a parent of its own, had each outcome.
    counts: dict[str, int]
    message: str | None = None
    #: Its case says that this failure is intended.
    intended: bool | None = None


class LostFix(Stored):
    """An upgrade from a release that has a fix to one that lacks it."""

    source: str = Field(alias="from")
    to: str
    first_safe: str | None


class Entry(Stored):
    """What one step of a case's variant did along one branch."""

    case: str
    variant: dict[str, Any]
    device: str
    #: Earlier releases put several steps into one entry, with the worst outcome of each release.
    steps: tuple[str, ...]
    branch: str
    status: Status
    first_bad: str | None
    last_bad: str | None
    first_fixed: str | None
    #: The first bad release after `first_fixed`.
    broken_again: str | None = None
    claim: str | None
    contradicted: bool
    #: Upgrades from this branch's fixed releases that lose the fix.
    lost_upgrades: tuple[LostFix, ...] = ()
    measured: tuple[Observation, ...]
    case_digest: str | None = None

    @property
    def name(self) -> str:
        return variant_name(self.case, self.variant)

    @property
    def sides(self) -> tuple[str, ...]:
        """The releases just before and just after the fix."""
        return (self.last_bad, self.first_fixed) if self.last_bad and self.first_fixed else ()


class Ledger(Stored):
    """Every branch that has been searched for a fix."""

    format: int = FORMAT
    entries: tuple[Entry, ...] = ()


def read_ledger(path: Path) -> Ledger:
    if not path.exists():
        return Ledger()
    return read_stored(Ledger, path, "a backport ledger")


def update_ledger(path: Path, entries: Iterable[Entry]) -> None:
    """Replace the entries of the branches that were measured, and keep the others."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(path.parent):
        merged = {
            (entry.name, entry.device, entry.steps, len(entry.branch), entry.branch): entry
            for entry in (*read_ledger(path).entries, *entries)
        }
        alone = {(e.name, e.device, e.branch, *e.steps) for e in merged.values()}
        lines = [
            json.dumps(entry.model_dump(mode="json", by_alias=True))
            for _, entry in sorted(merged.items())
            # An entry for several steps gives way once each of them has its own.
            if len(entry.steps) == 1
            or any((entry.name, entry.device, entry.branch, s) not in alone for s in entry.steps)
        ]
        write_atomically(
            path, f'{{"format": {FORMAT}, "entries": [\n' + ",\n".join(lines) + "\n]}\n"
        )
