"""Make cells from cases, releases and devices."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tfmatrix.config.beside import MAX_BYTES, MAX_FILES
from tfmatrix.envs.environments import Environments
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.case import Case, Export, Variant, label_text
from tfmatrix.model.outcomes import RESAVE, SAVE
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Device, Limits, Project
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Span, Term
from tfmatrix.run.reference import Reference
from tfmatrix.run.runtimes import RuntimeAxes, Runtimes
from tfmatrix.steps.registry import STEPS


@dataclass(frozen=True)
class Axes:
    """The releases, devices, steps and variants that cases are multiplied by."""

    readers: Sequence[Release]
    devices: Sequence[Device]
    #: With none, each reader reads its own model.
    writers: Sequence[Release] = ()
    vias: Sequence[Release] = ()
    #: With none, each case's own.
    steps: Sequence[str] = ()
    variant: Mapping[str, Sequence[str]] = field(default_factory=dict)
    repeats: int = 1
    #: The releases that cases name under `written_by`.
    pinned: Mapping[Span, Release] = field(default_factory=dict)
    #: The releases from which an existing model's reference may come. With none, the readers.
    references: Sequence[Release] = ()
    runtimes: RuntimeAxes = field(default_factory=dict)


class Planner:
    """Finds releases by name, and plans a project's cases on them. It installs nothing."""

    def __init__(
        self, project: Project, environments: Environments, runtimes: Runtimes, progress: Progress
    ) -> None:
        self.project, self._progress, self._catalogue = project, progress, environments.catalogue
        self.resolve, self.define = environments.resolve, environments.define
        self.runtimes, self.environments = runtimes, environments
        self._warned: set[str] = set()

    def published(self, nightlies: bool = False) -> list[Release]:
        """Every release on the index, or else every nightly."""
        return self._catalogue.releases(nightlies=nightlies)

    def one_release(self, terms: Sequence[Term], flag: str) -> Release | None:
        found = self.resolve(terms)
        if len(found) > 1:
            raise BadInput(Problem(f"{flag} takes one release, but names {len(found)}"))
        return found[0] if found else None

    def plan(
        self, cases: Sequence[Case], axes: Axes, frozen: Mapping[str, str] | None = None
    ) -> list[Cell]:
        """`frozen` has the runtimes' newest releases, as they were in an earlier run."""
        for case in cases:
            codes = (code for code in (case.model, case.custom) if isinstance(code, Export))
            if case.id not in self._warned and any(code.withheld for code in codes):
                self._warned.add(case.id)
                self._progress.note(
                    f"warning: over {MAX_FILES} files or {MAX_BYTES >> 20} MB lie beside {case.id}"
                    ", so it sees only those that it names. List any others under `files`."
                )
        spans = {case.written_by.tf for case in cases if case.written_by}
        pinned = {span: self.resolve([span])[0] for span in spans}
        cells = plan_cells(self.project, cases, replace(axes, pinned=pinned))
        return [one for cell in cells for one in self.runtimes.cells(cell, axes.runtimes, frozen)]


def plan_cells(project: Project, cases: Sequence[Case], axes: Axes) -> list[Cell]:
    vias: Sequence[Release | None] = [*axes.vias] or [None]
    cells = []
    for case in cases:
        pinned = [axes.pinned[case.written_by.tf]] if case.written_by else []
        readers = [
            (reader, steps)
            for reader in axes.readers
            if (steps := steps_of(case, axes.steps, reader, chained=bool(axes.vias)))
        ]
        reference = Reference(case)
        for variant in (variant for variant in case.variants if chosen(variant, axes.variant)):
            for device in axes.devices:
                among = axes.references or axes.readers
                writers = pinned or axes.writers or reference.choose(variant, device, among)
                for reader, steps in readers:
                    for chain in itertools.product(writers or [reader], vias, [reader]):
                        cell = make_cell(project, case, variant, device, chain, steps, axes.repeats)
                        cells.append(cell)
    return cells


#: Cells share one object, whose digest is then worked out once.
_limits = functools.cache(Limits)


def make_cell(
    project: Project,
    case: Case,
    variant: Variant,
    device: Device,
    chain: tuple[Release, Release | None, Release],
    steps: Mapping[str, str],
    repeats: int = 1,
) -> Cell:
    writer, via, reader = chain
    limits = _limits(case.timeout or project.limits.timeout, case.memory or project.limits.memory)
    repeats = max(case.repeats, repeats)
    return Cell(case, variant, writer, reader, device, steps, {}, limits, via, repeats)


def with_sources(steps: Mapping[str, str], wanted: Sequence[str]) -> dict[str, str]:
    """The wanted steps and those that they read from, whose failures must not be hidden."""
    kept = {name for name in wanted if name in steps}
    if kept:
        kept |= {SAVE, *(steps[name] for name in kept)}
    return {name: source for name, source in steps.items() if name in kept}


def merge_plans(*plans: Sequence[Cell]) -> list[Cell]:
    """Join plans. A cell that is in several gets the steps of all."""
    cells: dict[str, Cell] = {}
    for cell in itertools.chain(*plans):
        first = cells.setdefault(cell.id, cell)
        if first is not cell:
            steps = {**first.steps, **cell.steps}
            ordered = {name: steps[name] for name in STEPS if name in steps}
            cells[cell.id] = replace(
                first, steps=ordered, runtimes={**cell.runtimes, **first.runtimes}
            )
    return list(cells.values())


def steps_of(case: Case, wanted: Sequence[str], reader: Release, chained: bool) -> dict[str, str]:
    steps = {
        name: source
        for name, source in case.steps.items()
        if name not in case.step_readers or reader.version in case.step_readers[name]
    }
    if chained:
        names = [name for name in STEPS if name in steps or name == RESAVE]
        steps = {name: SAVE if name in (SAVE, RESAVE) else RESAVE for name in names}
    return with_sources(steps, wanted or list(steps))


def chosen(variant: Variant, wanted: Mapping[str, Sequence[str]]) -> bool:
    return all(
        key in variant.labels and label_text(variant.labels[key]) in values
        for key, values in wanted.items()
    )
