"""Every release at which a step's outcome changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from harness.analysis import search
from harness.analysis.probing import Subject
from harness.analysis.search import Probes
from harness.model.outcomes import Outcome
from harness.model.release import Release
from harness.results.changes import Boundary
from harness.results.ledger import Observation

Lines = Mapping[str, Sequence[Release]]


def _state(observation: Observation) -> tuple[str | None, Outcome]:
    return observation.step, observation.outcome


def next_probes(subject: Subject, lines: Lines) -> Probes:
    return {
        release: repeats
        for line in lines.values()
        for release, repeats in search.next_probes(
            line, subject.seen, _state, subject.confirmed
        ).items()
    }


def boundaries(subject: Subject, lines: Lines) -> list[Boundary]:
    seen = subject.seen
    in_order = [release for line in lines.values() for release in line]
    line_of = {release: line for line in lines.values() for release in line}
    found = []
    for before, after in search.boundaries(in_order, seen, _state):
        if line_of[before] is line_of[after]:
            kind = "on_branch"
        else:
            start = search.measured(line_of[before], seen)[0]
            late = _state(seen[start]) == _state(seen[after])
            kind = "late_change" if late else "between_branches"
        between = in_order[in_order.index(before) + 1 : in_order.index(after)]
        fields = {
            "before": str(before),
            "after": str(after),
            "from": seen[before].outcome,
            "to": seen[after].outcome,
            "case": subject.case.id,
            "variant": subject.variant.labels,
            "step": seen[after].step or seen[before].step,
            "kind": kind,
            "stepped_over": list(map(str, between)),
            "message": seen[after].message or seen[before].message,
        }
        found.append(Boundary.model_validate(fields))
    return found
