"""What a step did (measured and stored), and what that means (derived)."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

#: Each step's phases. The steps stand in the order in which a cell runs and shows them.
PHASES = {
    "save": ("export",),
    "load": ("load", "call", "compare"),
    "session": ("load", "call", "compare"),
    "keras_load": ("load", "call", "compare"),
    "gradient": ("load", "call", "compare"),
    "resave": ("load", "save", "reload", "call", "compare"),
    "jit_compile": ("load", "compile", "compare"),
    "iree": ("import", "compile", "run", "compare"),
    "tflite": ("convert", "run", "compare"),
    "custom": ("run", "call", "compare"),
}
STEPS = tuple(PHASES)
DEFAULT_STEPS = ("save", "load", "resave", "jit_compile", "iree")


class Outcome(StrEnum):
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
        """TensorFlow or IREE was measured to go wrong."""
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
    """In order of rank: a cell takes the first that any of its steps has."""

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
