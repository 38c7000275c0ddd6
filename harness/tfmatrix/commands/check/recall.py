"""Rebuild a stored cell of `check`, and write it as a case file."""

import base64
import itertools
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from tfmatrix.commands.recall import stored_terms
from tfmatrix.config.document import MAX_VALUES
from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.npy import read_npy
from tfmatrix.model.case import Case, Variant, split_labels
from tfmatrix.model.plan import Cell
from tfmatrix.model.project import Project
from tfmatrix.model.variables import public, secret_names
from tfmatrix.results.stored import CellResult, CheckOptions, Footing, Matrix
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.baselines import settle
from tfmatrix.usermodels.candidates import Candidate, keras_pin
from tfmatrix.usermodels.literals import dense
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.targets import find_targets
from tfmatrix.worker.formats import MAIN_SIGNATURE, SAVED_MODEL
from tfmatrix.worker.messages import WrittenCall


def replan_check(matrix: Matrix, stored: CellResult, planner: Planner, executor: Executor) -> Cell:
    """Plan a stored cell again. As a rule, the cache answers the search for its inputs."""
    options, file = matrix.options_for(stored.case), matrix.cases[stored.case].file
    if options is None or file is None:
        cause = "an earlier tfmatrix stored these results without the options of `check`"
        raise BadInput(Problem(cause, f"Run this first: {stored.rerun}"))
    if not os.path.exists(file):
        hint = "Run this in the folder in which `check` was started."
        raise BadInput(Problem(f"cannot find the model {stored.case}", hint, file))
    options = _with_values(options, stored.case, planner.project)
    models = find_models([Path(file)], executor.new_folder()).models
    own = [
        m for m in models if m.path == Path(os.path.abspath(file)) or stored.case.endswith(m.name)
    ]
    renamed = [replace(model, name=stored.case) for model in (own or models)[:1]]
    tf, baseline = (stored_terms(matrix, stored, name) for name in (stored.reader, stored.writer))
    targets = find_targets(renamed, Selection([file], tf, baseline, options), False)
    labels, asked = split_labels(stored.variant, stored.runtimes)
    (release,) = planner.resolve(baseline)
    # A baseline that we chose had the file's own Keras, and one that the user named had not.
    for pins in dict.fromkeys([(), keras_pin(renamed[0].outline, release)]):
        chosen = [Candidate(release, Footing.STATED, pins)]
        own_targets = [target for target in targets if target.labels == labels]
        for settled in settle(own_targets, planner, executor, choose=lambda *_, c=chosen: c):
            plain = settled.cell(planner.project)
            (cell,) = planner.runtimes.cells(plain, planner.runtimes.exactly(asked))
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


def case_path(cell: Cell, folder: Path) -> Path:
    labels = [value for value in cell.variant.labels.values() if value != MAIN_SIGNATURE]
    return folder / (
        re.sub(r"[^\w+-]+", "-", "-".join([cell.case.id, *labels])).strip("-") + ".yaml"
    )


def case_text(cell: Cell, path: Path) -> str:
    """A case that measures what this cell of `check` did, with its baseline as the reference."""
    case, variant, needs = cell.case, cell.variant, cell.case.requires
    _refuse_what_no_case_can_hold(cell)
    requires = {
        "packages": list(needs.extras.packages),
        "imports": [_module(name, case, path) for name in needs.imports],
        "variables": public(needs.variables),
    }
    assert isinstance(case.model, Path)
    model = _unpacked(case, path) or case.model
    fields = {
        "format": 1,
        "title": f"{case.id} gives the answers that it gives on {cell.writer}",
        "saved_model": os.path.relpath(model, path.parent),
        "tags": list(case.tags or ()),
        "signature": variant.signature,
        "written_by": cell.writer.version.public,
        "tolerance": variant.tolerance,
        "outputs": {
            key: {k: v for k, v in vars(rule).items() if v} for key, rule in variant.outputs.items()
        },
        "private": True,
        "safe_mode": None if case.safe_mode else False,
        "requires": {key: value for key, value in requires.items() if value},
        "steps": list(case.steps),
        **{
            step: {key: value for key, value in vars(chosen).items() if value}
            for step, chosen in variant.options.items()
        },
        "calls": [
            {
                side: {k: _literal(v) for k, v in tensors.items()}
                for side, tensors in (("inputs", call.inputs), ("outputs", call.outputs))
                if tensors is not None
            }
            for call in _with_turns(variant)
        ],
    }
    kept = {key: value for key, value in fields.items() if value or value == 0}
    text = yaml.safe_dump(kept, sort_keys=False, default_flow_style=None, width=100)
    return "".join(f"# {line}\n" for line in left_out_variables(case)) + text


def left_out_variables(case: Case) -> list[str]:
    """What a case that we write must say of the private variables that it lacks."""
    return [
        f"The value of {name} is private, and is left out. If the case needs it, add it under "
        "`requires: variables`."
        for name in secret_names(case.requires.variables)
    ]


def _with_turns(variant: Variant) -> list[WrittenCall]:
    """A signature that writes state gets its calls again and again, as `check` made them."""
    again = (WrittenCall(call.inputs) for call in itertools.cycle(variant.calls))
    turns = variant.exercise.turns if variant.exercise else 0
    return [*variant.calls, *itertools.islice(again, max(0, turns - len(variant.calls)))]


def _refuse_what_no_case_can_hold(cell: Cell) -> None:
    name, hint = cell.case.id, "Write a case by hand, with `saved_model` and `written_by`."
    if cell.case.datasets:
        cause = f"{name} was checked on evaluation data, which a case file cannot name"
        hint = "Check it on a few of those rows, given as calls in an .npz or YAML file."
    elif not cell.variant.calls:
        cause = f"{name} was only loaded, but a case always calls its model"
    elif cell.variant.exercise and cell.variant.exercise.writers:
        cause = f"{name} was checked after other signatures had written its state"
        hint = "Write a case with a `custom` step that makes those calls."
    elif cell.case.written_by:
        cause = f"{name} needed other packages or settings on its baseline than on {cell.reader}"
    else:
        return
    raise BadInput(Problem(cause, hint))


def keep_unpacked(cell: Cell, path: Path) -> None:
    """Copy a model that came from an archive, since a case cannot name one inside it."""
    (folder, files), copy = cell.case.sources[0], _unpacked(cell.case, path)
    if copy and not copy.exists() and files is None:
        shutil.copytree(folder, copy)
    elif copy and not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        for file in files or ():
            shutil.copyfile(file, copy.with_name(file.name))


def _unpacked(case: Case, path: Path) -> Path | None:
    """Where the copy of a model goes, if it came from an archive."""
    assert isinstance(case.model, Path)
    if case.model.is_relative_to(case.path):
        return None
    return path.with_suffix("") / ("" if case.format == SAVED_MODEL else case.model.name)


def _module(name: str, case: Case, path: Path) -> str:
    role, _, file = name.partition("/")
    return os.path.relpath(case.modules[role][0] / file, path.parent) if file else name


def _literal(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    if "npy" not in value:
        return {k: item for k, item in value.items() if k not in ("unchecked", "dtype", "limit")}
    shape, values = read_npy(base64.b64decode(value["npy"]))
    if len(values) > MAX_VALUES // 2:
        cause = f"an input of shape {shape} is too large for a case file"
        raise BadInput(Problem(cause, "Run `check` with fewer rows first."))
    return dense([str(v).strip("()") if isinstance(v, complex) else v for v in values], shape)
