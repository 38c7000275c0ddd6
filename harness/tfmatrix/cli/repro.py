from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import folders, options
from tfmatrix.cli.model_options import own_models

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("repro")
@click.argument("cell", metavar="MODEL_OR_CELL")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@options.releases("--tf", help="For a model, the release on which it fails. [latest]")
@own_models("The step to reproduce. [the first that fails]")
@options.out("results/repro/CELL")
@options.include_data
@options.machine
@options.as_json
def command(
    cell: str,
    results: Path | None,
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    out: Path | None,
    include_data: bool,
    machine: Machine,
    as_json: bool,
) -> None:
    """Make a folder for an upstream bug report from a step that fails.

    MODEL_OR_CELL is a model, a case with --tf, or the id of a cell in RESULTS, or its start, such
    as xla/text_encoder@2.10.0. RESULTS is a results folder or a matrix.json. [the newest results]
    """
    from tfmatrix.commands.repro import reproduce
    from tfmatrix.files import shown
    from tfmatrix.report.progress import open_progress
    from tfmatrix.search.failing import Asked, stored_cell
    from tfmatrix.usermodels.request import Selection
    from tfmatrix.words import safe

    project, selection = options.current_project(), Selection([cell], tf, baseline, wanted)
    asked = Asked(selection, folders.results_to_read(results, project, cell), include_data)
    stored = None if out else stored_cell(asked, project)
    folder = folders.out_folder(
        out, project, f"repro/{folders.folder_name(stored[1].id if stored else cell)}"
    )
    with open_progress() as progress:
        held = reproduce(asked, folder, project, machine, progress)
    if as_json:
        options.print_json(folder=shown(folder), contents=held)
        return
    click.echo(f"Wrote {shown(folder)}. Start at its README.md. Beside that, it holds:")
    for line in held:
        click.echo(f"- {safe(line)}")
