"""Name what a cell was asked to measure, so that `--resume`, plans and `diff` notice any change.

Files count as they are in the snapshot that the jobs read, whose name is in the jobs' cache keys
too. Every field of a cell counts unless it is listed here, so a new one cannot be forgotten.
"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from harness.errors import Fault
from harness.files import digest, file_digest
from harness.model.case import Case, Export, Variant
from harness.model.plan import Cell
from harness.model.versions import Span, VersionSet

#: Gives the snapshot of a folder, or of some files in it. The snapshot is named by its content.
Snapshot = Callable[[Path, tuple[Path, ...] | None], Path]

# A cell's id has its releases, and each stored step stands for itself.
_NOT_OF_A_CELL = {"case", "variant", "writer", "via", "reader", "steps"}
# These describe or select, and change no measurement. The files and the limits count elsewhere.
_NOT_OF_A_CASE = {
    *("id", "path", "title", "links", "expectations", "fix"),
    *("variants", "steps", "step_readers"),
    *("model", "custom", "timeout", "memory"),
}


class Identities:
    """The digests of one run's cases and cells. They are None if the files cannot be read."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        # By object identity. Each entry keeps its object alive, so that the id is not used again.
        self._parts: dict[Hashable, tuple[object, str | None]] = {}

    def of_cell(self, cell: Cell) -> str | None:
        case = self._once(cell.case, self._case)
        fields = (f.name for f in dataclasses.fields(cell) if f.name not in _NOT_OF_A_CELL)
        parts = [cell.variant, *(getattr(cell, name) for name in fields)]
        return case and digest(case, [self._once(part, _digest) for part in parts])[:16]

    def of_case(self, case: Case) -> str | None:
        return case_digest(case, self._snapshot)

    def _once(self, part: Any, make: Callable[[Any], str | None]) -> str | None:
        if id(part) not in self._parts:
            self._parts[id(part)] = part, make(part)
        return self._parts[id(part)][1]

    def _case(self, case: Case) -> str | None:
        try:
            snapshots = [self._snapshot(*source).name for source in case.sources]
        except (OSError, Fault):
            return None
        functions = [
            (code.function, *(os.path.relpath(p, code.root) for p in (code.file, case.path.parent)))
            for code in (case.model, case.custom)
            if isinstance(code, Export)
        ]
        fields = (f.name for f in dataclasses.fields(case) if f.name not in _NOT_OF_A_CASE)
        # Which loaders may give the reference depends on the case's steps, and not on the cell's.
        rest = {"session": "session" in case.steps, **{n: getattr(case, n) for n in fields}}
        return digest(snapshots, functions, _plain(rest))


def _digest(value: Any) -> str:
    return digest(_plain(value))


def _plain(value: Any) -> Any:
    """Fields at their defaults are left out, so that adding one changes no stored plan."""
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


def case_digest(case: Case, snapshot: Snapshot | None = None) -> str | None:
    """A coarser name for a case's code and calls, by which ledgers and `accept` find it.

    Stored files hold it, so a new key may count only where a case uses it. Without `snapshot`, the
    files count as they are now.
    """

    def contents(source: Export | Path) -> list[str]:
        if isinstance(source, Path):
            root = snapshot(source, None) if snapshot else source
            files = sorted(root.glob("saved_model.pb*")) + sorted(root.glob("variables/*.index"))
        else:
            root = snapshot(source.root, source.files) if snapshot else source.root
            files = [root / file.relative_to(source.root) for file in source.named]
        return [file_digest(file) for file in files]

    try:
        model = contents(case.model)
        custom = [*contents(case.custom), case.custom.function] if case.custom else []
    except (OSError, Fault):
        return None
    function = None if isinstance(case.model, Path) else case.model.function
    asked = [_asked(variant) for variant in case.variants]
    downloads = [(download.name, download.sha256) for download in case.requires.downloads]
    optional = {"custom": custom, "downloads": downloads, "quantize": case.quantize}
    used = [(key, value) for key, value in optional.items() if value]
    return digest(model, function, asked, case.tags, dict(case.requires.variables), *used)[:16]


def _asked(variant: Variant) -> dict[str, Any]:
    iree = vars(variant.iree).copy()
    if iree["route"] == "importer":
        del iree["route"]
    keys = ("labels", "params", "signature", "calls", "tolerance")
    rules = {"outputs": _plain(variant.outputs)} if variant.outputs else {}
    return {"iree": iree, **{key: getattr(variant, key) for key in keys}, **rules}
