from __future__ import annotations

from pathlib import Path

import click

from harness.cli import options
from harness.errors import BadInput, Exit, Problem


@click.command("repro")
@click.argument("cell", metavar="CELL")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@options.steps("--step", "NAME", help="The step to reproduce. [the first that failed]")
@options.out("results/repro/CELL")
def command(cell: str, results: Path | None, steps: tuple[str, ...], out: Path | None) -> Exit:
    """Make a folder for an upstream bug report from a cell that failed.

    CELL is a cell's id, or its start, such as xla/text_encoder@2.10.0. RESULTS is a results folder
    or a matrix.json. [results/latest]
    """
    import re
    import shutil

    from harness.analysis.check.recall import replan_check
    from harness.analysis.recall import find_case, find_cell, replan, rerun_option
    from harness.analysis.repro import write_repro
    from harness.files import shown
    from harness.report.progress import open_progress
    from harness.results.folder import check_writable, read_matrix
    from harness.run.session import Machine, open_session

    project = options.current_project()
    matrix = read_matrix(options.out_folder(results, project))
    stored = find_cell(matrix, cell)
    failed = [s for s in stored.steps if s.outcome.failed and s.step in (steps or [s.step])]
    if not failed:
        outcomes = ", ".join(f"{step.step} {step.outcome}" for step in stored.steps)
        raise BadInput(
            Problem(f"{stored.id} has no such failure to reproduce", f"It has: {outcomes}.")
        )
    step = min(failed, key=lambda result: not result.verdict.surprising).step
    folder = options.out_folder(out, project, "repro/" + re.sub(r"[^\w.+]+", "-", stored.id))
    if folder.is_dir() and any(folder.iterdir()):
        raise BadInput(
            Problem("this folder is not empty", "Name another with --out.", shown(folder))
        )

    machine = Machine(rerun_option(stored, "--backend"))
    with (
        open_progress() as progress,
        open_session(project, machine, progress) as session,
        session.cache.scratch() as scratch,
    ):
        if matrix.is_check:
            planned = replan_check(matrix, stored, session)
        else:
            planned = replan(stored, find_case(matrix, stored.case, project), [step], session)
        write_repro(scratch / "repro", matrix, stored, step, planned, session)
        check_writable(folder)
        shutil.copytree(scratch / "repro", folder, dirs_exist_ok=True)
    click.echo(f"Wrote {shown(folder)}. Start at its README.md.")
    return Exit.OK
