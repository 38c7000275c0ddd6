"""Unpack an archive of models, within limits and without writing outside its folder."""

import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, NoReturn

from tfmatrix.errors import BadInput, Problem, is_disk_full
from tfmatrix.files import shown
from tfmatrix.formats import guard

MAX_ARCHIVE_BYTES = 64 << 30
MAX_ARCHIVE_FILES = 100_000
#: Weights hardly compress. Above the size, this ratio marks a bomb, which would fill the disk.
MAX_RATIO, _RATIO_ABOVE = 100, 1 << 30
ARCHIVES = (".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar", ".zip")
# Each decompressor, and each clash between two members' names, has an error of its own.
UNREADABLE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, KeyError, OSError, OverflowError, RuntimeError, ValueError),
)


def unpack(archive: Path, scratch: Path) -> Path:
    target = _Target(archive, Path(tempfile.mkdtemp(dir=scratch)).resolve())
    guard.run(shown(archive), lambda: _unpack(archive, target), archive.stat().st_size)
    return target.folder


def _unpack(archive: Path, target: "_Target") -> None:
    try:
        if archive.name.lower().endswith(".zip"):
            _unzip(archive, target)
        else:
            _untar(archive, target)
    except UNREADABLE as error:
        if is_disk_full(error):
            raise
        cause = f"this archive is cut short or cannot be read ({error})".splitlines()[0]
        raise BadInput(Problem(cause, "Download or pack it again.", shown(archive))) from None


class _Target:
    """The folder that an archive is unpacked into, and how much has been let in."""

    def __init__(self, archive: Path, folder: Path) -> None:
        self.folder, self._where = folder, shown(archive)
        self._size = self._count = 0
        self._plausible = max(archive.stat().st_size * MAX_RATIO, _RATIO_ABOVE)

    def admit(self, name: str, length: int) -> Path:
        self._size, self._count = self._size + length, self._count + 1
        if self._size > MAX_ARCHIVE_BYTES or self._count > MAX_ARCHIVE_FILES:
            limits = f"{MAX_ARCHIVE_BYTES >> 30} GB or {MAX_ARCHIVE_FILES} files"
            raise BadInput(Problem(f"it holds over {limits}", "Unpack it yourself.", self._where))
        if self._size > self._plausible:
            cause = f"it unpacks to over the limit of {MAX_RATIO} times its size"
            raise BadInput(Problem(cause, "Unpack it yourself.", self._where))
        return self.inside(self.folder / name.replace("\\", "/"), name)

    def inside(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.folder):
            self.refuse(f"'{name}' lies outside the archive")
        return real

    def refuse(self, why: str) -> NoReturn:
        raise BadInput(Problem(f"it is not safe to unpack: {why}", where=self._where))


def _write(source: IO[bytes] | None, path: Path) -> None:
    assert source is not None
    path.parent.mkdir(parents=True, exist_ok=True)
    with source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def _unzip(archive: Path, target: _Target) -> None:
    with zipfile.ZipFile(archive) as zipped:
        paths = [target.admit(entry.filename, entry.file_size) for entry in zipped.infolist()]
        for entry, path in zip(zipped.infolist(), paths, strict=True):
            if not entry.filename.endswith(("/", "\\")):
                _write(zipped.open(entry), path)


def _untar(archive: Path, target: _Target) -> None:
    """tarfile's own filter needs Python 3.11.4, and Debian 12 has 3.11.2."""
    links = []
    with tarfile.open(archive) as tar:
        for member in tar:
            path = target.admit(member.name, member.size)
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.isfile():
                _write(tar.extractfile(member), path)
            elif member.isdir():
                path.mkdir(exist_ok=True)
            elif member.islnk():
                os.link(target.inside(target.folder / member.linkname, member.name), path)
            elif member.issym():
                links.append((path, member))
            else:
                target.refuse(f"'{member.name}' is not a file, a folder or a link")
    # Last, so that no file is written through a link. One link can change where another leads.
    for path, member in links:
        target.inside(path.parent, member.name).joinpath(path.name).symlink_to(member.linkname)
    for path, member in links:
        target.inside(path, member.name)
