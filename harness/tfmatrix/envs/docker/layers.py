"""Tar entries that say nothing of the host's users, umask or interpreter."""

import re
import tarfile
from collections.abc import Iterable
from pathlib import PurePosixPath

#: Installers write the second form when the interpreter's path is long or has a space.
_STARTS_PYTHON = re.compile(rb"\A#!(.*python.*|/bin/sh\n'''exec' .*\n' ''')")


def neutral(info: tarfile.TarInfo) -> tarfile.TarInfo:
    info.uid = info.gid = 0
    info.uname = info.gname = ""
    info.mode = 0o755 if info.isdir() or info.mode & 0o100 else 0o644
    info.mtime = 0 if info.isdir() else int(info.mtime)
    return info


def started_by(python: str, script: bytes) -> bytes:
    """A package's script for another interpreter. A program that is not Python stays as it is."""
    return _STARTS_PYTHON.sub(f"#!{python}".encode(), script)


def add_parents(archive: tarfile.TarFile, names: Iterable[str]) -> None:
    """A rootless engine makes a folder that has no entry so that nobody can enter it."""
    folders = {one for name in names for one in PurePosixPath(name.lstrip("/")).parents[:-1]}
    for folder in sorted(folders):
        info = tarfile.TarInfo(str(folder))
        info.type = tarfile.DIRTYPE
        archive.addfile(neutral(info))
