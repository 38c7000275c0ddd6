from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.run.runner import Machine


@click.command("accept")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the entries; change no file.")
@options.machine
@options.as_json
def command(results: Path | None, dry_run: bool, machine: Machine, as_json: bool) -> Exit:
    """Write a run's unexpected failures into their cases' `expect` blocks.

    RESULTS is a results folder or a matrix.json. [the newest results]

    For the results of `check`, this writes a case file for each signature that is unsafe.
    """
    from tfmatrix.commands.accept import edits_for_check, edits_for_run
    from tfmatrix.config.editing import as_block
    from tfmatrix.files import shown
    from tfmatrix.model.outcomes import Verdict
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, unbroken
    from tfmatrix.results.folder import matrix_file, read_matrix
    from tfmatrix.words import counted

    project, console = options.current_project(), open_console(stderr=as_json)
    file = matrix_file(folders.results_to_read(results, project))
    matrix = read_matrix(file)
    if matrix.is_check:
        with open_progress() as progress:
            found = list(edits_for_check(matrix, project, machine, progress, dry_run))
    else:
        found = list(edits_for_run(matrix, file.parent, project))
    for edit in found:
        for step in dict.fromkeys(
            f"{seen.point.step} on {seen.point.release}" for seen in edit.left
        ):
            unbroken(
                console,
                f"Left {shown(edit.path)}, {step}: no expectation could tell it from a pass.",
            )

    edits = [edit for edit in found if edit.entries]
    for edit in edits:  # only once every file is known to take its entries
        unbroken(console, f"{shown(edit.path)}:\n{as_block(edit.entries, 2)}")
        if not dry_run:
            edit.apply()
    for verdict, advice in (
        (Verdict.FIXED, "fixed: narrow their expectations by hand"),
        (Verdict.UNRESOLVED, "unresolved: `broken` is never accepted"),
    ):
        if count := sum(step.verdict is verdict for cell in matrix.cells for step in cell.steps):
            unbroken(console, f"Left {counted(count, 'step')}, {advice}.")
    added = counted(sum(len(edit.entries) for edit in edits), "expectation")
    if dry_run or not edits:
        unbroken(console, f"Would add {added}." if edits else "Nothing to accept.")
    else:
        unbroken(console, f"Added {added}. `tfmatrix validate` fails until each has a reason.")
    if edits and matrix.is_check:
        unbroken(
            console,
            "`tfmatrix run` takes these cases. The answer of `check` does not change. "
            "They hold your inputs, and perhaps words of the model's vocabulary.",
        )
    if as_json:
        files = [{"file": shown(e.path), "entries": e.entries, "left": len(e.left)} for e in found]
        options.print_json(written=not dry_run, edits=files)
    return Exit.SURPRISE if any(edit.left for edit in found) else Exit.OK
