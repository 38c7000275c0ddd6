"""What a measured step means, given its case's expectations. Pure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from packaging.version import Version

from tfmatrix.errors import Exit
from tfmatrix.model.case import Expectation, label_text
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.messages import OutputResult


@dataclass(frozen=True)
class Point:
    """Where a step ran: all that an expectation can be narrowed by."""

    step: str
    #: The release that runs the step.
    release: Version
    writer: Version
    device: str
    labels: Mapping[str, Any]
    runtimes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    """All that an expectation can say about how a step fails."""

    outcome: Outcome
    phase: str | None = None
    message: str = ""
    #: The outputs that differ.
    outputs: Mapping[str, OutputResult] = field(default_factory=dict)

    @property
    def parts(self) -> list[Failure]:
        """Each wrong output is a failure of its own, and needs its own excuse."""
        return [
            replace(self, message=output.message or "", outputs={key: output})
            for key, output in self.outputs.items()
        ] or [self]


@dataclass(frozen=True)
class Judgement:
    """A step's verdict, and what it rests on."""

    verdict: Verdict
    #: The expectation that matched, or the one that should have.
    expectation: Expectation | None = None
    notes: tuple[str, ...] = ()


def by_expectations(cell: Cell, step: str, record: StepRecord) -> Judgement:
    candidates = cell.case.expectations_for(cell.variant.labels)
    expected = [e for e in candidates if applies(e, point_of(cell, step, record.fallback))]
    if record.outcome is Outcome.BROKEN:
        return Judgement(Verdict.UNRESOLVED, notes=record.notes)
    if not record.outcome.measured:
        return Judgement(Verdict.SKIPPED, notes=record.notes)
    if record.outcome is Outcome.OK:
        # One pass does not show that a flake is gone.
        firm = [e for e in expected if e.outcome is not Outcome.FLAKY]
        return Judgement(Verdict.FIXED, firm[0]) if firm else Judgement(Verdict.PASS)

    notes = _notes(cell, step, record)
    failure = Failure(record.outcome, record.phase, record.message, differing(record.outputs))
    if unexcused(failure, expected) is None:
        first = next(e for e in expected if any(excuses(e, part) for part in failure.parts))
        return Judgement(Verdict.KNOWN, first, notes)
    wrong_answer = record.outcome is Outcome.MISMATCH or record.phase == "compare"
    if record.unreadable and _order(cell, step) == "older" and not wrong_answer:
        return Judgement(Verdict.UNPROMISED, notes=notes)
    return Judgement(Verdict.UNEXPECTED, next(iter(expected), None), notes)


def applies(expectation: Expectation, point: Point) -> bool:
    return (
        point.step in expectation.steps
        and point.release in expectation.tf
        and point.writer in expectation.writer
        and (not expectation.devices or point.device in expectation.devices)
        and all(
            name in point.runtimes and point.runtimes[name] in releases
            for name, releases in expectation.runtimes.items()
        )
        and all(
            key in point.labels and label_text(point.labels[key]) in values
            for key, values in expectation.variant.items()
        )
    )


def unexcused(failure: Failure, expected: Sequence[Expectation]) -> Failure | None:
    """What is left of a failure once the expectations have excused all that they describe."""
    left = [part for part in failure.parts if not any(excuses(e, part) for e in expected)]
    outputs = {key: output for part in left for key, output in part.outputs.items()}
    return replace(failure, outputs=outputs) if left else None


def excuses(expectation: Expectation, part: Failure) -> bool:
    """Whether an expectation describes a failure, which has at most one output."""
    key, output = next(iter(part.outputs.items()), (None, None))
    drift = output.drift if output else None
    texts = [" ".join(text.split()) for text in expectation.messages]
    return (
        # A flake can fail every one of a few repeats, and then it looks like any other failure.
        expectation.outcome in (part.outcome, Outcome.FLAKY)
        and expectation.phase in (None, part.phase)
        and (not texts or any(text in part.message for text in texts))
        and (not expectation.outputs or key in expectation.outputs)
        and (
            expectation.max_drift is None or (drift is not None and drift <= expectation.max_drift)
        )
    )


def cell_verdict(steps: Sequence[StepResult]) -> Verdict:
    """The gravest of the steps' verdicts. Saving alone is no pass if nothing was compared."""
    verdict = Verdict.first_of(step.verdict for step in steps)
    unproven = any("nothing_compared" in (step.notes or ()) for step in steps)
    matched = any(step.outcome is Outcome.OK and step.step != "save" for step in steps)
    return Verdict.SKIPPED if verdict is Verdict.PASS and unproven and not matched else verdict


def _order(cell: Cell, step: str) -> str:
    """How the release that reads relates to the one that wrote, in TensorFlow's promise."""
    wrote, reads = cell.producer(step).version, cell.release_for(step).version
    if step == "save" or cell.existing_model:
        return "same"
    if cell.reads_newer(step):
        return "older"
    if wrote == reads:
        return "same"
    return "promised" if reads.major == wrote.major else "next major"


def _notes(cell: Cell, step: str, record: StepRecord) -> tuple[str, ...]:
    if record.inherited:
        return ("inherited",)
    loading = STEPS[step].promised and record.phase in ("load", "call")
    return ("breach",) if loading and _order(cell, step) == "promised" else ()


def point_of(cell: Cell, step: str, fallback: Mapping[str, str] | None = None) -> Point:
    releases = cell.release_for(step).version, cell.writer.version
    runtimes = {name: release.name for name, release in cell.runtimes.items()}
    return Point(
        step, *releases, cell.device.name, cell.variant.labels, {**(fallback or {}), **runtimes}
    )


def exit_code(cells: Sequence[CellResult]) -> Exit:
    verdict = Verdict.first_of(cell.verdict for cell in cells)
    if verdict.surprising:
        return Exit.SURPRISE
    return Exit.FAULT if verdict in (Verdict.UNRESOLVED, Verdict.SKIPPED) else Exit.OK
