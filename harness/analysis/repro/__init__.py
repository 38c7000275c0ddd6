"""A folder for an upstream bug report, made from one failed step."""

from __future__ import annotations

from pathlib import Path

from harness.analysis.repro import iree, script
from harness.analysis.repro.summary import summary
from harness.errors import Fault
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.project import Limits
from harness.model.records import StepRecord
from harness.model.release import EnvSpec
from harness.results.stored import CellResult, Matrix
from harness.run.attempt import Attempt
from harness.run.job import Job
from harness.run.session import Session
from harness.run.steps import STEP_FUNCTIONS

#: A flake is looked for under this many parents.
SEEDS = 8


def write_repro(
    folder: Path, matrix: Matrix, stored: CellResult, step: str, cell: Cell, session: Session
) -> None:
    """Measures the step again (from the cache, as a rule), for its model and its inputs."""
    result = stored.step(step)
    flaky = result is not None and result.outcome is Outcome.FLAKY
    for seed in range(SEEDS if flaky else 1):
        jobs = script.Recorder(session.runner)
        attempt = Attempt(cell, jobs, STEP_FUNCTIONS, seed)
        record = attempt.step(step)
        if record.outcome.failed:
            break
    else:
        why = f" ({record.message})" if record.message else ""
        raise Fault(f"{step} is now {record.outcome}{why}, so there is no failure to reproduce")

    folder.mkdir()
    (folder / "log.txt").write_text(record.log)
    written = script.write(folder, attempt, step, record, jobs)
    tried = _try(folder, cell, written, None if step == "iree" else record, session)
    locks = _write_locks(folder, attempt, step, record, written.spec)
    extra = iree.write(folder, attempt, record, locks) if step == "iree" else ""
    text = summary(matrix, attempt, step, record, locks, written, [extra, tried])
    (folder / "README.md").write_text(text)


def _try(
    folder: Path, cell: Cell, written: script.Script, failure: StepRecord | None, session: Session
) -> str:
    """Run the script once, and say what it did. Without `failure`, it should pass."""
    # It starts TensorFlow anew for each stage, and a step's own limits must not end it first.
    limits = Limits((cell.limits.timeout + 60) * (len(written.order) + 1), cell.limits.memory)
    if failure and failure.outcome in (Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY):
        return "The script has no limits of its own, so it was not run."
    inputs = {"repro": session.runner.store.copy(folder)}
    ran = session.runner.run(
        Job("reproducer.run", written.spec, {}, inputs, limits, 0, cell.device)
    )
    if ran.outcome is not Outcome.OK:
        raise Fault(f"the reproducer could not be run: {ran.message}")
    if failure is None and not ran.data["status"]:
        return ""
    ending = ran.data["stage"], ran.data["phase"]
    if failure and ran.data["status"] and ending == (written.order[-1], failure.phase):
        return "`repro.py` was run once, and failed in the same stage and phase."
    if failure and failure.outcome is Outcome.FLAKY:
        return "`repro.py` was run once, and did not fail in that way. Run it several times."
    how = f"failed in its stage {ran.data['stage']}" if ran.data["status"] else "passed"
    raise Fault(f"the reproducer does not fail as the step did: it {how}", ran.log[-600:])


def _write_locks(
    folder: Path, attempt: Attempt, step: str, record: StepRecord, spec: EnvSpec
) -> dict[str, str]:
    """Each lock's file name, and its Python."""
    environments, cell = attempt.runner.environments, attempt.cell
    reader = environments.define(spec)
    wanted = {"requirements.txt": reader}
    if not cell.existing_model and cell.spec("save") != spec:
        wanted["requirements-writer.txt"] = environments.define(cell.spec("save"))
    if step == "iree" and cell.toolchain:
        wanted["requirements-iree.txt"] = environments.define(cell.toolchain.spec)
    locks = {}
    for name, env in wanted.items():
        (folder / name).write_text(env.lock.text or f"# {env.spec} is the reporter's own build.\n")
        locks[name] = env.python
    for overlay in (env for env in record.environments if env.backend == "overlay"):
        (folder / "requirements-importer.txt").write_text(overlay.lock)
        locks["requirements-importer.txt"] = reader.python
    return locks
