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
    inputs, args = _function(attempt, export)
    run = functools.partial(attempt.run, "save.run", "save", seed, inputs, **args)
    if all(call["outputs"] for call in variant.calls):
        return run()
    # A live callable can be asked only in the process that made it.
    calls = [{"inputs": call["inputs"]} for call in variant.calls]
    record = run(calls=calls, signature=variant.signature, tags=cell.case.tags)
    if record.outcome is Outcome.OK or record.phase != "reference":
        return record
    saved = run()  # the save itself may be sound, but the steps after it have no reference
    fault = f"the callable that {export.function}() returned failed: {record.message}"
    return replace(saved, log=record.log, data={**saved.data, "reference_fault": fault})


def load(attempt: Attempt, seed: int) -> StepRecord:
    return plain_call(attempt, "load", seed)


def session(attempt: Attempt, seed: int) -> StepRecord:
    return _read(attempt, "session.run", "session", seed)


def keras_load(attempt: Attempt, seed: int) -> StepRecord:
    return _read(attempt, "keras_load.run", "keras_load", seed)


def gradient(attempt: Attempt, seed: int) -> StepRecord:
    variant = attempt.cell.variant
    record = _read(
        attempt, "gradient.run", "gradient", seed, calls=variant.calls, tolerance=variant.tolerance
    )
    return _blocked_if_refused(attempt, "gradient", record)


def custom(attempt: Attempt, seed: int) -> StepRecord:
    cell, source = attempt.cell, attempt.cell.steps["custom"]
    assert cell.case.custom is not None
    inputs, args = _function(attempt, cell.case.custom)
    inputs["model"] = attempt.artifact(source)
    if cell.variant.gives_inputs:  # it may have no signature
        inputs["calls"] = attempt.calls().folder
    return attempt.run("custom.run", "custom", seed, inputs, **args, **_arguments(attempt, source))


def resave(attempt: Attempt, seed: int) -> StepRecord:
    inputs, calls = {"model": attempt.artifact("save")}, attempt.calls()
    saved = attempt.run("resave.save", "resave", seed, inputs, tags=attempt.tags("save"))
    if saved.outcome is not Outcome.OK:
        return _blocked_if_refused(attempt, "resave", saved)
    inputs = {"model": saved.products["model"], "calls": calls.folder}
    args = {**_arguments(attempt, "resave"), "signatures": calls.signatures}
    return in_sequence(saved, attempt.run("resave.reload", "resave", seed, inputs, **args))


def jit_compile(attempt: Attempt, seed: int) -> StepRecord:
    record = _read(attempt, "jit_compile.run", "jit_compile", seed)
    return _blocked_if_refused(attempt, "jit_compile", record)


def plain_call(attempt: Attempt, step: str, seed: int) -> StepRecord:
    """A plain load and call, on the artifact and the release of any step."""
    return _read(attempt, "session.run" if step == "session" else "load.run", step, seed)


def _read(attempt: Attempt, job: str, step: str, seed: int, **more: Any) -> StepRecord:
    source = attempt.cell.steps[step]
    inputs = {"model": attempt.artifact(source), "calls": attempt.calls().folder}
    return attempt.run(job, step, seed, inputs, **_arguments(attempt, source), **more)


def _function(attempt: Attempt, code: Export) -> tuple[dict[str, str], dict[str, Any]]:
    """The inputs and arguments of a job that runs the case's own Python."""
    case, store = attempt.cell.case, attempt.runner.store
    inputs = {"case": store.copy(code.root, code.files)}
    if case.requires.downloads:
        inputs["downloads"] = store.fetched(case.requires.downloads)
    return inputs, {
        "file": code.file.relative_to(code.root).as_posix(),
        "folder": case.path.parent.relative_to(code.root).as_posix(),
        "function": code.function,
        "params": attempt.cell.variant.params,
    }


def _arguments(attempt: Attempt, source: str) -> dict[str, Any]:
    return {"tags": attempt.tags(source), "signature": attempt.cell.variant.signature}


def _blocked_if_refused(attempt: Attempt, step: str, record: StepRecord) -> StepRecord:
    """A loader that refuses the artifact is `load`'s finding, not one more in every step."""
    if not (record.outcome.failed and record.phase == "load"):
        return record
    plain = attempt.confirmed(functools.partial(plain_call, attempt, step))
    if not (plain.outcome.failed and plain.phase == "load"):
        return record
    message = f"the loader refused the model: {record.message}"
    return replace(record, outcome=Outcome.BLOCKED, message=message, signal=None)
