"""The job of `backports`: search branches for a fix, and keep the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import shown
from tfmatrix.model.case import Case
from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.versions import RuntimeTerms, Term, parse_terms
from tfmatrix.results.folder import check_writable
from tfmatrix.results.ledger import Entry, Status, read_ledger, update_ledger
from tfmatrix.run.executor import open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.search.releases.backports import branch_lines, entries, next_probes
from tfmatrix.search.releases.discovery import changed_steps
from tfmatrix.search.releases.following import follow
from tfmatrix.search.releases.lines import by_branch
from tfmatrix.search.releases.probing import Search, run_searches
from tfmatrix.words import counted


def find_backports(
    wanted: Sequence[Search],
    tf: Sequence[Term],
    ledger: Path,
    project: Project,
    machine: Machine,
    progress: Progress,
    runtimes: RuntimeTerms | None = None,
) -> list[Entry]:
    """Search the branches, and put those that were measured whole into the ledger."""
    read_ledger(ledger)  # a damaged one is refused now, and not after an hour
    with open_run(project, machine, progress) as (planner, executor):
        published = planner.published()
        for search in wanted:
            follow(search, tf or _claimed_branches(search.case), runtimes or {}, (), planner)
            if not search.along:
                search.lines = branch_lines(search.releases, published)
        check_writable(ledger.parent)
        run_searches(planner, executor, wanted, next_probes)
    found = [(search, entry) for search in wanted for entry in entries(search)]
    # Part of a branch, a build of one's own or another runtime is not what the branch did.
    whole = by_branch([release for release in published if not release.yanked])
    kept = [
        entry
        for search, entry in found
        if search.lines[entry.branch] == whole.get(entry.branch)
        and entry.status is not Status.NOT_MEASURED
        and not runtimes
    ]
    if kept:
        update_ledger(ledger, kept)
        progress.note(f"Ledger: {shown(ledger)}")
    return [entry for _, entry in found]


def _claimed_branches(case: Case) -> Sequence[Term]:
    if not (case.fix and case.fix.pulls):
        hint = "Name the branches to search, as in --tf 2.5..2.9."
        raise BadInput(Problem(f"{case.id} claims no fix", hint))
    return parse_terms(case.fix.pulls)


class Discovered(NamedTuple):
    """The variants that differ between a branch's ends, each with the steps that do."""

    changed: list[Search]
    #: Says that some ends could not be measured, so that more may have changed.
    fault: Fault | None


def discover(
    candidates: Sequence[Search],
    steps: Sequence[str],
    tf: Sequence[Term],
    ledger: Path,
    project: Project,
    machine: Machine,
    progress: Progress,
) -> Discovered:
    """Run the named steps, or all of each case's, on the first and last release of each branch."""
    read_ledger(ledger)  # a damaged one is refused now, and not after an hour
    with open_run(project, machine, progress) as (planner, executor):
        lines = branch_lines(planner.resolve(tf, everything=True), planner.published()).values()
        check_writable(ledger.parent)
        ends = sorted({line[end] for line in lines if len(line) > 1 for end in (0, -1)})
        plan = [
            cell
            for one in candidates
            for cell in planner.plan(
                [replace(one.case, variants=(one.variant,))],
                Axes(ends, [one.device], steps=one.steps if steps else ()),
            )
        ]
        cells = executor.collect(plan, executor.execute_all(plan)).matrix.cells
    found = changed_steps(cells)
    changed = [replace(one, steps=found[one.name]) for one in candidates if one.name in found]
    progress.note(f"{counted(len(changed), 'variant')} changed within a branch.")
    lost = [cell for cell in cells if any(s.verdict is Verdict.UNRESOLVED for s in cell.steps)]
    if not lost:
        return Discovered(changed, None)
    cause = f"{counted(len(lost), 'cell')} could not be measured, so a backport may be missing"
    return Discovered(changed, Fault(cause, f"To see why, run `{lost[0].rerun}`."))
