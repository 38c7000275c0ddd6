"""Compare a step's wrong answers on a release with its wrong answers on the baseline."""

from collections.abc import Mapping
from dataclasses import replace

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord, differing
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.jobs import JobKind
from tfmatrix.steps.step import Task
from tfmatrix.worker.messages import OutputResult

_ACROSS = JobKind("tensorflow.across.run", reads=())


def across(task: Task, record: StepRecord) -> Mapping[str, OutputResult]:
    """The outputs that could be compared. One that the baseline does not repeat is left out."""
    control = task.cell.control
    if control is None or "answers" not in record.products:
        return {}
    attempt = Attempt(control, task.jobs)
    first = attempt.step(task.step.name)
    if first.outcome is not Outcome.MISMATCH or "answers" not in first.products:
        return {}
    on_baseline = attempt.task(task.step.name)
    second = task.step.run(replace(on_baseline, seed=1))
    if "answers" not in second.products:
        return {}
    repeated, changed = (
        on_baseline.run(
            _ACROSS, None, calls=first.products["answers"], answers=other.products["answers"]
        ).outputs
        for other in (second, record)
    )
    return {
        key: changed[key] for key in repeated.keys() & changed.keys() - differing(repeated).keys()
    }
