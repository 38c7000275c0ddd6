"""Tell from the ends of branches which steps changed within them. Pure."""

from collections import defaultdict
from collections.abc import Iterable

from packaging.version import Version

from tfmatrix.model.versions import branch_name
from tfmatrix.results.stored import CellResult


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
