from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.stored import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("explain")
@click.argument("subject", metavar="MODEL_OR_CELL")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@options.releases("--tf", help="For a model, the release on which it fails. [latest]")
@options.steps("--step", "NAME", help="The step to explain. [the first that fails]")
@options.own_models
@options.runtimes
@options.tolerance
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
    """Cut a failing model down to the ops at fault.

    MODEL_OR_CELL is a SavedModel, a case with --tf, or the id of a cell in RESULTS, which `run` or
    `check` wrote. [the newest results]
    """
    import re

    from tfmatrix.commands.explain.job import explain
    from tfmatrix.commands.explain.subject import Asked
    from tfmatrix.report.explanation import print_explanation
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.usermodels.request import Selection

    project = options.current_project()
    selection = Selection([subject], tf, baseline, wanted)
    asked = Asked(
        selection, wanted.steps, options.results_to_read(results, project, subject), include_data
    )
    name = re.sub(r"[^\w.+]+", "-", subject).strip("-.")[-100:]
    folder = options.out_folder(out, project, f"explain/{name}")
    with open_progress() as progress:
        found = explain(asked, folder, project, machine, progress)
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        print_explanation(open_console(), found, folder)
    return Exit.OK if found.ops else Exit.FAULT
