"""Find every release at which a step's outcome changes."""

from collections.abc import Callable, Sequence

from tfmatrix.commands.search.lines import (
    Probes,
    by_branch,
    changes,
    joined,
    measured,
    probes_along,
)
from tfmatrix.commands.search.probing import Along, Search, run_searches
from tfmatrix.errors import BadInput, Exit, Problem
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.versions import RuntimeTerms, Term
from tfmatrix.results.changes import Boundary
from tfmatrix.results.ledger import Observation
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.subjects import RUNTIMES, Subject


def bisect(
    find: Callable[[Planner, Executor], Sequence[Search]],
    tf: Sequence[Term],
    runtimes: RuntimeTerms,
    steps: Sequence[str],
    project: Project,
    machine: Machine,
    progress: Progress,
) -> Sequence[Search]:
    """Make the searches, and fill in what each has seen."""
    with open_run(project, machine, progress) as (planner, executor):
        wanted = find(planner, executor)
        asked = planner.runtimes.resolve(runtimes, everything=True)
        moving = [name for name, releases in asked.items() if len(releases) > 1]
        readers = planner.resolve(tf, everything=not moving)
        if moving and (len(moving) > 1 or len(readers) > 1):
            hint = "Name one release of TensorFlow, or one of each runtime."
            raise BadInput(Problem("bisect follows one line of releases at a time", hint))
        for search in wanted:
            search.lines = by_branch(asked[moving[0]] if moving else readers)
            search.runtimes = {name: found for name, found in asked.items() if name not in moving}
            search.along = Along(RUNTIMES[moving[0]], readers[0]) if moving else None
            for name in asked:
                search.steps = _steps_on(search, RUNTIMES[name], steps, name in moving)
        run_searches(planner, executor, wanted, next_probes)
    return wanted


def _steps_on(
    search: Search, runtime: Subject, asked: Sequence[str], moving: bool
) -> tuple[str, ...]:
    """Along a runtime, only the steps that run on it can change."""
    own = tuple(
        name
        for name in asked or search.case.steps
        if STEPS[name].runtime == runtime
        if not search.variant.toolchain_named(name)
    )
    if not own:
        hint = "A case that names a toolchain keeps that one."
        raise BadInput(Problem(f"no such step of {search.name} runs on {runtime.title}", hint))
    return own if moving else search.steps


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
