"""Rebuild a stored cell of `check`, and write it as a case file."""

import base64
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from tfmatrix.commands.check.baselines import settle
from tfmatrix.commands.check.job import find_targets
from tfmatrix.commands.check.judge import MAIN_SIGNATURE
from tfmatrix.commands.check.literals import dense
from tfmatrix.commands.recall import stored_release
from tfmatrix.config.document import MAX_VALUES
from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.npy import read_npy
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner


def replan_check(matrix: Matrix, stored: CellResult, planner: Planner, executor: Executor) -> Cell:
    """Plan a stored cell again. As a rule, the cache answers the search for its inputs."""
    options, file = matrix.check_options, matrix.cases[stored.case].file
    if options is None or file is None:
        cause = "an earlier tfmatrix stored these results without the options of `check`"
        raise BadInput(Problem(cause, f"Run this first: {stored.rerun}"))
    if not os.path.exists(file):
        hint = "Run this in the folder in which `check` was started."
        raise BadInput(Problem(f"cannot find the model {stored.case}", hint, file))
    models = find_models([Path(file)], executor.new_folder()).models
    own = [
        m for m in models if m.folder == Path(os.path.abspath(file)) or stored.case.endswith(m.name)
    ]
    renamed = [replace(model, name=stored.case) for model in own[:1]]
    targets = find_targets(renamed, options, Progress(), use_all=False)
    baseline, reader = (
        stored_release(matrix, stored, name, planner) for name in (stored.writer, stored.reader)
    )
    for settled in settle(targets, baseline, [reader], planner, executor):
        if settled.target.labels == stored.variant:
            cell = settled.cell(reader, planner.project)
            if executor.identities.of_cell(cell) == stored.digest:
                return cell
    cause = f"{stored.case}, its inputs or the settings have changed since this run"
    raise BadInput(Problem(cause, f"Run this first: {stored.rerun}"))


def case_path(cell: Cell, folder: Path) -> Path:
    labels = [value for value in cell.variant.labels.values() if value != MAIN_SIGNATURE]
    return folder / (
        re.sub(r"[^\w+-]+", "-", "-".join([cell.case.id, *labels])).strip("-") + ".yaml"
    )


def case_text(cell: Cell, path: Path) -> str:
    """A case that measures what this cell of `check` did, with its baseline as the reference."""
    case, variant, needs = cell.case, cell.variant, cell.case.requires
    if not variant.calls or case.written_by:
        cause = f"a case file cannot say how {case.id} was checked"
        raise BadInput(Problem(cause, "Write one by hand, with `saved_model` and `written_by`."))
    requires = {
        "packages": list(needs.extras.packages),
        "imports": list(needs.imports),
        "variables": dict(needs.variables),
    }
    model = case.path if case.path == case.model else path.with_suffix("")
    fields = {
        "format": 1,
        "title": f"{case.id} gives the answers that it gives on {cell.writer}",
        "saved_model": os.path.relpath(model, path.parent),
        "tags": list(case.tags or ()),
        "signature": variant.signature,
        "written_by": cell.writer.version.public,
        "tolerance": variant.tolerance,
        "requires": {key: value for key, value in requires.items() if value},
        "steps": list(case.steps),
        "calls": [
            {
                side: {k: _literal(v) for k, v in tensors.items()}
                for side, tensors in (("inputs", call.inputs), ("outputs", call.outputs))
                if tensors is not None
            }
            for call in variant.calls
        ],
    }
    kept = {key: value for key, value in fields.items() if value or value == 0}
    return yaml.safe_dump(kept, sort_keys=False, default_flow_style=None, width=100)


def keep_unpacked(cell: Cell, path: Path) -> None:
    """Copy a model that came from an archive, since a case cannot name one inside it."""
    model = cell.case.model
    if isinstance(model, Path) and model != cell.case.path and not path.with_suffix("").exists():
        shutil.copytree(model, path.with_suffix(""))


def _literal(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    if "npy" not in value:
        return {key: item for key, item in value.items() if key not in ("unchecked", "dtype")}
    shape, values = read_npy(base64.b64decode(value["npy"]))
    if len(values) > MAX_VALUES // 2:
        cause = f"an input of shape {shape} is too large for a case file"
        raise BadInput(Problem(cause, "Run `check` with fewer rows first."))
    return dense([str(v).strip("()") if isinstance(v, complex) else v for v in values], shape)
