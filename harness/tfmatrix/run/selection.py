"""Select the cells that a command line and its profile ask for."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem, suggest
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import REPEATS, Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Profile, Project
from tfmatrix.model.release import KERAS_LINES, Release
from tfmatrix.model.versions import RuntimeTerms, Term, branch_name
from tfmatrix.results.folder import matrix_file, read_matrix
from tfmatrix.results.ledger import Status, read_ledger
from tfmatrix.results.plans import Plan, freeze, read_plan
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.frozen import cells_from_plan
from tfmatrix.run.planner import Axes, Planner, merge_plans
from tfmatrix.run.runner import Machine
from tfmatrix.run.shards import Costs, split
from tfmatrix.steps.registry import STEPS


@dataclass(frozen=True)
class Request:
    """A command line. What it leaves out comes from the profile."""

    project: Project
    cases: Sequence[str] = ()
    profile: str | None = None
    tf: Sequence[Term] = ()
    writers: Sequence[Term] = ()
    vias: Sequence[Term] = ()
    runtimes: RuntimeTerms = field(default_factory=dict)
    devices: Sequence[str] = ()
    steps: Sequence[str] = ()
    variant: Mapping[str, Sequence[str]] = field(default_factory=dict)
    all_releases: bool = False
    machine: Machine = field(default_factory=Machine)
    #: Which shard, from 1, and of how many.
    shard: tuple[int, int] | None = None
    #: A frozen plan, which replaces the profile and all that selects.
    plan: Path | None = None
    costs: Path | None = None
    #: Results from which the cells that have not changed are reused.
    resume: Path | None = None


class Planned(NamedTuple):
    """The cells that a request selects, and the executor that can measure them."""

    executor: Executor
    cells: list[Cell]
    #: The whole of which `cells` is a shard, if it is one.
    plan: Plan | None


@contextlib.contextmanager
def planned(request: Request, progress: Progress) -> Iterator[Planned]:
    """The cells that a run measures: those of its plan, of its shard, or all that it selects."""
    if request.plan:
        with _following(read_plan(request.plan), request, progress) as found:
            yield found
        return
    with selected(request, progress) as (executor, cells):
        own, plan = cells, None
        if request.shard:
            index, count = request.shard
            assigned = split(cells, count, read_costs(request))
            plan = freeze(cells, assigned, count, executor.backend, executor.identities)
            own = [cell for cell, shard in zip(cells, assigned, strict=True) if shard == index]
        yield Planned(executor, own, plan)


@contextlib.contextmanager
def selected(request: Request, progress: Progress) -> Iterator[tuple[Executor, list[Cell]]]:
    """The cells that a request selects. Every file is checked before the index is asked."""
    project, profile = request.project, _profile(request)
    included = [] if request.cases else project.included(profile)
    parts = [(p, load_cases(request.cases or p.cases, project)) for p in (profile, *included)]
    for name in request.devices:
        project.device(name)
    machine = replace(request.machine, backend=request.machine.backend or profile.backend)
    with open_run(project, machine, progress) as (planner, executor):
        plans = [planner.plan(cases, find_axes(request, part, planner)) for part, cases in parts]
        cells = merge_plans(*plans)
        if profile.ledger:
            cells = _repeating_flakes(cells, profile.ledger)
        if not cells:
            cause = "nothing is selected: no case has the steps and variants asked for"
            raise BadInput(Problem(cause))
        for name in request.runtimes.keys() - {k for c in cells for k in c.asked}:
            steps = [n for n, step in STEPS.items() if step.line and step.line.name == name]
            hint = (
                f"Its steps are {', '.join(steps)}. A case that names a toolchain keeps that one."
            )
            if name in KERAS_LINES:
                hint = "It needs TensorFlow 2.16 or later. A model that exists has no writer."
            raise BadInput(Problem(f"no selected case runs on the runtime '{name}'", hint))
        yield executor, cells


@contextlib.contextmanager
def _following(plan: Plan, request: Request, progress: Progress) -> Iterator[Planned]:
    index, count = request.shard or (None, plan.shards)
    if count != plan.shards:
        hint = f"Write --shard {index}/{plan.shards}."
        raise BadInput(Problem(f"the plan has {plan.shards} shards, not {count}", hint))
    wanted = [cell for cell in plan.cells if index in (None, cell.shard)]
    machine = replace(request.machine, backend=plan.backend)
    with open_run(request.project, machine, progress) as (planner, executor):
        cells = cells_from_plan(plan, wanted, planner, executor.identities)
        yield Planned(executor, cells, plan)


def read_costs(request: Request) -> Costs:
    """Read the times of a stored run. The cache would give each machine another split."""
    path = request.costs or matrix_file(request.project.root / "results")
    return Costs(read_matrix(path).cells if path.exists() else ())


def _profile(request: Request) -> Profile:
    profiles = request.project.profiles
    name = request.profile or request.project.default_profile
    if name not in profiles:
        raise BadInput(Problem(f"unknown profile '{name}'", suggest(name, profiles)))
    return profiles[name]


def find_axes(request: Request, profile: Profile, planner: Planner) -> Axes:
    devices = list(map(request.project.device, dict.fromkeys(request.devices or profile.devices)))
    everything = request.all_releases or profile.all_releases
    resolve = planner.resolve
    readers = resolve(request.tf or profile.tf, everything)
    if profile.ledger and not request.tf:
        readers = sorted({*readers, *_around_backports(profile.ledger, planner)})
    writers = resolve(request.writers or profile.writers, everything)
    if profile.all_pairs and not request.writers:
        writers = sorted({*writers, *readers})
    vias = resolve(request.vias, everything)
    runtimes = planner.runtimes.resolve({**profile.runtime, **request.runtimes}, everything)
    steps = request.steps or profile.steps
    return Axes(readers, devices, writers, vias, steps, request.variant, runtimes=runtimes)


def _repeating_flakes(cells: Sequence[Cell], ledger: Path) -> list[Cell]:
    """A case that fails only at times on a branch must not pass there by luck.

    That is the ledger's own case, and any other that expects a flake on the same branch.
    """
    flaky = {
        (entry.name, entry.branch)
        for entry in read_ledger(ledger).entries
        if entry.status is Status.FLAKY or any(o.outcome is Outcome.FLAKY for o in entry.measured)
    }
    branches = {branch for _, branch in flaky}

    def doubtful(cell: Cell) -> bool:
        name = variant_name(cell.case.id, cell.labels)
        flakes = [one for one in cell.case.expectations if one.outcome is Outcome.FLAKY]
        return any(
            (name, branch) in flaky or any(release.version in one.tf for one in flakes)
            for release in cell.releases
            if (branch := branch_name(release.version)) in branches
        )

    return [replace(c, repeats=max(c.repeats, REPEATS)) if doubtful(c) else c for c in cells]


def _around_backports(ledger: Path, planner: Planner) -> list[Release]:
    """The releases on both sides of each fix, which a branch's newest patch would hide."""
    sides = {name for entry in read_ledger(ledger).entries for name in entry.sides}
    return [release for release in planner.published() if str(release) in sides]
