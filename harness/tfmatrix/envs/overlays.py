"""Install a few packages in a folder, which is put before an unchanged environment's own."""

import os
import re
from pathlib import Path

from tfmatrix.envs import backend
from tfmatrix.envs.cache import Cache, Once
from tfmatrix.envs.locks import Lock
from tfmatrix.envs.pythons import Pythons
from tfmatrix.envs.seals import intact, seal
from tfmatrix.envs.tools import Tools
from tfmatrix.files import digest
from tfmatrix.model.records import locked_packages

#: The part of the cache that holds them.
OVERLAYS = "overlays"


def difference(lock: Lock, under: Lock) -> Lock:
    """The entries of a lock that another lacks, or has in another version."""
    present = locked_packages(under.text).items()
    entries = re.finditer(r"(?m)^([\w.-]+)==([^\s;]+).*\n(?: .*\n)*", lock.text)
    return Lock("".join(entry[0] for entry in entries if (entry[1], entry[2]) not in present))


class Overlays:
    """Keeps each overlay in a sealed folder, which all environments of its Python share."""

    def __init__(self, cache: Cache, tools: Tools, pythons: Pythons, platform: str | None) -> None:
        self._cache, self._tools, self._pythons, self._platform = cache, tools, pythons, platform
        self._folders: Once[Path] = Once()
        self.grew = False

    def folder(self, lock: Lock, python: str, watch: backend.Watch) -> Path:
        folder = self._cache.root / OVERLAYS / digest(lock.text, python, self._platform)
        return self._folders.get(folder, lambda: self._ensure(folder, lock, python, watch))

    def _ensure(self, folder: Path, lock: Lock, python: str, watch: backend.Watch) -> Path:
        with self._cache.lock(f"overlay-{folder.name}"):
            if not intact(folder):
                watch("installing")
                self._install(folder, lock, python, watch)
            os.utime(folder)
        return folder / "site"

    def _install(self, folder: Path, lock: Lock, python: str, watch: backend.Watch) -> None:
        with self._cache.scratch() as scratch:
            draft = scratch / "overlay"
            options = (
                f"--target={draft / 'site'}",
                f"--python={self._pythons.for_building(python)}",
                f"--python-version={python}",
                *([f"--python-platform={self._platform}"] if self._platform else []),
                "--compile-bytecode",  # a job cannot write it
                "--no-cache",  # it is small, and so shares no damage with uv's cache
            )
            backend.install(self._tools, lock, scratch, watch, *options)
            backend.open_to_all(draft)
            seal(draft)
            folder.parent.mkdir(exist_ok=True)
            self._cache.discard(folder)
            draft.rename(folder)
            self.grew = True
