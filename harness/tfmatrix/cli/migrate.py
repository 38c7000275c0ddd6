from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.cli.model_options import own_models
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("migrate")
@click.argument("path", metavar="MODEL_OR_FOLDER", type=Path)
@options.releases("--to", required=True, help="The release that must run it.")
@click.option("--out", required=True, type=Path, help="A new .keras file, or a folder for them.")
@own_models("Not for this command.")
@click.option(
    "--baseline-import",
    "baseline_imports",
    multiple=True,
    metavar="MODULE",
    help="The original's code, where --import names its port.",
)
@options.machine
@options.as_json
def command(
    path: Path,
    to: tuple[Term, ...],
    out: Path,
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    baseline_imports: tuple[str, ...],
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Write a Keras model as a Keras 3 file, and prove that it predicts and trains as before.

    With --use serve, this writes a SavedModel of bare signatures instead.
    """
    from tfmatrix.commands.migrate import migrate
    from tfmatrix.judge.answer import EXIT_CODES
    from tfmatrix.report.migration import print_migrations
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.usermodels.request import Selection

    selection, project = Selection([path], to, baseline, wanted), options.current_project()
    with open_progress() as progress:
        place = Path(os.path.abspath(out))
        done = migrate(selection, baseline_imports, place, project, machine, progress)
    if as_json:
        click.echo(done.answer.model_dump_json(indent=2, exclude_none=True))
    else:
        print_migrations(open_console(), done.answer, done.proofs)
    return EXIT_CODES[done.answer.answer]
