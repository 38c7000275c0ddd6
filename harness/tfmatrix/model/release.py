"""A TensorFlow build, and the environments that are made from one."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import ClassVar

from packaging.version import Version

from tfmatrix.model.versions import OwnBuild
from tfmatrix.worker.subjects import TENSORFLOW, Subject


@dataclass(frozen=True)
class Build:
    """One distribution's wheels of a release, for the platform that we run on."""

    distribution: str
    pythons: tuple[str, ...]
    uploaded: datetime | None
    size: int | None = None
    yanked: bool = False


@dataclass(frozen=True, order=True)
class Release:
    """One version of TensorFlow, published or the user's own."""

    version: Version
    #: In order of preference: the smaller CPU build first.
    builds: tuple[Build, ...] = field(default=(), compare=False)
    own: OwnBuild | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return str(self.version)

    @property
    def yanked(self) -> bool:
        return bool(self.builds) and all(build.yanked for build in self.builds)

    @property
    def ready_made(self) -> bool:
        """Whether it is an image or an interpreter, which we use as it is."""
        return self.own is not None and self.own.kind != "wheel"


@dataclass(frozen=True)
class Extras:
    """What a case asks of its environment."""

    packages: tuple[str, ...] = ()
    as_of: date | None = None
    python: str | None = None
    #: If no version of the packages fitted the release in its own time, take a later one.
    allow_later: bool = False


@dataclass(frozen=True)
class TensorFlowSpec:
    """An environment with a release, and with whatever else a case or a device needs."""

    release: Release
    extras: Extras = field(default_factory=Extras)
    gpu: bool = False
    subject: ClassVar[Subject] = TENSORFLOW

    def __str__(self) -> str:
        python = [f"Python {self.extras.python}"] if self.extras.python else []
        more = [*self.extras.packages, *python, *(["CUDA"] if self.gpu else [])]
        return " + ".join([f"TensorFlow {self.release}", *more])


@dataclass(frozen=True)
class ToolSpec:
    """An environment with a toolchain's packages, which live apart from any TensorFlow."""

    name: str
    packages: tuple[str, ...]
    python: str
    #: None if nobody knows when the packages were uploaded.
    as_of: date | None
    subject: Subject

    def __str__(self) -> str:
        return f"{self.subject.title} {self.name}"


EnvSpec = TensorFlowSpec | ToolSpec
