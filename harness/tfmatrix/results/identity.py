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
from tfmatrix.files import digest, file_digest
from tfmatrix.model.case import Case, Export, StepOptions, Variant
from tfmatrix.model.plan import Cell
from tfmatrix.model.versions import Span, VersionSet
from tfmatrix.steps.calls import reference_loaders
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.formats import SAVED_MODEL

#: Gives the snapshot of a folder, or of some files in it. The snapshot is named by its content.
Snapshot = Callable[[Path, tuple[Path, ...] | None], Path]

# A cell's id has its releases, and each stored step stands for itself.
_NOT_OF_A_CELL = {"case", "variant", "writer", "via", "reader", "steps", "sharing", "control"}
# These describe or select, and change no measurement. The files and the limits count elsewhere.
_NOT_OF_A_CASE = {
    *("id", "path", "title", "links", "private", "expectations", "fix"),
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
        rest = {"loaders": reference_loaders(case), **{n: getattr(case, n) for n in fields}}
        return digest(snapshots, functions, _plain(rest))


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


def case_digest(case: Case, snapshot: Snapshot | None = None) -> str | None:
    """A coarser name for a case's code and calls, by which ledgers and `accept` find it.

    Stored files hold it, so a new key may count only where a case uses it. Without `snapshot`, the
    files count as they are now.
    """

    def contents(source: Export | Path) -> list[str]:
        if isinstance(source, Path) and case.format != SAVED_MODEL:
            folder, own = case.sources[0]
            root = snapshot(folder, own) if snapshot else folder
            files = [root / file.name for file in own or ()]
        elif isinstance(source, Path):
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
    optional: dict[str, Any] = {"custom": custom, "downloads": downloads}
    optional["format"] = case.format != SAVED_MODEL and case.format.name
    for options in _all_options(case.variants[0]):
        optional |= options.in_digest()[1]
    used = [(key, value) for key, value in optional.items() if value]
    return digest(model, function, asked, case.tags, dict(case.requires.variables), *used)[:16]


def _all_options(variant: Variant) -> list[StepOptions]:
    return [variant.options.get(name) or step.options() for name, step in STEPS.items()]


def _asked(variant: Variant) -> dict[str, Any]:
    asked = {key: getattr(variant, key) for key in ("labels", "params", "signature", "tolerance")}
    asked["calls"] = [
        {key: value for key, value in vars(call).items() if value or key in ("inputs", "outputs")}
        for call in variant.calls
    ]
    for options in _all_options(variant):
        asked |= options.in_digest()[0]
    return asked | ({"outputs": _plain(variant.outputs)} if variant.outputs else {})
