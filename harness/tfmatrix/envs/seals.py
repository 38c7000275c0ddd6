"""Notice that installed files have changed.

A damaged module that is imported late fails inside TensorFlow, and would pass for its fault.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from tfmatrix.files import digest

_SEAL = "tfmatrix.seal"
# Bytecode is written on first use. C++ headers are most of TensorFlow's files, and are never read.
_UNSEALED = (_SEAL, "__pycache__", "include")


def seal(folder: Path) -> None:
    (folder / _SEAL).write_text(_state(folder))


def intact(folder: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _state(folder).encode()
    except OSError:
        return False


def _state(folder: Path) -> str:
    """The files' sizes and times. Hashing a gigabyte would take longer than importing it."""

    def files(path: str, name: str) -> Iterator[tuple[str, int, int]]:
        with os.scandir(path) as entries:
            for entry in (entry for entry in entries if entry.name not in _UNSEALED):
                if entry.is_dir(follow_symlinks=False):
                    yield from files(entry.path, f"{name}/{entry.name}")
                elif not entry.is_symlink():
                    status = entry.stat()
                    yield f"{name}/{entry.name}", status.st_size, int(status.st_mtime)

    return digest(sorted(files(str(folder), "")))
