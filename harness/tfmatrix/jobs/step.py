"""What a step declares, and what it is given when it runs."""

from __future__ import annotations

import abc
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from tfmatrix.jobs.combine import repeated
from tfmatrix.jobs.job import Job, JobKind, Jobs, Where
from tfmatrix.model.case import Narrowing, StepOptions
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import ReleaseLine, RuntimeRelease
from tfmatrix.worker.formats import SAVED_MODEL, Format
from tfmatrix.worker.messages import Message, ModelSettings, Reading, Signature

Options = TypeVar("Options", bound=StepOptions)


#: The ways in which people use a model. `check` answers for each.
USES = SERVE, PREDICT, TRAIN = "serve", "predict", "train"


class InCheck(Enum):
    """When `check` runs a step."""

    ALWAYS = auto()
    #: When `--steps` names it.
    ON_REQUEST = auto()
    #: It needs a case file.
    NEVER = auto()
    #: It has been done before `check` starts.
    IGNORED = auto()


class Setting(NamedTuple):
    """A value for one of a step's options."""

    key: str
    value: str | bool
    #: How a user's own code sets it.
    code: str = ""


@dataclass(frozen=True)
class Step(abc.ABC):
    """One thing that is done to a model. Flags, schemas, plans and reports come from these."""

    name: str
    #: What its jobs announce, in order. A failure is pinned on the last one that was announced.
    phases: tuple[str, ...]
    _: KW_ONLY
    options: type[StepOptions] = StepOptions
    #: The options that `check --set` takes.
    settable: tuple[str, ...] = ()
    #: What `check` tries if the step goes wrong.
    remedy: Setting | None = None
    #: The options with which it computes in the model's own types on any processor, for `hunt`.
    exact: StepOptions | None = None
    #: Its integers need not behave as TensorFlow's, so `check` tries negative and large ones.
    own_integers: bool = False
    #: Cases that list no steps run it.
    default: bool = False
    check: InCheck = InCheck.ON_REQUEST
    use: str = SERVE
    #: The formats that it reads.
    formats: tuple[Format, ...] = (SAVED_MODEL,)
    #: It can call the functions of a SavedModel that has no signatures.
    calls_functions: bool = False
    #: It runs a function of the case, so `explain` has no graph to search.
    runs_own_code: bool = False
    #: What reports call it, if it is one of the ways in which users load a model's file.
    loader: str | None = None
    #: TensorFlow promises that a later release loads an earlier one's model in this way.
    promised: bool = False
    #: Where its releases come from, if it is not a part of TensorFlow.
    line: ReleaseLine | None = None
    #: Writes `commands.sh` for a failure that `repro.py` cannot replay. Returns a note about it.
    bug_report: Callable[[Path, Task, StepRecord], str] | None = None

    @property
    @abc.abstractmethod
    def jobs(self) -> tuple[JobKind, ...]:
        """The kinds of job that it may run, with the first one first."""

    @property
    def is_a_conversion(self) -> bool:
        """Whether it runs a file in another format, which a converter makes first."""
        return self.phases[0] == "convert"

    @abc.abstractmethod
    def run(self, task: Task) -> StepRecord: ...

    def narrowing(self, task: Task) -> Narrowing | None:
        """How the step rounds the model's weights, if it does."""
        return None


def option(default: Any, what: str = "", choices: Iterable[str] = (), axis: bool = False) -> Any:
    """Declare a field of a step's options. An axis takes a list, and each item is a variant."""
    return field(default=default, metadata={"what": what, "choices": tuple(choices), "axis": axis})


class CannotStart(Exception):
    """Ends a step before its job starts. The record says why."""

    def __init__(self, record: StepRecord) -> None:
        self.record = record


@dataclass(frozen=True)
class Calls:
    """A cell's inputs and their right answers, which all its steps share."""

    folder: str
    signatures: Mapping[str, Signature]
    #: Where the right answers came from: `literal`, `live` or `writer`.
    reference: str | None
    count: int = 0
    #: Why there are no calls, if the writer could not read its own file to make them.
    fault: str = ""
    rows: int = 0
    #: The folders with any right answers that `folder` lacks, by their roles in a comparison.
    references: Mapping[str, str] = field(default_factory=dict)
    #: By signature, this one's too, the calls that one load of the model can serve.
    together: Mapping[str, str] = field(default_factory=dict)
    #: The job that calls the model on the writer, unless the case states all the answers.
    asking: Job | None = None
    #: How many more calls are made to draw random outputs.
    draws: int = 0


class Shared(Protocol):
    """What the steps of a cell read. Each method raises CannotStart if it is not available."""

    def model(self, source: str) -> str: ...

    def calls(self) -> Calls: ...

    def original(self, step: str) -> Task:
        """The step's task in the cell whose model gives the right answers."""


@dataclass(frozen=True)
class Task:
    """One run of one step in one cell."""

    cell: Cell
    step: Step
    seed: int
    jobs: Jobs
    shared: Shared
    #: If this is set, the step stops at its first job that runs anywhere else.
    only_on: Where | None = None
    #: The release of the step's runtime to use, where the cell has none.
    fallback: RuntimeRelease | None = None

    @property
    def source(self) -> str:
        """The step that wrote the model which this one reads."""
        return self.cell.steps.get(self.step.name, SAVE)

    @property
    def reading(self) -> Reading:
        tags = self.cell.case.tags if self.source == SAVE else None  # a re-save has one graph
        return Reading(tags, self.cell.variant.signature)

    @property
    def release(self) -> RuntimeRelease | None:
        """The release of the step's runtime, if that has an environment of its own."""
        return (
            self.cell.runtimes.get(self.step.line.name, self.fallback) if self.step.line else None
        )

    def options(self, kind: type[Options]) -> Options:
        given = self.cell.variant.options.get(self.step.name)
        return given if isinstance(given, kind) else kind()

    def run(self, kind: JobKind, args: Message | None, /, **inputs: str) -> StepRecord:
        return self.jobs.run(self.job(kind, args, **inputs))

    def job(self, kind: JobKind, args: Message | None, /, **inputs: str) -> Job:
        """A job on what its kind is declared to read, and on any other folders that are passed."""
        cell, case, line = self.cell, self.cell.case, self.step.line
        if self.only_on not in (None, kind.on):
            raise CannotStart(StepRecord(Outcome.BLOCKED))
        if "model" in kind.reads and "model" not in inputs:
            inputs["model"] = self.shared.model(self.source)
        if "calls" in kind.reads and "calls" not in inputs:
            inputs["calls"] = self.shared.calls().folder
        step = self.source if kind.on is Where.SOURCE else self.step.name
        model = ModelSettings(case.format.name, case.safe_mode, case.build)
        job = Job(
            kind,
            cell.spec(step),
            args,
            inputs,
            cell.limits,
            self.seed,
            access=case.requires.access,
            subjects=line.modules if line else (),
        )
        if kind.on is Where.RUNTIME:
            assert self.release is not None
            job = replace(job, spec=self.release.spec)
            return replace(job, model=model) if "model" in inputs else job
        return replace(
            job,
            inputs=inputs | {role: self.jobs.copy(*files) for role, files in case.modules.items()},
            imports=cell.imports(step),
            device=cell.device,
            variables=cell.variables(step),
            model=model,
            in_place=case.private and cell.existing_model,
        )

    def confirmed(self, run: Callable[[Task], StepRecord]) -> StepRecord:
        """Repeat a failure on a second fork server, since forks share a hash seed and addresses."""
        first = run(self)
        if not first.outcome.failed or self.cell.repeats > 1:
            return first
        return repeated([first, run(replace(self, seed=self.seed + 1))])
