"""The `venv` back end: a virtualenv, and a server that is a child process and confines its jobs."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from tfmatrix.envs import backend
from tfmatrix.envs.backend import WORKER_PACKAGE, Environment, Launch, Watch
from tfmatrix.envs.locks import Lock
from tfmatrix.envs.seals import intact, seal
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import digest, tree_size
from tfmatrix.model.release import TENSORFLOW, EnvSpec
from tfmatrix.model.versions import OwnBuild
from tfmatrix.worker.messages import dumps
from tfmatrix.worker.protocol import Sandbox


class VenvBackend:
    """Keeps each environment in a virtualenv in the cache."""

    name = "venv"

    def __init__(self, services: backend.Services) -> None:
        self._cache, self._tools, self._pythons = services.cache, services.tools, services.pythons

    def define(
        self, spec: EnvSpec, pythons: Sequence[str], lock: Callable[[str], Lock]
    ) -> Environment:
        python = self._pythons.find(pythons, str(spec))
        locked = lock(python.minor)
        env_id = digest(self.name, locked.text, python.version, python.path)[:16]
        return Environment(env_id, spec, self.name, locked, python.minor, str(python.path))

    def exists(self, env: Environment) -> bool:
        return (self._folder(env.id) / "bin" / "python").exists() and intact(self._folder(env.id))

    def build(self, env: Environment, watch: Watch) -> int:
        self.remove(env.id)
        with self._cache.scratch() as scratch:
            draft = scratch / "env"
            self._tools.uv("venv", "--relocatable", "--no-project", f"--python={env.base}", draft)
            backend.install(self._tools, env.lock, scratch, watch, f"--python={draft}")
            watch("smoke test")
            self._smoke(str(draft / "bin" / "python"), env.spec.subject.module)
            seal(draft)
            size = tree_size(draft)
            self._folder(env.id).parent.mkdir(exist_ok=True)
            draft.rename(self._folder(env.id))
        return size

    def remove(self, env_id: str) -> None:
        self._cache.discard(self._folder(env_id))

    def start(self, env: Environment, launch: Launch) -> _Server:
        python = env.base if env.ready_made else str(self._folder(env.id) / "bin" / "python")
        return _Server(python, launch)

    def identify(self, own: OwnBuild) -> tuple[str, dict[str, str]]:
        python = shutil.which(os.path.expanduser(own.location))
        if python is None:
            raise BadInput(Problem(f"there is no interpreter '{own.location}'"))
        python = os.path.abspath(python)  # not resolved: a virtualenv's is a link out of it
        return python, self._smoke(python, TENSORFLOW.module)

    def capacity(self) -> None:
        """Servers are this machine's own processes."""

    def close(self) -> None:
        """Servers end with their channel, and installers with `Tools`."""

    def _folder(self, env_id: str) -> Path:
        return self._cache.root / "venvs" / env_id

    def _smoke(self, python: str, subject: str) -> dict[str, str]:
        with self._cache.scratch() as folder:
            backend.write_worker(folder)
            result = self._tools.run(
                [python, "-m", WORKER_PACKAGE, "smoke", subject],
                _variables(python, folder, folder, None),
                folder=folder,
                timeout=backend.START_SECONDS,
            )
        return backend.smoke_facts(*result)


def _variables(python: str, code: Path, home: Path, gpu: str | None) -> dict[str, str]:
    return {
        **backend.worker_variables(str(code), str(home)),
        **backend.library_path(),
        "PATH": os.pathsep.join([os.path.dirname(python), "/usr/local/bin", "/usr/bin", "/bin"]),
        "CUDA_VISIBLE_DEVICES": gpu or "-1",
    }


class _Server:
    def __init__(self, python: str, launch: Launch) -> None:
        self.inbox, self.outbox = str(launch.inbox), str(launch.outbox)
        self._log = launch.outbox / "server.log"
        self._killing = threading.Lock()
        self._socket, theirs = socket.socketpair()
        fd = str(theirs.fileno())
        variables = _variables(python, launch.inbox, launch.outbox, launch.gpu)
        if launch.kernels:
            variables |= backend.kernel_cache_variables(str(launch.kernels))
        command = [python, "-m", WORKER_PACKAGE, "serve", launch.subject, fd, fd]
        if (access := launch.access).sandbox:
            paths = [*access.paths, *([str(launch.kernels)] if launch.kernels else [])]
            command.append(dumps(Sandbox(paths, access.network, launch.gpu is not None)))
        try:
            with theirs, self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    command,
                    env={**variables, **launch.variables},
                    cwd=launch.outbox,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
        except OSError as error:
            self._socket.close()
            raise Fault(f"the environment's Python did not start: {error.strerror}") from None

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        return self._socket.recv(1 << 16)

    def output(self) -> str:
        with contextlib.suppress(OSError):
            return self._log.read_text(errors="replace")[-20_000:]
        return ""

    def share(self, folder: Path) -> None:
        """The worker runs as the caller."""

    def kill(self, job: int | None) -> None:
        with self._killing:
            if self._process.returncode is not None:
                return
            # The server's watchdog adopts a job's daemons, so they are found below it.
            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        descendant.kill()
            for group in filter(None, (job, self._process.pid)):
                with contextlib.suppress(OSError):
                    os.killpg(group, signal.SIGKILL)
            self._process.wait()
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
