"""Find a Python that a release has wheels for."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.envs.cache import Once
from harness.envs.tools import Tools
from harness.errors import Fault

# 3.11 and 3.8 first: between them they cover every release from 2.2, so two installs are enough.
_PREFERRED = ("3.11", "3.8", "3.10", "3.9", "3.12", "3.13", "3.14", "3.7")
_PROBE = "import platform, sys; print(platform.python_version()); print(sys.executable)"


@dataclass(frozen=True)
class Interpreter:
    path: Path
    version: str

    @property
    def minor(self) -> str:
        return ".".join(self.version.split(".")[:2])


def by_preference(minors: Iterable[str]) -> list[str]:
    return sorted(minors, key=lambda m: _PREFERRED.index(m) if m in _PREFERRED else len(_PREFERRED))


class Pythons:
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
        """To build old source packages with, some of which refuse a Python of a later time."""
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
    for path in _candidates(minor):
        try:
            done = subprocess.run(
                [path, "-I", "-c", _PROBE], capture_output=True, text=True, timeout=30, check=True
            )
            version, executable = done.stdout.splitlines()[-2:]
        except (OSError, ValueError, subprocess.SubprocessError):
            continue  # such as a pyenv shim for a version that is not active
        found = Interpreter(Path(executable).resolve(), version)
        if found.minor == minor:
            return found
    return None


def _candidates(minor: str) -> Iterator[str | Path]:
    name = f"python{minor}"
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for folder in os.get_exec_path():
        # Activating a virtualenv must not change the choice, and so every environment's id.
        borrowed = Path(folder) == pyenv / "shims" or os.path.exists(f"{folder}/../pyvenv.cfg")
        if not borrowed and (path := shutil.which(name, path=folder)):
            yield path
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    uv = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv" / "python")
    for root, pattern in ((pyenv / "versions", f"{minor}.*"), (uv, f"cpython-{minor}.*")):
        paths = root.glob(f"{pattern}/bin/{name}")
        yield from sorted(paths, key=lambda path: (len(str(path)), path), reverse=True)
    if minor == f"3.{sys.version_info.minor}":
        yield sys.executable
