"""From cases, releases and devices to cells."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from harness.model.case import Case, Variant, label_text
from harness.model.outcomes import STEPS
from harness.model.plan import Cell
from harness.model.project import Device, Limits, Project, Toolchain
from harness.model.release import Release
from harness.model.versions import Span
from harness.run.reference import Reference


@dataclass(frozen=True)
class Axes:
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
                writers = pinned or axes.writers
                writers = writers or reference.choose(
                    variant, device, axes.references or axes.readers
                )
                cells += [
                    make_cell(
                        project, case, variant, device, (writer, via, reader), steps, axes.repeats
                    )
                    for reader, steps in readers
                    for writer in writers or [reader]
                    for via in vias
                ]
    return cells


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
    toolchain = _toolchain(project, variant, reader) if "iree" in steps else None
    limits = Limits(case.timeout or project.limits.timeout, case.memory or project.limits.memory)
    repeats = max(case.repeats, repeats)
    return Cell(case, variant, writer, reader, device, steps, toolchain, limits, via, repeats)


def with_sources(steps: Mapping[str, str], wanted: Sequence[str]) -> dict[str, str]:
    """A step's sources run too, and are shown: otherwise their failures would be hidden."""
    kept = {name for name in wanted if name in steps}
    if kept:
        kept |= {"save", *(steps[name] for name in kept)}
    return {name: source for name, source in steps.items() if name in kept}


def united(*plans: Sequence[Cell]) -> list[Cell]:
    """A cell that is in several has the steps of all."""
    cells: dict[str, Cell] = {}
    for cell in itertools.chain(*plans):
        first = cells.setdefault(cell.id, cell)
        if first is not cell:
            steps = {**first.steps, **cell.steps}
            ordered = {name: steps[name] for name in STEPS if name in steps}
            cells[cell.id] = replace(
                first, steps=ordered, toolchain=first.toolchain or cell.toolchain
            )
    return list(cells.values())


def steps_of(case: Case, wanted: Sequence[str], reader: Release, chained: bool) -> dict[str, str]:
    steps = {
        name: source
        for name, source in case.steps.items()
        if name not in case.step_readers or reader.version in case.step_readers[name]
    }
    if chained:
        names = [name for name in STEPS if name in steps or name == "resave"]
        steps = {name: "save" if name in ("save", "resave") else "resave" for name in names}
    return with_sources(steps, wanted or list(steps))


def chosen(variant: Variant, wanted: Mapping[str, Sequence[str]]) -> bool:
    return all(
        key in variant.labels and label_text(variant.labels[key]) in values
        for key, values in wanted.items()
    )


def _toolchain(project: Project, variant: Variant, reader: Release) -> Toolchain | None:
    if variant.iree.toolchain:
        return project.toolchains[variant.iree.toolchain]
    return next((t for t in project.toolchains.values() if reader.version in t.readers), None)
