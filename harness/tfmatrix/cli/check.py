from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import folders, options
from tfmatrix.cli.model_options import own_models
from tfmatrix.errors import Exit
from tfmatrix.jobs.step import InCheck
from tfmatrix.steps.registry import STEPS
from tfmatrix.words import listed

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


def _steps(when: InCheck) -> list[str]:
    return [name for name, step in STEPS.items() if step.check is when]


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[MODEL_OR_FOLDER]...")
@options.releases("--tf", help="The releases to try. [latest]")
@own_models(f"Add {listed(_steps(InCheck.ON_REQUEST), 'or')}.")
@click.option(
    "--against",
    type=click.Path(path_type=Path),
    metavar="MODEL",
    help="Compare with this original, on its baseline.",
)
@click.option("--perf", is_flag=True, help="Compare times and memory with the baseline's.")
@click.option(
    "--max-slowdown", type=click.FloatRange(1), metavar="X", help="Fail beyond this ratio."
)
@click.option(
    "--keep",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Put the converted files that are proven here.",
)
@options.out("results/latest")
@options.machine
@options.scheduler
@options.as_json
def command(
    paths: tuple[str, ...],
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    keep: Path | None,
    out: Path | None,
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Say whether an upgrade is safe for your own models.

    With no path, this checks the `models` of matrix.yaml. A key there can replace a path.
    """
    from tfmatrix.commands.check import check
    from tfmatrix.judge.answer import exit_code
    from tfmatrix.report.check import print_check
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.usermodels.request import Selection, selections

    for name in set(_steps(InCheck.NEVER)) & set(wanted.steps):
        raise click.BadParameter(f"'{name}' needs a case file", param_hint="--steps")
    project = options.current_project()
    folder = folders.results_to_write(out, project, check=True)
    chosen = selections(Selection(paths, tf, baseline, wanted), project)
    with open_progress() as progress:
        matrix = check(chosen, folder, project, machine, progress, keep)
    assert matrix.check is not None
    if as_json:
        click.echo(matrix.check.model_dump_json(indent=2, exclude_none=True))
    else:
        print_check(open_console(), matrix, folder)
    return exit_code(matrix.check.models)
