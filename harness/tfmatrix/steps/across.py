"""Compare a step's wrong answers on a release with its wrong answers on the baseline."""

from collections.abc import Mapping
from dataclasses import replace

from tfmatrix.jobs.comparing import COMPARE, comparing, comparison, with_noise
from tfmatrix.jobs.step import Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.steps.attempt import Attempt
from tfmatrix.worker.messages import OutputResult


def across(task: Task, record: StepRecord) -> Mapping[str, OutputResult]:
    """The outputs that could be compared. One that the baseline does not repeat is left out."""
    control = task.cell.control
    if control is None or "answers" not in record.products or task.step.name not in control.steps:
        return {}
    attempt = Attempt(control, task.jobs)
    first = attempt.step(task.step.name)
    if first.outcome is not Outcome.MISMATCH or "answers" not in first.products:
        return {}
    on_baseline = attempt.task(task.step.name)
    second = task.step.run(replace(on_baseline, seed=1))
    if "answers" not in second.products:
        return {}
    calls, args = attempt.calls(), replace(comparing(on_baseline), across=True, detailed=False)
    inputs = {"calls": calls.folder, **calls.references, "reference": first.products["answers"]}
    job = comparison(on_baseline.job(COMPARE, args), args)
    askers = [calls.asking] if calls.asking else []
    repeated, changed = (
        with_noise(task, job, inputs | {"answers": one.products["answers"]}, askers).outputs
        for one in (second, record)
    )
    return {
        key: changed[key] for key in repeated.keys() & changed.keys() - differing(repeated).keys()
    }
