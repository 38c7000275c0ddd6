"""Find the case file and the planned cell that a stored result came from."""

import os
from dataclasses import replace
from pathlib import Path

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem, closest
from tfmatrix.model.backends import BACKENDS
from tfmatrix.model.case import Case, label_text
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Term, parse_terms
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.run.planner import Axes, Planner
from tfmatrix.run.runner import Machine


def find_cell(matrix: Matrix, name: str) -> CellResult:
    """Find the cell that a user means by its id, or by as much of the id as leaves one failure."""
    exact = [cell for cell in matrix.cells if cell.id == name]
    near = [
        cell
        for cell in matrix.cells
        if (cell.id.startswith(name) and cell.id[len(name) : len(name) + 1] in "[@>:")
        or name in (f"{cell.case}@{cell.reader}", f"{cell.name}@{cell.reader}")
    ]
    found = exact or [c for c in near if any(step.outcome.failed for step in c.steps)] or near
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(cell.id for cell in found[:8])
        raise BadInput(Problem(f"'{name}' fits {len(found)} cells", f"Name one, such as: {ids}"))
    hint = closest(name, [cell.id for cell in matrix.cells])
    raise BadInput(Problem(f"the results have no cell '{name}'", hint))


def find_case(matrix: Matrix, case_id: str, project: Project) -> Case:
    info = matrix.cases.get(case_id)
    places = [base / info.file for base in (Path.cwd(), project.root)] if info and info.file else []
    try:
        cases = load_cases([next(filter(os.path.isfile, places), case_id)], project)
    except BadInput as error:
        if any(map(os.path.isfile, places)):
            raise
        hint = "Run this in the folder in which the run was started."
        raise BadInput(Problem(f"cannot find the file of the case {case_id}", hint)) from error
    for case in cases:
        if case.id == case_id:
            return case
    raise BadInput(Problem(f"the file of the case {case_id} now holds another case"))


def stored_machine(matrix: Matrix, stored: CellResult, machine: Machine) -> Machine:
    """A machine with the back end that measured a cell, unless another is named.

    Results may be anybody's, so the flags that they were measured with open nothing here.
    """
    used = (name for step in stored.steps for name in step.environments or ())
    backends = {matrix.environments[name].backend for name in used if name in matrix.environments}
    backends &= BACKENDS.keys()
    backend = machine.backend or (backends.pop() if len(backends) == 1 else None)
    return replace(machine, backend=backend, must_confine=matrix.is_check)


def stored_terms(matrix: Matrix, name: str) -> tuple[Term, ...]:
    """What to ask for, to get one of a stored cell's releases again."""
    return parse_terms([(matrix.own_builds or {}).get(name, name)])


def replan(matrix: Matrix, stored: CellResult, step: str, planner: Planner) -> Cell:
    def releases(name: str | None) -> list[Release]:
        return planner.resolve(stored_terms(matrix, name)) if name else []

    case, devices = find_case(matrix, stored.case, planner.project), planner.project.devices
    if stored.device not in devices:
        raise BadInput(Problem(f"matrix.yaml no longer has the device '{stored.device}'"))
    axes = Axes(
        readers=releases(stored.reader),
        devices=[devices[stored.device]],
        writers=releases(None if stored.writer == stored.reader else stored.writer),
        vias=releases(stored.via),
        steps=[step],
        variant={key: [label_text(value)] for key, value in stored.labels.items()},
        runtimes=planner.runtimes.exactly(stored.asked),
    )
    for cell in planner.plan([case], axes, stored.runtimes or {}):
        return cell
    raise BadInput(Problem(f"{case.id} no longer has this variant or step"))
