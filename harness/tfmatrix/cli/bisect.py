from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.cli.model_options import own_models
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.answers import CheckOptions
    from tfmatrix.run.runner import Machine


@click.command("bisect")
@click.argument("case", metavar="CASE_OR_MODEL")
@options.releases("--tf", required=True, help="The range, such as 2.6..2.12 or 2.22..nightly.")
@own_models("The step to follow. [the one claimed or known to fail]")
@options.variant
@options.machine
@options.as_json
def command(
    case: str,
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    variant: dict[str, list[str]],
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Find every release at which a step's outcome changes.

    With one release for --tf and several for --runtime, this follows the runtime.
    """
    from tfmatrix.commands.bisect import bisect
    from tfmatrix.model.plan import REPEATS
    from tfmatrix.report.backports import print_bisection
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, paragraph
    from tfmatrix.search.releases.bisect import boundaries, exit_code
    from tfmatrix.usermodels.request import Selection

    typed, project = Selection([case], tf, baseline, wanted), options.current_project()
    with open_progress() as progress:
        followed = bisect(typed, variant, project, machine, progress)
    console = open_console(stderr=as_json)
    for search in followed:
        seen = {step: list(search.seen_of(step).values()) for step in search.steps}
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
        options.print_json(boundaries=[one for search in followed for one in boundaries(search)])
    return exit_code(followed)
