"""The registry of back ends: the ways in which environments are built and started."""

from typing import NamedTuple


class BackendKind(NamedTuple):
    """What must be known of a back end before its code, which may be slow to load, is imported."""

    #: The module and the class, which has the methods of `envs.backend.Backend`.
    factory: str
    #: The kind of ready-made build that it runs as it is.
    runs: str
    #: Its environments are Linux on x86-64, whatever this machine is.
    always_linux: bool = False
    #: It confines jobs by itself, with no need of the sandbox.
    contains: bool = False
    #: Its environments are hard links into the cache of downloads.
    links_downloads: bool = False


#: `auto` takes the first that can run the wheels for Linux, since old releases have no others.
BACKENDS = {
    "venv": BackendKind("tfmatrix.envs.venv:VenvBackend", "python", links_downloads=True),
    "docker": BackendKind(
        "tfmatrix.envs.docker.backend:DockerBackend", "image", always_linux=True, contains=True
    ),
}
BACKEND_CHOICES = ("auto", *BACKENDS)


def backend_for(own_kind: str) -> str:
    return next(name for name, backend in BACKENDS.items() if backend.runs == own_kind)
