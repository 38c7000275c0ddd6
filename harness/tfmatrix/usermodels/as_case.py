"""Write a cell of `check` as a case file, for `accept`."""

import base64
import itertools
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tfmatrix.config.document import MAX_VALUES
from tfmatrix.config.writing import CaseDraft
from tfmatrix.errors import BadInput, Problem
from tfmatrix.formats.npy import read_npy
from tfmatrix.model.case import Case, Variant
from tfmatrix.model.outcomes import SAVE
from tfmatrix.model.plan import READ, Cell
from tfmatrix.usermodels.literals import dense
from tfmatrix.worker.formats import MAIN_SIGNATURE, PICKLES, SAVED_MODEL
from tfmatrix.worker.messages import WrittenCall


def case_path(cell: Cell, folder: Path) -> Path:
    labels = [value for value in cell.variant.labels.values() if value != MAIN_SIGNATURE]
    return folder / (
        re.sub(r"[^\w+-]+", "-", "-".join([cell.case.id, *labels])).strip("-") + ".yaml"
    )


def case_text(cell: Cell, path: Path) -> str:
    """A case that measures what this cell of `check` did, with its baseline as the reference."""
    case, variant, needs = cell.case, cell.variant, cell.case.requires
    _refuse_what_no_case_can_hold(cell)
    assert isinstance(case.model, Path)
    return CaseDraft(
        title=f"{case.id} gives the answers that it gives on {cell.writer}",
        saved_model=os.path.relpath(_unpacked(case, path) or case.model, path.parent),
        tags=case.tags or (),
        signature=variant.signature,
        written_by=cell.writer.version.public,
        tolerance=variant.tolerance,
        outputs=variant.outputs,
        private=True,
        safe_mode=case.safe_mode,
        requires=replace(needs, imports=tuple(_module(name, case, path) for name in needs.imports)),
        steps=list(case.steps),
        options=variant.options,
        calls=[
            {
                side: {k: _literal(v) for k, v in tensors.items()}
                for side, tensors in (("inputs", call.inputs), ("outputs", call.outputs))
                if tensors is not None
            }
            for call in _with_turns(variant)
        ],
    ).text()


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
    elif cell.variant.max_accuracy_drop is not None:
        cause = f"{name} was judged by its accuracy, and a case file has no labels"
    elif not cell.variant.calls:
        cause = f"{name} was only loaded, but a case always calls its model"
    elif cell.variant.exercise and cell.variant.exercise.writers:
        cause = f"{name} was checked after other signatures had written its state"
        hint = "Write a case with a `custom` step that makes those calls."
    elif cell.case.build or PICKLES in cell.case.modules:
        cause = f"{name} is made by code that a case file cannot name"
        hint = "Write a case with a `custom` step that loads it."
    elif _needs_differ(cell):
        cause = f"{name} needed other packages or settings on its baseline than on {cell.reader}"
    else:
        return
    raise BadInput(Problem(cause, hint))


def _needs_differ(cell: Cell) -> bool:
    """A case runs on the releases' own locks, so the day and the Python do not count."""
    writer, reader = (
        (
            replace(cell.spec(side).extras, day=None, python=None),
            cell.imports(side),
            cell.variables(side),
        )
        for side in (SAVE, READ)
    )
    return writer != (replace(reader[0], pins=()), *reader[1:])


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
