from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harness.cli import options
from harness.errors import BadInput, Exit, Problem

if TYPE_CHECKING:
    from harness.model.case import Case
    from harness.model.versions import Term


@click.command("backports")
@click.argument("names", nargs=-1, metavar="[CASE]...")
@options.releases("--tf", help="The branches to search, and any wheel of your own. [the claimed]")
@options.steps("--step", "NAME", help="The step to follow. [the one claimed or known to fail]")
@options.devices
@options.variant
@options.out("results")
@options.machine
@options.as_json
def command(
    names: tuple[str, ...],
    tf: tuple[Term, ...],
    steps: tuple[str, ...],
    devices: tuple[str, ...],
    variant: dict[str, list[str]],
    out: Path | None,
    backend: str | None,
    jobs: int | None,
    no_cache: bool,
    as_json: bool,
) -> Exit:
    """Find the first bad and the first fixed release on each branch.

    Without a CASE, takes every case that claims a fix.
    """
    from harness.analysis import backports, probing, search
    from harness.config.discovery import load_cases
    from harness.files import shown
    from harness.model.outcomes import Outcome
    from harness.report.backports import print_ledger
    from harness.report.progress import open_progress
    from harness.report.text import open_console
    from harness.results.folder import check_writable
    from harness.results.ledger import LEDGER, Status, read_ledger, update_ledger
    from harness.run.session import Machine, open_session

    project = options.current_project()
    cases = [case for case in load_cases(names or [project.cases], project) if names or case.fix]
    if not cases:
        raise BadInput(Problem("no case claims a fix", "Name a case, and the branches with --tf."))
    subjects = probing.subjects(cases, options.one_device(project, devices), steps, variant)
    ledger = options.out_folder(out, project, "") / LEDGER
    read_ledger(ledger)  # a damaged one is refused now, not after an hour
    machine = Machine(backend, jobs, reuse=not no_cache)
    with open_progress() as progress, open_session(project, machine, progress) as session:
        published = session.environments.catalogue.releases(nightlies=False)
        lines = {
            case.id: backports.branch_lines(
                session.environments.resolve(tf or _claimed(case), everything=True), published
            )
            for case in cases
        }
        check_writable(ledger.parent)
        for subject in subjects:
            subject.releases = [r for line in lines[subject.case.id].values() for r in line]
        probing.search(session, subjects, lambda s: backports.next_probes(s, lines[s.case.id]))
        entries = [entry for s in subjects for entry in backports.entries(s, lines[s.case.id])]

        # Part of a branch, or a build of one's own, is not what the branch did.
        whole = search.lines([release for release in published if not release.yanked])
        kept = [
            entry
            for entry in entries
            if lines[entry.case][entry.branch] == whole.get(entry.branch)
            and entry.status is not Status.NOT_MEASURED
        ]
        if kept:
            update_ledger(ledger, kept)
            progress.note(f"Ledger: {shown(ledger)}")

    if as_json:
        click.echo(
            json.dumps([e.model_dump(mode="json", by_alias=True) for e in entries], indent=2)
        )
    else:
        print_ledger(open_console(), entries)
    if any(entry.contradicted for entry in entries):
        return Exit.SURPRISE
    unmeasured = [entry for entry in entries if entry.status is Status.NOT_MEASURED]
    faults = [o for entry in unmeasured for o in entry.measured if o.outcome is Outcome.BROKEN]
    own = [o for e in entries for o in e.measured if "+" in o.release and not o.outcome.measured]
    return Exit.FAULT if faults or own or len(unmeasured) == len(entries) else Exit.OK


def _claimed(case: Case) -> Sequence[Term]:
    from harness.model.versions import parse_terms

    if not (case.fix and case.fix.pulls):
        hint = "Name the branches to search, as in --tf 2.5..2.9."
        raise BadInput(Problem(f"{case.id} claims no fix", hint))
    return parse_terms(case.fix.pulls)
