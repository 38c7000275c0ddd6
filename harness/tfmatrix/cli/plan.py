from pathlib import Path
from typing import Any

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import Exit


@click.command("plan")
@options.selection
@options.backend
@click.option("--shards", type=click.IntRange(1, 10_000), default=1, metavar="N", help="[1]")
@click.option(
    "--costs",
    type=click.Path(exists=True, path_type=Path),
    metavar="RESULTS",
    help="Split by this run's times. [results/matrix.json]",
)
@click.option(
    "--resume",
    type=click.Path(exists=True, path_type=Path),
    metavar="RESULTS",
    help="Reuse these results. Only changed cells and a sample of the oldest are planned.",
)
@options.out("results/latest")
@options.as_json
def command(
    backend: str | None,
    shards: int,
    costs: Path | None,
    resume: Path | None,
    out: Path | None,
    as_json: bool,
    **what: Any,
) -> Exit:
    """Freeze a run's cells and releases, and split them into shards."""

    from tfmatrix.commands.plan import make_plan
    from tfmatrix.files import shown
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import columns, open_console, unbroken
    from tfmatrix.results.plans import PLAN, REUSED_SHARD
    from tfmatrix.run.runner import Machine
    from tfmatrix.run.selection import Request

    project = options.current_project()
    request = Request(project, machine=Machine(backend), costs=costs, resume=resume, **what)
    folder = folders.results_to_write(out, project)
    with open_progress() as progress:
        plan = make_plan(request, shards, folder, progress)
    readers: dict[int, list[str]] = {}
    for cell in plan.cells:
        readers.setdefault(cell.shard, []).append(cell.reader)
    rows = [
        (f"{shard}/{shards}", len(found), [name for name in plan.releases if name in found])
        for shard, found in sorted(readers.items())
        if shard != REUSED_SHARD
    ]
    if as_json:
        gpus = {f"{c.shard}/{shards}" for c in plan.cells if plan.devices[c.device].gpu}
        jobs = [{"shard": s, "cells": n, "readers": r, "gpu": s in gpus} for s, n, r in rows]
        options.print_json(plan=shown(folder / PLAN), shards=jobs)
    else:
        console = open_console()
        body = [(shard, str(count), ", ".join(names)) for shard, count, names in rows]
        columns(console, [("shard", "cells", "readers"), *body])
        unbroken(console, f"Plan: {shown(folder / PLAN)}")
    return Exit.OK
