"""Cut models out of a failing one, and run each through the step that failed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.jobs import JobKind, Where
from tfmatrix.steps.step import Calls, CannotStart, Task
from tfmatrix.words import counted
from tfmatrix.worker.formats import MAIN_SIGNATURE
from tfmatrix.worker.steps.tensorflow.cut_messages import Capturing, Cut, Cutting, Edit

CAPTURE = JobKind("tensorflow.capture.run", on=Where.SOURCE)
CUT = JobKind("tensorflow.cut.run", (), Where.SOURCE)
MAX_PROBES = 200
#: A tighter tolerance than this would blame an op for its rounding, where the fault is gross.
_GROSS = 1e-3
_USUAL = 1e-4
_WORD = re.compile(r"(?<!\S)[A-Za-z][A-Za-z_.]*[A-Za-z](?=[:,.]?(?:\s|$))")


class OutOfProbes(Exception):
    """The search has tried as many cuts as it may."""


@dataclass(frozen=True)
class Probe:
    """A cut that has been run."""

    cut: Cut
    args: Cutting
    #: The captured graph that it was cut from.
    graph: str
    #: The step that ran it, whose cell has the cut as its model.
    task: Task
    record: StepRecord

    @property
    def model(self) -> Path:
        assert isinstance(self.task.cell.case.model, Path)
        return self.task.cell.case.model


def fails_alike(original: StepRecord, other: StepRecord) -> bool:
    """Any wrong answer is like any other. Errors must end in the same phase, in like words."""
    if not other.outcome.failed or original.phase != other.phase:
        return False
    if original.outcome not in (other.outcome, Outcome.FLAKY):
        return False
    if original.phase == "compare":
        return True
    # The names of nodes and the shapes differ from cut to cut, so only plain words count.
    one, two = (_WORD.findall(record.message)[:15] for record in (original, other))
    return one[:6] == two[:6] and SequenceMatcher(None, one, two, autojunk=False).ratio() >= 0.7


class Prober:
    """Runs probes, and remembers the last one that failed as the model did."""

    def __init__(self, task: Task, failure: StepRecord, progress: Progress) -> None:
        self._task, self.failure, self._progress = task, failure, progress
        self.count, self.limit = 0, MAX_PROBES
        self.best: Probe | None = None
        #: How the latest probe ended, whether or not its cut could be made.
        self.latest = failure
        wrong = differing(failure.outputs).values()
        allowed = min((one.tolerance for one in wrong if one.tolerance is not None), default=_USUAL)
        drift = max((1.0 if one.drift is None else one.drift for one in wrong), default=0.0)
        self.tolerance = max(allowed, min(_GROSS, drift / 10))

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
        """The cut of these ops, if it fails as the model did."""
        probe = self.run(graph, Cutting(ops, self.tolerance, edits))
        if probe is None or not fails_alike(self.failure, probe.record):
            return None
        if self.best is None or len(probe.cut.ops) != len(self.best.cut.ops):
            self._progress.note(
                f"A cut of {counted(len(probe.cut.ops), 'op')} fails in the same way."
            )
        return probe

    def run(self, graph: str, args: Cutting) -> Probe | None:
        if self.count >= self.limit:
            raise OutOfProbes
        self.count += 1
        self._progress.activity("explain", f"probe {self.count}, of {counted(len(args.ops), 'op')}")
        self.latest = made = self._task.run(CUT, args, graph=graph)
        if made.outcome is not Outcome.OK:
            return None
        cut, task = made.finding(Cut), self._task_for(made)
        try:
            self.latest = task.step.run(task)
        except CannotStart as stop:
            self.latest = stop.record
        return Probe(cut, args, graph, task, self.latest)

    def _task_for(self, made: StepRecord) -> Task:
        task, cell, name = self._task, self._task.cell, self._task.step.name
        options = {key: given.for_a_cut() for key, given in cell.variant.options.items()}
        probe = replace(
            cell,
            case=replace(cell.case, model=task.jobs.folder(made.products["model"]), tags=None),
            variant=replace(cell.variant, signature=MAIN_SIGNATURE, options=options),
            writer=cell.producer(name),
            via=None,
            steps={name: SAVE},
        )
        signatures = {MAIN_SIGNATURE: made.finding(Cut).signature}
        calls = Calls(made.products["calls"], signatures, "literal", 1)
        return Attempt(probe, task.jobs, task.seed, calls).task(name)
