from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tfmatrix.cli import folders, options
from tfmatrix.errors import BadInput, Exit, Problem

if TYPE_CHECKING:
    from tfmatrix.model.versions import RuntimeTerms, Term
    from tfmatrix.run.runner import Machine


@click.command("backports")
@click.argument("names", nargs=-1, metavar="[CASE]...")
@options.releases("--tf", help="The branches to search, and any wheel of your own. [the claimed]")
@options.steps("The step to follow. [the one claimed or known to fail]")
@click.option(
    "--discover", is_flag=True, help="Search whatever differs between the ends of a branch of --tf."
)
@options.runtimes
@options.device
@options.variant
@options.out("results")
@options.machine
@options.as_json
def command(
    names: tuple[str, ...],
    tf: tuple[Term, ...],
    steps: tuple[str, ...],
    discover: bool,
    runtimes: RuntimeTerms,
    device: str | None,
    variant: dict[str, list[str]],
    out: Path | None,
    machine: Machine,
    as_json: bool,
) -> Exit:
    """Find the first bad and the first fixed release on each branch.

    Without a CASE, takes every case that claims a fix, or with --discover every case.
    With one release for --tf and several for --runtime, this searches the runtime's branches.
    """
    from tfmatrix.commands import backports
    from tfmatrix.commands.backports import find_backports
    from tfmatrix.config.discovery import load_cases
    from tfmatrix.report.backports import print_ledger
    from tfmatrix.report.progress import open_progress
    from tfmatrix.report.text import open_console
    from tfmatrix.results.ledger import LEDGER
    from tfmatrix.search.releases.backports import exit_code
    from tfmatrix.search.releases.probing import searches

    project = options.current_project()
    if discover and not tf:
        raise click.UsageError("--discover needs the branches, as in --tf 2.5..2.9")
    if discover and runtimes:
        raise click.UsageError("--discover follows TensorFlow's branches, and takes no --runtime")
    cases = load_cases(names or [project.cases], project)
    cases = [case for case in cases if names or discover or case.fix]
    if not cases:
        raise BadInput(Problem("no case claims a fix", "Name a case, and the branches with --tf."))
    wanted = searches(cases, project.device(device or "cpu"), steps, variant)
    ledger = folders.out_folder(out, project, "") / LEDGER
    with open_progress() as progress:
        fault = None
        if discover:
            wanted, fault = backports.discover(
                wanted, steps, tf, ledger, project, machine, progress
            )
        entries = find_backports(wanted, tf, ledger, project, machine, progress, runtimes)
    if as_json:
        options.print_json(entries=entries)
    else:
        print_ledger(open_console(), entries)
    if fault:
        raise fault
    return exit_code(entries) if entries or not discover else Exit.OK
