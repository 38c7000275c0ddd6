"""One pass over a cell's steps. Its models and calls are made when they are first needed."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tfmatrix.jobs.job import Jobs, Where
from tfmatrix.jobs.step import Calls, CannotStart, Task
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.steps.calls import settle_calls
from tfmatrix.steps.registry import STEPS


class Attempt:
    """Runs a cell's steps under one hash seed, and holds what they share."""

    def __init__(self, cell: Cell, jobs: Jobs, seed: int = 0, calls: Calls | None = None) -> None:
        """`calls`, if given, were settled on another model, which this one must match."""
        self.cell, self.jobs, self._seed, self._calls = cell, jobs, seed, calls
        self._records: dict[str, StepRecord] = {}

    @property
    def reference(self) -> str | None:
        return self._calls.reference if self._calls else None

    def record(self, steps: Mapping[str, StepRecord]) -> CellRecord:
        """The cell's record, with what is known of the calls that its steps made."""
        calls = self._calls
        return CellRecord(steps, self.reference, *((calls.count, calls.rows) if calls else ()))

    def task(self, name: str) -> Task:
        return Task(self.cell, STEPS[name], self._seed, self.jobs, self)

    def step(self, name: str) -> StepRecord:
        if name not in self._records:
            try:
                self._records[name] = self.task(name).confirmed(STEPS[name].run)
            except CannotStart as stop:
                self._records[name] = stop.record
        return self._records[name]

    def model(self, source: str) -> str:
        """The model that `save` or `resave` wrote."""
        if source == SAVE and isinstance(self.cell.case.model, Path):
            return self.jobs.copy(*self.cell.case.sources[0])
        record = self.step(source)
        if "model" in record.products:
            return record.products["model"]
        if record.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE) or _is_excluded(record):
            raise CannotStart(StepRecord(record.outcome, message=record.message))
        raise CannotStart(StepRecord(Outcome.BLOCKED, message=f"{source} left no model"))

    def calls(self) -> Calls:
        if self._calls is None and self.cell.control:
            self._calls = Attempt(self.cell.control, self.jobs, self._seed).calls()
        if self._calls is None:
            self.model(SAVE)
            saved = StepRecord(Outcome.OK) if self.cell.existing_model else self.step(SAVE)
            self._calls = settle_calls(self.task(SAVE), saved)
        return self._calls

    def original(self, step: str) -> Task:
        """The step's task in the cell whose model gives the right answers."""
        if self.cell.control and self.cell.variant.counterparts:
            return Attempt(self.cell.control, self.jobs, self._seed).task(step)
        return self.task(step)

    def run_writers_jobs(self) -> None:
        """Run every job that needs the writer's environment, and no other."""
        with contextlib.suppress(CannotStart):
            self.calls()
        for name, source in self.cell.steps.items():
            if source == SAVE and STEPS[name].jobs[0].on is Where.SOURCE:
                with contextlib.suppress(CannotStart):
                    replace(self.task(name), only_on=Where.SOURCE).confirmed(STEPS[name].run)


def _is_excluded(record: StepRecord) -> bool:
    """Whether its environment cannot exist, so that no job ran."""
    return record.outcome is Outcome.UNSUPPORTED and not record.environments
