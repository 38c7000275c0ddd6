"""One pass over a cell: its steps, and the artifacts and calls that they share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.records import StepRecord
from harness.run.combine import repeated
from harness.run.job import Job
from harness.run.runner import Jobs


class NothingToRead(Exception):
    """Ends a step, before it starts, with the reason that it cannot."""

    def __init__(self, record: StepRecord) -> None:
        self.record = record


@dataclass(frozen=True)
class Calls:
    folder: str
    signatures: Mapping[str, Any]
    reference: str | None
    #: Every call got the same answer.
    constant: bool = False


#: Runs a step under the parent with the given hash seed.
StepFunction = Callable[["Attempt", int], StepRecord]


class Attempt:
    def __init__(
        self,
        cell: Cell,
        runner: Jobs,
        steps: Mapping[str, StepFunction],
        seed: int,
        calls: Calls | None = None,
    ) -> None:
        """`calls`, if given, were settled on another artifact, which this one must match."""
        self.cell, self.runner = cell, runner
        self._functions, self._seed = steps, seed
        self._records: dict[str, StepRecord] = {}
        self._calls = calls

    @property
    def reference(self) -> str | None:
        return self._calls.reference if self._calls else None

    @property
    def constant(self) -> bool:
        return self._calls is not None and self._calls.constant

    def step(self, name: str) -> StepRecord:
        if name not in self._records:
            try:
                record = self.confirmed(lambda seed: self._functions[name](self, seed))
            except NothingToRead as stop:
                record = stop.record
            self._records[name] = record
        return self._records[name]

    def confirmed(self, run: Callable[[int], StepRecord]) -> StepRecord:
        """Forks share their parent's hash seed and addresses, so ask a second parent too."""
        first = run(self._seed)
        if not first.outcome.failed or self.cell.repeats > 1:
            return first
        return repeated([first, run(self._seed + 1)])

    def run(
        self, name: str, step: str, seed: int, inputs: Mapping[str, str], **args: Any
    ) -> StepRecord:
        """A job in the TensorFlow environment that runs `step`."""
        cell, needs = self.cell, self.cell.case.requires
        args["imports"] = needs.imports
        return self.runner.run(
            Job(
                name,
                cell.spec(step),
                args,
                inputs,
                cell.limits,
                seed,
                cell.device,
                needs.variables,
            )
        )

    def tags(self, source: str) -> tuple[str, ...] | None:
        return self.cell.case.tags if source == "save" else None  # a re-save has one graph

    def artifact(self, source: str) -> str:
        """The model that `save` or `resave` wrote."""
        model = self.cell.case.model
        if source == "save" and isinstance(model, Path):
            return self.runner.store.copy(model)
        record = self.step(source)
        if "model" in record.products:
            return record.products["model"]
        if record.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
            raise NothingToRead(StepRecord(record.outcome, message=record.message))
        raise NothingToRead(StepRecord(Outcome.BLOCKED, message=f"{source} left no model"))

    def calls(self) -> Calls:
        """The inputs and their right answers, settled once on the writer."""
        if self._calls is None:
            self._calls = self._settle_calls()
        return self._calls

    def _settle_calls(self) -> Calls:
        cell, variant = self.cell, self.cell.variant
        inputs = {"model": self.artifact("save")}
        args: dict[str, Any] = {"tags": self.tags("save"), "signature": variant.signature}
        saved = StepRecord(Outcome.OK) if cell.existing_model else self.step("save")
        if "reference_fault" in saved.data:
            fault = " ".join(saved.data["reference_fault"].split())
            raise NothingToRead(replace(saved, outcome=Outcome.BROKEN, phase=None, message=fault))
        live = {"live": saved.products["live"]} if "live" in saved.products else {}
        described = self.run(
            "prepare.describe", "save", self._seed, inputs | live, calls=variant.calls, **args
        )
        if described.outcome is not Outcome.OK:
            raise NothingToRead(described)
        calls = Calls(described.products["calls"], described.data["signatures"], "literal")
        if all(call["outputs"] for call in variant.calls):
            return calls
        if live:
            return replace(calls, reference="live")
        inputs["calls"] = calls.folder
        for loader in ["load", *(name for name in cell.steps if name == "session")]:
            answer = functools.partial(self.run, "prepare.answer", "save", loader=loader, **args)
            answered = self.confirmed(functools.partial(answer, inputs=inputs))
            if answered.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
                raise NothingToRead(replace(answered, phase=None))
            if "calls" in answered.products:
                constant = answered.data["constant"]
                return Calls(answered.products["calls"], calls.signatures, "writer", constant)
        return replace(calls, reference=None)  # the steps still run, to show how they fail
