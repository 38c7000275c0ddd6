"""Settle a cell's inputs and their right answers. This happens once, on the writer."""

import functools
from collections.abc import Iterable
from dataclasses import replace

from tfmatrix.jobs.comparing import call
from tfmatrix.jobs.job import Job, JobKind
from tfmatrix.jobs.step import Calls, CannotStart, Task
from tfmatrix.model.case import Case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.runtimes.tensorflow import DESCRIBE, KERAS_LOAD, KerasOptions
from tfmatrix.steps.saving import NoReference
from tfmatrix.worker.messages import Calling, Described, Probing, Running
from tfmatrix.worker.process.blame import may_be_the_inputs

RUNNERS_UP = JobKind("runners_up", 2, "jobs.runners_up.run")
_MADE_UP = "the model refused the inputs that tfmatrix made up, so give some under `calls`"


def reference_loaders(case: Case) -> Iterable[str]:
    """The loaders that are asked in turn for the right answers."""
    others = (name for name in case.steps if name in RUNTIMES and RUNTIMES[name].promised)
    return list(dict.fromkeys([case.format.loader, *others]))


def settle_calls(task: Task, saved: StepRecord) -> Calls:
    """`task` is that of the step `save`, and `saved` is its record."""
    if isinstance(saved.found, NoReference):
        raise _broken(saved, saved.found.message)
    returned = isinstance(saved.found, Described)
    record, fault = (saved, "") if returned else _describe(task, saved)
    described = record.finding(Described)
    stated = all(call.outputs for call in task.cell.variant.calls)
    reference = "literal" if stated else "live" if returned or "live" in saved.products else None
    folder, count = record.products["calls"], described.calls
    calls = Calls(
        folder, described.signatures, reference, count, fault, described.rows, draws=described.draws
    )
    if task.cell.together and count:
        calls = replace(calls, together=_calls_of_all(task, saved))
    if count and (not stated or any(call.recorded for call in task.cell.variant.calls)):
        calls = replace(calls, asking=_asking(task.cell.case.format.loader, calls, task))
    if not described.complete:
        calls = _with_writers_answers(task, calls)
    return _with_runners_up(task, calls) if described.rankings else calls


def _describe(task: Task, saved: StepRecord) -> tuple[StepRecord, str]:
    """The record of the job that built the calls, and why there are none if it could not."""
    variant = task.cell.variant
    keras = variant.options.get(KERAS_LOAD.name)
    live = {"live": saved.products["live"]} if "live" in saved.products else {}
    args = Calling(
        task.reading.tags,
        variant.signature,
        variant.calls,
        variant.outputs,
        variant.exercise,
        predict=isinstance(keras, KerasOptions) and keras.predict,
    )
    datasets = {role: task.jobs.copy(*source) for role, source in task.cell.case.datasets.items()}
    record, fault = task.run(DESCRIBE, args, **live, **datasets), ""
    if record.outcome.failed:  # the steps still load the file, to show how each release fails
        record, fault = task.run(DESCRIBE, replace(args, calls=())), record.message
    if record.outcome is not Outcome.OK:
        raise CannotStart(record)
    return record, fault


def _calls_of_all(task: Task, saved: StepRecord) -> dict[str, str]:
    """The calls of each signature that shares a load with this one. Nothing if any has none."""
    found = {}
    for cell in task.cell.together:
        try:
            record, fault = _describe(replace(task, cell=cell), saved)
        except CannotStart:
            return {}
        if fault:
            return {}
        found[cell.variant.signature] = record.products["calls"]
    return found


def _with_writers_answers(task: Task, calls: Calls) -> Calls:
    for loader in reference_loaders(task.cell.case):
        answered = task.confirmed(functools.partial(_ask, loader, calls))
        if answered.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
            raise CannotStart(replace(answered, phase=None))
        if folder := answered.products.get("answers"):
            asking, references = _asking(loader, calls, task), {"reference": folder}
            return replace(calls, reference="writer", references=references, asking=asking)
    made_up = any(call.inputs is None and not call.returned for call in task.cell.variant.calls)
    refused = answered.outcome is Outcome.ERROR and answered.phase == "call"
    if made_up and refused and may_be_the_inputs(answered.raised):
        raise _broken(answered, f"{_MADE_UP}: {answered.message}")
    return calls  # the steps still run, to show how they fail


def _with_runners_up(task: Task, calls: Calls) -> Calls:
    """If the near-ties cannot be found, indices are compared exactly, which hides nothing."""
    for loader in reference_loaders(task.cell.case):
        module, reading = str(RUNTIMES[loader].loading.runtime), task.reading
        args = Probing(reading.tags, reading.signature, module, task.cell.variant.tolerance)
        if found := task.run(RUNNERS_UP, args, calls=calls.folder).products:
            return replace(calls, references={**calls.references, **found})
    return calls


def _asking(loader: str, calls: Calls, task: Task) -> Job:
    runtime = RUNTIMES[loader]
    return runtime.job(task, runtime.loading, runtime.args(task), calls=calls.folder)


def _ask(loader: str, calls: Calls, task: Task) -> StepRecord:
    """Take the missing references from a fresh load on the writer."""
    job = _asking(loader, calls, task)
    assert isinstance(job.args, Running)
    return call(task, replace(job, args=replace(job.args, is_reference=True)), calls)


def _broken(record: StepRecord, message: str) -> CannotStart:
    return CannotStart(replace(record, outcome=Outcome.BROKEN, phase=None, message=message))
