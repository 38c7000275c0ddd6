"""The keys of a case file."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator

from harness.config import values
from harness.config.document import plain
from harness.config.fields import (
    Day,
    Format,
    Many,
    Package,
    Plain,
    Python,
    Seconds,
    Section,
    Size,
    StepName,
    Text,
    Tolerance,
    Variables,
    Versions,
    as_list,
    choice,
)
from harness.model.outcomes import DEFAULT_STEPS, FAILURES
from harness.model.project import IREE_DRIVERS
from harness.model.versions import VersionSet

Params = Plain[dict[str, Any]]
Options = Annotated[list[Any], Field(min_length=1), BeforeValidator(lambda v: plain(as_list(v)))]


class CallSection(Section):
    inputs: dict[str, Annotated[Any, PlainValidator(values.check_input)]] | None = None
    outputs: dict[str, Annotated[Any, PlainValidator(values.check_output)]] | None = None


class StepSection(Section):
    step: StepName
    source: Annotated[str, BeforeValidator(choice("source", ("save", "resave")))] = Field(
        "save", alias="from"
    )


Step = Annotated[StepSection, BeforeValidator(lambda v: v if isinstance(v, dict) else {"step": v})]


class RowSection(Section):
    params: Params = Field(default_factory=dict)
    signature: Text | None = None
    calls: Many[CallSection] | None = None
    tolerance: Tolerance | None = None


class IreeSection(Section):
    toolchain: Many[Text] = ()
    target: Many[Annotated[str, BeforeValidator(choice("IREE target", IREE_DRIVERS))]] = ()
    import_type: Annotated[
        str, BeforeValidator(choice("import type", ("savedmodel_v1", "savedmodel_v2")))
    ] = "savedmodel_v1"
    exported_names: Many[Text] = ()


class RequiresSection(Section):
    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    packages: Many[Package] = ()
    as_of: Day | None = None
    python: Python | None = None
    variables: Variables = Field(default_factory=dict)
    imports: Many[Text] = ()


class ExpectSection(Section):
    step: Annotated[Many[StepName], Field(min_length=1)]
    outcome: Annotated[str, BeforeValidator(choice("failure", map(str, FAILURES)))]
    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    toolchain: Many[Text] = ()
    variant: dict[str, Any] = Field(default_factory=dict)
    phase: Text | None = None
    message: Many[Text] = ()
    reason: Text = ""


class FixSection(Section):
    step: StepName | None = None
    branches: dict[str, Text]


class CaseFile(Section):
    format: Format = 1
    title: Text
    links: Many[Text] = ()
    model: Text | None = None
    saved_model: Text | None = None
    files: Many[Text] = ()
    params: Params = Field(default_factory=dict)
    sweep: dict[str, Options] = Field(default_factory=dict)
    rows: dict[str, RowSection] = Field(default_factory=dict)
    tags: Many[Text] | None = None
    signature: Text = "serving_default"
    calls: Many[CallSection] = ()
    tolerance: Tolerance | None = None
    steps: Annotated[Many[Step], Field(min_length=1)] = Field(
        list(DEFAULT_STEPS), validate_default=True
    )
    iree: IreeSection = Field(default_factory=IreeSection)
    requires: RequiresSection = Field(default_factory=RequiresSection)
    repeats: Plain[Annotated[int, Field(ge=1, le=100)]] = 1
    timeout: Seconds | None = None
    memory: Size | None = None
    expect: Many[ExpectSection] = ()
    fix: FixSection | None = None
