from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.run.runner import Machine


def _shard(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", (text or "").strip())
    if text is not None and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise click.BadParameter(f"'{text}' is not a shard. The first of four is 1/4.")
    return (int(found[1]), int(found[2])) if found else None


@click.command("run")
@options.selection
@options.out("results/latest")
@options.machine
@click.option("--shard", metavar="I/N", callback=_shard, help="Only this part, counted from 1.")
@options.plan("Run the cells that `tfmatrix plan` froze.")
@click.option(
    "--resume",
    type=click.Path(exists=True, path_type=Path),
    metavar="RESULTS",
    help="Reuse the unchanged cells of these results, and measure the rest.",
)
@options.scheduler
@click.option("--dry-run", is_flag=True, help="List the cells; install and run nothing.")
@options.as_json
def command(
    out: Path | None,
    machine: Machine,
    shard: tuple[int, int] | None,
    plan: Path | None,
    resume: Path | None,
    dry_run: bool,
    as_json: bool,
    **what: Any,
) -> Exit:
    """Run cases on TensorFlow releases, and print the table."""
    from tfmatrix.commands.run import run_matrix
    from tfmatrix.judge.expectations import exit_code
    from tfmatrix.report.findings import print_results
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, unbroken
    from tfmatrix.results.folder import matrix_text
    from tfmatrix.run.selection import Request, planned
    from tfmatrix.words import counted

    if plan and (machine.backend or any(what.values())):
        raise click.UsageError("the plan fixes the cells and the back end, so --plan takes neither")
    if resume and not machine.reuse:
        raise click.UsageError("--no-cache measures every step again, so it cannot --resume")
    project = options.current_project()
    request = Request(project, machine=machine, shard=shard, plan=plan, resume=resume, **what)
    if dry_run:
        with open_progress() as progress, planned(request, progress) as (executor, cells, _):
            chosen = executor.backend
        if as_json:
            options.print_json(
                backend=chosen, cells=[{"id": c.id, "steps": [*c.steps]} for c in cells]
            )
            return Exit.OK
        console = open_console()
        for cell in cells:
            unbroken(console, f"{cell.id}  {' '.join(cell.steps)}")
        unbroken(console, f"{counted(len(cells), 'cell')} would run on the {chosen} back end.")
        return Exit.OK

    folder = folders.results_to_write(out, project)
    with open_progress() as progress:
        matrix = run_matrix(request, folder, progress)
    if as_json:
        click.echo("".join(matrix_text(matrix)), nl=False)
    else:
        print_results(matrix.cells, folder)
    return exit_code(matrix.cells) if matrix.cells else Exit.OK
