"""Measure one variant of a case on whichever releases a search asks for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tfmatrix.errors import BadInput, Problem, suggest
from tfmatrix.model.case import Case, Variant, variant_name
from tfmatrix.model.causes import Kind
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import REPEATS, Cell
from tfmatrix.model.project import Device
from tfmatrix.model.release import Release, ReleaseLine, RuntimeRelease
from tfmatrix.results.ledger import Observation
from tfmatrix.results.stored import StepResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Axes, Planner, chosen
from tfmatrix.run.runtimes import RuntimeAxes
from tfmatrix.search.releases.lines import Lines, Probes, Seen


class Along(NamedTuple):
    """A search that follows a runtime's releases, with one reader."""

    runtime: ReleaseLine
    reader: Release
    releases: Mapping[Release, RuntimeRelease]


@dataclass
class Search:
    """One variant of a case that is followed across releases, and what has been seen of it."""

    case: Case
    variant: Variant
    device: Device
    steps: tuple[str, ...]
    #: The releases that it may try, by branch. One of them gives an existing model its reference.
    lines: Lines = field(default_factory=dict)
    #: For each release that was tried, what each of the steps did.
    seen: dict[Release, Mapping[str, Observation]] = field(default_factory=dict)
    confirmed: set[Release] = field(default_factory=set)
    #: The runtimes that stay the same, each with its one release.
    runtimes: RuntimeAxes = field(default_factory=dict)
    along: Along | None = None

    @property
    def name(self) -> str:
        return variant_name(self.case.id, self.variant.labels)

    @property
    def releases(self) -> list[Release]:
        return [release for line in self.lines.values() for release in line]

    def seen_of(self, step: str) -> Seen:
        return {release: self.seen[release][step] for release in sorted(self.seen)}

    def usable(self, line: Sequence[Release], step: str) -> list[Release]:
        """The releases of a line, without those that say nothing of a step.

        A step that was skipped while others ran is in a state like any other. Stepping over it
        would build every release that skips it.
        """

        def informs(steps: Mapping[str, Observation]) -> bool:
            ran = any(one.outcome.measured for one in steps.values())
            return ran and steps[step].outcome is not Outcome.BROKEN

        return [r for r in line if r not in self.seen or informs(self.seen[r])]


def searches(
    cases: Sequence[Case], device: Device, steps: Sequence[str], wanted: Mapping[str, Sequence[str]]
) -> list[Search]:
    found = [
        Search(case, variant, device, _tracked_steps(case, steps))
        for case in cases
        for variant in case.variants
        if chosen(variant, wanted)
    ]
    if not found:
        raise BadInput(Problem("nothing is selected: no case has the variants asked for"))
    return found


def _tracked_steps(case: Case, asked: Sequence[str]) -> tuple[str, ...]:
    """Choose the steps to follow: those asked for, claimed fixed, known to fail, or all."""
    for step in asked:
        if step not in case.steps:
            raise BadInput(Problem(f"{case.id} has no step '{step}'", suggest(step, case.steps)))
    claimed = [case.fix.step] if case.fix and case.fix.step else []
    known = [step for expectation in case.expectations for step in expectation.steps]
    return tuple(step for step in case.steps if step in (asked or claimed or known or case.steps))


def run_searches(
    planner: Planner,
    executor: Executor,
    everyone: Sequence[Search],
    ask: Callable[[Search], Probes],
) -> None:
    """Measure in rounds, so that the branches are searched side by side on all the cores."""
    while round_ := list(_next_round(planner, everyone, ask)):
        plan = [cell for *_, cell in round_]
        results = executor.collect(plan, executor.execute_all(plan)).matrix.cells
        for (search, release, cell), result in zip(round_, results, strict=True):
            search.seen[release] = {
                one.step: _observe(one, release) for one in result.steps if one.step in search.steps
            }
            if cell.repeats >= REPEATS:
                search.confirmed.add(release)


def _next_round(
    planner: Planner, everyone: Sequence[Search], ask: Callable[[Search], Probes]
) -> Iterator[tuple[Search, Release, Cell]]:
    for search in everyone:
        case = replace(search.case, variants=(search.variant,))
        for release, repeats in ask(search).items():
            axes = Axes(
                [release],
                [search.device],
                steps=search.steps,
                repeats=repeats,
                references=search.releases,
            )
            axes = replace(axes, runtimes=search.runtimes)
            if search.along:
                runtimes = {
                    **search.runtimes,
                    search.along.runtime.name: [search.along.releases[release]],
                }
                axes = replace(
                    axes, readers=[search.along.reader], references=(), runtimes=runtimes
                )
            # A search goes wherever it must, so a step is not kept to its usual readers.
            yield search, release, planner.plan([replace(case, step_readers={})], axes)[0]


def _observe(step: StepResult, release: Release) -> Observation:
    return Observation(
        release=str(release),
        outcome=step.outcome,
        step=None if step.outcome is Outcome.OK else step.step,
        counts=step.counts or {step.outcome: 1},
        message=step.message,
        intended=step.kind is Kind.INTENDED or None,
    )
