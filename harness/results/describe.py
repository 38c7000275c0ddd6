"""How a stored file names cases, devices and releases, and the command that reruns a cell."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

from harness.files import digest, file_digest
from harness.model.case import Case, Variant, label_text
from harness.model.plan import Cell
from harness.model.release import Release
from harness.results.stored import CaseInfo, DeviceInfo

_PACKAGE = Path(__file__).resolve().parents[1]


def cell_name(cell: Cell) -> dict[str, Any]:
    """The fields of a `CellName`."""
    return {
        "id": cell.id,
        "case": cell.case.id,
        "variant": dict(cell.variant.labels),
        "writer": str(cell.writer),
        "via": str(cell.via) if cell.via else None,
        "reader": str(cell.reader),
        "device": cell.device.name,
    }


def describe_cases(plan: Iterable[Cell]) -> dict[str, CaseInfo]:
    return {
        name: CaseInfo(
            title=case.title, links=case.links, file=_case_file(case), digest=case_digest(case)
        )
        for name, case in {cell.case.id: cell.case for cell in plan}.items()
    }


def describe_devices(plan: Iterable[Cell]) -> dict[str, DeviceInfo]:
    return {
        name: DeviceInfo(
            gpu=device.gpu,
            tf32=device.tf32 if device.gpu else None,
            replicas=device.replicas,
            variables=dict(device.variables),
        )
        for name, device in {cell.device.name: cell.device for cell in plan}.items()
    }


def case_digest(case: Case, variants: Sequence[Variant] = ()) -> str | None:
    """None if its files have gone since they were read.

    Stored results are matched by this, so a new key may count only where a case uses it.
    """
    model = case.model
    try:
        if isinstance(model, Path):
            files = sorted(model.glob("saved_model.pb*")) + sorted(model.glob("variables/*.index"))
        else:
            files = list(model.files)
        contents = [file_digest(file) for file in files]
        custom = [*map(file_digest, case.custom.files), case.custom.function] if case.custom else []
    except OSError:
        return None
    function = None if isinstance(model, Path) else model.function
    asked = [_asked(variant) for variant in variants or case.variants]
    downloads = [(download.name, download.sha256) for download in case.requires.downloads]
    optional = {"custom": custom, "downloads": downloads, "quantize": case.quantize}
    used = [(key, value) for key, value in optional.items() if value]
    return digest(contents, function, asked, case.tags, dict(case.requires.variables), *used)[:16]


def _asked(variant: Variant) -> dict[str, Any]:
    iree = vars(variant.iree).copy()
    if iree["route"] == "importer":
        del iree["route"]
    keys = ("labels", "params", "signature", "calls", "tolerance")
    return {"iree": iree, **{key: getattr(variant, key) for key in keys}}


class CellDigests:
    def __init__(self) -> None:
        self._known: dict[Hashable, str | None] = {}

    def of(self, cell: Cell) -> str | None:
        key = id(cell.variant), cell.device.name, id(cell.toolchain), cell.repeats
        if key not in self._known:
            asked, tools = case_digest(cell.case, [cell.variant]), cell.toolchain
            extras = [cell.spec(step).extras for step in ("save", "load")]
            self._known[key] = (
                asked
                and digest(
                    (asked, cell.case.requires.imports, cell.repeats, vars(cell.limits)),
                    [(e.packages, e.as_of, e.python) for e in extras],
                    describe_devices([cell])[cell.device.name].model_dump(),
                    tools and (tools.spec.packages, tools.flags),
                )[:16]
            )
        return self._known[key]


def rerun_command(cell: Cell, backend: str) -> str:
    words = [_case_file(cell.case) or cell.case.id, "--tf", release_argument(cell.reader)]
    if cell.writer != cell.reader and not cell.case.written_by:
        words += ["--writer", release_argument(cell.writer)]
    if cell.via:
        words += ["--via", release_argument(cell.via)]
    if cell.device.name != "cpu":
        words += ["--device", cell.device.name]
    for key, value in cell.variant.labels.items():
        words += ["--variant", f"{key}={label_text(value)}"]
    if backend == "docker":
        words += ["--backend", "docker"]
    return shlex.join(["tfmatrix", "run", *words, "--no-cache"])


def release_argument(release: Release) -> str:
    own = release.own
    if own is None:
        return str(release)
    if own.kind == "image" or os.sep not in own.location:
        return own.text
    path = os.path.join(".", os.path.relpath(os.path.expanduser(own.location)))
    return path if own.kind == "wheel" else f"python:{path}"


def ships_with_tfmatrix(path: Path) -> bool:
    return path.is_relative_to(_PACKAGE)


def _case_file(case: Case) -> str | None:
    """None where the case's id is enough to find it."""
    return _relative(case.path, os.getcwd())


@functools.cache
def _relative(path: Path, start: str) -> str | None:
    return None if ships_with_tfmatrix(path) else os.path.relpath(path, start)
