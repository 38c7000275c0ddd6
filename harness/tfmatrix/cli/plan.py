from pathlib import Path
from typing import Any

import click

from tfmatrix.cli import options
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
    help="Let these results stand, but for what has changed and an audit of the oldest cells.",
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
    import json

    from tfmatrix.commands.plan import make_plan
    from tfmatrix.commands.run import Request
    from tfmatrix.files import shown
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import columns, open_console, unbroken
    from tfmatrix.results.plans import PLAN, STANDING_SHARD
    from tfmatrix.run.runner import Machine

    project = options.current_project()
    request = Request(project, machine=Machine(backend), costs=costs, resume=resume, **what)
    folder = options.results_to_write(out, project)
    with open_progress() as progress:
        plan = make_plan(request, shards, folder, progress)
    readers: dict[int, list[str]] = {}
    for cell in plan.cells:
        readers.setdefault(cell.shard, []).append(cell.reader)
    rows = [
        (f"{shard}/{shards}", len(found), [name for name in plan.releases if name in found])
        for shard, found in sorted(readers.items())
        if shard != STANDING_SHARD
    ]
    if as_json:
        gpus = {f"{c.shard}/{shards}" for c in plan.cells if plan.devices[c.device].gpu}
        jobs = [{"shard": s, "cells": n, "readers": r, "gpu": s in gpus} for s, n, r in rows]
        click.echo(json.dumps(jobs))
    else:
        console = open_console()
        body = [(shard, str(count), ", ".join(names)) for shard, count, names in rows]
        columns(console, [("shard", "cells", "readers"), *body])
        unbroken(console, f"Plan: {shown(folder / PLAN)}")
    return Exit.OK
