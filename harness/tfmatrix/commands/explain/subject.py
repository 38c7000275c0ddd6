"""Find the failing step that a model, a case or a stored cell stands for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.commands.check.job import measure
from tfmatrix.commands.check.recall import replan_check
from tfmatrix.commands.recall import find_cell, replan
from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.stored import CellResult, Matrix, StepResult
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Axes, Planner
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.step import InCheck
from tfmatrix.usermodels.request import Selection, selections
from tfmatrix.worker.formats import SAVED_MODEL


@dataclass(frozen=True)
class Asked:
    """The command line. `selection` has the one name that was typed as its path."""

    selection: Selection
    steps: Sequence[str]
    results: Path
    #: The cut may hold values of a private model and its inputs.
    include_data: bool = False

    @property
    def name(self) -> str:
        return str(self.selection.paths[0])


def is_a_model(name: str, project: Project) -> bool:
    """Whether a name stands for a model, and not for a case or a folder of cases."""
    if name in project.models:
        return True
    path = Path(name)
    if path.is_dir():
        return (path / "MLmodel").exists() or any(path.glob("saved_model.pb*"))
    return os.path.exists(name) and path.suffix.lower() not in (".yaml", ".yml")


def stored_cell(asked: Asked, project: Project) -> tuple[Matrix, CellResult] | None:
    """None if the name stands for something that has yet to be measured."""
    if asked.selection.tf or is_a_model(asked.name, project) or os.path.exists(asked.name):
        return None
    matrix = read_matrix(asked.results)
    return matrix, find_cell(matrix, asked.name)


def failing_step(
    asked: Asked,
    stored: tuple[Matrix, CellResult] | None,
    planner: Planner,
    executor: Executor,
    progress: Progress,
) -> tuple[Cell, StepResult]:
    matrix = stored[0] if stored else _measured(asked, planner, executor, progress)
    steps = [
        (cell, step)
        for cell in (stored[1:] if stored else matrix.cells)
        for step in cell.steps
        if step.step in (asked.steps or STEPS)
    ]
    failed = [pair for pair in steps if pair[1].outcome.failed]
    if not failed:
        for _, step in (pair for pair in steps if pair[1].outcome is Outcome.BROKEN):
            raise Fault(f"{step.step} could not be measured: {step.message}")
        hint = "Name a release with --tf, a step with --step, or your own inputs with --inputs."
        raise BadInput(Problem(f"{asked.name} has no failure to explain", hint))
    cell, step = min(failed, key=lambda p: (not can_be_cut(p[1]), not p[1].verdict.surprising))
    if step.step == SAVE or STEPS[step.step].check is InCheck.NEVER:
        hint = "`tfmatrix repro` makes a reproducer of it."
        raise BadInput(Problem(f"the step '{step.step}' runs your code, which cannot be cut", hint))
    if matrix.is_check:
        return replan_check(matrix, cell, planner, executor), step
    return replan(matrix, cell, step.step, planner), step


def can_be_cut(step: StepResult) -> bool:
    """Whether the failure may lie in the graph, as far as a result can show."""
    return step.phase != "load" and STEPS[step.step].check is not InCheck.NEVER


def _measured(asked: Asked, planner: Planner, executor: Executor, progress: Progress) -> Matrix:
    project, typed = planner.project, asked.selection
    if is_a_model(asked.name, project):
        options = typed.options.model_copy(update={"steps": tuple(asked.steps)})
        wanted = selections(replace(typed, options=options), project)
        for only in dict.fromkeys(
            [tuple(asked.steps) or (SAVED_MODEL.loader,), tuple(asked.steps)]
        ):
            narrowed = [replace(selection, only=only) for selection in wanted]
            matrix = measure(narrowed, planner, executor, progress).matrix
            if any(step.outcome.failed for cell in matrix.cells for step in cell.steps):
                break  # the other loaders are tried only if the usual one works
        return matrix
    if not typed.tf:
        raise BadInput(Problem("a case needs a release", "Name one with --tf."))
    runtimes = planner.runtimes.named(typed.options.runtimes)
    readers, writers = planner.resolve(typed.tf), planner.resolve(typed.baseline)
    axes = Axes(readers, [project.devices["cpu"]], writers, steps=asked.steps, runtimes=runtimes)
    plan = planner.plan(load_cases([asked.name], project), axes)
    return executor.collect(plan, executor.execute_all(plan)).matrix
