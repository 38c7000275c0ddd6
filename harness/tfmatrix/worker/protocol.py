"""What the host and a fork server say to each other, one message a line.

The host sends `Start` and `Kill`, and the server the rest. The host always ships the worker that it
talks to, so the two cannot differ in version.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Mapping, Sequence

from .messages import DeviceSettings, Message, ModelSettings, OutputResult, dumps, loads

# Tells a message from anything that an image's start-up scripts print before the worker runs.
MARK = b"@tfmatrix "


@dataclass(frozen=True)
class Sandbox(Message):
    """A server that is started with this confines its jobs."""

    #: Beyond its own folder, a job may read and write these.
    paths: Sequence[str] = ()
    network: bool = False
    gpu: bool = False


@dataclass(frozen=True)
class Start(Message):
    """Run a job. Its name is a module of the worker and a function in that module."""

    name: str
    args: Message | None
    imports: Sequence[str] = ()
    device: DeviceSettings = field(default_factory=DeviceSettings)
    #: Folders to read, by role.
    inputs: Mapping[str, str] = field(default_factory=dict)
    #: What is left in this folder is the job's product, which later jobs can read.
    output: str = ""
    scratch: str = ""
    model: ModelSettings = field(default_factory=ModelSettings)
    #: Jobs that have the same text here run one after another in one process.
    shared: str = ""
    #: Beside TensorFlow's, the top-level modules whose exceptions are the subject's own.
    subjects: Sequence[str] = ()
    #: Where a user's model runs, so that relative paths mean what they do to its owner.
    folder: str = ""


@dataclass(frozen=True)
class Kill(Message):
    """End the running job and everything that it has started."""


@dataclass(frozen=True)
class Ready(Message):
    """The subject has been imported. `facts` has the versions of it and of Python."""

    facts: dict[str, str]


@dataclass(frozen=True)
class Started(Message):
    """The job's process exists."""

    pid: int


@dataclass(frozen=True)
class Phase(Message):
    """The job is about to enter this phase."""

    name: str


@dataclass(frozen=True)
class Uncompiled(Message):
    """A confined job has imported this file, and cannot write its bytecode. For the server."""

    file: str


@dataclass(frozen=True)
class Usage(Message):
    """A sample of the job's memory, and of its waiting."""

    resident: int = 0
    #: For how many seconds it has wanted the processor without having it.
    denied: float = 0.0
    #: It is asleep with a socket open.
    connected: bool = False


@dataclass
class Result(Message):
    """How a job ended, in its own words. The job fills this in as it goes."""

    outcome: str = "ok"
    message: str = ""
    #: The signal that ended a tool which the job ran.
    signal: int | None = None
    note: str | None = None
    #: The name of the exception that ended it.
    raised: str | None = None
    outputs: dict[str, OutputResult] = field(default_factory=dict)
    computed_on: Sequence[str] | None = None
    #: What the job's function returned.
    found: Message | None = None


@dataclass(frozen=True)
class Exit(Message):
    """The job's process has ended, as the operating system tells it, or a shared job has."""

    signal: int | None
    status: int
    peak: int
    oom_killed: bool
    limits: Sequence[str]
    log: str
    #: What the sandbox was seen to refuse it.
    refusal: str | None = None


def encode(message: Message) -> bytes:
    return b"\n" + MARK + dumps(message).encode("ascii") + b"\n"


class Decoder:
    """Turns a stream, cut anywhere, back into messages."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[Message]:
        *lines, self._pending = (self._pending + data).split(b"\n")
        return [loads(line[len(MARK) :]) for line in lines if line.startswith(MARK)]
