"""What a step did (measured and stored), and what that means (derived)."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

#: The two steps that write a model, which the others read.
SAVE, RESAVE = "save", "resave"


class Outcome(StrEnum):
    """What a step was measured to do, or why it was not measured."""

    OK = "ok"
    MISMATCH = "mismatch"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    FLAKY = "flaky"
    UNSUPPORTED = "unsupported"
    BLOCKED = "blocked"
    UNAVAILABLE = "unavailable"
    BROKEN = "broken"

    @property
    def failed(self) -> bool:
        """Whether the subject was measured to go wrong."""
        return self in FAILURES

    @property
    def measured(self) -> bool:
        return self is Outcome.OK or self.failed


FAILURES = (
    Outcome.MISMATCH,
    Outcome.ERROR,
    Outcome.CRASH,
    Outcome.TIMEOUT,
    Outcome.OUT_OF_MEMORY,
    Outcome.FLAKY,
)


class Verdict(StrEnum):
    """What an outcome means, given the expectations. A cell takes the first that any step has."""

    UNEXPECTED = "unexpected"
    FIXED = "fixed"
    UNRESOLVED = "unresolved"
    KNOWN = "known"
    UNPROMISED = "unpromised"
    PASS = "pass"
    SKIPPED = "skipped"

    @property
    def surprising(self) -> bool:
        return self in (Verdict.UNEXPECTED, Verdict.FIXED)

    @classmethod
    def first_of(cls, verdicts: Iterable[Verdict]) -> Verdict:
        present = set(verdicts)
        return next((verdict for verdict in cls if verdict in present), cls.UNRESOLVED)
