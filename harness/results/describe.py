"""How a stored file names cases, devices and releases, and the command that reruns a cell."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from harness.files import digest, file_digest
from harness.model.case import Case, label_text
from harness.model.plan import Cell
from harness.model.release import Release
from harness.results.stored import CaseInfo, DeviceInfo

_PACKAGE = Path(__file__).resolve().parents[1]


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


def case_digest(case: Case) -> str | None:
    """None if its files have gone since they were read."""
    model = case.model
    try:
        if isinstance(model, Path):
            files = sorted(model.glob("saved_model.pb*")) + sorted(model.glob("variables/*.index"))
        else:
            files = list(model.files)
        contents = [file_digest(file) for file in files]
    except OSError:
        return None
    function = None if isinstance(model, Path) else model.function
    variants = [asdict(variant) for variant in case.variants]
    return digest(contents, function, variants, case.tags, dict(case.requires.variables))[:16]


def rerun_command(cell: Cell, backend: str) -> str:
    words = [_case_file(cell.case) or cell.case.id, "--tf", release_argument(cell.reader)]
    if cell.writer != cell.reader:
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
