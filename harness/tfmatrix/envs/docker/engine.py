"""Reach the Docker engine, and make containers that are confined and never left behind."""

import contextlib
import os
import socket
import uuid
from collections.abc import Iterator
from typing import Any

import docker
import psutil
import requests
from docker.errors import APIError, DockerException, ImageNotFound
from docker.models.containers import Container
from docker.models.images import Image

from tfmatrix.envs.tools import NO_SPACE_HINT
from tfmatrix.errors import Cancelled, Fault
from tfmatrix.worker.process.blame import says_disk_full

PLATFORM = "linux/amd64"
#: On each image that we built, with its environment's id. No image without it is ever removed.
IMAGE_LABEL = "tfmatrix.environment"
#: On each container: the host, process id and start time of the run that made it.
OWNER_LABEL = "tfmatrix.owner"
_RUN_LABEL = "tfmatrix.run"
#: Committing a few gigabytes can take minutes on a slow storage driver.
_API_SECONDS = 1800

ENGINE_ERRORS = (DockerException, requests.RequestException)


class Engine:
    """The connection to Docker, and the containers that this run has made."""

    def __init__(self) -> None:
        try:
            self.client = docker.from_env(timeout=20, max_pool_size=256)
            self.info: dict[str, Any] = self.client.info()
        except (*ENGINE_ERRORS, OSError, ValueError) as error:
            raise _unreachable(error) from None
        self.client.api.timeout = _API_SECONDS
        self._run = uuid.uuid4().hex
        self._closed = False
        self._remove_leftovers()

    def has_security_option(self, name: str) -> bool:
        return any(f"name={name}" in one for one in self.info.get("SecurityOptions") or ())

    def bytes_on_disk(self, image: Image) -> int:
        """With the containerd store, `Size` is that of the packed layers, which are kept too."""
        if "io.containerd.snapshotter" not in str(self.info.get("DriverStatus")):
            return int(image.attrs["Size"])
        with engine_faults("measure an image"):
            return int(image.attrs["Size"] + sum(layer["Size"] for layer in image.history()))

    def image(self, name: str) -> Image | None:
        with engine_faults(f"look for the image {name}"):
            try:
                return self.client.images.get(name)
            except ImageNotFound:
                return None

    def create(
        self, image: str, command: list[str], network_mode: str = "none", **options: Any
    ) -> Container:
        """Create a container with no capabilities and no network, since a model is code."""
        if self._closed:
            raise Cancelled
        owner = f"{socket.gethostname()} {os.getpid()} {_born(os.getpid())}"
        return self.client.containers.create(
            image,
            entrypoint=command,
            labels={OWNER_LABEL: owner, _RUN_LABEL: self._run},
            network_mode=network_mode,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            hostname="tfmatrix",
            healthcheck={"test": ["NONE"]},
            **options,
        )

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(*ENGINE_ERRORS):
            for found in self._containers(f"{_RUN_LABEL}={self._run}"):
                self.remove(found["Id"])

    def remove(self, container_id: str) -> None:
        """Remove a container, and wait until it is gone."""
        api = self.client.api
        with contextlib.suppress(*ENGINE_ERRORS):
            try:
                api.remove_container(container_id, force=True, v=True)
            except APIError as error:
                if error.status_code == 409:
                    api.wait(container_id, timeout=30, condition="removed")

    def _containers(self, label: str) -> list[dict[str, Any]]:
        return list(self.client.api.containers(all=True, filters={"label": label}))

    def _remove_leftovers(self) -> None:
        with engine_faults("list containers"):
            for found in self._containers(OWNER_LABEL):
                host, _, process = found["Labels"][OWNER_LABEL].partition(" ")
                pid, _, born = process.partition(" ")
                if host == socket.gethostname() and pid.isdigit() and _born(int(pid)) != born:
                    self.remove(found["Id"])


def _born(pid: int) -> str | None:
    """A process's start time, which tells it from a later one with its id. None if it is dead."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        # From boot, on Linux, since the wall clock can be set.
        return f"{process.create_time() - (psutil.boot_time() if psutil.LINUX else 0):.2f}"
    except psutil.NoSuchProcess:
        return None


def run_to_end(container: Container, what: str, seconds: float) -> tuple[int, str]:
    """Start a container, and give its exit status and all that it printed."""
    container.start()
    try:
        status = container.wait(timeout=seconds)["StatusCode"]
    except OSError:  # `wait` leaves the container running; the caller removes it
        raise Fault(f"{what} did not end") from None
    return status, container.logs().decode("utf-8", "replace")


@contextlib.contextmanager
def engine_faults(doing: str) -> Iterator[None]:
    try:
        yield
    except ENGINE_ERRORS as error:
        cause = str(getattr(error, "explanation", None) or error)
        if says_disk_full(cause):
            raise full_engine_disk() from None
        if "could not select device driver" in cause:
            hint = "Install the NVIDIA Container Toolkit, or use --backend venv."
            raise Fault("Docker cannot hand a GPU to a container", hint) from None
        raise Fault(f"Docker could not {doing}: {cause}") from None


def full_engine_disk() -> Fault:
    return Fault("the Docker engine's disk is full", NO_SPACE_HINT)


def _unreachable(error: Exception) -> Fault:
    if "Permission denied" in str(error) or "PermissionError" in str(error):
        return Fault(
            "no permission to use the Docker engine's socket",
            "Add yourself to the `docker` group and log in again, or use --backend venv.",
        )
    return Fault(
        "no Docker engine answers",
        "Start Docker or point DOCKER_HOST at it, or use --backend venv.",
    )
