from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import folders, options
from tfmatrix.cli.model_options import own_models
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("explain")
@click.argument("subject", metavar="MODEL_OR_CELL")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@options.releases("--tf", help="For a model, the release on which it fails. [latest]")
@own_models("The step to explain. [the first that fails]")
@options.out("results/explain/NAME")
@options.include_data
@options.machine
@options.as_json
def command(
    subject: str,
    results: Path | None,
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    out: Path | None,
    include_data: bool,
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Reduce a failing model to the layer or the ops at fault.

    MODEL_OR_CELL is a model, a case with --tf, or the id of a cell in RESULTS, which `run` or
    `check` wrote. [the newest results]
    """

    from tfmatrix.commands.explain import explain
    from tfmatrix.report.explanation import print_explanation
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.search.failing import Asked
    from tfmatrix.usermodels.request import Selection

    project = options.current_project()
    selection = Selection([subject], tf, baseline, wanted)
    asked = Asked(selection, folders.results_to_read(results, project, subject), include_data)
    folder = folders.out_folder(out, project, f"explain/{folders.folder_name(subject)}")
    with open_progress() as progress:
        found = explain(asked, folder, project, machine, progress)
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        print_explanation(open_console(), found, folder)
    return Exit.OK if found.ops or found.weight else Exit.FAULT
