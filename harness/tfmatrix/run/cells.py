"""Measure one cell: its steps, their repeats, and what is needed to judge a failure."""

import traceback
from dataclasses import replace

from tfmatrix.envs.locks import Excluded, NoPackage, build_for
from tfmatrix.envs.tools import disk_full
from tfmatrix.errors import Fault, is_disk_full
from tfmatrix.jobs.combine import repeated, same_failure
from tfmatrix.jobs.job import HARNESS_VERSION, Job, Jobs, Where
from tfmatrix.jobs.step import CannotStart, Task
from tfmatrix.logs import tidy
from tfmatrix.model.outcomes import RESAVE, SAVE, Outcome
from tfmatrix.model.plan import READ, Cell, Sharing
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.release import KERAS, WRITER_KERAS
from tfmatrix.run.planner import with_sources
from tfmatrix.run.scrub import scrub
from tfmatrix.run.sharing import disagree, shared_jobs
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.steps.across import across
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.exploring import explore
from tfmatrix.steps.registry import HARNESS, STEPS


def measure(cell: Cell, jobs: Jobs) -> CellRecord:
    if record := skipped(cell, jobs.has_gpu()):
        return record
    versions = {HARNESS: HARNESS_VERSION}

    def run(job: Job) -> StepRecord:
        versions.update(job.versions)
        return jobs.run(job)

    record = replace(_measure(cell, replace(jobs, run=run)), versions=versions)
    return _with_keras(cell, record) if cell.case.uses_keras else record


def _with_keras(cell: Cell, record: CellRecord) -> CellRecord:
    """Note the Keras 3 that each side had in its lock, so that expectations can name it."""
    found: dict[str, str] = {}
    for name, step in record.steps.items():
        if step.environments and not (STEPS[name].line or (name == RESAVE and cell.via)):
            keras = step.environments[0 if name == SAVE else -1].packages.get("keras", "")
            line = WRITER_KERAS if name == SAVE else KERAS
            found |= {line.name: keras} if keras.startswith("3.") else {}
    if cell.writes_its_own and WRITER_KERAS.name in found:
        found[KERAS.name] = found[WRITER_KERAS.name]
    steps = {n: replace(s, fallback={**found, **s.fallback}) for n, s in record.steps.items()}
    return replace(record, steps=steps)


def _measure(cell: Cell, jobs: Jobs) -> CellRecord:
    if cell.exploring:
        return CellRecord(
            dict.fromkeys(cell.steps, explore(Attempt(cell, jobs).task(SAVE), cell.exploring))
        )
    if cell.sharing is Sharing.ALONE:
        return _measure_alone(cell, jobs)
    attempt = Attempt(cell, shared_jobs(cell, jobs))
    steps = {name: _step(attempt, name) for name in cell.steps}
    shared = replace(attempt.record(steps), shared=True)
    if cell.sharing is Sharing.UNCONFIRMED or (cell.sharing is Sharing.SHARED and shared.passed):
        return shared
    alone = _measure_alone(replace(cell, sharing=Sharing.ALONE), jobs)
    return replace(alone, disagreed=disagree(shared, alone))


def _measure_alone(cell: Cell, jobs: Jobs) -> CellRecord:
    attempts = [Attempt(cell, jobs, seed) for seed in range(cell.repeats)]
    # One attempt goes after another, so that each fork server is used while it is warm.
    passes = [{name: _step(attempt, name) for name in cell.steps} for attempt in attempts]
    steps = {}
    for name in cell.steps:
        record = repeated([records[name] for records in passes])
        if record.outcome.failed and name != SAVE:
            failing = next(i for i, records in enumerate(passes) if records[name].outcome.failed)
            task = attempts[failing].task(name)
            record = replace(
                record,
                unreadable=_unreadable(task),
                inherited=_inherited(cell, name, record, jobs),
                across=across(task, record),
            )
        steps[name] = record
    return attempts[0].record(steps)


def write_ahead(cell: Cell, jobs: Jobs) -> None:
    """Do all that needs the writer, so that it can leave the disk before the readers come."""
    if not cannot_run(cell, jobs.has_gpu()):
        for seed in range(cell.repeats):
            Attempt(cell, shared_jobs(cell, jobs), seed).run_writers_jobs()


def resave_ahead(cell: Cell, jobs: Jobs) -> None:
    """Do all that needs the release in the middle of a chain."""
    measure(replace(cell, steps=with_sources(cell.steps, [RESAVE])), jobs)


def broken(error: Exception) -> StepRecord:
    """The record of a step that our machine or our code let down."""
    if not isinstance(error, Fault | OSError):
        message = scrub(f"tfmatrix failed: {type(error).__name__}: {error}")
        log = scrub("".join(traceback.format_exception(error)))
        return StepRecord(Outcome.BROKEN, message=message, log=log)
    if isinstance(error, Excluded):
        return StepRecord(Outcome.UNSUPPORTED, message=error.cause, log=scrub(error.hint))
    fault = disk_full() if is_disk_full(error) else error
    hinted = isinstance(fault, Fault) and fault.hint and f"{fault.cause.rstrip('.')}. {fault.hint}"
    notes = ("no_package",) if isinstance(error, NoPackage) else ()
    return StepRecord(Outcome.BROKEN, message=tidy(scrub(hinted or str(fault))), notes=notes)


def unmeasured(cell: Cell, error: Exception) -> CellRecord:
    return CellRecord(dict.fromkeys(cell.steps, broken(error)))


def _step(attempt: Attempt, name: str) -> StepRecord:
    try:
        return attempt.step(name)
    except (Fault, OSError) as error:
        return broken(error)


def skipped(cell: Cell, has_gpu: bool) -> CellRecord | None:
    """The whole record of a cell that cannot run."""
    why = cannot_run(cell, has_gpu)
    return CellRecord(dict.fromkeys(cell.steps, why)) if why else None


def cannot_run(cell: Cell, has_gpu: bool) -> StepRecord | None:
    """Say why a cell cannot run, if that is known before anything is downloaded."""
    needs, device = cell.case.requires, cell.device

    def unsupported(message: str) -> StepRecord:
        return StepRecord(Outcome.UNSUPPORTED, message=message)

    if needs.devices and device.name not in needs.devices:
        return unsupported(f"the case needs the device {' or '.join(needs.devices)}")
    if device.gpu and not has_gpu:
        return StepRecord(Outcome.UNAVAILABLE, message="this machine has no NVIDIA GPU")
    if cell.writer.version not in needs.writer:
        return unsupported(f"the case needs a writer in {needs.writer}")
    for step in (SAVE, RESAVE, READ):
        spec, release = cell.spec(step), cell.release_for(step)
        for wanted in (needs.tf, cell.variant.tf):
            if release.version not in wanted and not (step == SAVE and cell.case.written_by):
                return unsupported(f"the case needs TensorFlow {wanted}")
        if release.version not in device.tf:
            return unsupported(f"the device {device.name} needs TensorFlow {device.tf}")
        if build_for(spec) is None:
            python = f" for Python {spec.extras.python}" if spec.extras.python else ""
            return unsupported(
                f"{release} has no {'CUDA build' if device.gpu else 'build'}{python}"
            )
    return None


def _unreadable(task: Task) -> bool:
    """Whether an older release cannot even load and call the model that this step reads."""
    cell, name = task.cell, task.step.name
    if not cell.reads_newer(name):
        return False
    if all(kind.on is Where.SOURCE for kind in task.step.jobs if "model" in kind.reads):
        return False  # the reader gets a converted file, and never the SavedModel
    loader = RUNTIMES[name if task.step.promised else cell.case.format.loader]
    try:
        plain = task.confirmed(loader.plain_call)
    except CannotStart:  # the model need not have a signature
        return False
    return plain.outcome.failed and plain.phase in ("load", "call")


def _inherited(cell: Cell, step: str, record: StepRecord, jobs: Jobs) -> bool:
    """Whether the release fails in the same way on a model of its own, which is run to find out."""
    release = cell.release_for(step)
    if cell.existing_model or cell.case.written_by:
        return False  # it has no model of its own
    if {cell.spec(SAVE), cell.spec(cell.steps[step])} == {cell.spec(step)}:
        return False
    steps = with_sources(cell.steps, [step])
    runtimes = {name: one for name, one in cell.runtimes.items() if name != WRITER_KERAS.name}
    alone = replace(cell, writer=release, via=None, reader=release, steps=steps, runtimes=runtimes)
    own = measure(alone, jobs)
    return same_failure(record, own.steps[step])
