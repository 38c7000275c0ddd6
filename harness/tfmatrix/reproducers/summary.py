"""The README.md of a repro folder, to paste into a bug report."""

from collections.abc import Sequence
from typing import NamedTuple

from packaging.version import Version

from tfmatrix.jobs.step import Task
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import StepRecord
from tfmatrix.model.variables import secret_names
from tfmatrix.report.markdown import code_block, escaped, table
from tfmatrix.report.redaction import gist
from tfmatrix.reproducers.script import Script
from tfmatrix.results.stored import Matrix
from tfmatrix.words import listed

NO_SCRIPT = (
    "No script, since that would hold the private model and its inputs. To include them, add "
    "--include-data. For a reproducer of made-up values, try tfmatrix explain."
)


class Requirement(NamedTuple):
    """A lock file of the folder. The writer's has no virtualenv, since few readers need it."""

    file: str
    venv: str | None
    python: str


def summary(
    matrix: Matrix,
    task: Task,
    record: StepRecord,
    locks: Sequence[Requirement],
    script: Script,
    held: Sequence[str],
    *notes: str,
) -> str:
    writer = next((lock for lock in locks if lock.venv is None), locks[0])
    secrets = secret_names(task.cell.case.requires.variables)
    steps = [
        "## To reproduce",
        code_block("\n".join(_commands(locks, task)), "sh"),
        f"It was run with {listed(secrets)} set. Those values are private, so set your own."
        if secrets
        else "",
        *notes,
        f"`repro.py` needs only TensorFlow, and runs {', '.join(script.order)}, each in a new "
        "process."
        if script.order
        else "",
        "`saved_model/` is the model as it was written. To write it again, run `repro.py save` "
        f"under Python {writer.python} with `{writer.file}`."
        if script.can_save_again
        else "",
    ]
    return _report(matrix, task, record, record.message, steps, held)


def draft(matrix: Matrix, task: Task, record: StepRecord, held: Sequence[str]) -> str:
    """The report on a private model, which says only what kind of failure it is."""
    return _report(matrix, task, record, gist(record.message), [], held)


def _report(
    matrix: Matrix,
    task: Task,
    record: StepRecord,
    message: str,
    steps: Sequence[str],
    held: Sequence[str],
) -> str:
    cell, case, step = task.cell, task.cell.case, task.step.name
    release = cell.release_for(step)
    written = cell.producer(step)
    model = f", on a model written by {written}" if step != "save" and written != release else ""
    counts = ", ".join(f"{count} {outcome}" for outcome, count in record.counts.items())
    flake = f" It does not fail every time ({counts})." if record.outcome is Outcome.FLAKY else ""
    parts = [
        f"# {escaped(case.title)}",
        f"`{step}` ends in **{record.outcome}** in its phase `{record.phase}`, with TensorFlow "
        f"{release} on the device `{escaped(cell.device.name)}`{model}.{flake}",
        code_block(message),
        *(f"- {escaped(link)}" for link in case.links),
        *steps,
        "## What this folder holds",
        "\n".join(f"- {escaped(line)}" for line in held),
        "## Releases",
        _releases(matrix, task.cell, step),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _commands(locks: Sequence[Requirement], task: Task) -> list[str]:
    commands: dict[str, None] = {}
    for lock in (lock for lock in locks if lock.venv):
        commands[f"python{lock.python} -m venv {lock.venv}"] = None
        commands[f"{lock.venv}/bin/pip install --no-deps -r {lock.file}"] = None
    return [*commands, "./commands.sh" if task.step.bug_report else "tf/bin/python repro.py"]


def _releases(matrix: Matrix, cell: Cell, step: str) -> str:
    """The same case on the other releases: with their own models, or else with this writer's."""
    own, variant = cell.writer == cell.reader, variant_name(cell.case.id, cell.labels)
    by_outcome: dict[str, set[str]] = {}
    for other in matrix.cells:
        result = other.step(step)
        alike = (other.name, other.device) == (variant, cell.device.name)
        writer = other.reader if own else str(cell.writer)
        if alike and other.writer == writer and result and result.outcome.measured:
            name = "good" if result.outcome is Outcome.OK else f"bad: {result.outcome}"
            by_outcome.setdefault(name, set()).add(other.release_for(step))
    rows = [(name, ", ".join(sorted(by_outcome[name], key=Version))) for name in sorted(by_outcome)]
    return table([("Result", "Measured on"), *rows])
