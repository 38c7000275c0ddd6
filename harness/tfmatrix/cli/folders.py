"""The folders that commands write to and read from by default."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfmatrix.model.project import Project


def out_folder(out: Path | None, project: Project, name: str) -> Path:
    return out.absolute() if out else project.root / "results" / name


def results_to_write(out: Path | None, project: Project, check: bool = False) -> Path:
    """By default `results/latest`, unless that would replace the results of the other command."""
    from tfmatrix.results.folder import holds_a_check

    latest = out_folder(out, project, "latest")
    if out or holds_a_check(latest) in (None, check):
        return latest
    return latest.with_name("check" if check else "run")


def results_to_read(given: Path | None, project: Project, cell: str = "") -> Path:
    """By default the newest that `run` or `check` wrote, of those that have the cell."""
    if given:
        return given.absolute()
    start = f'{{"id": {json.dumps(cell.partition("@")[0])[:-1]}'.encode()

    def merit(folder: Path) -> tuple[bool, float]:
        if not (file := folder / "matrix.json").is_file():
            return False, 0
        return bool(cell) and start in file.read_bytes(), file.stat().st_mtime

    return max((project.root / "results" / n for n in ("latest", "run", "check")), key=merit)


def folder_name(text: str) -> str:
    return re.sub(r"[^\w.+]+", "-", text).strip("-.")[-100:]
