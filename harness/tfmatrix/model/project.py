"""The settings of `matrix.yaml`, laid over the built-in ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from packaging.version import InvalidVersion, Version

from tfmatrix.model.isolation import Access
from tfmatrix.model.release import ToolSpec
from tfmatrix.model.versions import RuntimeTerms, Term, VersionSet
from tfmatrix.worker.messages import OutputRule


@dataclass(frozen=True)
class Device:
    """A named way to set TensorFlow up: on a GPU, with replicas, or with some variables."""

    name: str
    gpu: bool = False
    replicas: int = 1
    tf32: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)
    #: The releases that have it.
    tf: VersionSet = field(default_factory=VersionSet)


@dataclass(frozen=True)
class Toolchain:
    """The pinned packages of a compiler and its runtime."""

    spec: ToolSpec
    #: The readers that it is paired with by default.
    readers: VersionSet
    #: A script that runs on top of the reader. None when `spec` has an importer of its own.
    hosted_importer: ToolSpec | None
    flags: tuple[str, ...] = ()
    #: Its readers are paired with the newest release of its packages, and not with these pins.
    or_newer: bool = False
    #: A step uses it only where the reader cannot do the work itself.
    standby: bool = False

    @property
    def version(self) -> Version | None:
        """Its place on its runtime's line of releases, if its packages are those of the line."""
        pins = dict(package.partition("==")[::2] for package in self.spec.packages)
        try:
            return Version(pins[self.spec.subject.packages[0]])
        except (KeyError, InvalidVersion):
            return None


@dataclass(frozen=True)
class Limits:
    """The seconds and the bytes of memory that one job may take."""

    timeout: float
    memory: int


@dataclass(frozen=True)
class Profile:
    """A named selection of cases, releases and devices."""

    tf: tuple[Term, ...]
    cases: tuple[Path, ...]
    writers: tuple[Term, ...] = ()
    all_pairs: bool = False
    all_releases: bool = False
    devices: tuple[str, ...] = ("cpu",)
    steps: tuple[str, ...] = ()
    backend: str | None = None
    ledger: Path | None = None
    #: Other profiles, whose cells are added to this one's.
    include: tuple[str, ...] = ()
    runtime: RuntimeTerms = field(default_factory=dict)


@dataclass(frozen=True)
class Waiver:
    """Lets a model that is not safe pass the gate, to the end of a day."""

    reason: str
    until: date
    #: The answers that it excuses.
    answers: tuple[str, ...] = ("unsafe",)


@dataclass(frozen=True)
class GatedModel:
    """An entry under `models`: one of the user's models, and how it is checked."""

    path: Path
    tf: tuple[Term, ...]
    baseline: tuple[Term, ...]
    inputs: tuple[Path, ...]
    batch: int | None
    packages: tuple[str, ...]
    imports: tuple[str, ...]
    variables: Mapping[str, str]
    steps: tuple[str, ...]
    tolerance: float | None
    outputs: Mapping[str, OutputRule]
    safe_mode: bool
    max_slowdown: float | None
    access: Access
    waiver: Waiver | None


@dataclass(frozen=True)
class DockerSettings:
    """The images that environments are built on."""

    #: With `{python}` for the minor version.
    base: str
    #: For releases that do not bring their CUDA libraries: the image that has them.
    cuda_images: tuple[tuple[VersionSet, str], ...]


@dataclass(frozen=True)
class Project:
    """The folder in which tfmatrix runs, and its settings."""

    root: Path
    #: Where cases are looked for when none is named.
    cases: Path
    default_profile: str
    profiles: Mapping[str, Profile]
    devices: Mapping[str, Device]
    toolchains: Mapping[str, Toolchain]
    limits: Limits
    backend: str
    docker: DockerSettings
    cache_budget: int
    models: Mapping[str, GatedModel]

    def included(self, profile: Profile) -> list[Profile]:
        """The profiles that one includes, and those that they include, each once."""
        names = list(dict.fromkeys(profile.include))
        for name in names:  # the list grows as it is read
            names += [other for other in self.profiles[name].include if other not in names]
        return [self.profiles[name] for name in names]
