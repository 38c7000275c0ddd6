"""The keys of a case file."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from harness.config import values
from harness.config.document import plain
from harness.config.fields import (
    Choice,
    Day,
    Flag,
    Format,
    Many,
    Package,
    PathName,
    Plain,
    Python,
    Seconds,
    Section,
    Shorthand,
    Size,
    StepName,
    Text,
    Tolerance,
    Variables,
    Versions,
    as_list,
    matching,
)
from harness.model.outcomes import DEFAULT_STEPS, FAILURES
from harness.model.project import IREE_DRIVERS
from harness.model.versions import VersionSet

Params = Plain[dict[str, Any]]
Options = Annotated[
    list[Any], Field(min_length=1), BeforeValidator(plain), BeforeValidator(as_list)
]


class CallSection(Section):
    inputs: dict[str, Annotated[Any, PlainValidator(values.check_input)]] | None = None
    outputs: dict[str, Annotated[Any, PlainValidator(values.check_output)]] | None = None
    gradients: dict[str, Annotated[Any, PlainValidator(values.check_output)]] | None = None


class StepSection(Section):
    step: StepName
    source: Annotated[str, BeforeValidator(Choice("source", ("save", "resave")))] = Field(
        "save", alias="from"
    )
    function: PathName | None = None
    readers: Versions = VersionSet()


Step = Annotated[StepSection, BeforeValidator(Shorthand("step"))]


class OutputSection(Section):
    atol: Tolerance = 0.0
    ignore: Plain[bool] = False
    ranked_by: Text | None = None


Output = Annotated[OutputSection, BeforeValidator(Flag("ignore"))]


class RowSection(Section):
    params: Params = Field(default_factory=dict)
    signature: Text | None = None
    calls: Many[CallSection] | None = None
    tolerance: Tolerance | None = None
    outputs: dict[str, Output] = Field(default_factory=dict)
    tf: Versions = VersionSet()


class IreeSection(Section):
    toolchain: Many[Text] = ()
    target: Many[Annotated[str, BeforeValidator(Choice("IREE target", IREE_DRIVERS))]] = ()
    import_type: Annotated[
        str, BeforeValidator(Choice("import type", ("savedmodel_v1", "savedmodel_v2")))
    ] = "savedmodel_v1"
    exported_names: Many[Text] = ()
    route: Many[Annotated[str, BeforeValidator(Choice("route", ("importer", "text")))]] = ()


class TfliteSection(Section):
    quantize: Plain[bool] = False


class DownloadSection(Section):
    url: Annotated[Text, AfterValidator(matching(r"https?://\S+", "an http or https address"))]
    sha256: Annotated[Text, AfterValidator(matching("[0-9a-fA-F]{64}", "a SHA-256 hash"))]


class WriterSection(Section):
    tf: Versions
    packages: Many[Package] = ()
    as_of: Day | None = None
    python: Python | None = None


class RequiresSection(Section):
    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    packages: Many[Package] = ()
    as_of: Day | None = None
    python: Python | None = None
    variables: Variables = Field(default_factory=dict)
    imports: Many[Text] = ()
    downloads: dict[PathName, DownloadSection] = Field(default_factory=dict)


class ExpectSection(Section):
    step: Annotated[Many[StepName], Field(min_length=1)]
    outcome: Annotated[str, BeforeValidator(Choice("failure", map(str, FAILURES)))]
    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    toolchain: Many[Text] = ()
    variant: dict[str, Any] = Field(default_factory=dict)
    phase: Text | None = None
    message: Many[Text] = ()
    outputs: Many[Text] = ()
    max_drift: Tolerance | None = None
    reason: Text = ""


class FixSection(Section):
    step: StepName | None = None
    branches: dict[str, Text]


class CaseFile(Section):
    format: Format = 1
    title: Text
    links: Many[Text] = ()
    model: PathName | None = None
    saved_model: PathName | None = None
    files: Many[PathName] = ()
    params: Params = Field(default_factory=dict)
    sweep: dict[str, Options] = Field(default_factory=dict)
    rows: dict[str, RowSection] = Field(default_factory=dict)
    tags: Many[Text] | None = None
    signature: Text = "serving_default"
    calls: Many[CallSection] = ()
    tolerance: Tolerance | None = None
    outputs: dict[str, Output] = Field(default_factory=dict)
    steps: Annotated[Many[Step], Field(min_length=1)] = Field(
        list(DEFAULT_STEPS), validate_default=True
    )
    iree: IreeSection = Field(default_factory=IreeSection)
    tflite: TfliteSection = Field(default_factory=TfliteSection)
    written_by: Annotated[WriterSection, BeforeValidator(Shorthand("tf"))] | None = None
    requires: RequiresSection = Field(default_factory=RequiresSection)
    repeats: Plain[Annotated[int, Field(ge=1, le=100)]] = 1
    timeout: Seconds | None = None
    memory: Size | None = None
    expect: Many[ExpectSection] = ()
    fix: FixSection | None = None
