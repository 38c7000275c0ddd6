"""A fork server in a container."""

import contextlib
import os
import socket
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from docker.models.containers import Container
from docker.types import DeviceRequest, LogConfig, Mount
from docker.utils.socket import STDOUT, frames_iter

from tfmatrix.envs.backend import WORKER_PACKAGE, Launch, kernel_cache_variables, worker_variables
from tfmatrix.envs.docker.engine import Engine, engine_faults

INBOX, OUTBOX, KERNELS = "/tfmatrix/in", "/tfmatrix/out", "/tfmatrix/kernels"
NOBODY = 65534
MAX_PROCESSES = 4096  # threads count too
#: The host stops a job at its limit. The kernel's is a backstop, with room for the server.
MEMORY_HEADROOM = 1 << 30


def user(engine: Engine) -> tuple[int, int]:
    """The user that a container runs as: the caller, unless that is root."""
    if engine.has_security_option("rootless"):
        return 0, 0  # there the caller is root inside, and any other id is a stranger
    return (os.getuid(), os.getgid()) if os.getuid() else (NOBODY, NOBODY)


def share(engine: Engine, folder: Path) -> None:
    if os.getuid() == 0:
        os.chown(folder, *user(engine))


def confined(
    engine: Engine, image: str, command: list[str], launch: Launch, **options: Any
) -> Container:
    share(engine, launch.outbox)
    variables: Mapping[str, str] = {**worker_variables(INBOX, OUTBOX), **launch.variables}
    mounts = [*options.pop("mounts", ())]
    mounts += [Mount(path, path, type="bind") for path in launch.access.paths]
    if launch.access.network:
        options["network_mode"] = "host"
    if engine.has_security_option("userns"):
        options["userns_mode"] = "host"  # a remapped user could not write to the caller's folders
    if launch.kernels:
        share(engine, launch.kernels)
        mounts.append(Mount(KERNELS, str(launch.kernels), type="bind"))
        variables = {**kernel_cache_variables(KERNELS), **variables}
    if launch.gpu:
        needs = ["gpu", "compute", "utility", "graphics"]  # the last brings the Vulkan driver
        options["device_requests"] = [DeviceRequest(device_ids=[launch.gpu], capabilities=[needs])]
    else:
        variables = {"CUDA_VISIBLE_DEVICES": "-1", **variables}
    return engine.create(
        image,
        command,
        user="{}:{}".format(*user(engine)),
        read_only=True,
        environment=variables,
        working_dir=OUTBOX,
        mounts=[
            Mount(INBOX, str(launch.inbox), type="bind", read_only=True),
            Mount(OUTBOX, str(launch.outbox), type="bind"),
            *mounts,
        ],
        tmpfs={"/tmp": "mode=1777"},
        mem_limit=launch.memory + MEMORY_HEADROOM,
        memswap_limit=launch.memory + MEMORY_HEADROOM,
        pids_limit=MAX_PROCESSES,
        **options,
    )


class ContainerServer:
    """A fork server in a container, which is spoken to over its attached streams.

    A socket in a shared folder would not cross into the virtual machine that Docker is on a Mac.
    """

    inbox, outbox = INBOX, OUTBOX

    def __init__(
        self,
        engine: Engine,
        image: str,
        python: str,
        launch: Launch,
        mounts: list[Mount],
    ) -> None:
        self._engine = engine
        self._printed = b""
        self._killing = threading.Lock()
        self._dead = False
        with engine_faults("start a container"):
            # If the host is killed, its stream closes, the server exits and the engine removes it.
            # The init process is there so that the server is not process 1, which signals spare.
            self._container = confined(
                engine,
                image,
                [python, "-m", WORKER_PACKAGE, "serve", launch.subject, "0", "1"],
                launch,
                mounts=mounts,
                stdin_open=True,
                auto_remove=True,
                init=True,
                log_config=LogConfig(type="none"),
            )
            try:
                streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
                stream: Any = self._container.attach_socket(params=streams)
                self._socket: socket.socket = getattr(stream, "_sock", stream)
                self._container.start()
            except BaseException:
                engine.remove(str(self._container.id))
                raise
        # The SDK's stubs leave this function untyped.
        self._frames: Iterator[tuple[int, bytes]] = frames_iter(stream, tty=False)  # type: ignore[no-untyped-call]

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        for stream, data in self._frames:
            if stream == STDOUT:
                return data
            self._printed = (self._printed + data)[-20_000:]
        return b""

    def output(self) -> str:
        return self._printed.decode("utf-8", "replace")

    def share(self, folder: Path) -> None:
        share(self._engine, folder)

    def kill(self, job: int | None) -> None:
        with self._killing:
            if not self._dead:
                self._dead = True
                self._engine.remove(str(self._container.id))
                with contextlib.suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
