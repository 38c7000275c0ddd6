"""What was measured, before anyone has judged it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from harness.model.outcomes import Outcome

#: The keys of a record's `data` that say how it ended, and are stored as the step's notes.
ENDING_NOTES = ("compiled_only", "nothing_compared", "unfit_call", "no_package")


@dataclass(frozen=True)
class EnvironmentRecord:
    id: str
    name: str
    backend: str
    lock: str
    #: What the worker found on starting: Python's version, the protobuf back end...
    facts: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None


class Compared(StrEnum):
    """What came of comparing one output. Only `matches` shows that the output is right."""

    MATCHES = "matches"
    DIFFERS = "differs"
    IGNORED = "ignored"
    RANDOM = "random"
    EMPTY = "empty"
    ALL_NAN = "all_nan"
    CONSTANT = "constant"
    NO_REFERENCE = "no_reference"


@dataclass(frozen=True, slots=True, kw_only=True)
class OutputResult:
    """One output of a step, compared over all the calls. docs/results.md describes each key."""

    result: Compared
    values: int | None = None
    differing: int | None = None
    traded: int | None = None
    rows: int | None = None
    rows_agreeing: int | None = None
    drift: float | None = None
    tolerance: float | None = None
    worst: dict[str, Any] | None = None
    seeded: bool | None = None
    stated: bool | None = None
    message: str | None = None


def differing(outputs: Mapping[str, OutputResult] | None) -> dict[str, OutputResult]:
    return {key: out for key, out in (outputs or {}).items() if out.result is Compared.DIFFERS}


@dataclass(frozen=True, slots=True)
class StepRecord:
    outcome: Outcome
    phase: str | None = None
    message: str = ""
    signal: str | None = None
    drift: float | None = None
    seconds: float = 0.0
    peak_memory: int = 0
    log: str = ""
    environments: tuple[EnvironmentRecord, ...] = ()
    #: How often each outcome was seen, when the step ran more than once.
    counts: Mapping[str, int] = field(default_factory=dict)
    #: Digests of the folders that it left for later steps, by role.
    products: Mapping[str, str] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    cached: bool = False
    #: The reader fails this way with a model of its own, too.
    inherited: bool = False
    #: The release that runs this step cannot load and call the artifact at all.
    unreadable: bool = False

    @property
    def outputs(self) -> dict[str, OutputResult]:
        return {
            key: OutputResult(**{**fields, "result": Compared(fields["result"])})
            for key, fields in self.data.get("outputs", {}).items()
        }

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note for note in ENDING_NOTES if self.data.get(note))

    @property
    def completed(self) -> bool:
        """The subject was measured, though perhaps there were no answers worth comparing."""
        return self.outcome.measured or "nothing_compared" in self.notes


@dataclass(frozen=True)
class CellRecord:
    steps: Mapping[str, StepRecord]
    #: Where the right answers came from: `literal`, `live` or `writer`.
    reference: str | None = None
