"""Find backports that nobody has claimed, and patches that broke something, from branches' ends."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from packaging.version import Version

from tfmatrix.commands.search.lines import Lines
from tfmatrix.commands.search.probing import Search
from tfmatrix.errors import Fault
from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.versions import branch_name
from tfmatrix.results.stored import CellResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Axes, Planner
from tfmatrix.words import counted


def discover(
    planner: Planner, executor: Executor, candidates: Sequence[Search], lines: Lines
) -> tuple[list[Search], Fault | None]:
    """Keep the variants that differ between a branch's ends. Also say if some are not known."""
    ends = sorted({line[end] for line in lines.values() if len(line) > 1 for end in (0, -1)})
    plan = [
        cell
        for one in candidates
        for cell in planner.plan(
            [replace(one.case, variants=(one.variant,))], Axes(ends, [one.device], steps=one.steps)
        )
    ]
    cells = executor.collect(plan, executor.execute_all(plan)).matrix.cells
    steps = changed_steps(cells)
    kept = [replace(one, steps=steps[one.name]) for one in candidates if one.name in steps]
    lost = [cell for cell in cells if any(s.verdict is Verdict.UNRESOLVED for s in cell.steps)]
    if not lost:
        return kept, None
    cause = f"{counted(len(lost), 'cell')} could not be measured, so a backport may be missing"
    return kept, Fault(cause, f"To see why, run `{lost[0].rerun}`.")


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
