"""What was measured, before anyone has judged it."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from tfmatrix.model.isolation import Isolation
from tfmatrix.model.outcomes import Outcome
from tfmatrix.worker.messages import Compared, Converted, Message, OutputResult

#: The note of a step that is `broken` because the sandbox refused it something.
REFUSED = "sandbox_refused"
#: The notes that say how a step ended. Others come from judging it.
ENDING_NOTES = (
    "compiled_only",
    "nothing_compared",
    "unfit_call",
    "no_package",
    "no_interpreter",
    REFUSED,
)

#: Takes the place of a back end for packages that were laid over another environment.
OVERLAY = "overlay"

_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z][A-Za-z_.]*[A-Za-z](?=[:,.]?(?:\s|$))")
_WORDS_IN_A_KEY = 10

M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class EnvironmentRecord:
    """An environment that a job ran in, as results describe it."""

    id: str
    name: str
    backend: str
    lock: str
    #: What the worker found on starting: Python's version, the protobuf back end...
    facts: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None
    isolation: Isolation | None = None

    @property
    def packages(self) -> dict[str, str]:
        """The versions in its lock. A ready-made environment has none, and reports a few."""
        return locked_packages(self.lock) or {
            name: self.facts[name] for name in ("keras", "numpy") if name in self.facts
        }


@functools.lru_cache(256)
def locked_packages(lock: str) -> dict[str, str]:
    return dict(re.findall(r"^([\w.-]+)==([^\s;]+)", lock, re.MULTILINE))


def differing(outputs: Mapping[str, OutputResult] | None) -> dict[str, OutputResult]:
    return {key: out for key, out in (outputs or {}).items() if out.result is Compared.DIFFERS}


def failure_key(
    outcome: Outcome,
    phase: str | None,
    message: str | None,
    outputs: Mapping[str, OutputResult] | None,
) -> str | None:
    """Say which failure a step has. Steps fail in the same way exactly if their keys are equal.

    Node names, shapes and line numbers differ from model to model, so only plain words count.
    """
    if not outcome.failed:
        return None
    words = " ".join(_PLAIN_WORD.findall(message or "")[:_WORDS_IN_A_KEY])
    return f"{phase}: {'wrong values' if differing(outputs) else words}"


@dataclass(frozen=True, slots=True)
class StepRecord:
    """How a job or a whole step ended, what it cost, and what it left behind."""

    outcome: Outcome
    phase: str | None = None
    message: str = ""
    signal: str | None = None
    seconds: float = 0.0
    peak_memory: int = 0
    log: str = ""
    environments: tuple[EnvironmentRecord, ...] = ()
    #: How often each outcome was seen, when the step ran more than once.
    counts: Mapping[str, int] = field(default_factory=dict)
    #: Digests of the folders that it left for later steps, by role.
    products: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, OutputResult] = field(default_factory=dict)
    #: If it is wrong on its cell's control too: its outputs against that one's.
    across: Mapping[str, OutputResult] = field(default_factory=dict)
    #: Some of `ENDING_NOTES`.
    notes: tuple[str, ...] = ()
    #: The devices that held the outputs.
    computed_on: tuple[str, ...] | None = None
    converted: Converted | None = None
    #: The name of the exception that ended it.
    raised: str | None = None
    #: What its job found out for the jobs after it.
    found: Message | None = None
    cached: bool = False
    #: When the first of its jobs really ran, in seconds since 1970.
    measured: float | None = None
    #: The reader fails this way with a model of its own, too.
    inherited: bool = False
    #: The release that runs this step cannot load and call the artifact at all.
    unreadable: bool = False
    #: The releases that ran it though the cell names none: the Keras of its lock, or a runtime
    #: that the reader no longer comes with.
    fallback: Mapping[str, str] = field(default_factory=dict)

    def finding(self, kind: type[M]) -> M:
        assert isinstance(self.found, kind)
        return self.found

    @property
    def failure(self) -> str | None:
        return failure_key(self.outcome, self.phase, self.message, self.outputs)

    @property
    def drift(self) -> float | None:
        drifts = (output.drift for output in self.outputs.values())
        return max((drift for drift in drifts if drift is not None), default=None)

    @property
    def completed(self) -> bool:
        """Whether the subject was measured, even if no answer was worth comparing."""
        return self.outcome.measured or "nothing_compared" in self.notes


def earliest(records: Iterable[StepRecord]) -> float | None:
    return min((record.measured for record in records if record.measured), default=None)


@dataclass(frozen=True)
class CellRecord:
    """The records of a cell's steps."""

    steps: Mapping[str, StepRecord]
    #: Where the right answers came from: `literal`, `live` or `writer`.
    reference: str | None = None
    #: How many calls each step made.
    calls: int = 0
    #: How many rows those calls had, without the repeats that exercise state.
    rows: int = 0
    #: These records come from shared processes.
    shared: bool = False
    #: It was measured both alone and in shared processes, and passed in only one of the two.
    disagreed: bool = False
    #: The version of each kind of job that measured it.
    versions: Mapping[str, int] = field(default_factory=dict)

    @property
    def measured(self) -> float | None:
        return earliest(self.steps.values())

    @property
    def passed(self) -> bool:
        return all(step.outcome is Outcome.OK for step in self.steps.values())
