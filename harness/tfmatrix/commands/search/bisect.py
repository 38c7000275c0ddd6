"""Find every release at which a step's outcome changes."""

from collections.abc import Sequence

from tfmatrix.commands.search.lines import (
    Probes,
    by_branch,
    changes,
    measured,
    probes_along,
)
from tfmatrix.commands.search.probing import Search, run_searches
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.versions import Term
from tfmatrix.results.changes import Boundary
from tfmatrix.results.ledger import Observation
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine


def bisect(
    wanted: Sequence[Search],
    tf: Sequence[Term],
    project: Project,
    machine: Machine,
    progress: Progress,
) -> None:
    """Fill in what each search has seen."""
    with open_run(project, machine, progress) as (planner, executor):
        lines = by_branch(planner.resolve(tf, everything=True))
        for search in wanted:
            search.lines = lines
        run_searches(planner, executor, wanted, next_probes)


def _state(observation: Observation) -> tuple[str | None, Outcome]:
    return observation.step, observation.outcome


def next_probes(search: Search) -> Probes:
    return {
        release: repeats
        for line in search.lines.values()
        for release, repeats in probes_along(line, search.seen, _state, search.confirmed).items()
    }


def boundaries(search: Search) -> list[Boundary]:
    seen, in_order = search.seen, search.releases
    line_of = {release: line for line in search.lines.values() for release in line}
    found = []
    for before, after in changes(in_order, seen, _state):
        if line_of[before] is line_of[after]:
            kind = "on_branch"
        else:
            start = measured(line_of[before], seen)[0]
            late = _state(seen[start]) == _state(seen[after])
            kind = "late_change" if late else "between_branches"
        between = in_order[in_order.index(before) + 1 : in_order.index(after)]
        fields = {
            "before": str(before),
            "after": str(after),
            "from": seen[before].outcome,
            "to": seen[after].outcome,
            "case": search.case.id,
            "variant": search.variant.labels,
            "step": seen[after].step or seen[before].step,
            "kind": kind,
            "stepped_over": list(map(str, between)),
            "message": seen[after].message or seen[before].message,
        }
        found.append(Boundary.model_validate(fields))
    return found
