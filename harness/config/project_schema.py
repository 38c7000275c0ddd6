"""The keys of `matrix.yaml`. A key that is left out keeps its built-in value."""

from __future__ import annotations

from typing import Annotated

from pydantic import BeforeValidator, Field

from harness.config.fields import (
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
from harness.model.project import BACKENDS
from harness.model.versions import VersionSet

Backend = Annotated[str, BeforeValidator(Choice("back end", BACKENDS))]


class ProfileSection(Section):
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
    gpu: Plain[bool] = False
    tf32: Plain[bool] = False
    replicas: Plain[Annotated[int, Field(ge=1, le=64)]] = 1
    variables: Variables = Field(default_factory=dict)
    tf: Versions = VersionSet()


class ToolchainSection(Section):
    readers: Versions
    packages: Annotated[Many[Package], Field(min_length=1)]
    python: Python
    as_of: Day
    hosted_importer: Package | None = None
    flags: Many[Text] = ()


class CudaImageSection(Section):
    tf: Versions
    image: Text


class DockerSection(Section):
    base: Text | None = None
    cuda_images: Many[CudaImageSection] = ()


class ProjectFile(Section):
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
