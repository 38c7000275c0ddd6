"""Jobs, which are what a step is made of, and the services that run them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from tfmatrix.files import digest
from tfmatrix.model.case import Download
from tfmatrix.model.isolation import NO_ACCESS, Access
from tfmatrix.model.project import Device, Limits
from tfmatrix.model.records import EnvironmentRecord, StepRecord
from tfmatrix.model.release import EnvSpec, ReleaseLine, RuntimeRelease, ToolSpec
from tfmatrix.model.variables import Variables, revealed
from tfmatrix.worker.messages import DeviceSettings, Message, ModelSettings, dumps
from tfmatrix.worker.protocol import Start

PLAIN_CPU = Device("cpu")
#: The version of all that every job depends on: its process, its sandbox and its supervision.
HARNESS_VERSION = 1


class Where(Enum):
    """The environment in which a kind of job runs."""

    #: That of the release which runs the step.
    OWN = auto()
    #: That of the release which wrote the model that the step reads.
    SOURCE = auto()
    #: That of the release of the step's runtime.
    RUNTIME = auto()


@dataclass(frozen=True)
class JobKind:
    """A function of the worker, with what it reads and where it runs."""

    name: str
    #: Raise this when the job may give other results, so that cached ones are not reused. A test
    #: notices each change of its code; see "Job versions" in docs/architecture.md.
    version: int
    #: A module of the worker, and a function in it.
    code: str
    #: Which of the cell's "model" and "calls" it is given.
    reads: tuple[str, ...] = ("model", "calls")
    on: Where = Where.OWN
    #: For a job that calls a model, the module of the runtime that loads it.
    runtime: str | None = None
    #: What that runtime has loaded can be called by any of the model's signatures.
    any_signature: bool = False
    #: Without this it needs only numpy, and runs on a fork server that has imported no subject.
    needs_subject: bool = True

    @property
    def modules(self) -> list[str]:
        """The modules of the worker at which its code starts."""
        return [self.code.rpartition(".")[0], *filter(None, [self.runtime])]


@dataclass(frozen=True)
class Job:
    """One process's worth of work. Everything in it is part of its cache key."""

    kind: JobKind
    spec: EnvSpec
    args: Message | None
    #: Folders of the store, by role.
    inputs: Mapping[str, str]
    limits: Limits
    #: The fork server's hash seed. Jobs with different seeds never share a server.
    seed: int = 0
    device: Device = PLAIN_CPU
    variables: Variables = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    model: ModelSettings = field(default_factory=ModelSettings)
    #: As in `Start`. Most jobs have none, and get a process of their own.
    shared: str = ""
    #: What it may reach beyond what the command line allows every job.
    access: Access = NO_ACCESS
    #: It runs a user's own model, in the folder in which tfmatrix was started.
    in_place: bool = False
    #: As in `Start`.
    subjects: tuple[str, ...] = ()
    #: Other kinds of job whose work it does too.
    also: tuple[JobKind, ...] = ()

    @property
    def versions(self) -> dict[str, int]:
        return {kind.name: kind.version for kind in (self.kind, *self.also)}

    @property
    def preloads(self) -> str:
        """The module that its fork server imports."""
        return self.spec.subject.module if self.kind.needs_subject else "jobs.compare"

    def start(self, inputs: Mapping[str, str], output: str = "", scratch: str = "") -> Start:
        """The message that has a worker run this job on these folders."""
        device = DeviceSettings(self.device.gpu, self.device.replicas, self.device.tf32)
        folders = inputs, output, scratch
        how = self.model, self.shared, self.subjects
        return Start(self.kind.code, self.args, self.imports, device, *folders, *how)

    @property
    def all_variables(self) -> Variables:
        return {**self.variables, **self.device.variables, "PYTHONHASHSEED": str(self.seed)}

    @property
    def worker_variables(self) -> dict[str, str]:
        return revealed(self.all_variables)

    @property
    def digest(self) -> str:
        """A name for all that the job is asked to do, apart from its environment."""
        asked = dumps(self.start(self.inputs), sort_keys=True)
        if self.in_place:  # the user's code may find other files in another folder
            asked += os.getcwd() if any(name.endswith(".py") for name in self.imports) else "."
        versions = HARNESS_VERSION, *self.versions.values()
        limits = self.limits.timeout, self.limits.memory
        return digest(asked, versions, self.worker_variables, limits, self.access)


@dataclass(frozen=True)
class Jobs:
    """All that steps can ask of the machine. A folder goes by its name in the store."""

    run: Callable[[Job], StepRecord]
    #: Store some files of a folder, or all of them.
    copy: Callable[[Path, tuple[Path, ...] | None], str]
    fetch: Callable[[tuple[Download, ...]], str]
    #: Store packages that a job lays over its own environment.
    overlay: Callable[[ToolSpec], tuple[str, EnvironmentRecord]]
    folder: Callable[[str], Path]
    has_gpu: Callable[[], bool]
    #: The newest release of a runtime on the index.
    newest: Callable[[ReleaseLine], RuntimeRelease | None]
