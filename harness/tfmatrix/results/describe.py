"""How a stored file names cases, devices and releases, and the command that reruns a cell."""

import functools
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tfmatrix.model.backends import backend_for
from tfmatrix.model.case import Case, label_text
from tfmatrix.model.plan import Cell
from tfmatrix.model.release import Release
from tfmatrix.results.identity import Identities
from tfmatrix.results.stored import CaseInfo, DeviceInfo

_PACKAGE = Path(__file__).resolve().parents[1]


def cell_name(cell: Cell) -> dict[str, Any]:
    """The fields of a `CellName`."""
    return {
        "id": cell.id,
        "case": cell.case.id,
        "variant": cell.labels,
        "writer": str(cell.writer),
        "via": str(cell.via) if cell.via else None,
        "reader": str(cell.reader),
        "device": cell.device.name,
        "runtimes": {name: release.name for name, release in cell.runtimes.items()} or None,
    }


def describe_cases(plan: Iterable[Cell], identities: Identities) -> dict[str, CaseInfo]:
    return {
        name: CaseInfo(
            title=case.title,
            links=case.links,
            file=_case_file(case),
            digest=identities.of_case(case),
            private=case.private or None,
            examples={
                e.cause: e.example for e in case.expectations if e.example and not case.private
            }
            or None,
            reports={e.cause: e.links for e in case.expectations if e.links} or None,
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


def rerun_command(cell: Cell, backend: str, flags: Iterable[str] = ()) -> str:
    """`flags` are those that opened the sandbox."""
    words = [
        path_argument(_case_file(cell.case) or cell.case.id),
        "--tf",
        release_argument(cell.reader),
    ]
    if cell.writer != cell.reader and not cell.case.written_by:
        words += ["--writer", release_argument(cell.writer)]
    if cell.via:
        words += ["--via", release_argument(cell.via)]
    if cell.device.name != "cpu":
        words += ["--device", cell.device.name]
    for name, version in cell.asked.items():
        words += ["--runtime", f"{name}={version}"]
    for key, value in cell.variant.labels.items():
        words += ["--variant", f"{key}={label_text(value)}"]
    words += backend_arguments(backend, cell.releases)
    return shlex.join(["tfmatrix", "run", *words, *flags, "--no-cache"])


def path_argument(path: str) -> str:
    """A relative path, written so that it cannot be taken for an option."""
    return os.path.join(".", path) if path.startswith("-") else path


def backend_arguments(backend: str, releases: Iterable[Release]) -> list[str]:
    """The `--backend` flag, unless an image or an interpreter needs another back end."""
    brought = {backend_for(r.own.kind) for r in releases if r.own and r.ready_made}
    return [] if brought - {backend} else ["--backend", backend]


def release_argument(release: Release) -> str:
    own = release.own
    if own is None:
        return str(release)
    if own.kind == "image" or os.sep not in own.location:
        return own.text
    path = os.path.join(".", os.path.relpath(os.path.expanduser(own.location)))
    return path if own.kind == "wheel" else f"{own.kind}:{path}"


def ships_with_tfmatrix(path: Path) -> bool:
    return path.is_relative_to(_PACKAGE)


def _case_file(case: Case) -> str | None:
    """The path of a case's file, or None if its id is enough to find it."""
    return _relative(case.path, os.getcwd())


@functools.cache
def _relative(path: Path, start: str) -> str | None:
    return None if ships_with_tfmatrix(path) else os.path.relpath(path, start)
