"""Find backports that nobody has claimed, and patches that broke something, from branches' ends."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from tfmatrix.commands.search.backports import branch_lines
from tfmatrix.commands.search.probing import Search
from tfmatrix.errors import Fault
from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.versions import Term, branch_name
from tfmatrix.results.folder import check_writable
from tfmatrix.results.ledger import read_ledger
from tfmatrix.results.stored import CellResult
from tfmatrix.run.executor import open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.words import counted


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


def changed_steps(cells: Iterable[CellResult]) -> dict[str, tuple[str, ...]]:
    """By variant, the steps that pass on one release of a branch and fail on another."""
    seen: dict[tuple[str, str, str], set[bool]] = defaultdict(set)
    for cell in cells:
        for step in (step for step in cell.steps if step.outcome.measured):
            seen[cell.name, step.step, branch_name(Version(cell.reader))].add(step.outcome.failed)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for (name, step_name, _), states in seen.items():
        if len(states) > 1:
            found[name][step_name] = None
    return {name: tuple(steps) for name, steps in found.items()}
