"""Find the failing step that a model, a case or a stored cell names."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.results.answers import CheckOptions
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Axes, Planner
from tfmatrix.run.recall import find_cell, replan, stored_machine
from tfmatrix.run.runner import Machine
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels.checking import measure
from tfmatrix.usermodels.recall import replan_check
from tfmatrix.usermodels.request import Selection, selections
from tfmatrix.worker.formats import SAVED_MODEL, is_keras_folder


@dataclass(frozen=True)
class Asked:
    """The command line. `selection` has the one name that was typed as its path."""

    selection: Selection
    results: Path
    #: What is written may hold values of a private model and its inputs.
    include_data: bool = False

    @property
    def name(self) -> str:
        return str(self.selection.paths[0])

    @property
    def steps(self) -> tuple[str, ...]:
        return self.selection.options.steps


def is_a_model(name: str, project: Project) -> bool:
    """Whether a name is that of a model, and not of a case or a folder of cases."""
    if name in project.models:
        return True
    path = Path(name)
    if path.is_dir():
        return (
            (path / "MLmodel").exists()
            or is_keras_folder(name)
            or any(path.glob("saved_model.pb*"))
        )
    return os.path.exists(f"{name}.index") or (
        os.path.exists(name) and path.suffix.lower() not in (".yaml", ".yml")
    )


def refuse_model_options(typed: Selection, what: str) -> None:
    """A case and a stored cell have their own inputs, packages and tolerance."""
    shared = typed.options.model_copy(update={"steps": (), "runtimes": (), "device": None})
    if shared != CheckOptions():
        hint = "Leave out those for inputs, labels, packages, variables, tolerance and safe mode."
        raise BadInput(
            Problem(f"{what} has its own settings, and these options are for a model", hint)
        )


def stored_cell(asked: Asked, project: Project) -> tuple[Matrix, CellResult] | None:
    """None if the name is that of something which has yet to be measured."""
    if asked.selection.tf or is_a_model(asked.name, project) or os.path.exists(asked.name):
        return None
    refuse_model_options(asked.selection, "a stored cell")
    matrix = read_matrix(asked.results)
    return matrix, find_cell(matrix, asked.name)


class Failing(NamedTuple):
    """A step that failed, and the results that it is in."""

    matrix: Matrix
    cell: CellResult
    step: StepResult

    def replanned(self, planner: Planner, executor: Executor) -> Cell:
        if self.matrix.is_check:
            return replan_check(self.matrix, self.cell, planner, executor)
        return replan(self.matrix, self.cell, self.step.step, planner)


@contextlib.contextmanager
def open_failures(
    asked: Asked, project: Project, machine: Machine, progress: Progress
) -> Iterator[tuple[list[Failing], Planner, Executor]]:
    """The steps that fail, with the surprises first. They are measured unless they are stored."""
    stored = stored_cell(asked, project)
    machine = replace(machine, must_confine=is_a_model(asked.name, project))
    with open_run(project, stored_machine(*stored, machine) if stored else machine, progress) as (
        planner,
        executor,
    ):
        executor.keep_warm = True
        matrix = stored[0] if stored else _measured(asked, planner, executor, progress)
        steps = [
            Failing(matrix, cell, step)
            for cell in (stored[1:] if stored else matrix.cells)
            for step in cell.steps
            if step.step in (asked.steps or STEPS)
        ]
        if not (failed := [one for one in steps if one.step.outcome.failed]):
            for one in (one for one in steps if one.step.outcome is Outcome.BROKEN):
                raise Fault(f"{one.step.step} could not be measured: {one.step.message}")
            hint = "Name a release with --tf, a step with --step, or your own inputs with --inputs."
            if stored:
                hint = f"It has: {', '.join(f'{s.step} {s.outcome}' for s in stored[1].steps)}."
            raise BadInput(Problem(f"{asked.name} has no such failure", hint))
        yield sorted(failed, key=lambda one: not one.step.verdict.surprising), planner, executor


def _measured(asked: Asked, planner: Planner, executor: Executor, progress: Progress) -> Matrix:
    project, typed = planner.project, asked.selection
    if is_a_model(asked.name, project):
        wanted = selections(typed, project)
        for only in dict.fromkeys([asked.steps or (SAVED_MODEL.loader,), asked.steps]):
            narrowed = [replace(selection, only=only) for selection in wanted]
            matrix = measure(narrowed, planner, executor, progress, inquire=False).matrix
            if any(step.outcome.failed for cell in matrix.cells for step in cell.steps):
                break  # the other loaders are tried only if the usual one works
        return matrix
    refuse_model_options(typed, "a case")
    if not typed.tf:
        raise BadInput(Problem("a case needs a release", "Name one with --tf."))
    runtimes = planner.runtimes.named(typed.options.runtimes)
    readers, writers = planner.resolve(typed.tf), planner.resolve(typed.baseline)
    axes = Axes(
        readers,
        [typed.on_its_device(project).device],
        writers,
        steps=asked.steps,
        runtimes=runtimes,
    )
    plan = planner.plan(load_cases([asked.name], project), axes)
    return executor.collect(plan, executor.execute_all(plan)).matrix
