"""Settle a cell's inputs and their right answers. This happens once, on the writer."""

import functools
from collections.abc import Iterable
from dataclasses import replace

from tfmatrix.model.case import Case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.jobs import JobKind
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.step import Calls, CannotStart, Task
from tfmatrix.steps.tensorflow import KERAS_LOAD, KerasOptions, NoReference
from tfmatrix.worker.blame import may_be_the_inputs
from tfmatrix.worker.messages import Answering, Calling, Described

_DESCRIBE = JobKind("tensorflow.prepare.describe", reads=("model",))
_ANSWER = JobKind("tensorflow.prepare.answer")
_RANK = JobKind("tensorflow.runners_up.run")
_MADE_UP = "the model refused the inputs that tfmatrix made up, so give some under `calls`"


def reference_loaders(case: Case) -> Iterable[str]:
    """The loaders that are asked in turn for the right answers."""
    others = (name for name in case.steps if STEPS[name].promised)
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
    calls = Calls(folder, described.signatures, reference, count, fault, described.rows)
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
        variant.tolerance,
        variant.outputs,
        variant.exercise,
        predict=isinstance(keras, KerasOptions) and keras.predict,
    )
    datasets = {role: task.jobs.copy(*source) for role, source in task.cell.case.datasets.items()}
    record, fault = task.run(_DESCRIBE, args, **live, **datasets), ""
    if record.outcome.failed:  # the steps still load the file, to show how each release fails
        record, fault = task.run(_DESCRIBE, replace(args, calls=())), record.message
    if record.outcome is not Outcome.OK:
        raise CannotStart(record)
    return record, fault


def _with_writers_answers(task: Task, calls: Calls) -> Calls:
    for loader in reference_loaders(task.cell.case):
        answered = task.confirmed(functools.partial(_ask, _ANSWER, loader, calls))
        if answered.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
            raise CannotStart(replace(answered, phase=None))
        if "calls" in answered.products:
            return replace(calls, folder=answered.products["calls"], reference="writer")
    made_up = any(call.inputs is None and not call.returned for call in task.cell.variant.calls)
    refused = answered.outcome is Outcome.ERROR and answered.phase == "call"
    if made_up and refused and may_be_the_inputs(answered.raised):
        raise _broken(answered, f"{_MADE_UP}: {answered.message}")
    return calls  # the steps still run, to show how they fail


def _with_runners_up(task: Task, calls: Calls) -> Calls:
    """If the near-ties cannot be found, indices are compared exactly, which hides nothing."""
    for loader in reference_loaders(task.cell.case):
        if folder := _ask(_RANK, loader, calls, task).products.get("calls"):
            return replace(calls, folder=folder)
    return calls


def _ask(kind: JobKind, loader: str, calls: Calls, task: Task) -> StepRecord:
    args = Answering(task.reading.tags, task.reading.signature, loader)
    return task.run(kind, args, calls=calls.folder)


def _broken(record: StepRecord, message: str) -> CannotStart:
    return CannotStart(replace(record, outcome=Outcome.BROKEN, phase=None, message=message))
