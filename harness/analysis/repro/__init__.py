"""A folder for an upstream bug report, made from one failed step."""

from __future__ import annotations

from pathlib import Path

from harness.analysis.recall import replan
from harness.analysis.repro import iree, script
from harness.analysis.repro.summary import summary
from harness.errors import Fault
from harness.model.case import Case
from harness.model.outcomes import Outcome
from harness.model.records import StepRecord
from harness.results.stored import CellResult, Matrix
from harness.run.attempt import Attempt
from harness.run.session import Session
from harness.run.steps import STEP_FUNCTIONS

#: A flake is looked for under this many parents.
SEEDS = 8


def write_repro(
    folder: Path, matrix: Matrix, stored: CellResult, step: str, case: Case, session: Session
) -> None:
    """Measures the step again (from the cache, as a rule), for its model and its inputs."""
    cell = replan(stored, case, [step], session)
    result = stored.step(step)
    flaky = result is not None and result.outcome is Outcome.FLAKY
    for seed in range(SEEDS if flaky else 1):
        attempt = Attempt(cell, session.runner, STEP_FUNCTIONS, seed)
        record = attempt.step(step)
        if record.outcome.failed:
            break
    else:
        why = f" ({record.message})" if record.message else ""
        raise Fault(f"{step} is now {record.outcome}{why}, so there is no failure to reproduce")

    folder.mkdir()
    (folder / "log.txt").write_text(record.log)
    locks = _write_locks(folder, attempt, step, record)
    stages = script.write(folder, attempt, step)
    extra = iree.write(folder, attempt, record, locks) if step == "iree" else ""
    (folder / "README.md").write_text(summary(matrix, attempt, step, record, locks, stages, extra))


def _write_locks(folder: Path, attempt: Attempt, step: str, record: StepRecord) -> dict[str, str]:
    """Each lock's file name, and its Python."""
    environments, cell = attempt.runner.environments, attempt.cell
    reader = environments.define(cell.spec(step))
    wanted = {"requirements.txt": reader}
    if not cell.existing_model and cell.spec("save") != cell.spec(step):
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
