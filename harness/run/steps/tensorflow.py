"""The steps that need nothing but TensorFlow."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any

from harness.model.case import Export
from harness.model.outcomes import Outcome
from harness.model.records import StepRecord
from harness.run.attempt import Attempt
from harness.run.combine import in_sequence


def save(attempt: Attempt, seed: int) -> StepRecord:
    cell, variant = attempt.cell, attempt.cell.variant
    export = cell.case.model
    assert isinstance(export, Export)
    run = functools.partial(
        attempt.run,
        "save.run",
        cell.writer,
        seed,
        {"case": attempt.runner.store.copy(export.root, export.files)},
        file=export.file.relative_to(export.root).as_posix(),
        folder=cell.case.path.parent.relative_to(export.root).as_posix(),
        function=export.function,
        params=variant.params,
    )
    if all(call["outputs"] for call in variant.calls):
        return run()
    # A live callable can be asked only in the process that made it.
    calls = [{"inputs": call["inputs"]} for call in variant.calls]
    record = run(calls=calls, signature=variant.signature, tags=cell.case.tags)
    return run() if record.outcome.failed and record.phase == "reference" else record


def load(attempt: Attempt, seed: int) -> StepRecord:
    return plain_call(attempt, "load", seed)


def session(attempt: Attempt, seed: int) -> StepRecord:
    return _read(attempt, "session.run", "session", seed)


def resave(attempt: Attempt, seed: int) -> StepRecord:
    release = attempt.cell.runner("resave")
    inputs = {"model": attempt.artifact("save")}
    saved = attempt.run("resave.save", release, seed, inputs, tags=attempt.tags("save"))
    if saved.outcome is not Outcome.OK:
        return _blocked_if_refused(attempt, "resave", saved)
    calls = attempt.calls()
    inputs = {"model": saved.products["model"], "calls": calls.folder}
    args = {**_arguments(attempt, "resave"), "signatures": calls.signatures}
    return in_sequence(saved, attempt.run("resave.reload", release, seed, inputs, **args))


def jit_compile(attempt: Attempt, seed: int) -> StepRecord:
    record = _read(attempt, "jit_compile.run", "jit_compile", seed)
    return _blocked_if_refused(attempt, "jit_compile", record)


def plain_call(attempt: Attempt, step: str, seed: int) -> StepRecord:
    """A plain load and call, on the artifact and the release of any step."""
    return _read(attempt, "session.run" if step == "session" else "load.run", step, seed)


def _read(attempt: Attempt, job: str, step: str, seed: int) -> StepRecord:
    source = attempt.cell.steps[step]
    inputs = {"model": attempt.artifact(source), "calls": attempt.calls().folder}
    return attempt.run(job, attempt.cell.runner(step), seed, inputs, **_arguments(attempt, source))


def _arguments(attempt: Attempt, source: str) -> dict[str, Any]:
    variant = attempt.cell.variant
    return {
        "tags": attempt.tags(source),
        "signature": variant.signature,
        "tolerance": variant.tolerance,
    }


def _blocked_if_refused(attempt: Attempt, step: str, record: StepRecord) -> StepRecord:
    """A loader that refuses the artifact is `load`'s finding, not one more in every step."""
    if not (record.outcome.failed and record.phase == "load"):
        return record
    plain = attempt.confirmed(functools.partial(plain_call, attempt, step))
    if not (plain.outcome.failed and plain.phase == "load"):
        return record
    message = f"the loader refused the model: {record.message}"
    return replace(record, outcome=Outcome.BLOCKED, message=message, signal=None)
