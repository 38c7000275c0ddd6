"""Measure one cell: its needs, its repeats, and what is needed to grade a failure."""

from __future__ import annotations

import contextlib
import functools
import traceback
from dataclasses import replace

from harness.envs.locks import build_for
from harness.errors import Fault
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.records import CellRecord, StepRecord
from harness.model.versions import branch
from harness.run.attempt import Attempt, NothingToRead
from harness.run.combine import repeated, same_failure
from harness.run.planner import with_sources
from harness.run.runner import Jobs, broken
from harness.run.scrub import scrub
from harness.run.steps import STEP_FUNCTIONS, tflite
from harness.run.steps.tensorflow import plain_call


def measure(cell: Cell, runner: Jobs) -> CellRecord:
    if skipped := cannot_run(cell, runner.environments.gpus.present):
        return CellRecord(dict.fromkeys(cell.steps, skipped))
    attempts = _attempts(cell, runner)
    # Attempt by attempt, so that each parent is used while it is warm.
    passes = [{name: _step(attempt, name) for name in cell.steps} for attempt in attempts]
    steps = {}
    for name in cell.steps:
        record = repeated([records[name] for records in passes])
        if record.outcome.failed and name != "save":
            failing = next(
                a for a, p in zip(attempts, passes, strict=True) if p[name].outcome.failed
            )
            record = replace(
                record,
                unreadable=_unreadable(failing, name),
                inherited=_inherited(cell, name, record, runner),
            )
        steps[name] = record
    return CellRecord(steps, attempts[0].reference)


def write_ahead(cell: Cell, runner: Jobs) -> None:
    """Do all that needs the writer, so that it can leave the disk before the readers come."""
    if not cannot_run(cell, runner.environments.gpus.present):
        for attempt in _attempts(cell, runner):
            with contextlib.suppress(NothingToRead, Fault, OSError):  # `measure` will report it
                attempt.calls()
                if cell.steps.get("tflite") == "save":
                    attempt.confirmed(functools.partial(tflite.convert, attempt))


def resave_ahead(cell: Cell, runner: Jobs) -> None:
    """The same for the release in the middle of a chain."""
    measure(replace(cell, steps=with_sources(cell.steps, ["resave"])), runner)


def unmeasured(cell: Cell, error: Exception) -> CellRecord:
    """A bug of ours must cost one cell, not the run."""
    if isinstance(error, Fault | OSError):
        fault = broken(error)
    else:
        message = scrub(f"tfmatrix failed: {type(error).__name__}: {error}")
        log = scrub("".join(traceback.format_exception(error)))
        fault = StepRecord(Outcome.BROKEN, message=message, log=log)
    return CellRecord(dict.fromkeys(cell.steps, fault))


def _attempts(cell: Cell, runner: Jobs) -> list[Attempt]:
    return [Attempt(cell, runner, STEP_FUNCTIONS, seed) for seed in range(cell.repeats)]


def _step(attempt: Attempt, name: str) -> StepRecord:
    try:
        return attempt.step(name)
    except (Fault, OSError) as error:
        return broken(error)


def cannot_run(cell: Cell, has_gpu: bool) -> StepRecord | None:
    """Decided before anything is downloaded."""
    needs, device = cell.case.requires, cell.device

    def unsupported(message: str) -> StepRecord:
        return StepRecord(Outcome.UNSUPPORTED, message=message)

    if needs.devices and device.name not in needs.devices:
        return unsupported(f"the case needs the device {' or '.join(needs.devices)}")
    if device.gpu and not has_gpu:
        return StepRecord(Outcome.UNAVAILABLE, message="this machine has no NVIDIA GPU")
    if cell.writer.version not in needs.writer:
        return unsupported(f"the case needs a writer in {needs.writer}")
    for step in ("save", "resave", "load"):
        spec, release = cell.spec(step), cell.runner(step)
        for wanted in (needs.tf, cell.variant.tf):
            if release.version not in wanted and not (step == "save" and cell.case.written_by):
                return unsupported(f"the case needs TensorFlow {wanted}")
        if release.version not in device.tf:
            return unsupported(f"the device {device.name} needs TensorFlow {device.tf}")
        if build_for(spec) is None:
            python = f" for Python {spec.extras.python}" if spec.extras.python else ""
            return unsupported(f"{release} has no {'CUDA ' * device.gpu}build{python}")
    return None


def _unreadable(attempt: Attempt, step: str) -> bool:
    cell = attempt.cell
    if branch(cell.runner(step).version) >= branch(cell.producer(step).version):
        return False  # only an older reader is excused, so do not spend a process on it
    if step == "tflite":
        return False  # the reader gets the converted file, and never the SavedModel
    try:
        plain = attempt.confirmed(functools.partial(plain_call, attempt, step))
    except NothingToRead:  # a custom step's model need not have a signature
        return False
    return plain.outcome.failed and plain.phase in ("load", "call")


def _inherited(cell: Cell, step: str, record: StepRecord, runner: Jobs) -> bool:
    """Runs the release on a model of its own, whether or not that cell is in the plan."""
    release = cell.runner(step)
    if cell.existing_model or cell.case.written_by:
        return False  # it has no model of its own
    if {cell.writer, cell.producer(step)} == {release}:
        return False
    steps = with_sources(cell.steps, [step])
    own = measure(replace(cell, writer=release, via=None, reader=release, steps=steps), runner)
    return same_failure(record, own.steps[step])
