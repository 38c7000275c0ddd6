"""The keys of `matrix.yaml`. A key that is left out keeps its built-in value."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from tfmatrix.config.case_schema import Output
from tfmatrix.config.fields import (
    Choice,
    Day,
    Format,
    Many,
    Package,
    PathName,
    Pixels,
    Plain,
    Python,
    Runtimes,
    Seconds,
    Section,
    Shorthand,
    Size,
    StepName,
    Terms,
    Text,
    Tolerance,
    Variables,
    Versions,
    check_as_of,
    check_function,
    matching,
)
from tfmatrix.jobs.step import USES
from tfmatrix.model.backends import BACKEND_CHOICES
from tfmatrix.model.versions import VersionSet
from tfmatrix.runtimes.registry import TOOL_LINES
from tfmatrix.steps.settings import QUANTIZING, check_setting

Backend = Annotated[str, BeforeValidator(Choice("back end", BACKEND_CHOICES))]
WaivedAnswer = Annotated[str, BeforeValidator(Choice("answer", ("unsafe", "unknown")))]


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
    runtime: Runtimes = Field(default_factory=dict)


class DeviceSection(Section):
    """A named way to set TensorFlow up, such as on a GPU or without oneDNN."""

    gpu: Plain[bool] = False
    tf32: Plain[bool] = False
    replicas: Plain[Annotated[int, Field(ge=1, le=64)]] = 1
    variables: Variables = Field(default_factory=dict)
    tf: Versions = VersionSet()


class ToolchainSection(Section):
    """A release of a runtime with pinned packages, and the readers that take it by default."""

    runtime: Annotated[str, BeforeValidator(Choice("runtime", TOOL_LINES))] = "iree"
    readers: Versions
    packages: Annotated[Many[Package], Field(min_length=1)]
    python: Python
    as_of: Day
    hosted_importer: Package | None = None
    flags: Many[Text] = ()
    or_newer: Plain[bool] = False


class CudaImageSection(Section):
    """The image that has the CUDA libraries for some releases."""

    tf: Versions
    image: Text


class DockerSection(Section):
    """The images that environments are built on."""

    base: Text | None = None
    cuda_images: Many[CudaImageSection] = ()


class WaiverSection(Section):
    """Lets a model that is not safe pass, to the end of a day."""

    reason: Annotated[Text, AfterValidator(matching(r"(?s).*\S.*", "a reason"))]
    until: Day
    answers: Annotated[Many[WaivedAnswer], Field(min_length=1)] = ("unsafe",)


class ModelSection(Section):
    """One of your models, or a folder of them, and how `check` runs it."""

    path: PathName
    tf: Terms = ()
    baseline: Terms = ()
    inputs: Many[PathName] = ()
    batch: Plain[Annotated[int, Field(ge=1)]] | None = None
    labels: Text | None = None
    max_accuracy_drop: Plain[Annotated[float, Field(ge=0, lt=1)]] | None = None
    pixels: Pixels | None = None
    against: PathName | None = None
    use: Many[Annotated[str, BeforeValidator(Choice("use", USES))]] = ()
    compile: Plain[bool] = True
    build: Annotated[Text, AfterValidator(check_function)] | None = None
    as_of: Annotated[Text, AfterValidator(check_as_of)] | None = None
    python: Python | None = None
    packages: Many[Package] = Field((), alias="with")
    imports: Many[Text] = Field((), alias="import")
    env: Variables = Field(default_factory=dict)
    steps: Many[StepName] = ()
    runtime: Runtimes = Field(default_factory=dict)
    quantize: Annotated[str, BeforeValidator(Choice("quantization", QUANTIZING))] | None = None
    settings: Many[Annotated[Text, AfterValidator(check_setting)]] = Field((), alias="set")
    device: Text | None = None
    tolerance: Tolerance | None = None
    outputs: dict[str, Output] = Field(default_factory=dict)
    safe_mode: Plain[bool] = True
    max_slowdown: Plain[Annotated[float, Field(ge=1, allow_inf_nan=False)]] | None = None
    allow: Many[PathName] = ()
    allow_network: Plain[bool] = False
    waive: WaiverSection | None = None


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
    models: dict[str, Annotated[ModelSection, BeforeValidator(Shorthand("path"))]] = Field(
        default_factory=dict
    )
