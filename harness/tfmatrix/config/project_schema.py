"""The keys of `matrix.yaml`. A key that is left out keeps its built-in value."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from tfmatrix.config.fields import (
    Choice,
    Day,
    Format,
    Many,
    Package,
    PathName,
    Plain,
    Python,
    Seconds,
    Section,
    Size,
    StepName,
    Terms,
    Text,
    Variables,
    Versions,
)
from tfmatrix.model.backends import BACKEND_CHOICES
from tfmatrix.model.versions import VersionSet

Backend = Annotated[str, BeforeValidator(Choice("back end", BACKEND_CHOICES))]


class ProfileSection(Section):
    """A named selection of cases, releases and devices."""

    tf: Terms
    cases: Many[PathName] = ()
    writers: Terms = ()
    all_pairs: Plain[bool] = False
    all_releases: Plain[bool] = False
    devices: Annotated[Many[Text], Field(min_length=1)] = ("cpu",)
    steps: Many[StepName] = ()
    backend: Backend | None = None
    ledger: PathName | None = None
    include: Many[Text] = ()


class DeviceSection(Section):
    """A named way to set TensorFlow up, such as on a GPU or without oneDNN."""

    gpu: Plain[bool] = False
    tf32: Plain[bool] = False
    replicas: Plain[Annotated[int, Field(ge=1, le=64)]] = 1
    variables: Variables = Field(default_factory=dict)
    tf: Versions = VersionSet()


class ToolchainSection(Section):
    """The pinned packages of a compiler, and the readers that it is paired with."""

    readers: Versions
    packages: Annotated[Many[Package], Field(min_length=1)]
    python: Python
    as_of: Day
    hosted_importer: Package | None = None
    flags: Many[Text] = ()


class CudaImageSection(Section):
    """The image that has the CUDA libraries for some releases."""

    tf: Versions
    image: Text


class DockerSection(Section):
    """The images that environments are built on."""

    base: Text | None = None
    cuda_images: Many[CudaImageSection] = ()


class ProjectFile(Section):
    """The settings in `matrix.yaml`."""

    format: Format = 1
    default_profile: Text | None = None
    profiles: dict[str, ProfileSection] = Field(default_factory=dict)
    devices: dict[str, DeviceSection] = Field(default_factory=dict)
    toolchains: dict[str, ToolchainSection] = Field(default_factory=dict)
    timeout: Seconds | None = None
    memory: Size | None = None
    backend: Backend | None = None
    docker: DockerSection = Field(default_factory=DockerSection)
    cache_budget: Size | None = None
