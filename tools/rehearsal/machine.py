"""A stand-in for GitHub's runner: not root, a clean home, and Python 3.12 as the only Python."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfmatrix.envs.index_settings import read_settings
from uv import find_uv_bin

RUNNER_UID = 1001
_SOCKET = Path("/var/run/docker.sock")
_HIDDEN = re.compile(r"(python|pypy|pip|pyenv|conda).*|micromamba|uvx?|sudo|gh")
# How this machine reaches its package index and its Docker engine.
_PASSED_ON = re.compile(r"(?i).*_proxy|SSL_CERT_.*|REQUESTS_CA_BUNDLE|PIP_CERT|DOCKER_HOST")
_GH = '#!/bin/sh\necho "$@" >> "{calls}"\n'


class Machine:
    """Runs commands as the runner would, with all that they write below one folder."""

    def __init__(self, root: Path) -> None:
        self.root, self.gh_calls = root, root / "gh-calls"
        self._user = {}
        if os.getuid() == 0:
            groups = [_SOCKET.stat().st_gid] if _SOCKET.exists() else []
            self._user = {"user": RUNNER_UID, "group": RUNNER_UID, "extra_groups": groups}
        self._install_programs(root / "bin")
        self.own(root)
        pipx = root / "pipx"
        self.run(["python3", "-m", "venv", pipx], root, root, check=True)
        self.run([pipx / "bin" / "pip", "install", "--quiet", "pipx"], root, root, check=True)
        (root / "bin" / "pipx").symlink_to(pipx / "bin" / "pipx")

    def own(self, folder: Path) -> Path:
        """Make a folder if need be, and give it to the runner's user with all that it holds."""
        folder.mkdir(parents=True, exist_ok=True)
        for path in (folder, *folder.rglob("*")) if self._user else ():
            os.chown(path, RUNNER_UID, RUNNER_UID, follow_symlinks=False)
        return folder

    def run(
        self,
        command: Sequence[str | Path],
        folder: Path,
        home: Path,
        variables: Mapping[str, str] | None = None,
        check: bool = False,
    ) -> int:
        given = {
            **{name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
            "PIP_INDEX_URL": read_settings().url,
            "HOME": str(home),
            "PATH": f"{home}/.local/bin:{self.root}/bin",
            "LANG": "C.UTF-8",
            **(variables or {}),
        }
        return subprocess.run(command, cwd=folder, env=given, check=check, **self._user).returncode

    def _install_programs(self, folder: Path) -> None:
        folder.mkdir()
        programs = {p.name: p for place in ("/bin", "/usr/bin") for p in Path(place).iterdir()}
        programs = {name: path for name, path in programs.items() if not _HIDDEN.fullmatch(name)}
        programs |= dict.fromkeys(("python", "python3", "python3.12"), self._python())
        for name, path in programs.items():
            (folder / name).symlink_to(path)
        (folder / "gh").write_text(_GH.format(calls=self.gh_calls))
        (folder / "gh").chmod(0o755)

    def _python(self) -> Path:
        """A copy of its own, since another user may not be able to read the caller's."""
        place = self.root / "python"
        if shutil.which("micromamba"):
            command = ["micromamba", "create", "-qy", "--always-copy", "-p", place / "3.12"]
            command += ["-c", "conda-forge", "python=3.12"]
        else:
            command = [find_uv_bin(), "python", "install", "--no-bin", "-i", place, "3.12"]
        subprocess.run(command, check=True)
        return next(place.glob("*/bin/python3.12"))
