"""Rebuild a stored cell of `check`."""

import os
from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import find_models
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.results.answers import CheckOptions
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.run.recall import stored_terms
from tfmatrix.usermodels.building import with_signatures
from tfmatrix.usermodels.candidates import stated
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.settling import settle


def replan_check(matrix: Matrix, stored: CellResult, planner: Planner, executor: Executor) -> Cell:
    """Plan a stored cell again. As a rule, the cache answers the search for its inputs."""
    options, file = matrix.options_for(stored.case), matrix.cases[stored.case].file
    if options is None or file is None:
        cause = "an earlier tfmatrix stored these results without the options of `check`"
        raise BadInput(Problem(cause, f"Run this first: {stored.rerun}"))
    if options.against:
        cause = f"{stored.case} was compared with another model, which only `check` can do"
        raise BadInput(Problem(cause, "Check it without --against."))
    if not os.path.exists(file):
        hint = "Run this in the folder in which `check` was started."
        raise BadInput(Problem(f"cannot find the model {stored.case}", hint, file))
    options = _with_values(options, stored.case, planner.project)
    models = find_models([Path(file)], executor.new_folder(), bool(options.build)).models
    own = [
        m for m in models if m.path == Path(os.path.abspath(file)) or stored.case.endswith(m.name)
    ]
    renamed = [replace(model, name=stored.case) for model in (own or models)[:1]]
    tf, baseline = (stored_terms(matrix, name) for name in (stored.reader, stored.writer))
    selection = Selection([file], tf, baseline, options).on_its_device(planner.project)
    renamed = with_signatures(renamed, selection, planner, executor)
    entry_points = find_entry_points(renamed, selection, executor.new_folder, False)
    (release,) = planner.resolve(baseline)
    for candidate in stated(renamed[0].outline, release):  # a stand-in may have lacked the pin
        chosen = [candidate]
        labelled = [
            entry_point for entry_point in entry_points if entry_point.labels == stored.labels
        ]
        for settled in settle(labelled, planner, executor, choose=lambda *_, c=chosen: c):
            plain = settled.cell(planner.project)
            (cell,) = planner.runtimes.cells(
                plain, planner.runtimes.exactly(stored.asked), stored.runtimes or {}
            )
            if executor.identities.of_cell(cell) == stored.digest:
                return cell
    cause = f"{stored.case}, its inputs or the settings have changed since this run"
    raise BadInput(Problem(cause, f"Run this first: {stored.rerun}"))


def _with_values(options: CheckOptions, model: str, project: Project) -> CheckOptions:
    """Results hold private variables by name. Their values are the gate's, or else the shell's."""
    entries = (e for key, e in project.models.items() if f"{model}/".startswith(f"{key}/"))
    known = {**os.environ, **next((entry.variables for entry in entries), {})}
    variables = {n: known.get(n) if v is None else v for n, v in options.variables.items()}
    return options.model_copy(update={"variables": variables})
