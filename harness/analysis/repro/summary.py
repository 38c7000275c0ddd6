"""The README.md of a repro folder, to paste into a bug report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from packaging.version import Version

from harness.analysis.repro.script import Script
from harness.model.outcomes import Outcome
from harness.model.records import StepRecord
from harness.results.markdown import code_block, escaped, table
from harness.results.stored import Matrix
from harness.run.attempt import Attempt


def summary(
    matrix: Matrix,
    attempt: Attempt,
    step: str,
    record: StepRecord,
    locks: Mapping[str, str],
    script: Script,
    notes: Sequence[str],
) -> str:
    cell, case = attempt.cell, attempt.cell.case
    runner = cell.runner(step)
    written = cell.producer(step)
    model = f", on a model written by {written}" if step != "save" and written != runner else ""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in record.counts.items())
    flake = f" It does not fail every time ({counts})." if record.outcome is Outcome.FLAKY else ""
    writer = "requirements-writer.txt" if "requirements-writer.txt" in locks else "requirements.txt"
    parts = [
        f"# {escaped(case.title)}",
        f"`{step}` ends in **{record.outcome}** in its phase `{record.phase}`, with TensorFlow "
        f"{runner} on the device `{escaped(cell.device.name)}`{model}.{flake}",
        code_block(record.message),
        *(f"- {escaped(link)}" for link in case.links),
        "## To reproduce",
        code_block("\n".join(_commands(locks, step)), "sh"),
        *notes,
        f"`repro.py` needs only TensorFlow, and runs {', '.join(script.order)}, each in a new "
        "process. `calls.json` has any inputs and right answers."
        if script.order
        else "",
        "`saved_model/` is the model as it was written. To write it again, run `repro.py save` "
        f"under Python {locks[writer]} with `{writer}`."
        if script.can_save_again
        else "",
        "`case/` has every file that the case could read. Look through it before you share it."
        if not cell.existing_model
        else "",
        "`log.txt` is what the failing step printed.",
        "## Releases",
        _releases(matrix, attempt, step),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _commands(locks: Mapping[str, str], step: str) -> list[str]:
    commands = []
    for folder, lock in (
        ("tf", "requirements.txt"),
        ("tf", "requirements-importer.txt"),
        ("iree", "requirements-iree.txt"),
    ):
        if lock in locks:
            if "importer" not in lock:
                commands.append(f"python{locks[lock]} -m venv {folder}")
            commands.append(f"{folder}/bin/pip install --no-deps -r {lock}")
    return [*commands, "./commands.sh" if step == "iree" else "tf/bin/python repro.py"]


def _releases(matrix: Matrix, attempt: Attempt, step: str) -> str:
    """The same case on the other releases: with their own models, or else with this writer's."""
    cell = attempt.cell
    own = cell.writer == cell.reader
    by_outcome: dict[str, set[str]] = {}
    for other in matrix.cells:
        result = other.step(step)
        alike = (other.case, other.variant, other.device) == (
            cell.case.id,
            cell.variant.labels,
            cell.device.name,
        )
        writer = other.reader if own else str(cell.writer)
        if alike and other.writer == writer and result and result.outcome.measured:
            name = "good" if result.outcome is Outcome.OK else f"bad: {result.outcome}"
            by_outcome.setdefault(name, set()).add(other.runner(step))
    rows = [(name, ", ".join(sorted(by_outcome[name], key=Version))) for name in sorted(by_outcome)]
    return table([("Result", "Measured on"), *rows])
