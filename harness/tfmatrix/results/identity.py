"""Name what a cell was asked to measure, so that `--resume`, plans and `diff` notice any change.

Files count as they are in the snapshot that the jobs read, whose name is in the jobs' cache keys
too. Every field of a cell counts unless it is listed here, so a new one cannot be forgotten.
"""

import dataclasses
import os
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from tfmatrix.errors import Fault
from tfmatrix.files import digest, files_below, folder_digest
from tfmatrix.model.case import Case, Export
from tfmatrix.model.plan import Cell
from tfmatrix.model.versions import Span, VersionSet
from tfmatrix.steps.calls import reference_loaders

#: Gives the snapshot of a folder, or of some files in it. The snapshot is named by its content.
Snapshot = Callable[[Path, tuple[Path, ...] | None], Path]

# A cell's id has its releases and each step is stored apart. The rest change no measurement.
_NOT_OF_A_CELL = {
    *("case", "writer", "via", "reader", "steps"),
    *("sharing", "control", "exploring", "is_trial", "together"),
}
_OF_A_CELL = [f.name for f in dataclasses.fields(Cell) if f.name not in _NOT_OF_A_CELL]
_NOTHING = digest({})
#: The length of a case's digest.
DIGITS = 20
# These describe or select, and change no measurement. The files and the limits count elsewhere.
_NOT_OF_A_CASE = {
    *("id", "path", "title", "links", "private", "expectations", "fix", "like"),
    *("variants", "steps", "step_readers"),
    *("model", "custom", "modules", "datasets", "timeout", "memory"),
}


class Identities:
    """The digests of one run's cases and cells. They are None if the files cannot be read."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        # By object identity. Each entry keeps its object alive, so that the id is not used again.
        self._parts: dict[Hashable, tuple[object, str | None]] = {}

    def of_cell(self, cell: Cell) -> str | None:
        case = self._once(cell.case, self._case)
        parts = (getattr(cell, name) for name in _OF_A_CELL)
        return (
            case and digest(case, [self._once(p, _digest) if p else _NOTHING for p in parts])[:16]
        )

    def of_case(self, case: Case) -> str | None:
        return case_digest(case, self._snapshot)

    def _once(self, part: Any, make: Callable[[Any], str | None]) -> str | None:
        if id(part) not in self._parts:
            self._parts[id(part)] = part, make(part)
        return self._parts[id(part)][1]

    def _case(self, case: Case) -> str | None:
        try:
            return _settings(case, [self._snapshot(*source).name for source in case.sources])
        except (OSError, Fault):
            return None


def case_digest(case: Case, snapshot: Snapshot | None = None) -> str | None:
    """Name a whole case, by which ledgers and `accept` find it again.

    Of the files beside its code, only those count that the code names, so that a neighbour can
    change. Without `snapshot`, the files count as they are now.
    """
    codes = {(c.root, c.files): c.named for c in (case.model, case.custom) if isinstance(c, Export)}

    def contents(root: Path, files: tuple[Path, ...] | None) -> str:
        folder = snapshot(root, files) if snapshot else root
        if files is not None and (root, files) in codes:
            return folder_digest(folder, [folder / f.relative_to(root) for f in codes[root, files]])
        return folder.name if snapshot else folder_digest(root, files or files_below(root))

    try:
        settings = _settings(case, [contents(*source) for source in case.sources])
    except (OSError, Fault):
        return None
    return digest(settings, _plain(case.variants))[:DIGITS]


def _settings(case: Case, files: list[str]) -> str:
    functions = [
        (code.function, *(os.path.relpath(p, code.root) for p in (code.file, case.path.parent)))
        for code in (case.model, case.custom)
        if isinstance(code, Export)
    ]
    fields = (f.name for f in dataclasses.fields(case) if f.name not in _NOT_OF_A_CASE)
    fields = (name for name in fields if name != "build" or case.build)  # stored digests lack it
    # Which loaders may give the reference depends on the case's steps, and not on the cell's.
    rest = {"loaders": reference_loaders(case), **{n: getattr(case, n) for n in fields}}
    return digest(files, functions, _plain(rest))


def _digest(value: Any) -> str:
    return digest(_plain(value))


def _plain(value: Any) -> Any:
    """Turn a value into JSON data. Defaults are left out, so a new field changes no digest."""
    if isinstance(value, VersionSet | Span):
        return str(value) if isinstance(value, VersionSet) else value.text
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        value = {
            f.name: getattr(value, f.name) for f in fields if getattr(value, f.name) != _default(f)
        }
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _default(field: dataclasses.Field[Any]) -> Any:
    return (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )
