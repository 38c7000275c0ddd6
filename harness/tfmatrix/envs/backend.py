"""The one interface behind which environments are built, started and removed."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.locks import Lock
from tfmatrix.envs.pythons import Pythons
from tfmatrix.envs.tools import Tools
from tfmatrix.errors import Fault
from tfmatrix.model.isolation import NO_ACCESS, Access
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import TENSORFLOW, EnvSpec
from tfmatrix.model.versions import OwnBuild
from tfmatrix.worker import protocol
from tfmatrix.worker.process.blame import tool_had_no_chance

WORKER_PACKAGE = "tfmatrix_worker"
START_SECONDS = 600
_WORKER = Path(protocol.__file__).parent
# Read once, so that all of a run's servers have the same code.
WORKER_FILES = {p.relative_to(_WORKER).as_posix(): p.read_bytes() for p in _WORKER.rglob("*.py")}

Watch = Callable[[str], None]


class DoesNotStart(Fault):
    """An environment's packages raised an exception in its smoke test."""


@dataclass(frozen=True)
class Environment:
    """An environment's definition. Its id is known before anything is installed."""

    id: str
    spec: EnvSpec
    backend: str
    lock: Lock
    python: str
    #: The interpreter or image that it is built on; for a ready-made one, that is all of it.
    base: str
    image: str | None = None
    ready_made: bool = False
    #: If it only lays packages over another environment: that one, and those packages.
    under: "Environment | None" = None
    overlay: Lock | None = None


@dataclass(frozen=True)
class Launch:
    """The folders, variables and limits with which a fork server is started."""

    #: The worker may read this folder, which holds its own code too.
    inbox: Path
    #: The worker may write here and nowhere else.
    outbox: Path
    variables: Mapping[str, str]
    memory: int
    gpu: str | None = None
    #: Where the driver keeps the kernels that it compiles for the GPU, from one job to the next.
    kernels: Path | None = None
    access: Access = NO_ACCESS
    #: The module of the worker that the server imports before it forks.
    subject: str = TENSORFLOW.module


@dataclass(frozen=True)
class Services:
    """What a back end may use."""

    cache: Cache
    tools: Tools
    pythons: Pythons
    project: Project
    progress: Progress


class Process(Protocol):
    """A running fork server."""

    #: The two folders as the worker sees them.
    inbox: str
    outbox: str

    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes:
        """Wait for the server's next bytes. They are empty once it is gone."""

    def output(self) -> str:
        """The end of what the server itself has printed."""

    def share(self, folder: Path) -> None:
        """Let the worker write to a folder of the outbox."""

    def kill(self, job: int | None) -> None:
        """End the server, and the job with this process id. Safe to call twice."""


class Backend(Protocol):
    """A way to build and start environments. Its class is called with the `Services`."""

    name: str

    def define(
        self, spec: EnvSpec, pythons: Sequence[str], lock: Callable[[str], Lock]
    ) -> Environment:
        """Choose one of `pythons`, and name the environment by its content."""

    def exists(self, env: Environment) -> bool:
        """Whether the environment is whole, and as it was built."""

    def build(self, env: Environment, watch: Watch) -> int:
        """Install and smoke-test, leaving nothing behind on failure. Returns the bytes used."""

    def remove(self, env_id: str) -> None: ...

    def start(self, env: Environment, launch: Launch) -> Process: ...

    def identify(self, own: OwnBuild) -> tuple[str, dict[str, str]]:
        """Smoke-test a ready-made environment. Returns how to start it, and its facts."""

    def capacity(self) -> tuple[int, int] | None:
        """The cores and the bytes of memory that servers may use, if the back end limits them."""

    def close(self) -> None:
        """End whatever this run has left running."""


def write_worker(folder: Path) -> None:
    for name, code in WORKER_FILES.items():
        path = folder / WORKER_PACKAGE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(code)
    open_to_all(folder)


def open_to_all(root: Path) -> None:
    """Make a folder readable whatever the umask, since a container's user is not the caller."""
    for folder, _, names in os.walk(root):
        os.chmod(folder, 0o755)
        for name in names:
            os.chmod(os.path.join(folder, name), 0o644)


def machine_variables() -> dict[str, str]:
    """The few of the caller's variables that reach a worker: some CPUs need them to be right."""
    return {n: os.environ[n] for n in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if n in os.environ}


def library_path() -> dict[str, str]:
    """Interpreters built in place, and CUDA installed by hand, are found by this path alone."""
    return {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def worker_variables(code: str, home: str) -> dict[str, str]:
    return {
        "PYTHONPATH": code,
        "HOME": home,
        "TMPDIR": home,
        "USER": "tfmatrix",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        # Leaves the fork server with one thread, which is what makes it safe to fork.
        "OPENBLAS_NUM_THREADS": "1",
        **machine_variables(),
    }


def kernel_cache_variables(folder: str) -> dict[str, str]:
    """Older drivers keep 256 MB by default, which is less than TensorFlow's kernels take."""
    return {"CUDA_CACHE_PATH": folder, "CUDA_CACHE_MAXSIZE": str(2 << 30)}


def install(tools: Tools, lock: Lock, folder: Path, watch: Watch, *options: str | Path) -> None:
    """Install exactly the lock, checking every hash. `folder` is for scratch."""
    text = lock.text
    if lock.wheel:
        name, version = lock.wheel.name.split("-")[:2]
        pin = f"\n{name.lower().replace('_', '-')}=={version}"
        text = text.replace(pin, f"\n{name} @ {lock.wheel.as_uri()}")
    (folder / "lock.txt").write_text(text)

    def report(line: str) -> None:
        if re.match(r"Downloading .*\((\d{2,}\.\dMiB|.*GiB)\)", line):  # the ones worth a line
            watch(line[0].lower() + line[1:])

    arguments = ("pip", "install", "--require-hashes", "--no-deps", "--requirements=lock.txt")
    # The hashes say which files are meant, so any of the user's indexes may serve them.
    tools.uv(
        *arguments, "--index-strategy=unsafe-first-match", *options, folder=folder, watch=report
    )


def smoke_facts(status: int, output: str) -> dict[str, str]:
    messages = protocol.Decoder().feed(output.encode())
    if status == 0 and messages and isinstance(messages[-1], protocol.Ready):
        return messages[-1].facts
    said = last_words(output)
    raised = status == 1 and "Traceback" in output and not tool_had_no_chance(output)
    raise (DoesNotStart if raised else Fault)(
        f"the smoke test failed: {said or f'status {status}'}"
    )


def last_words(output: str) -> str:
    """The last exception that a process printed, or else its last lines."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [i for i, line in enumerate(lines) if line.partition(":")[0].endswith("Error")]
    return " ".join(lines[errors[-1] :][:3] if errors else lines[-3:])[:600]
