"""Folders named by their content: models, calls, case code, MLIR, compiled modules."""

import contextlib
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from tfmatrix.envs.backend import open_to_all
from tfmatrix.envs.cache import Cache, Once, link_tree
from tfmatrix.errors import Fault
from tfmatrix.files import digest, files_below, folder_digest
from tfmatrix.model.case import Download
from tfmatrix.run.downloads import fetch


class Store:
    """Holds the folders that jobs read and leave."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._root = cache.root / "artifacts"
        self._sound: set[str] = set()
        self._copied: Once[str] = Once()
        self.grew = False

    def has(self, name: str) -> bool:
        """Whether a folder is there and undamaged. Its content is checked once in a run."""
        if name not in self._sound:
            folder = self._root / name
            with contextlib.suppress(OSError):
                if folder.is_dir() and folder_digest(folder, files_below(folder)) == name:
                    os.utime(folder)
                    self._sound.add(name)
        return name in self._sound

    def take(self, folder: Path) -> str:
        """Move a job's product in."""
        files = []
        for path in (folder, *folder.rglob("*")):
            mode = path.lstat().st_mode
            if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                # Following a link would let a container read the host's files through us.
                raise Fault(f"the job wrote '{path.name}', which is not a plain file or folder")
            if stat.S_ISREG(mode):
                files.append(path)
            if os.geteuid() == 0:
                os.chown(path, 0, os.getegid())
        open_to_all(folder)
        name = folder_digest(folder, files)
        with self._cache.lock(f"artifacts-{name[:2]}"):
            if not self.has(name):
                self._root.mkdir(exist_ok=True)
                self._cache.discard(self._root / name)
                folder.rename(self._root / name)
                self._sound.add(name)
                self.grew = True
        return name

    def copy(self, root: Path, files: tuple[Path, ...] | None = None) -> str:
        """Store a snapshot of some files or of a whole folder. It is taken once in a run."""

        def snapshot() -> str:
            chosen = files_below(root) if files is None else files
            if self.has(name := folder_digest(root, chosen)):
                return name
            with self._cache.scratch() as scratch:
                for file in chosen:
                    target = scratch / "copy" / file.relative_to(root)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
                return self.take(scratch / "copy")

        return self._copied.get((root, files), snapshot)

    def snapshot(self, root: Path, files: tuple[Path, ...] | None) -> Path:
        """The folder of this run's snapshot. Its name is the digest of its content."""
        return self.folder(self.copy(root, files))

    def fetched(self, downloads: tuple[Download, ...]) -> str:
        """Store downloads in one folder, whose name follows from their hashes."""

        def gather() -> str:
            name = digest(sorted((download.name, download.sha256) for download in downloads))
            if self.has(name):
                return name
            with self._cache.scratch() as scratch:
                for download in downloads:
                    fetch(download, scratch / "all")
                return self.take(scratch / "all")

        return self._copied.get(downloads, gather)

    def stand_in(self, root: Path, files: tuple[Path, ...] | None, get: Callable[[], str]) -> None:
        """Settle what `copy` gives for files that are on another machine."""
        self._copied.get((root, files), get)

    def show(self, name: str, target: Path) -> None:
        """Put a folder where a worker can read it, without copying the bytes."""
        link_tree(self._root / name, target)

    def folder(self, name: str) -> Path:
        return self._root / name

    def trim(self, budget: int) -> None:
        self._cache.trim("artifacts", budget)
