"""Extract subgraphs from a failing model, and run each through the step that failed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.jobs.job import JobKind, Where
from tfmatrix.jobs.step import Calls, CannotStart, Task
from tfmatrix.model.case import installed_only
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.steps.attempt import Attempt
from tfmatrix.words import counted
from tfmatrix.worker.formats import MAIN_SIGNATURE, SAVED_MODEL, path_to_read
from tfmatrix.worker.subgraphs.messages import (
    Capturing,
    Edit,
    Extracting,
    Isolating,
    Part,
    Subgraph,
)

CAPTURE = JobKind("capture", 1, "subgraphs.capture.run", on=Where.SOURCE)
EXTRACT = JobKind("extract", 1, "subgraphs.extract.run", (), Where.SOURCE)
MAX_PROBES = 200
#: A tighter tolerance than this would blame an op for its rounding, where the fault is gross.
_GROSS = 1e-3
_USUAL = 1e-4
#: Gives as much of a job's message as may be written down.
Quote = Callable[[str], str]
#: An error does not say in which call it came, so this many are tried.
_MOST_CALLS = 4


class OutOfProbes(Exception):
    """The search has tried as many subgraphs as it may."""


@dataclass(frozen=True)
class Probe:
    """A subgraph that has been run."""

    subgraph: Subgraph
    args: Extracting
    #: The captured graph that it was extracted from.
    graph: str
    #: The step that ran it, whose cell has the subgraph as its model.
    task: Task
    record: StepRecord

    @property
    def model(self) -> Path:
        assert isinstance(self.task.cell.case.model, Path)
        return self.task.cell.case.model


@dataclass(frozen=True)
class Reduction:
    """How far the search got."""

    best: Probe | None
    probes: int
    #: Why it went no further, if it did not reach its end.
    stopped: str | None = None
    interrupted: bool = False
    #: Where drift builds up: each layer in order, with the drift after it.
    drift: Sequence[tuple[str, float]] = ()
    #: For a Keras or TFLite file, the layer or the operator at fault, and in training the weight.
    part: Part | None = None
    weight: str | None = None


class Prober:
    """Runs probes, and remembers the last one that failed as the model did."""

    def __init__(self, task: Task, failure: StepRecord, progress: Progress) -> None:
        self._task, self.failure, self._progress = task, failure, progress
        self.count, self.limit = 0, MAX_PROBES
        self.best: Probe | None = None
        #: How the latest probe ended, whether or not its subgraph could be made.
        self.latest = failure
        wrong = differing(failure.outputs).values()
        allowed = min((one.tolerance for one in wrong if one.tolerance is not None), default=_USUAL)
        drift = max((1.0 if one.drift is None else one.drift for one in wrong), default=0.0)
        self.tolerance = max(allowed, min(_GROSS, drift / 10))

    def calls_to_try(self) -> list[tuple[int, int | None]]:
        """The call and the row in which it fails most, and then that whole call."""
        worst = next((o.worst for o in differing(self.failure.outputs).values() if o.worst), None)
        if worst:
            return [(worst["call"] - 1, row) for row in (*worst["index"][:1], None)]
        return [(call, None) for call in range(min(self._task.shared.calls().count, _MOST_CALLS))]

    def capture(
        self, task: Task, call: int = 0, row: int | None = None, opened: bool = False
    ) -> StepRecord:
        self._progress.activity("explain", "capturing every tensor")
        reading = task.reading
        self.latest = task.run(
            CAPTURE, Capturing(reading.tags, reading.signature, call, row, opened)
        )
        return self.latest

    def failing(self, graph: str, ops: Sequence[str], edits: Sequence[Edit] = ()) -> Probe | None:
        """The subgraph of these ops, if it fails as the model did."""
        probe = self.run(graph, Extracting(ops, self.tolerance, edits))
        if probe is None or probe.record.failure != self.failure.failure:
            return None
        if self.best is None or len(probe.subgraph.ops) != len(self.best.subgraph.ops):
            self._progress.note(
                f"A subgraph of {counted(len(probe.subgraph.ops), 'op')} fails in the same way."
            )
        return probe

    def run(self, graph: str, args: Extracting) -> Probe | None:
        self._count(counted(len(args.ops), "op"))
        return self._probe(self._task.run(EXTRACT, args, graph=graph), args, graph)

    def alone(self, kind: JobKind, args: Isolating, recorded: str) -> Probe | None:
        """One layer or operator in a file of its own, if that fails as the model did."""
        self._count(args.part.name)
        made = self._task.run(kind, args, recorded=recorded)
        probe = self._probe(made, Extracting([args.part.key], self.tolerance), recorded)
        return probe if probe and probe.record.failure == self.failure.failure else None

    def _count(self, what: str) -> None:
        if self.count >= self.limit:
            raise OutOfProbes
        self.count += 1
        self._progress.activity("explain", f"probe {self.count}, of {what}")

    def _probe(self, made: StepRecord, args: Extracting, graph: str) -> Probe | None:
        self.latest = made
        if made.outcome is not Outcome.OK:
            return None
        subgraph, task = made.finding(Subgraph), self._task_for(made)
        try:
            self.latest = task.step.run(task)
        except CannotStart as stop:
            self.latest = stop.record
        return Probe(subgraph, args, graph, task, self.latest)

    def _task_for(self, made: StepRecord) -> Task:
        task, cell, name = self._task, self._task.cell, self._task.step.name
        options = {key: given.for_a_subgraph() for key, given in cell.variant.options.items()}
        path = path_to_read(str(task.jobs.folder(made.products["model"])), cell.case.format)
        probe = replace(
            cell,
            case=replace(cell.case, model=Path(str(path)), tags=None),
            variant=replace(cell.variant, signature=MAIN_SIGNATURE, options=options),
            writer=cell.producer(name),
            via=None,
            control=None,
            steps={name: SAVE},
        )
        if cell.case.format != SAVED_MODEL:  # a reproducer has none of the user's files of code
            needs = cell.case.requires
            case = replace(
                probe.case, requires=replace(needs, imports=installed_only(needs.imports))
            )
            probe = replace(probe, case=case)
        signatures = {MAIN_SIGNATURE: made.finding(Subgraph).signature}
        calls = Calls(made.products["calls"], signatures, "literal", 1)
        return Attempt(probe, task.jobs, task.seed, calls).task(name)
