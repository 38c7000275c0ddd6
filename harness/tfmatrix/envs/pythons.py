"""Find a Python that a release has wheels for."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.envs.cache import Cache, Once
from tfmatrix.envs.index import Index
from tfmatrix.envs.tools import Tools
from tfmatrix.errors import Fault
from tfmatrix.files import read_cached_json, write_cached_json

# 3.11 and 3.8 first: between them they cover every release from 2.2, so two installs are enough.
_PREFERRED = ("3.11", "3.8", "3.10", "3.9", "3.12", "3.13", "3.14", "3.7")
_NOT_IN_UV = "3.7"
#: A download takes ten seconds to fail behind a firewall, which not every run should pay.
_RETRY_SECONDS = 3600


@dataclass(frozen=True)
class Interpreter:
    """A Python on this machine."""

    path: Path
    version: str

    @property
    def minor(self) -> str:
        return ".".join(self.version.split(".")[:2])


def by_preference(minors: Iterable[str]) -> list[str]:
    return sorted(minors, key=lambda m: _PREFERRED.index(m) if m in _PREFERRED else len(_PREFERRED))


class Pythons:
    """Finds interpreters, and has uv download one that is missing."""

    def __init__(self, cache: Cache, tools: Tools, index: Index) -> None:
        self._cache, self._tools, self._index = cache, tools, index
        self._installed: Once[Interpreter | None] = Once()
        self._downloaded: Once[Interpreter | None] = Once()

    def installed(self, minor: str) -> Interpreter | None:
        return self._installed.get(minor, lambda: self._chosen(minor))

    def find(self, minors: Iterable[str], needed_by: str) -> Interpreter:
        """The preferred Python is worth a download, since results can differ with another."""
        best, *others = choices = by_preference(minors)
        found = self.installed(best) or self._downloaded.get(best, lambda: self._download(best))
        if found := found or next(filter(None, map(self.installed, others)), None):
            return found
        uv = "" if best == _NOT_IN_UV else f" or `uv python install {best}`"
        raise Fault(
            f"{needed_by} needs Python {' or '.join(choices)}, and none was found or downloaded",
            f"Install it with `pyenv install {best}`{uv}.",
        )

    def for_building(self, minor: str) -> Path:
        """A Python to build old source packages with: the nearest, as some refuse a later one."""
        for nearest in (minor, *(["3.8"] if minor == _NOT_IN_UV else [])):
            with contextlib.suppress(Fault):
                return self.find([nearest], "a source package").path
        return Path(sys.executable)

    def _chosen(self, minor: str) -> Interpreter | None:
        """The first one found is kept while it exists, so that `PATH` changes no environment."""
        with self._cache.lock(f"python-{minor}"):
            path = self._cache.root / "pythons" / f"{minor}.json"
            earlier = read_cached_json(path)
            found = _search(minor, earlier if isinstance(earlier, str) else None)
            if found and str(found.path) != earlier:
                write_cached_json(path, str(found.path))
            return found

    def _download(self, minor: str) -> Interpreter | None:
        failed = self._cache.root / "pythons" / f"{minor}-not-downloaded.json"
        when = read_cached_json(failed)
        lately = isinstance(when, float) and 0 <= time.time() - when < _RETRY_SECONDS
        if minor == _NOT_IN_UV or lately or not self._index.settings.python_downloads:
            return None
        try:
            self._tools.uv("python", "install", "--no-bin", minor)
        except Fault:
            write_cached_json(failed, time.time())
            return None
        return self._chosen(minor)


def _search(minor: str, earlier: str | None) -> Interpreter | None:
    """Find an installed Python. An active virtualenv must not change the choice."""
    from python_discovery import get_interpreter

    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders = [
        folder
        for folder in os.get_exec_path()
        if Path(folder) != pyenv / "shims" and not os.path.exists(f"{folder}/../pyvenv.cfg")
    ]
    versions = map(str, pyenv.glob(f"versions/{minor}.*/bin"))
    folders += sorted(versions, key=lambda folder: (len(folder), folder), reverse=True)
    variables = {**os.environ, "PATH": os.pathsep.join(folders)}
    first = shutil.which(f"python{minor}", path=variables["PATH"])  # before the one that runs us
    preferred = [path for path in (earlier, first) if path and os.access(path, os.X_OK)]
    found = get_interpreter(f"cpython{minor}", preferred, env=variables)
    if found is None or found.system_executable is None:
        return None
    return Interpreter(Path(found.system_executable).resolve(), found.version_str)
