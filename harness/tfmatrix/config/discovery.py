"""Find the cases that the files, folders and ids on a command line stand for."""

import os
from collections.abc import Iterable
from pathlib import Path

from tfmatrix.config.case import case_id, read_case
from tfmatrix.config.project import PROJECT_FILES
from tfmatrix.errors import BadInput, Problem, closest
from tfmatrix.files import shown
from tfmatrix.model.case import Case
from tfmatrix.model.project import Project


def load_cases(names: Iterable[str | Path], project: Project) -> list[Case]:
    """Read cases, and report the problems of all their files at once."""
    problems: list[Problem] = []
    paths: dict[Path, None] = {}
    for name in names:
        try:
            paths |= dict.fromkeys(_find(str(name), project))
        except BadInput as error:
            problems += error.problems
    cases: dict[str, Case] = {}
    for path in paths:
        try:
            case = read_case(path, project)
        except BadInput as error:
            problems += error.problems
            continue
        first = cases.setdefault(case.id, case)
        if first is not case:
            cause = f"duplicate case id '{case.id}': {shown(first.path)} has it too"
            problems.append(Problem(cause, "Rename one of the files.", f"{shown(path)}:1"))
    if problems:
        raise BadInput(*problems)
    return list(cases.values())


def _find(name: str, project: Project) -> list[Path]:
    path = Path(os.path.abspath(name))
    if path.is_file():
        return [path]
    if path.is_dir():
        found = _below(path)
        if not found:
            raise BadInput(Problem("no case files (.yaml or .yml) here", where=shown(path)))
        return found
    archive = project.cases.parent / "results" / "archive"
    by_id = {case_id(file): file for root in (project.cases, archive) for file in _below(root)}
    found = [file for id_, file in by_id.items() if f"{id_}/".startswith(name.rstrip("/") + "/")]
    if not found:
        siblings = [os.path.join(os.path.dirname(name), p.name) for p in path.parent.glob("*")]
        hint = closest(name, [*by_id, *siblings])
        raise BadInput(Problem("no such case file or folder", hint, name))
    return found


def _below(root: Path) -> list[Path]:
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [
            Path(folder, name)
            for name in names
            if name.lower().endswith((".yaml", ".yml"))
            and not name.startswith(".")
            and name not in PROJECT_FILES
        ]
    return sorted(found)
