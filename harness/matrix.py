"""The main job."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from harness.config.discovery import load_cases
from harness.errors import BadInput, Problem, suggest
from harness.model.plan import Cell
from harness.model.progress import Progress
from harness.model.project import Device, Profile, Project
from harness.model.records import CellRecord
from harness.model.release import Release
from harness.model.versions import Term
from harness.results.folder import MATRIX, check_writable, read_matrix, write_results
from harness.results.ledger import read_ledger
from harness.results.plans import PLAN, Plan, freeze, read_plan, write_plan
from harness.results.resume import Earlier
from harness.results.stored import Matrix, ShardInfo
from harness.run.frozen import thaw
from harness.run.planner import Axes, united
from harness.run.rules import RULES
from harness.run.session import Machine, Session, open_session
from harness.run.shards import Costs, split


@dataclass(frozen=True)
class Request:
    """A command line. What it leaves out comes from the profile."""

    project: Project
    cases: Sequence[str] = ()
    profile: str | None = None
    tf: Sequence[Term] = ()
    writers: Sequence[Term] = ()
    vias: Sequence[Term] = ()
    devices: Sequence[str] = ()
    steps: Sequence[str] = ()
    variant: Mapping[str, Sequence[str]] = field(default_factory=dict)
    all_releases: bool = False
    machine: Machine = field(default_factory=Machine)
    #: Which shard, from 1, and of how many.
    shard: tuple[int, int] | None = None
    #: A frozen plan, which stands in for the profile and all that selects.
    plan: Path | None = None
    costs: Path | None = None
    #: Results whose measurements stand for the cells that have not changed.
    resume: Path | None = None


class Planned(NamedTuple):
    session: Session
    cells: list[Cell]
    #: The whole of which `cells` is a shard, if it is one.
    plan: Plan | None


def run_matrix(request: Request, out: Path, progress: Progress) -> Matrix:
    with planned(request, progress) as (session, cells, plan):
        check_writable(out)
        earlier = Earlier(request.resume) if request.resume else None
        kept = _standing(earlier, cells, session) if earlier else {}
        measured = session.execute([cell for cell in cells if cell.id not in kept])
        collected = session.collect(cells, kept | measured)
        if earlier and kept:
            earlier.credit(collected)
        if plan:
            index = request.shard[0] if request.shard else None
            shard = ShardInfo(plan=plan.id, index=index, count=plan.shards)
            collected.matrix = collected.matrix.model_copy(update={"shard": shard})
            write_plan(out / PLAN, plan)
        write_results(out, collected)
    return collected.matrix


def _standing(earlier: Earlier, cells: Sequence[Cell], session: Session) -> dict[str, CellRecord]:
    why = earlier.why_unusable(RULES, session.environments.backend_name)
    kept = {} if why else earlier.records(cells, session.identities)
    count = f"{len(kept)} of {len(cells)} cells stand as they were measured before"
    session.progress.note(f"{count}: {why}." if why else f"{count}.")
    return kept


@contextlib.contextmanager
def planned(request: Request, progress: Progress) -> Iterator[Planned]:
    """Every file is checked before the index is asked, and that before anything is installed."""
    if request.plan:
        with _following(read_plan(request.plan), request, progress) as found:
            yield found
        return
    project, profile = request.project, _profile(request)
    included = [] if request.cases else [project.profiles[name] for name in profile.include]
    parts = [(p, load_cases(request.cases or p.cases, project)) for p in (profile, *included)]
    find_devices(project, request.devices)
    machine = replace(request.machine, backend=request.machine.backend or profile.backend)
    with open_session(project, machine, progress) as session:
        plans = [session.plan(cases, find_axes(request, part, session)) for part, cases in parts]
        cells, plan = united(*plans), None
        if not cells:
            cause = "nothing is selected: no case has the steps and variants asked for"
            raise BadInput(Problem(cause))
        if request.shard:
            index, count = request.shard
            places = split(cells, count, _costs(request))
            plan = freeze(
                cells, places, count, session.environments.backend_name, session.identities
            )
            cells = [cell for cell, place in zip(cells, places, strict=True) if place == index]
        yield Planned(session, cells, plan)


@contextlib.contextmanager
def _following(plan: Plan, request: Request, progress: Progress) -> Iterator[Planned]:
    index, count = request.shard or (None, plan.shards)
    if count != plan.shards:
        hint = f"Write --shard {index}/{plan.shards}."
        raise BadInput(Problem(f"the plan has {plan.shards} shards, not {count}", hint))
    wanted = [cell for cell in plan.cells if index in (None, cell.shard)]
    machine = replace(request.machine, backend=plan.backend)
    with open_session(request.project, machine, progress) as session:
        cells = thaw(
            plan, wanted, request.project, session.environments.resolve, session.identities
        )
        yield Planned(session, cells, plan)


def _costs(request: Request) -> Costs:
    """Never from the cache: every machine must arrive at the same split."""
    path = request.costs or request.project.root / "results" / MATRIX
    return Costs(read_matrix(path).cells if path.exists() else ())


def find_devices(project: Project, names: Sequence[str]) -> list[Device]:
    for name in names:
        if name not in project.devices:
            raise BadInput(Problem(f"unknown device '{name}'", suggest(name, project.devices)))
    return [project.devices[name] for name in dict.fromkeys(names)]


def _profile(request: Request) -> Profile:
    profiles = request.project.profiles
    name = request.profile or request.project.default_profile
    if name not in profiles:
        raise BadInput(Problem(f"unknown profile '{name}'", suggest(name, profiles)))
    return profiles[name]


def find_axes(request: Request, profile: Profile, session: Session) -> Axes:
    devices = find_devices(request.project, request.devices or profile.devices)
    everything = request.all_releases or profile.all_releases
    resolve = session.environments.resolve
    readers = resolve(request.tf or profile.tf, everything)
    if profile.ledger and not request.tf:
        readers = sorted({*readers, *_around_backports(profile.ledger, session)})
    writers = resolve(request.writers or profile.writers, everything)
    if profile.all_pairs and not request.writers:
        writers = sorted({*writers, *readers})
    vias = resolve(request.vias, everything)
    return Axes(readers, devices, writers, vias, request.steps or profile.steps, request.variant)


def _around_backports(ledger: Path, session: Session) -> list[Release]:
    """A table of each branch's newest patch would hide every backport."""
    sides = {name for entry in read_ledger(ledger).entries for name in entry.sides}
    published = session.environments.catalogue.releases(nightlies=False)
    return [release for release in published if str(release) in sides]
