from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import Exit

MOST_GRAPHS = 10_000_000


@click.command("hunt")
@options.releases("--tf", help="Such as 2.15,latest,nightly. [latest]")
@options.releases("--writer", "writers", help="Save on these, and read on each of --tf.")
@options.steps("Also iree, onnxruntime, openvino. [load,resave,jit_compile,tflite]")
@options.runtimes
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Which graphs. [0]")
@click.option(
    "--count", type=click.IntRange(1, MOST_GRAPHS), metavar="N", help="How many graphs. [1000]"
)
@click.option("--minutes", type=click.IntRange(1), metavar="N", help="Draw no more after so long.")
@options.out("results/hunt/SEED")
@options.machine
@options.scheduler
@options.as_json
def command(
    seed: int, count: int | None, minutes: int | None, out: Path | None, as_json: bool, **asked: Any
) -> Exit:
    """Look for wrong answers in random graphs, and write each new one as a case.

    It exits with 1 if it finds one that no case of the project knows.
    """
    from tfmatrix.commands.hunt import Bounds, hunt
    from tfmatrix.model.versions import parse_terms
    from tfmatrix.report.hunting import print_findings
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.run.selection import Request

    project = options.current_project()
    asked["tf"] = asked["tf"] or parse_terms(["latest"])
    request = Request(project, **asked)
    bounds = Bounds(seed, count or (MOST_GRAPHS if minutes else 1000), (minutes or math.inf) * 60)
    with open_progress() as progress:
        found = hunt(request, bounds, folders.out_folder(out, project, f"hunt/{seed}"), progress)
    if as_json:
        click.echo(found.model_dump_json(indent=2))
    else:
        print_findings(open_console(), found)
    if found.new:
        return Exit.SURPRISE
    return Exit.FAULT if found.unmeasured or found.unmeasured_steps else Exit.OK
