"""One pass over a cell: its steps, and the artifacts and calls that they share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.records import StepRecord
from harness.run.combine import repeated
from harness.run.job import Job
from harness.run.runner import Jobs
from harness.worker.blame import may_be_the_inputs

_MADE_UP = "the model refused the inputs that tfmatrix made up, so give some under `calls`"


class NothingToRead(Exception):
    """Ends a step, before it starts, with the reason that it cannot."""

    def __init__(self, record: StepRecord) -> None:
        self.record = record


@dataclass(frozen=True)
class Calls:
    folder: str
    signatures: Mapping[str, Any]
    reference: str | None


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
        args["imports"] = cell.imports(step)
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
        saved = StepRecord(Outcome.OK) if cell.existing_model else self.step("save")
        if "reference_fault" in saved.data:
            fault = saved.data["reference_fault"]
            raise NothingToRead(replace(saved, outcome=Outcome.BROKEN, phase=None, message=fault))
        live = {"live": saved.products["live"]} if "live" in saved.products else {}
        described = self._on_writer(
            "prepare.describe",
            self._seed,
            inputs | live,
            calls=variant.calls,
            tolerance=variant.tolerance,
            rules={key: asdict(rule) for key, rule in variant.outputs.items()},
        )
        if described.outcome is not Outcome.OK:
            raise NothingToRead(described)
        stated = all(call["outputs"] for call in variant.calls)
        reference = "literal" if stated else "live" if live else None
        calls = Calls(described.products["calls"], described.data["signatures"], reference)
        if not described.data["complete"]:
            calls = self._with_writers_answers(calls)
        return self._with_runners_up(calls) if described.data["rankings"] else calls

    def _with_writers_answers(self, calls: Calls) -> Calls:
        inputs = {"model": self.artifact("save"), "calls": calls.folder}
        for loader in self._loaders():
            answer = functools.partial(self._on_writer, "prepare.answer", loader=loader)
            answered = self.confirmed(functools.partial(answer, inputs=inputs))
            if answered.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
                raise NothingToRead(replace(answered, phase=None))
            if "calls" in answered.products:
                return replace(calls, folder=answered.products["calls"], reference="writer")
        made_up = any(call["inputs"] is None for call in self.cell.variant.calls)
        refused = answered.outcome is Outcome.ERROR and answered.phase == "call"
        if made_up and refused and may_be_the_inputs(answered.data.get("raised")):
            message = f"{_MADE_UP}: {answered.message}"
            raise NothingToRead(
                replace(answered, outcome=Outcome.BROKEN, phase=None, message=message)
            )
        return calls  # the steps still run, to show how they fail

    def _with_runners_up(self, calls: Calls) -> Calls:
        """If the near-ties cannot be found, indices are compared exactly, which hides nothing."""
        inputs = {"model": self.artifact("save"), "calls": calls.folder}
        for loader in self._loaders():
            ranked = self._on_writer("runners_up.run", self._seed, inputs, loader=loader)
            if "calls" in ranked.products:
                return replace(calls, folder=ranked.products["calls"])
        return calls

    def _loaders(self) -> list[str]:
        return ["load", "session"] if "session" in self.cell.case.steps else ["load"]

    def _on_writer(self, job: str, seed: int, inputs: Mapping[str, str], **args: Any) -> StepRecord:
        tags, signature = self.tags("save"), self.cell.variant.signature
        return self.run(job, "save", seed, inputs, tags=tags, signature=signature, **args)
