"""Releases of TensorFlow and of runtimes, and the environments that are made from them."""

import functools
import re
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, ClassVar, Self

from packaging.version import InvalidVersion, Version

from tfmatrix.model.versions import OwnBuild, VersionSet


@dataclass(frozen=True)
class ReleaseLine:
    """Something whose releases are tested: TensorFlow, or a runtime with wheels of its own."""

    #: As in `--runtime NAME=RELEASES`.
    name: str
    title: str
    #: The module of the worker that a fork server imports in its environments.
    module: str
    #: The top-level modules whose exceptions are its own, and not the case's or ours.
    modules: tuple[str, ...] = ()
    #: The packages that share its version numbers. A release has them all.
    packages: tuple[str, ...] = ()
    #: What its releases before some version need, although their wheels do not say so.
    unstated: tuple[tuple[str, str], ...] = ()
    #: The dependencies that are never installed, since they only send telemetry.
    left_out: tuple[str, ...] = ()
    #: TensorFlow comes with its own copy, which is used unless a release is asked for.
    bundled: bool = False
    #: Earlier releases of its packages are not a part of this line.
    oldest: str = "0"


TENSORFLOW = ReleaseLine("tensorflow", "TensorFlow", "tensorflow.subject")
#: From this branch on, `tf.keras` is Keras 3, which has releases of its own.
KERAS_3 = (2, 16)
#: Keras has no environment of its own. A release of it is laid over TensorFlow's.
KERAS = ReleaseLine("keras", "Keras", "", packages=("keras",), bundled=True, oldest="3")
WRITER_KERAS = replace(KERAS, name="writer_keras", title="the writer's Keras")
KERAS_LINES = (KERAS.name, WRITER_KERAS.name)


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
        return self.own is not None and self.own.kind in ("image", "python")

    @property
    def requirements(self) -> OwnBuild | None:
        """The user's requirements or lock file, if that is what names it."""
        return self.own if self.own and self.own.kind == "requirements" else None


@dataclass(frozen=True)
class Extras:
    """What a case asks of its environment."""

    packages: tuple[str, ...] = ()
    as_of: date | None = None
    python: str | None = None
    #: If no version of the packages fitted the release in its own time, take a later one.
    allow_later: bool = False
    #: Install as pip would on this day, and not as in the release's own time.
    day: date | None = None
    #: Exact releases, such as `keras==3.15.1`, to lay over the environment without them.
    pins: tuple[str, ...] = ()


@dataclass(frozen=True)
class TensorFlowSpec:
    """An environment with a release, and with whatever else a case or a device needs."""

    release: Release
    extras: Extras = field(default_factory=Extras)
    gpu: bool = False
    subject: ClassVar[ReleaseLine] = TENSORFLOW

    def __str__(self) -> str:
        python = [f"Python {self.extras.python}"] if self.extras.python else []
        version = self.release.version
        names = {"{minor}": f"{version.major}.{version.minor}", "{version}": str(version)}
        packages = [
            re.sub("{minor}|{version}", lambda m: names[m[0]], p) for p in self.extras.packages
        ]
        more = [*packages, *self.extras.pins, *python, *(["CUDA"] if self.gpu else [])]
        day = f" as of {self.extras.day}" if self.extras.day else ""
        return " + ".join([f"TensorFlow {self.release}{day}", *more])

    def with_extras(self, **changes: Any) -> Self:
        return replace(self, extras=replace(self.extras, **changes))


@dataclass(frozen=True)
class ToolSpec:
    """An environment with a runtime's packages, which live apart from any TensorFlow."""

    name: str
    packages: tuple[str, ...]
    python: str
    #: None if nobody knows when the packages were uploaded.
    as_of: date | None
    subject: ReleaseLine

    def __str__(self) -> str:
        return f"{self.subject.title} {self.name}"


EnvSpec = TensorFlowSpec | ToolSpec


@dataclass(frozen=True)
class RuntimeRelease:
    """One release of a runtime: from the index, or a toolchain that `matrix.yaml` defines."""

    spec: ToolSpec
    #: The readers that take it by default.
    readers: VersionSet = field(default_factory=VersionSet)
    #: A script that runs on top of the reader. None when `spec` has an importer of its own.
    hosted_importer: ToolSpec | None = None
    flags: tuple[str, ...] = ()
    #: Its readers take the newest release on the index, if that is newer.
    or_newer: bool = False
    #: The user has asked for it, so it is part of its cell's id.
    asked: bool = False

    @functools.cached_property
    def version(self) -> Version | None:
        """None if its packages are not those under which the runtime is published today."""
        pins = dict(package.partition("==")[::2] for package in self.spec.packages)
        try:
            return Version(pins[self.spec.subject.packages[0]])
        except (KeyError, InvalidVersion):
            return None

    @property
    def name(self) -> str:
        """Its version, unless it has a name that is more than a short form of that."""
        by_version = f"{self.version}.".startswith(f"{self.spec.name}.")
        return str(self.version) if by_version else self.spec.name
