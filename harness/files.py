"""Writing files whole, and naming things by their content."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

#: Lists the files that sites have written to a folder, which alone may be replaced.
SITE_LISTING = ".tfmatrix-site"
_STORED_FILES = ("matrix.json", "plan.json", "backports.json", "history.json")
_REPRO_FILES = ("repro.py", "log.txt", "requirements.txt")


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """A reader sees the old file or the new one, whenever we are killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            for part in [content] if isinstance(content, str | bytes) else content:
                file.write(part if isinstance(part, bytes) else part.encode("utf-8", "replace"))
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def move_whole(folder: Path, target: Path) -> None:
    """To a place that is free or an empty folder, on any disk. A failure leaves nothing there."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        shutil.move(folder, draft)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_cached_json(path: Path, data: Any) -> None:
    write_atomically(path, json.dumps([digest(path.name, data), data]))


def read_cached_json(path: Path) -> Any:
    """None if the file is missing or damaged: whatever a cache holds can be made again."""
    try:
        checksum, data = json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    return data if checksum == digest(path.name, data) else None


@contextlib.contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """For a file that is read and then replaced. It leaves nothing in the user's folder."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some network file systems lock no folders
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_below(root: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """Follows links, but not one that leads back up."""
    real = root.resolve()
    if any(folder.is_relative_to(real) for folder in above):
        return []
    return [
        file
        for path in root.iterdir()
        for file in (files_below(path, (*above, real)) if path.is_dir() else [path])
        if file.is_file()
    ]


def own_names(folder: str, names: Collection[str]) -> set[str]:
    """Which of a folder's entries are tools' output: results, a site, a cache or a virtualenv."""

    def has(name: str) -> bool:
        return os.path.isfile(os.path.join(folder, name))

    if has("pyvenv.cfg") or has("CACHEDIR.TAG") or all(map(has, _REPRO_FILES)):
        return set(names)
    ours = {name for name in _STORED_FILES if _is_stored_file(os.path.join(folder, name))}
    if ours:
        ours |= {"logs", "locks", "previous"}
    if has(SITE_LISTING):
        listed = Path(folder, SITE_LISTING).read_text(errors="replace").splitlines()
        ours |= {"data", *(name.partition("/")[0] for name in listed)}
    return ours.intersection(names)


def _is_stored_file(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return re.match(rb'\{\s*"format": ?\d', file.read(32)) is not None
    except OSError:
        return False


def tree_size(root: Path) -> int:
    return sum(
        os.lstat(os.path.join(folder, name)).st_size
        for folder, _, names in os.walk(root)
        for name in names
    )


def shown(path: Path) -> str:
    """A path as a message gives it: short when it is below the current folder."""
    here = os.path.join(os.getcwd(), "")
    return f"{path}{os.sep}".removeprefix(here).removesuffix(os.sep) or "."
