"""Writing files whole, and naming things by their content."""

import contextlib
import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from tfmatrix.errors import BadInput, Problem

#: The version of the formats of all the files that users write and store.
FORMAT = 1
#: Lists the files that sites have written to a folder, which alone may be replaced.
SITE_LISTING = ".tfmatrix-site"
_STORED_FILES = ("matrix.json", "plan.json", "backports.json", "history.json")
_REPRO_FILES = ("repro.py", "log.txt", "requirements.txt")


def _draft_beside(path: Path) -> Path:
    """A free name in the same folder, from which one rename puts a file in its place."""
    return path.with_name(f".{os.urandom(16).hex()}.tmp")


def write_atomically(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Replace a file so that a reader sees the old one or the new one, even if we are killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(path)
    try:
        with draft.open("wb") as file:
            for part in [content] if isinstance(content, str | bytes) else content:
                file.write(part if isinstance(part, bytes) else part.encode("utf-8", "replace"))
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def move_whole(folder: Path, target: Path) -> None:
    """Move a folder to a free place on any disk. A failure leaves nothing there."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(target)
    try:
        shutil.move(folder, draft)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def copy_whole(file: Path, target: Path) -> None:
    """Copy a file to a free place. A failure leaves nothing there, and nothing is replaced."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(target)
    try:
        shutil.copyfile(file, draft)
        target.touch(exist_ok=False)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_cached_json(path: Path, data: Any) -> None:
    write_atomically(path, json.dumps([digest(path.name, data), data]))


def read_cached_json(path: Path) -> Any:
    """Read a cached value, or return None if its file is missing or damaged."""
    try:
        checksum, data = json.loads(path.read_bytes())
    except (OSError, ValueError, TypeError):
        return None
    return data if checksum == digest(path.name, data) else None


@contextlib.contextmanager
def file_lock(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """Yield whether the lock was taken. The kernel frees it however its holder dies.

    A folder that exists can be locked too, which leaves no lock file among the user's.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    is_folder, held = path.is_dir(), True
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR | os.O_CREAT, 0o666)
    mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
    try:
        try:
            fcntl.flock(descriptor, mode)
        except OSError as error:  # some network file systems cannot lock a folder
            if not (is_folder or isinstance(error, BlockingIOError)):
                raise
            held = False
        yield held
    finally:
        os.close(descriptor)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_below(root: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """List the files in a folder. Links are followed, except one that leads back up."""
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


def refuse_foreign(paths: Iterable[Path]) -> None:
    """Stop before replacing or moving files that we did not write."""
    cause, hint = "this file is not ours, so we leave it alone", "Name another folder with --out."
    if problems := [Problem(cause, hint, shown(p)) for p in paths if os.path.lexists(p)]:
        raise BadInput(*problems)


def refuse_if_used(out: Path, flag: str = "--out") -> None:
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(
            Problem("this exists and is not empty", f"Name another with {flag}.", shown(out))
        )


def bad_json(path: Path, error: Exception) -> BadInput:
    where = f"{shown(path)}:{getattr(error, 'lineno', 1)}"
    return BadInput(Problem(f"not valid JSON: {getattr(error, 'msg', error)}", where=where))


@functools.cache
def source_digest() -> str:
    """Names the exact code of this tfmatrix. No result is reused or dropped because of it."""
    root = Path(__file__).parent
    files = (path for path in root.rglob("*.py") if "builtin" not in path.relative_to(root).parts)
    return digest(sorted((p.relative_to(root).as_posix(), file_digest(p)) for p in files))[:16]


# Field 7 of the message: its tag, its length and its text.
_RANDOM_ID = re.compile(rb":([\x10-\x28])([0-9a-f-]+)\Z")


def folder_digest(root: Path, files: Iterable[Path]) -> str:
    return digest(sorted((file.relative_to(root).as_posix(), _content(file)) for file in files))


def _content(file: Path) -> str:
    """Two saves of one model differ only in the random id that ends `fingerprint.pb`."""
    if file.name == "fingerprint.pb" and file.stat().st_size < 256:
        found = _RANDOM_ID.search(data := file.read_bytes())
        if found and found[1][0] == len(found[2]):
            return digest(data[: found.start()].hex())
    return file_digest(file)
