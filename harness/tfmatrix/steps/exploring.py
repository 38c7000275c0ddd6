"""Have the writer search for inputs that reach all of a signature. `check` does this first."""

from dataclasses import replace

from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.worker.messages import Explored, Exploring

EXPLORE = JobKind("explore", 14, "jobs.explore.run", reads=("model",))


def explore(task: Task, args: Exploring) -> StepRecord:
    """The search under the default tolerance serves most others too, so it is tried first."""
    usual = _search(task, replace(args, tolerance=None))
    serves_up_to = usual.found.serves_up_to if isinstance(usual.found, Explored) else 0.0
    return usual if args.tolerance is None or args.tolerance < serves_up_to else _search(task, args)


def _search(task: Task, args: Exploring) -> StepRecord:
    """An input that we made up can end the process. The supplied calls are then measured alone."""
    datasets = {role: task.jobs.copy(*source) for role, source in task.cell.case.datasets.items()}
    record = task.run(EXPLORE, args, **datasets)
    if record.outcome in (Outcome.CRASH, Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        return task.run(EXPLORE, replace(args, search=False), **datasets)
    return record
