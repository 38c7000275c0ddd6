from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import RuntimeTerms, Term
    from tfmatrix.run.runner import Machine


@click.command("bisect")
@click.argument("case", metavar="CASE")
@options.releases("--tf", required=True, help="The range, such as 2.6..2.12 or 2.22..nightly.")
@options.steps("--step", "NAME", help="The step to follow. [the one claimed or known to fail]")
@options.runtimes
@options.devices
@options.variant
@options.machine
@options.as_json
def command(
    case: str,
    tf: tuple[Term, ...],
    steps: tuple[str, ...],
    runtimes: RuntimeTerms,
    devices: tuple[str, ...],
    variant: dict[str, list[str]],
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Find every release at which a step's outcome changes.

    With one release for --tf and several for --runtime, this follows the runtime.
    """
    from tfmatrix.commands.search.bisect import bisect, boundaries
    from tfmatrix.commands.search.lines import REPEATS, measured
    from tfmatrix.commands.search.probing import searches
    from tfmatrix.config.discovery import load_cases
    from tfmatrix.report.backports import print_bisection
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, paragraph

    project = options.current_project()
    device = options.one_device(project, devices)
    wanted = searches(load_cases([case], project), device, steps, variant)
    with open_progress() as progress:
        bisect(wanted, tf, runtimes, steps, project, machine, progress)
    console = open_console(stderr=as_json)
    for search in wanted:
        seen = [search.seen[release] for release in sorted(search.seen)]
        name = f"{search.name}: {', '.join(search.steps)}"
        if search.along:
            name += f", along the releases of {search.along.runtime.title}"
        print_bisection(console, name, boundaries(search), seen, len(search.releases))
    console.print()
    paragraph(
        console,
        "Assumed: equal ends of a branch enclose no change. Branch ends and both sides of each "
        f"boundary ran {REPEATS} times, each in a process with a hash seed of its own.",
        style="dim",
    )
    if as_json:
        rows = [b.model_dump(mode="json", by_alias=True) for s in wanted for b in boundaries(s)]
        click.echo(json.dumps(rows, indent=2))
    return Exit.OK if all(measured(s.releases, s.seen) for s in wanted) else Exit.FAULT
