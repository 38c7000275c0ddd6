"""Have the writer search for inputs that reach all of a signature. `check` does this first."""

from dataclasses import replace

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.jobs import JobKind
from tfmatrix.steps.step import Task
from tfmatrix.worker.messages import Exploring

_EXPLORE = JobKind("tensorflow.explore.run", reads=("model",))


def explore(task: Task, args: Exploring) -> StepRecord:
    """An input that we made up can end the process. The supplied calls are then measured alone."""
    datasets = {role: task.jobs.copy(*source) for role, source in task.cell.case.datasets.items()}
    record = task.run(_EXPLORE, args, **datasets)
    if record.outcome in (Outcome.CRASH, Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        return task.run(_EXPLORE, replace(args, search=False), **datasets)
    return record
