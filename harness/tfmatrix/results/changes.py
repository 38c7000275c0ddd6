"""The formats of `diff --json` and `bisect --json`."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import Field

from tfmatrix.files import FORMAT
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.base import Stored


class Kind(StrEnum):
    """The ways in which a step can change, in the order in which they are shown."""

    NEW_FAILURE = "new_failure"
    CHANGED_OUTCOME = "changed_outcome"
    FIX = "fix"
    CHANGED_MESSAGE = "changed_message"
    NEW_DRIFT = "new_drift"
    UNRESOLVED = "unresolved"
    NO_LONGER_MEASURED = "no_longer_measured"
    NOW_MEASURED = "now_measured"


class Side(Stored):
    """How a step ended in one of the two runs."""

    release: str
    outcome: Outcome
    message: str | None
    drift: float | None


class OtherChange(Stored):
    """A difference that is not TensorFlow's: a dependency, the Python, the machine, the case."""

    where: str
    what: str
    before: str | None
    after: str | None


class Change(Stored):
    """One step that changed between two runs."""

    kind: Kind
    cell: str
    case: str
    variant: dict[str, Any]
    step: str
    before: Side | None
    after: Side
    also_changed: tuple[OtherChange, ...]

    @property
    def name(self) -> str:
        return variant_name(self.case, self.variant)


class Diff(Stored):
    """All that differs between two runs."""

    format: int = FORMAT
    changes: tuple[Change, ...]
    environment: tuple[OtherChange, ...]
    #: Each release of the first run that another stands in for in the second.
    releases: dict[str, str]
    added: tuple[str, ...]
    removed: tuple[str, ...]


class Boundary(Stored):
    """Two neighbouring releases between which a step's outcome changes."""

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
    #: The runtime whose releases `before` and `after` are, if they are not TensorFlow's.
    runtime: str | None = None
