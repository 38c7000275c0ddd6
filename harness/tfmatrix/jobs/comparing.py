"""Run first and compare later: one job stores a model's answers, and another compares them."""

from collections.abc import Mapping
from dataclasses import replace

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.job import Job, JobKind
from tfmatrix.jobs.step import Calls, Task
from tfmatrix.model.case import Narrowing
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Sharing
from tfmatrix.model.records import StepRecord
from tfmatrix.worker.messages import Comparing, Reading, Running, Shaking

COMPARE = JobKind("compare", 4, "jobs.compare.run", needs_subject=False)
#: The rules that read measured noise. Few cells need them, so only those follow their version.
BY_NOISE = JobKind("compare.noise", 2, COMPARE.code, needs_subject=False)
#: The noise of the worst calls is measured first, and then that of the others.
_ROUNDS = 2
#: Measuring noise repeats the calls, so it may take so many times as long.
_NOISE_TIME = 17


def comparing(task: Task) -> Comparing:
    variant = task.cell.variant
    narrowing = task.step.narrowing(task) or variant.narrowing or Narrowing()
    return Comparing(
        variant.tolerance,
        quantized=narrowing.quantized,
        bits=narrowing.bits,
        max_accuracy_drop=variant.max_accuracy_drop,
        detailed=task.cell.case.private,
        converted=task.cell.case.private and task.step.is_a_conversion,
    )


def call_and_compare(task: Task, job: Job, calls: Calls) -> StepRecord:
    """Run a job that calls a model. Cells that share processes compare in the same one."""
    running, args = job.args, comparing(task)
    assert isinstance(running, Running)
    # The noise of a quantized copy is its own. Any other is the reference's, if that can be had.
    askers = [job] if args.quantized or calls.asking is None else [calls.asking, job]
    if task.cell.sharing is not Sharing.ALONE:
        both = replace(job, args=replace(running, compare=args))
        return with_noise(task, both, calls.references, askers)
    called = call(task, job, calls)
    if "answers" not in called.products:
        return called
    inputs = {"calls": calls.folder, "answers": called.products["answers"], **calls.references}
    compared = with_noise(task, comparison(job, args), inputs, askers)
    return replace(
        in_sequence(called, compared),
        environments=called.environments,
        computed_on=called.computed_on,
        cached=called.cached and compared.cached,
    )


def with_noise(task: Task, job: Job, inputs: Mapping[str, str], askers: list[Job]) -> StepRecord:
    """Run a job that compares, and again with the noise that it asks for."""
    inputs = {**job.inputs, **inputs}
    record = task.jobs.run(replace(job, inputs=inputs))

    def measure(wanted: Shaking) -> StepRecord:
        for asker in askers:
            if (measured := task.jobs.run(shaking(asker, wanted))).outcome is Outcome.OK:
                break
        return measured

    def compare(inputs: Mapping[str, str], measured: StepRecord) -> StepRecord:
        again = task.jobs.run(replace(job, inputs=inputs, also=(BY_NOISE,)))
        return replace(again, cached=again.cached and measured.cached)

    if askers and isinstance(record.found, Shaking) and record.found.brief:
        measured = measure(record.found.brief)
        if noise := measured.products.get("noise"):
            again = compare({**inputs, "noise": noise}, measured)
            if again.outcome is Outcome.OK:
                return replace(again, found=None)
    for number in range(_ROUNDS if askers else 0):
        if not isinstance(wanted := record.found, Shaking):
            break
        if (measured := measure(wanted)).outcome is not Outcome.OK:
            if wanted.grave:
                break
            cause = (
                f"the answers differ slightly, and their noise was not measured: {measured.message}"
            )
            return replace(measured, outcome=Outcome.BROKEN, phase=None, message=cause, notes=())
        inputs = {**inputs, f"noise{number}": measured.products["noise"]}
        record = compare(inputs, measured)
    return replace(record, found=None)


def shaking(job: Job, wanted: Shaking) -> Job:
    """The job that measures noise. It has one seed, so that a failure's repeat reuses it."""
    assert isinstance(job.args, Running)
    args = replace(job.args, shaking=replace(wanted, grave=False, brief=None), is_reference=False)
    return _with_time(replace(job, args=args, seed=0), _NOISE_TIME)


def _with_time(job: Job, factor: float) -> Job:
    return replace(job, limits=replace(job.limits, timeout=job.limits.timeout * factor))


def call(task: Task, job: Job, calls: Calls) -> StepRecord:
    """Run a job that stores a model's answers. If it can, one load serves several signatures.

    Only a pass of that load counts. Each signature fails, and repeats a failure, in its own.
    """
    running, names = job.args, list(calls.together)
    assert isinstance(running, Running)
    if calls.draws:  # the repeats are ours, and must not make the model look too slow
        job = _with_time(job, 1 + calls.draws / calls.count)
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


def comparison(beside: Job, args: Comparing) -> Job:
    """The job that compares, in another job's environment.

    It has that job's variables, so that a private value in an answer stays out of its message.
    """
    return Job(
        COMPARE,
        beside.spec,
        args,
        {},
        beside.limits,
        variables=beside.variables,
        access=beside.access,
    )
