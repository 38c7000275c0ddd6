"""Rebuild the cells of a frozen plan, and refuse it if anything has changed since."""

import functools
from collections.abc import Mapping, Sequence

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.case import variant_name
from tfmatrix.model.plan import Cell
from tfmatrix.model.release import Release
from tfmatrix.model.versions import parse_terms
from tfmatrix.results.describe import describe_devices
from tfmatrix.results.identity import Identities
from tfmatrix.results.plans import Plan, PlannedCell
from tfmatrix.results.upgrade import digests_of
from tfmatrix.run.planner import Planner, make_cell, steps_of


def cells_from_plan(
    plan: Plan, wanted: Sequence[PlannedCell], planner: Planner, identities: Identities
) -> list[Cell]:
    try:
        cells = _cells(plan, wanted, planner)
    except KeyError as error:
        raise _changed(str(error)) from None
    for name, case in {cell.case.id: cell.case for cell in cells}.items():
        frozen = plan.cases[name].digest
        if frozen != identities.of_case(case) and frozen not in digests_of(case):
            raise _changed(f"the case {name}")
    for name, device in describe_devices(cells).items():
        if device != plan.devices.get(name):
            raise _changed(f"the device {name}")
    for cell, planned in zip(cells, wanted, strict=True):
        if (cell.id, tuple(cell.steps)) != (planned.id, planned.steps):
            raise _changed(planned.id)
        if planned.digest not in (None, identities.of_cell(cell)):
            raise _changed(f"a file or a setting of {planned.id}")
    return cells


def _cells(plan: Plan, wanted: Sequence[PlannedCell], planner: Planner) -> list[Cell]:
    project, resolve = planner.project, planner.resolve
    exactly = functools.cache(lambda *pairs: planner.runtimes.exactly(dict(pairs)))
    files = [plan.cases[name].file or name for name in dict.fromkeys(c.case for c in wanted)]
    variants = {
        variant_name(case.id, variant.labels): (case, variant)
        for case in load_cases(files, project)
        for variant in case.variants
    }
    names = {name for cell in wanted for name in (cell.writer, cell.via, cell.reader) if name}
    found = resolve(parse_terms([plan.releases[name] for name in names])) if names else []
    releases: Mapping[str, Release] = {str(release): release for release in found}
    cells: list[Cell] = []
    for cell in wanted:
        case, variant = variants[variant_name(cell.case, cell.labels)]
        via = releases[cell.via] if cell.via else None
        chain = releases[cell.writer], via, releases[cell.reader]
        steps = steps_of(case, cell.steps, chain[2], chained=bool(cell.via))
        device = project.devices[cell.device]
        made = make_cell(project, case, variant, device, chain, steps, cell.repeats or 1)
        cells += planner.runtimes.cells(made, exactly(*cell.asked.items()), cell.runtimes or {})
    return cells


def _changed(what: str) -> BadInput:
    hint = "Check out the commit that it was made from, or run `tfmatrix plan` again."
    return BadInput(Problem(f"{what} has changed or gone since the plan was frozen", hint))
