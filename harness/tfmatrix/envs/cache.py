"""The cache folder, and the file locks through which concurrent runs share it."""

import contextlib
import functools
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

import platformdirs

from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import file_lock, read_cached_json, tree_size

T = TypeVar("T")

MARKER = "tfmatrix-cache.txt"
_MARKER_TEXT = "This folder is the cache of tfmatrix, which may delete anything in it.\n"
#: The usual mark of a cache, by which backups and our own searches skip it.
_TAG, _TAG_TEXT = "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n"
#: A folder with only these is empty. Nothing in them is ever deleted.
_HARMLESS = {"lost+found", ".DS_Store", "in-use"}
_OUR_NAMES = {
    *"artifacts downloads importers index kernels locks pythons stamps steps tmp venvs".split(),
    _TAG,
}


def cache_root() -> Path:
    return _root(os.environ.get("TFMATRIX_CACHE"))


@functools.cache
def _root(chosen: str | None) -> Path:
    return Path(chosen or platformdirs.user_cache_dir("tfmatrix")).expanduser().resolve()


def remove_tree(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if os.path.lexists(path):  # a case may have left folders that cannot be written to
        for folder, names, _ in os.walk(path):
            for name in names:
                with contextlib.suppress(OSError):
                    if not os.path.islink(inner := os.path.join(folder, name)):
                        os.chmod(inner, 0o700)
        shutil.rmtree(path, ignore_errors=True)


def _claim(root: Path) -> None:
    """Mark a folder as our cache, unless it holds anything that we did not make."""
    root.mkdir(parents=True, exist_ok=True)
    # The list comes first: a run that starts beside this one writes the marker before all else.
    names = set(os.listdir(root)) - _HARMLESS
    if not (root / MARKER).exists():
        if foreign := sorted(names - _OUR_NAMES if _was_used_as_a_cache(root) else names):
            cause = f"this folder is not a cache of tfmatrix, and holds '{foreign[0]}'"
            hint = "Nothing was changed. Set TFMATRIX_CACHE to a new or empty folder."
            raise BadInput(Problem(cause, hint, str(root)))
        (root / MARKER).write_text(_MARKER_TEXT)
    if not (root / _TAG).exists():
        (root / _TAG).write_text(_TAG_TEXT)


def _was_used_as_a_cache(root: Path) -> bool:
    """A cache from before the marker has our lock file, or a stamp with our checksum."""
    stamps = root.glob("stamps/*.json")
    return (root / "in-use" / "tmp").is_file() or any(map(read_cached_json, stamps))


def link_tree(source: Path, target: Path) -> None:
    """Put a folder's files in another folder too, without copying the bytes where that works."""

    def link(file: str, new: str) -> None:
        try:
            os.link(file, new)
        except OSError:
            shutil.copy2(file, new)

    shutil.copytree(source, target, copy_function=link, dirs_exist_ok=True)


class Cache:
    """The cache folder. Things are made in a scratch folder, and renamed into place when whole."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._stack = contextlib.ExitStack()
        try:
            _claim(root)
            with self.lock("tmp"):
                (root / "tmp").mkdir(exist_ok=True)
                self._sweep()
                self._scratch = Path(tempfile.mkdtemp(dir=root / "tmp"))
                self._stack.enter_context(file_lock(self._scratch / "alive"))
        except OSError as error:
            raise Fault(
                f"cannot write to the cache at {root}: {error.strerror}",
                "Free some space, or move the cache with TFMATRIX_CACHE.",
            ) from None

    def lock(
        self, name: str, *, shared: bool = False, wait: bool = True
    ) -> contextlib.AbstractContextManager[bool]:
        return file_lock(self.root / "in-use" / name, shared=shared, wait=wait)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.new_folder()
        try:
            yield folder
        finally:
            remove_tree(folder)

    def digest_folders(self, part: str) -> list[Path]:
        """The folders of a part that are named by a digest. Any others are not ours to delete."""
        return [p for p in self.root.glob(f"{part}/*") if re.fullmatch("[0-9a-f]{16,32}", p.name)]

    def trim(self, part: str, budget: int) -> None:
        """Drop the least recently used folders of a part. No run may be reading them."""
        folders = self.digest_folders(part)
        for folder in sorted(folders, key=lambda path: path.stat().st_mtime, reverse=True):
            budget -= tree_size(folder)
            if budget < 0:
                self.discard(folder)

    def discard(self, path: Path) -> None:
        """Delete a folder after moving it away, so that nobody finds it half deleted."""
        if os.path.lexists(path):
            with self.scratch() as folder, contextlib.suppress(FileNotFoundError):
                path.rename(folder / "discarded")

    def close(self) -> None:
        remove_tree(self._scratch)
        self._stack.close()

    def _sweep(self) -> None:
        """Remove what killed runs left."""
        for lock in self.root.glob("tmp/tmp*/alive"):
            with contextlib.suppress(OSError), file_lock(lock, wait=False) as dead:
                if dead:
                    remove_tree(lock.parent)


class Once(Generic[T]):
    """Each key's value is made once, by the first thread to ask. A fault is remembered too."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._made: dict[Hashable, T | Fault] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                try:
                    self._made[key] = make()
                except Fault as fault:
                    self._made[key] = fault
            made = self._made[key]
        if isinstance(made, Fault):
            raise made
        return made

    def values(self) -> list[T]:
        return [made for made in list(self._made.values()) if not isinstance(made, Fault)]
