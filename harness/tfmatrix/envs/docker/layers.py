"""Tar entries that say nothing of the host's users or umask."""

import tarfile
from collections.abc import Iterable
from pathlib import PurePosixPath


def neutral(info: tarfile.TarInfo) -> tarfile.TarInfo:
    info.uid = info.gid = 0
    info.uname = info.gname = ""
    info.mode = 0o755 if info.isdir() or info.mode & 0o100 else 0o644
    info.mtime = 0 if info.isdir() else int(info.mtime)
    return info


def add_parents(archive: tarfile.TarFile, names: Iterable[str]) -> None:
    """A rootless engine makes a folder that has no entry so that nobody can enter it."""
    folders = {one for name in names for one in PurePosixPath(name.lstrip("/")).parents[:-1]}
    for folder in sorted(folders):
        info = tarfile.TarInfo(str(folder))
        info.type = tarfile.DIRTYPE
        archive.addfile(neutral(info))
