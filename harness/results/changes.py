"""The formats of `diff --json` and `bisect --json`."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, Literal

from pydantic import Field

from harness.model.outcomes import Outcome
from harness.results.stored import FORMAT, Stored


class Kind(StrEnum):
    """In the order in which they are shown."""

    NEW_FAILURE = "new_failure"
    CHANGED_OUTCOME = "changed_outcome"
    FIX = "fix"
    CHANGED_MESSAGE = "changed_message"
    NEW_DRIFT = "new_drift"
    UNRESOLVED = "unresolved"
    NO_LONGER_MEASURED = "no_longer_measured"
    NOW_MEASURED = "now_measured"


class Side(Stored):
    release: str
    outcome: Outcome
    message: str | None
    drift: float | None


class Surrounding(Stored):
    """A difference that is not TensorFlow's: a dependency, the Python, the machine, the case."""

    where: str
    what: str
    before: str | None
    after: str | None


class Change(Stored):
    kind: Kind
    cell: str
    case: str
    step: str
    before: Side | None
    after: Side
    also_changed: tuple[Surrounding, ...]


class Diff(Stored):
    format: int = FORMAT
    changes: tuple[Change, ...]
    environment: tuple[Surrounding, ...]
    #: Each release of the first run that another stands in for in the second.
    releases: dict[str, str]
    added: tuple[str, ...]
    removed: tuple[str, ...]


class Boundary(Stored):
    before: str
    after: str
    source: Outcome = Field(alias="from")
    to: Outcome
    case: str
    variant: dict[str, Any]
    step: str
    #: `late_change`: the earlier branch changed after the later one had been cut from mainline.
    kind: Literal["on_branch", "between_branches", "late_change"]
    #: Builds between the two that said nothing, so the change may lie at any of them.
    stepped_over: tuple[str, ...]
    message: str | None
