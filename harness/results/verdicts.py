"""What a measured step means, given its case's expectations. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from harness.model.case import Expectation, label_text
from harness.model.outcomes import Outcome, Verdict
from harness.model.plan import Cell
from harness.model.records import StepRecord
from harness.model.versions import branch


@dataclass(frozen=True)
class Place:
    """All that an expectation can be narrowed by."""

    step: str
    runner: Version
    writer: Version
    device: str
    toolchain: str | None
    labels: Mapping[str, Any]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    #: The expectation that matched, or the one that should have.
    expectation: Expectation | None = None
    notes: tuple[str, ...] = ()


def judge(cell: Cell, step: str, record: StepRecord) -> Judgement:
    expected = [e for e in cell.case.expectations if applies(e, _place(cell, step))]
    if record.outcome is Outcome.BROKEN:
        return Judgement(Verdict.UNRESOLVED)
    if not record.outcome.measured:
        compiled_only = record.data.get("compiled_only")
        return Judgement(Verdict.SKIPPED, notes=("compiled_only",) if compiled_only else ())
    if record.outcome is Outcome.OK:
        # One pass does not show that a flake is gone.
        firm = [e for e in expected if e.outcome is not Outcome.FLAKY]
        return Judgement(Verdict.FIXED, firm[0]) if firm else Judgement(Verdict.PASS)

    notes = _notes(cell, step, record)
    for expectation in expected:
        if matches(expectation, record.outcome, record.phase, record.message):
            return Judgement(Verdict.KNOWN, expectation, notes)
    if record.unreadable and _order(cell, step) == "older" and record.outcome != Outcome.MISMATCH:
        return Judgement(Verdict.UNPROMISED, notes=notes)
    return Judgement(Verdict.UNEXPECTED, next(iter(expected), None), notes)


def applies(expectation: Expectation, place: Place) -> bool:
    return (
        place.step in expectation.steps
        and place.runner in expectation.tf
        and place.writer in expectation.writer
        and (not expectation.devices or place.device in expectation.devices)
        and (not expectation.toolchains or place.toolchain in expectation.toolchains)
        and all(
            key in place.labels and label_text(place.labels[key]) in values
            for key, values in expectation.variant.items()
        )
    )


def matches(expectation: Expectation, outcome: Outcome, phase: str | None, message: str) -> bool:
    # A flake can fail every one of a few repeats, and then it looks like any other failure.
    return (
        expectation.outcome in (outcome, Outcome.FLAKY)
        and expectation.phase in (None, phase)
        and (
            not expectation.messages
            or any(" ".join(text.split()) in message for text in expectation.messages)
        )
    )


def _place(cell: Cell, step: str) -> Place:
    toolchain = cell.toolchain.spec.name if cell.toolchain else None
    runner, writer = cell.runner(step).version, cell.writer.version
    return Place(step, runner, writer, cell.device.name, toolchain, cell.variant.labels)


def _order(cell: Cell, step: str) -> str:
    """How the release that reads stands to the one that wrote, in TensorFlow's promise."""
    wrote, reads = cell.producer(step).version, cell.runner(step).version
    if step == "save" or cell.existing_model or wrote == reads:
        return "same"
    if branch(reads) < branch(wrote):
        return "older"
    return "promised" if reads.major == wrote.major else "next major"


def _notes(cell: Cell, step: str, record: StepRecord) -> tuple[str, ...]:
    if record.inherited:
        return ("inherited",)
    loading = step in ("load", "session") and record.phase in ("load", "call")
    return ("breach",) if loading and _order(cell, step) == "promised" else ()
