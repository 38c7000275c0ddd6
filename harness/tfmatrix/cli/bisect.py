from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import options
from tfmatrix.errors import Exit

if TYPE_CHECKING:
    from tfmatrix.model.versions import Term
    from tfmatrix.results.stored import CheckOptions
    from tfmatrix.run.executor import Executor
    from tfmatrix.run.planner import Planner
    from tfmatrix.run.runner import Machine


@click.command("bisect")
@click.argument("case", metavar="CASE_OR_MODEL")
@options.releases("--tf", required=True, help="The range, such as 2.6..2.12 or 2.22..nightly.")
@options.steps("--step", "NAME", help="The step to follow. [the one claimed or known to fail]")
@options.runtimes
@options.own_models
@options.devices
@options.variant
@options.machine
@options.as_json
def command(
    case: str,
    tf: tuple[Term, ...],
    baseline: tuple[Term, ...],
    wanted: CheckOptions,
    devices: tuple[str, ...],
    variant: dict[str, list[str]],
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Find every release at which a step's outcome changes.

    With one release for --tf and several for --runtime, this follows the runtime.
    """
    from tfmatrix.commands.explain.subject import is_a_model
    from tfmatrix.commands.search.bisect import bisect, boundaries, exit_code
    from tfmatrix.commands.search.lines import REPEATS
    from tfmatrix.commands.search.models import cases_of
    from tfmatrix.commands.search.probing import Search, searches
    from tfmatrix.config.discovery import load_cases
    from tfmatrix.model.versions import parse_runtimes
    from tfmatrix.report.backports import print_bisection
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console, paragraph
    from tfmatrix.usermodels.request import Selection

    project = options.current_project()
    device = options.one_device(project, devices)
    steps, runtimes = wanted.steps, parse_runtimes(wanted.runtimes)
    for_a_model = any((baseline, wanted.inputs, wanted.packages, wanted.imports, wanted.variables))
    known = (
        None
        if is_a_model(case, project)
        else searches(load_cases([case], project), device, steps, variant)
    )
    if known and for_a_model:
        raise click.UsageError(
            "a case has its own inputs and packages, so these options are for a model"
        )

    machine = replace(machine, must_confine=known is None)

    def find(planner: Planner, executor: Executor) -> list[Search]:
        typed = Selection([case], tf, baseline, wanted)
        return known or searches(
            cases_of(typed, planner, executor, progress), device, steps, variant
        )

    with open_progress() as progress:
        followed = bisect(find, tf, runtimes, steps, project, machine, progress)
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
        rows = [b.model_dump(mode="json", by_alias=True) for s in followed for b in boundaries(s)]
        click.echo(json.dumps(rows, indent=2))
    return exit_code(followed)
