from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from harness.cli import options
from harness.errors import Exit


@click.command("run")
@click.argument("cases", nargs=-1, metavar="[CASE_FILE_OR_FOLDER]...")
@click.option("--profile", metavar="NAME", help="A profile of matrix.yaml. [quick]")
@options.releases("--tf", help="Such as 2.15,2.7..2.10,latest,nightly or a wheel's path.")
@options.releases("--writer", "writers", help="Save on these, and read on each of --tf.")
@options.releases("--via", "vias", help="Re-save on these between the writer and the reader.")
@options.devices
@options.steps("--steps", "NAMES", help="Only these steps, and those that they read from.")
@options.variant
@click.option("--all-releases", is_flag=True, help="Every patch and candidate, not the newest.")
@options.out("results/latest")
@options.machine
@click.option("--dry-run", is_flag=True, help="List the cells; install and run nothing.")
def command(
    out: Path | None,
    backend: str | None,
    jobs: int | None,
    no_cache: bool,
    dry_run: bool,
    **what: Any,
) -> Exit:
    """Run cases on TensorFlow releases, and print the table."""
    from harness.files import shown
    from harness.matrix import Request, planned, run_matrix
    from harness.report.findings import print_findings
    from harness.report.progress import open_progress
    from harness.report.table import print_table
    from harness.report.text import counted, open_console, unbroken
    from harness.results.collect import exit_code
    from harness.results.folder import MATRIX
    from harness.run.session import Machine

    project, console = options.current_project(), open_console()
    request = Request(project, machine=Machine(backend, jobs, reuse=not no_cache), **what)
    if dry_run:
        with open_progress() as progress, planned(request, progress) as (session, plan):
            chosen = session.environments.backend_name
        for cell in plan:
            unbroken(console, f"{cell.id}  {' '.join(cell.steps)}")
        unbroken(console, f"{counted(len(plan), 'cell')} would run on the {chosen} back end.")
        return Exit.OK

    folder = options.out_folder(out, project)
    with open_progress() as progress:
        matrix = run_matrix(request, folder, progress)
    console.print()
    print_table(console, matrix.cells)
    print_findings(console, matrix.cells, folder)
    unbroken(console, f"Results: {shown(folder / MATRIX)}")
    return exit_code(matrix.cells)
