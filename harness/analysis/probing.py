"""Measure one variant of a case on whichever releases a search asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.analysis.search import REPEATS, Probes
from harness.errors import BadInput, Problem, suggest
from harness.model.case import Case, Variant, variant_name
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.project import Device
from harness.model.release import Release
from harness.results.ledger import Observation
from harness.results.stored import CellResult
from harness.run.planner import Axes, chosen
from harness.run.session import Session


@dataclass
class Subject:
    case: Case
    variant: Variant
    device: Device
    steps: tuple[str, ...]
    #: All that the search may try, of which one gives an existing model its reference.
    releases: Sequence[Release] = ()
    seen: dict[Release, Observation] = field(default_factory=dict)
    confirmed: set[Release] = field(default_factory=set)

    @property
    def name(self) -> str:
        return variant_name(self.case.id, self.variant.labels)


def subjects(
    cases: Sequence[Case], device: Device, steps: Sequence[str], wanted: Mapping[str, Sequence[str]]
) -> list[Subject]:
    found = [
        Subject(case, variant, device, _tracked_steps(case, steps))
        for case in cases
        for variant in case.variants
        if chosen(variant, wanted)
    ]
    if not found:
        raise BadInput(Problem("nothing is selected: no case has the variants asked for"))
    return found


def _tracked_steps(case: Case, asked: Sequence[str]) -> tuple[str, ...]:
    """Those asked for; else the one that is claimed fixed; else those known to fail; else all."""
    for step in asked:
        if step not in case.steps:
            raise BadInput(Problem(f"{case.id} has no step '{step}'", suggest(step, case.steps)))
    claimed = [case.fix.step] if case.fix and case.fix.step else []
    known = [step for expectation in case.expectations for step in expectation.steps]
    return tuple(step for step in case.steps if step in (asked or claimed or known or case.steps))


def search(session: Session, everyone: Sequence[Subject], ask: Callable[[Subject], Probes]) -> None:
    """Round by round, so that the branches are searched side by side on all the cores."""
    while round_ := list(_next_round(session, everyone, ask)):
        plan = [cell for _, cell in round_]
        results = session.collect(plan, session.execute_all(plan)).matrix.cells
        for (subject, cell), result in zip(round_, results, strict=True):
            subject.seen[cell.reader] = _observe(result, subject.steps)
            if cell.repeats >= REPEATS:
                subject.confirmed.add(cell.reader)


def _next_round(
    session: Session, everyone: Sequence[Subject], ask: Callable[[Subject], Probes]
) -> Iterator[tuple[Subject, Cell]]:
    for subject in everyone:
        case = replace(subject.case, variants=(subject.variant,))
        for release, repeats in ask(subject).items():
            axes = Axes(
                [release],
                [subject.device],
                steps=subject.steps,
                repeats=repeats,
                references=subject.releases,
            )
            # A search goes wherever it must, so a step is not kept to its usual readers.
            yield subject, session.plan([replace(case, step_readers={})], axes)[0]


def _observe(cell: CellResult, tracked: Sequence[str]) -> Observation:
    def weight(outcome: Outcome) -> int:
        if outcome is Outcome.BROKEN:
            return 2
        return 3 if outcome.failed else int(outcome is Outcome.OK)

    step = max((s for s in cell.steps if s.step in tracked), key=lambda s: weight(s.outcome))
    return Observation(
        release=cell.reader,
        outcome=step.outcome,
        step=None if step.outcome is Outcome.OK else step.step,
        counts=step.counts or {step.outcome: 1},
        message=step.message,
    )
