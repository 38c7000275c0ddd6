"""List what a reproducer's folder holds, by reading it, for whoever is about to share it."""

import fnmatch
from pathlib import Path

from tfmatrix.envs.backend import WORKER_PACKAGE
from tfmatrix.files import files_below
from tfmatrix.words import counted, listed

_KINDS = {
    "the model, with its weights, vocabulary and assets": ("saved_model*", "resaved*"),
    "the model as MLIR, with any constants that were not elided": ("*.mlir",),
    "the inputs and the right answers": (
        "calls.json",
        "call-*",
        "packed*",
        "rules.json",
        "reference",
        "runners_up",
    ),
    "every file that the case could read": ("case",),
    "what the failing step printed": ("log.txt",),
    "the versions of the packages": ("requirements*.txt",),
    "the script, with the settings of each stage": ("repro.py", "commands.sh"),
    "the code of tfmatrix that the script runs": (WORKER_PACKAGE,),
}
_OTHER = "files of yours that the step read"


def contents(folder: Path) -> list[str]:
    found: dict[str, list[Path]] = {kind: [] for kind in (_OTHER, *_KINDS)}
    for path in sorted(folder.iterdir()):
        kinds = (
            k for k, some in _KINDS.items() if any(fnmatch.fnmatch(path.name, p) for p in some)
        )
        found[next(kinds, _OTHER)].append(path)
    return [_line(kind, paths) for kind, paths in found.items() if paths]


def _line(kind: str, paths: list[Path]) -> str:
    files = [file for path in paths for file in (files_below(path) if path.is_dir() else [path])]
    names = listed([path.name + "/" * path.is_dir() for path in paths])
    size = sum(file.stat().st_size for file in files)
    return f"{names}: {kind} ({counted(len(files), 'file')}, {size:,} bytes)."
