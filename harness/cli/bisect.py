from __future__ import annotations

import json
from typing import TYPE_CHECKING

import click

from harness.cli import options
from harness.errors import Exit

if TYPE_CHECKING:
    from harness.model.versions import Term


@click.command("bisect")
@click.argument("case", metavar="CASE")
@options.releases("--tf", required=True, help="The range, such as 2.6..2.12 or 2.22..nightly.")
@options.steps("--step", "NAME", help="The step to follow. [the one claimed or known to fail]")
@options.devices
@options.variant
@options.machine
@options.as_json
def command(
    case: str,
    tf: tuple[Term, ...],
    steps: tuple[str, ...],
    devices: tuple[str, ...],
    variant: dict[str, list[str]],
    backend: str | None,
    jobs: int | None,
    no_cache: bool,
    as_json: bool,
) -> Exit:
    """Find every release at which a step's outcome changes."""
    from harness.analysis import bisect, probing, search
    from harness.config.discovery import load_cases
    from harness.report.backports import print_bisection
    from harness.report.progress import open_progress
    from harness.report.text import open_console, paragraph
    from harness.run.session import Machine, open_session

    project = options.current_project()
    device = options.one_device(project, devices)
    subjects = probing.subjects(load_cases([case], project), device, steps, variant)
    machine = Machine(backend, jobs, reuse=not no_cache)
    with open_progress() as progress, open_session(project, machine, progress) as session:
        releases = session.environments.resolve(tf, everything=True)
        lines = search.lines(releases)
        for subject in subjects:
            subject.releases = releases
        probing.search(session, subjects, lambda subject: bisect.next_probes(subject, lines))

    console = open_console(stderr=as_json)
    found = [bisect.boundaries(subject, lines) for subject in subjects]
    for subject, boundaries in zip(subjects, found, strict=True):
        seen = [subject.seen[release] for release in sorted(subject.seen)]
        name = f"{subject.name}: {', '.join(subject.steps)}"
        print_bisection(console, name, boundaries, seen, len(releases))
    console.print()
    paragraph(
        console,
        "Assumed: equal ends of a branch enclose no change. Branch ends and both sides of each "
        f"boundary ran {search.REPEATS} times, each under a fresh parent.",
        style="dim",
    )
    if as_json:
        rows = [
            b.model_dump(mode="json", by_alias=True) for boundaries in found for b in boundaries
        ]
        click.echo(json.dumps(rows, indent=2))
    measured = all(search.measured(releases, subject.seen) for subject in subjects)
    return Exit.OK if measured else Exit.FAULT
