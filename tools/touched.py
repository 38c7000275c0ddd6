"""Print the case files that a change touches. `nox -s touched` runs them."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.model.case import Case


def touched(cases: Sequence[Case], changed: Iterable[Path]) -> list[Case]:
    paths = set(changed)
    folders = {folder for path in paths for folder in path.parents}
    return [
        case
        for case in cases
        if case.path in paths
        or any(paths & set(files) if files else root in folders for root, files in case.sources)
    ]


def main(base: str) -> None:
    project = load_project(Path.cwd())
    command = ["git", "diff", "--name-only", "--relative", "-z", "--merge-base", base, "--"]
    names = subprocess.check_output(command, cwd=project.root, text=True).split("\0")
    cases = load_cases(project.profiles["nightly"].cases, project)
    for case in touched(cases, (project.root / name for name in names if name)):
        print(case.path)


if __name__ == "__main__":
    main(sys.argv[1])
