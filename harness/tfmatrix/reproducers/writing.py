"""Make a folder for an upstream bug report from one failed step."""

import shutil
from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import Fault
from tfmatrix.files import refuse_if_used
from tfmatrix.jobs.job import Job, JobKind, Jobs
from tfmatrix.jobs.step import Task
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Limits
from tfmatrix.model.records import OVERLAY, StepRecord
from tfmatrix.model.release import EnvSpec
from tfmatrix.model.variables import revealed, secret_names
from tfmatrix.reproducers import script
from tfmatrix.reproducers.contents import contents
from tfmatrix.reproducers.summary import NO_SCRIPT, Requirement, draft, summary
from tfmatrix.results.folder import check_writable
from tfmatrix.results.stored import Matrix, StepResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.steps.attempt import Attempt
from tfmatrix.words import listed
from tfmatrix.worker.messages import Replayed

#: A flake is looked for under this many hash seeds.
SEEDS = 8
_REPLAY = JobKind("reproducer", 1, "jobs.reproducer.run", ())


def write_draft(
    matrix: Matrix, cell: Cell, result: StepResult, out: Path, planner: Planner, executor: Executor
) -> list[str]:
    """A bug report with no reproducer, since that would need the private model and its inputs."""
    _, attempt, record = fail_again(cell, result, executor.jobs)
    folder, task = executor.new_folder(), attempt.task(result.step)
    _write_locks(folder, task, record, cell.spec(result.step), planner)
    held = [*contents(folder), NO_SCRIPT]
    return _hand_over(folder, draft(matrix, task, record, held), held, out)


def _hand_over(folder: Path, readme: str, held: list[str], out: Path) -> list[str]:
    (folder / "README.md").write_text(readme)
    refuse_if_used(out)  # again, since measuring takes time
    check_writable(out)
    folder.chmod(out.stat().st_mode)
    shutil.copytree(folder, out, dirs_exist_ok=True)
    return held


def write_reproducer(
    matrix: Matrix, cell: Cell, result: StepResult, out: Path, planner: Planner, executor: Executor
) -> list[str]:
    recorder, attempt, record = fail_again(cell, result, executor.jobs)
    folder, task = executor.new_folder(), attempt.task(result.step)
    (folder / "log.txt").write_text(record.log)
    written = script.write(folder, task, record, recorder, attempt.reference)
    tried = _try(folder, task, written, record)
    locks = _write_locks(folder, task, record, written.spec, planner)
    note = task.step.bug_report(folder, task, record) if task.step.bug_report else ""
    held = contents(folder)
    readme = summary(matrix, task, record, locks, written, held, note, tried)
    return _hand_over(folder, readme, held, out)


def fail_again(
    cell: Cell, result: StepResult, jobs: Jobs
) -> tuple[script.Recorder, Attempt, StepRecord]:
    """Measure the step again (from the cache, as a rule), to learn its jobs and their inputs."""
    for seed in range(SEEDS if result.outcome is Outcome.FLAKY else 1):
        recorder = script.Recorder(jobs)
        attempt = Attempt(cell, recorder.jobs, seed)
        record = attempt.step(result.step)
        if record.outcome.failed:
            return recorder, attempt, record
    why = f" ({record.message})" if record.message else ""
    variables = cell.case.requires.variables
    unset = [name for name in variables if name not in revealed(variables)]
    hint = f"It was measured with {listed(unset)}, which you have not set now." if unset else ""
    cause = f"{result.step} is now {record.outcome}{why}, so there is no failure to reproduce"
    raise Fault(cause, hint)


def _try(folder: Path, task: Task, written: script.Script, failure: StepRecord) -> str:
    """Run the script once, and say what it did. Where it only prepares a model, it should pass."""
    cell, should_fail = task.cell, task.step.bug_report is None
    if should_fail and failure.outcome in (Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        return "The script has no limits of its own, so it was not run."
    # It starts TensorFlow anew for each stage, and a step's own limits must not end it first.
    limits = Limits((cell.limits.timeout + 60) * (len(written.order) + 1), cell.limits.memory)
    needs = cell.case.requires
    secrets = {name: needs.variables[name] for name in secret_names(needs.variables)}
    inputs = {"repro": task.jobs.copy(folder, None)}
    job = Job(_REPLAY, written.spec, None, inputs, limits, device=cell.device)
    ran = task.jobs.run(replace(job, access=needs.access, variables=secrets))
    if ran.outcome is not Outcome.OK:
        raise Fault(f"the reproducer could not be run: {ran.message}")
    end = ran.finding(Replayed)
    if not should_fail and not end.status:
        return ""
    if should_fail and end.status and (end.stage, end.phase) == (written.order[-1], failure.phase):
        return "`repro.py` was run once, and failed in the same stage and phase."
    if should_fail and failure.outcome is Outcome.FLAKY:
        return "`repro.py` was run once, and did not fail in that way. Run it several times."
    how = f"failed in its stage {end.stage}" if end.status else "passed"
    raise Fault(f"the reproducer does not fail as the step did: it {how}", ran.log[-600:])


def _write_locks(
    folder: Path, task: Task, record: StepRecord, spec: EnvSpec, planner: Planner
) -> list[Requirement]:
    def write(name: str, venv: str | None, spec: EnvSpec) -> Requirement:
        env = planner.define(spec)
        (folder / name).write_text(env.lock.text or f"# {spec} is the reporter's own build.\n")
        return Requirement(name, venv, env.python)

    cell, locks = task.cell, [write("requirements.txt", "tf", spec)]
    if not cell.existing_model and cell.spec(SAVE) != spec:
        locks.append(write("requirements-writer.txt", None, cell.spec(SAVE)))
    for overlay in (env for env in record.environments if env.backend == OVERLAY):
        locks.append(locks[0]._replace(file="requirements-importer.txt"))
        (folder / locks[-1].file).write_text(overlay.lock)
    if task.step.bug_report and task.release:
        name = task.release.spec.subject.name
        locks.append(write(f"requirements-{name}.txt", name, task.release.spec))
    return locks
