"""The settings of `matrix.yaml`, laid over the built-in ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from tfmatrix.errors import BadInput, Problem, suggest
from tfmatrix.model.isolation import Access
from tfmatrix.model.release import RuntimeRelease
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
    labels: str | None
    max_accuracy_drop: float | None
    pixels: tuple[float, float] | None
    against: Path | None
    uses: tuple[str, ...]
    compile: bool
    build: str | None
    as_of: str | None
    python: str | None
    packages: tuple[str, ...]
    imports: tuple[str, ...]
    variables: Mapping[str, str]
    steps: tuple[str, ...]
    runtimes: tuple[str, ...]
    settings: tuple[str, ...]
    device: str | None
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
    toolchains: Mapping[str, RuntimeRelease]
    limits: Limits
    backend: str
    docker: DockerSettings
    cache_budget: int
    models: Mapping[str, GatedModel]

    def device(self, name: str) -> Device:
        if name not in self.devices:
            raise BadInput(Problem(f"unknown device '{name}'", suggest(name, self.devices)))
        return self.devices[name]

    def toolchains_of(self, runtime: str) -> dict[str, RuntimeRelease]:
        """A runtime's table of defaults: each reader takes the first that fits it."""
        return {n: one for n, one in self.toolchains.items() if one.spec.subject.name == runtime}

    def included(self, profile: Profile) -> list[Profile]:
        """The profiles that one includes, and those that they include, each once."""
        names = list(dict.fromkeys(profile.include))
        for name in names:  # the list grows as it is read
            names += [other for other in self.profiles[name].include if other not in names]
        return [self.profiles[name] for name in names]
