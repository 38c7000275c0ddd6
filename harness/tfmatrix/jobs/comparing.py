"""Run first and compare later: one job stores a model's answers, and another compares them."""

from dataclasses import replace

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.job import Job, JobKind
from tfmatrix.jobs.step import Calls, Task
from tfmatrix.model.plan import Sharing
from tfmatrix.model.records import StepRecord
from tfmatrix.worker.messages import Comparing, Reading, Running

COMPARE = JobKind("compare", 1, "jobs.compare.run", needs_subject=False)


def call_and_compare(task: Task, job: Job, calls: Calls) -> StepRecord:
    """Run a job that calls a model. Cells that share processes compare in the same one."""
    assert isinstance(job.args, Running)
    comparing = Comparing(task.cell.variant.tolerance)
    if task.cell.sharing is not Sharing.ALONE:
        args, inputs = replace(job.args, compare=comparing), {**job.inputs, **calls.references}
        return task.jobs.run(replace(job, args=args, inputs=inputs))
    called = call(task, job, calls)
    if "answers" not in called.products:
        return called
    inputs = {"calls": calls.folder, "answers": called.products["answers"], **calls.references}
    compared = task.jobs.run(comparison(job, comparing, **inputs))
    return replace(
        in_sequence(called, compared),
        environments=called.environments,
        computed_on=called.computed_on,
        cached=called.cached and compared.cached,
    )


def call(task: Task, job: Job, calls: Calls) -> StepRecord:
    """Run a job that stores a model's answers. If it can, one load serves several signatures.

    Only a pass of that load counts. Each signature fails, and repeats a failure, in its own.
    """
    running, names = job.args, list(calls.together)
    assert isinstance(running, Running)
    if task.cell.is_trial:
        job = replace(job, args=(running := replace(running, is_reference=True)))
    if names and job.kind.any_signature and not job.seed:
        assert isinstance(running.args, Reading)
        args = replace(running, args=replace(running.args, signature=names[0]), signatures=names)
        inputs = {role: folder for role, folder in job.inputs.items() if role != "calls"}
        inputs |= {f"calls{number}": calls.together[name] for number, name in enumerate(names)}
        joint = task.jobs.run(replace(job, args=args, inputs=inputs))
        if answers := joint.products.get(f"answers{names.index(task.reading.signature)}"):
            return replace(joint, products={"answers": answers})
    return task.jobs.run(job)


def comparison(beside: Job, args: Comparing, **inputs: str) -> Job:
    """The job that compares, in another job's environment.

    It has that job's variables, so that a private value in an answer stays out of its message.
    """
    return Job(
        COMPARE,
        beside.spec,
        args,
        inputs,
        beside.limits,
        variables=beside.variables,
        access=beside.access,
    )
