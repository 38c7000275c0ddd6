from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.run.runner import Machine


@click.command("repro")
@click.argument("cell", metavar="CELL")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@options.steps("--step", "NAME", help="The step to reproduce. [the first that failed]")
@options.out("results/repro/CELL")
@options.include_data
@options.machine
def command(
    cell: str,
    results: Path | None,
    steps: tuple[str, ...],
    out: Path | None,
    include_data: bool,
    machine: Machine,
) -> Exit:
    """Make a folder for an upstream bug report from a cell that failed.

    CELL is a cell's id, or its start, such as xla/text_encoder@2.10.0. RESULTS is a results folder
    or a matrix.json. [the newest results]
    """
    import re

    from tfmatrix.commands.recall import find_cell
    from tfmatrix.commands.repro import reproduce
    from tfmatrix.files import shown
    from tfmatrix.report.progress import open_progress
    from tfmatrix.results.folder import read_matrix
    from tfmatrix.words import safe

    project = options.current_project()
    matrix = read_matrix(options.results_to_read(results, project, cell))
    stored = find_cell(matrix, cell)
    folder = options.out_folder(out, project, "repro/" + re.sub(r"[^\w.+]+", "-", stored.id))
    with open_progress() as progress:
        held = reproduce(matrix, stored, steps, folder, project, machine, progress, include_data)
    click.echo(f"Wrote {shown(folder)}. Start at its README.md. Beside that, it holds:")
    for line in held:
        click.echo(f"- {safe(line)}")
    return Exit.OK
