"""What a step declares, and what it is given when it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Device, Toolchain
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.combine import repeated
from tfmatrix.steps.jobs import PLAIN_CPU, Job, JobKind, Jobs, Where
from tfmatrix.worker.formats import SAVED_MODEL, Format
from tfmatrix.worker.messages import Message, ModelSettings, Reading, Signature
from tfmatrix.worker.subjects import Subject

Options = TypeVar("Options", bound=StepOptions)


class InCheck(Enum):
    """When `check` runs a step."""

    ALWAYS = auto()
    #: When `--steps` names it.
    ON_REQUEST = auto()
    #: It needs a case file.
    NEVER = auto()
    #: It has been done before `check` starts.
    IGNORED = auto()


def call_and_compare(task: Task) -> StepRecord:
    """Run a step whose one job loads the model, makes the calls and compares the answers."""
    record = task.run(task.step.jobs[0], task.reading)
    if "nothing_compared" in record.notes and (fault := task.shared.calls().fault):
        return replace(record, message=f"nothing was compared: the writer cannot read it: {fault}")
    return record


@dataclass(frozen=True)
class Step:
    """One thing that is done to a model. Flags, schemas, plans and reports come from these."""

    name: str
    #: What its jobs announce, in order. A failure is pinned on the last one that was announced.
    phases: tuple[str, ...]
    jobs: tuple[JobKind, ...]
    run: Callable[[Task], StepRecord] = call_and_compare
    options: type[StepOptions] = StepOptions
    #: Cases that list no steps run it.
    default: bool = False
    check: InCheck = InCheck.ON_REQUEST
    #: The formats that it reads.
    formats: tuple[Format, ...] = (SAVED_MODEL,)
    #: It can call the functions of a SavedModel that has no signatures.
    calls_functions: bool = False
    #: What reports call it, if it is a loader. Its worker module then has a function `load`.
    loader: str | None = None
    #: TensorFlow promises that a later release loads an earlier one's model in this way.
    promised: bool = False
    #: The subject that its toolchain installs.
    runtime: Subject | None = None
    #: Each reader is paired with a toolchain of `matrix.yaml`, unless the option `toolchain` names
    #: one. A step that is not paired uses its runtime only when asked to, or as a standby.
    paired: bool = False
    #: Writes `commands.sh` for a failure that `repro.py` cannot replay. Returns a note about it.
    bug_report: Callable[[Path, Task, StepRecord], str] | None = None

    def toolchain_in(self, cell: Cell) -> Toolchain | None:
        return cell.toolchains.get(self.runtime.name) if self.runtime else None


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


class Shared(Protocol):
    """What the steps of a cell read. Each method raises CannotStart if it cannot be had."""

    def model(self, source: str) -> str: ...

    def calls(self) -> Calls: ...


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

    @property
    def source(self) -> str:
        """The step that wrote the model which this one reads."""
        return self.cell.steps.get(self.step.name, SAVE)

    @property
    def reading(self) -> Reading:
        tags = self.cell.case.tags if self.source == SAVE else None  # a re-save has one graph
        return Reading(tags, self.cell.variant.signature)

    @property
    def toolchain(self) -> Toolchain | None:
        return self.step.toolchain_in(self.cell)

    def options(self, kind: type[Options]) -> Options:
        given = self.cell.variant.options.get(self.step.name)
        return given if isinstance(given, kind) else kind()

    def run(
        self, kind: JobKind, args: Message | None, tool_device: Device = PLAIN_CPU, /, **inputs: str
    ) -> StepRecord:
        """Run a job on what it is declared to read, and on any other folders that are passed."""
        cell, case = self.cell, self.cell.case
        keep = cell.variant.exercise is not None
        model = ModelSettings(case.format.name, case.safe_mode, keep)
        if self.only_on not in (None, kind.on):
            raise CannotStart(StepRecord(Outcome.BLOCKED))
        if "model" in kind.reads and "model" not in inputs:
            inputs["model"] = self.shared.model(self.source)
        if "calls" in kind.reads and "calls" not in inputs:
            inputs["calls"] = self.shared.calls().folder
        step = self.source if kind.on is Where.SOURCE else self.step.name
        job = Job(
            kind.name,
            cell.spec(step),
            args,
            inputs,
            cell.limits,
            self.seed,
            access=case.requires.access,
        )
        if kind.on is Where.TOOLCHAIN:
            assert self.toolchain is not None
            job = replace(job, spec=self.toolchain.spec, device=tool_device)
            plain = ModelSettings(keep_answers=keep and "calls" in inputs)
            return self.jobs.run(replace(job, model=model if "model" in inputs else plain))
        inputs |= {role: self.jobs.copy(*source) for role, source in case.modules.items()}
        job = replace(job, device=cell.device, variables=cell.variables(step), model=model)
        job = replace(job, in_place=case.private and cell.existing_model)
        return self.jobs.run(replace(job, inputs=inputs, imports=cell.imports(step)))

    def confirmed(self, run: Callable[[Task], StepRecord]) -> StepRecord:
        """Repeat a failure on a second fork server, since forks share a hash seed and addresses."""
        first = run(self)
        if not first.outcome.failed or self.cell.repeats > 1:
            return first
        return repeated([first, run(replace(self, seed=self.seed + 1))])
