"""From a stored result back to the case file and the planned cell that it came from."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from harness.config.discovery import load_cases
from harness.errors import BadInput, Problem, suggest
from harness.model.case import Case, label_text
from harness.model.plan import Cell
from harness.model.project import Project
from harness.model.release import Release
from harness.model.versions import parse_terms
from harness.results.stored import CellResult, Matrix
from harness.run.planner import Axes
from harness.run.session import Session


def find_cell(matrix: Matrix, name: str) -> CellResult:
    """By its id, or by as much of the id's start as leaves one cell that failed."""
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
    hint = suggest(name, [cell.id for cell in matrix.cells])
    raise BadInput(Problem(f"the results have no cell '{name}'", hint * hint.startswith("Did")))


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


def rerun_option(stored: CellResult, flag: str) -> str | None:
    """The rerun command is what remembers a wheel's path and the back end."""
    words = shlex.split(stored.rerun)
    return words[words.index(flag) + 1] if flag in words else None


def stored_release(stored: CellResult, flag: str, name: str, session: Session) -> Release:
    return session.environments.resolve(parse_terms([rerun_option(stored, flag) or name]))[0]


def replan(stored: CellResult, case: Case, steps: Sequence[str], session: Session) -> Cell:
    def releases(flag: str, name: str | None) -> list[Release]:
        return [stored_release(stored, flag, name, session)] if name else []

    if stored.device not in session.project.devices:
        raise BadInput(Problem(f"matrix.yaml no longer has the device '{stored.device}'"))
    axes = Axes(
        readers=releases("--tf", stored.reader),
        devices=[session.project.devices[stored.device]],
        writers=releases("--writer", None if stored.writer == stored.reader else stored.writer),
        vias=releases("--via", stored.via),
        steps=steps,
        variant={key: [label_text(value)] for key, value in stored.variant.items()},
    )
    for cell in session.plan([case], axes):
        return cell
    raise BadInput(Problem(f"{case.id} no longer has this variant or step"))
