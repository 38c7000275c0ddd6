"""Find a Python that a release has wheels for."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.envs.cache import Once
from tfmatrix.envs.tools import Tools
from tfmatrix.errors import Fault

# 3.11 and 3.8 first: between them they cover every release from 2.2, so two installs are enough.
_PREFERRED = ("3.11", "3.8", "3.10", "3.9", "3.12", "3.13", "3.14", "3.7")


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

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._installed: Once[Interpreter | None] = Once()
        self._downloaded: Once[Interpreter | None] = Once()

    def installed(self, minor: str) -> Interpreter | None:
        return self._installed.get(minor, lambda: _search(minor))

    def find(self, minors: Iterable[str], needed_by: str) -> Interpreter:
        choices = by_preference(minors)
        for minor in choices:
            if found := self.installed(minor):
                return found
        best = choices[0]
        if found := self._downloaded.get(best, lambda: self._download(best)):
            return found
        raise Fault(
            f"{needed_by} needs Python {' or '.join(choices)}, and none was found or downloaded",
            f"Install it with `pyenv install {best}` or `uv python install {best}`.",
        )

    def for_building(self, minor: str) -> Path:
        """A Python to build old source packages with, since some refuse a later one."""
        try:
            return self.find([minor], "a source package").path
        except Fault:
            return Path(sys.executable)

    def _download(self, minor: str) -> Interpreter | None:
        if os.environ.get("UV_PYTHON_DOWNLOADS") in ("never", "manual"):
            return None
        try:
            self._tools.uv("python", "install", "--no-bin", minor)
        except Fault:
            return None
        return _search(minor)


def _search(minor: str) -> Interpreter | None:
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
    found = get_interpreter(f"cpython{minor}", [first] if first else [], env=variables)
    if found is None or found.system_executable is None:
        return None
    return Interpreter(Path(found.system_executable).resolve(), found.version_str)
