"""Find every release at which a step's outcome changes."""

from collections.abc import Sequence

from tfmatrix.errors import Exit
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.changes import Boundary
from tfmatrix.results.ledger import Observation
from tfmatrix.search.releases.lines import Probes, changes, joined, measured, probes_along
from tfmatrix.search.releases.probing import Search


def _state(observation: Observation) -> Outcome:
    return observation.outcome


def next_probes(search: Search) -> Probes:
    return joined(
        probes_along(search.usable(line, step), search.seen_of(step), _state, search.confirmed)
        for line in search.lines.values()
        for step in search.steps
    )


def exit_code(followed: Sequence[Search]) -> Exit:
    """It is a fault if no release says anything of a step."""
    told = (search.usable(list(search.seen), step) for search in followed for step in search.steps)
    return Exit.OK if all(told) else Exit.FAULT


def boundaries(search: Search) -> list[Boundary]:
    """The changes of each step in turn."""
    return [boundary for step in search.steps for boundary in _boundaries_of(search, step)]


def _boundaries_of(search: Search, step: str) -> list[Boundary]:
    seen, in_order = search.seen_of(step), search.releases
    line_of = {release: line for line in search.lines.values() for release in line}
    found = []
    for before, after in changes(measured(in_order, seen), seen, _state):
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
            "step": step,
            "kind": kind,
            "runtime": search.along.runtime.name if search.along else None,
            "stepped_over": list(map(str, between)),
            "message": seen[after].message or seen[before].message,
        }
        found.append(Boundary.model_validate(fields))
    return found
