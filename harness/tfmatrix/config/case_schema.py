"""The keys of a case file."""

import ast
import re
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Any, cast

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, create_model

from tfmatrix.config import values
from tfmatrix.config.document import plain
from tfmatrix.config.fields import (
    Choice,
    Day,
    Flag,
    Format,
    Many,
    Package,
    PathName,
    Plain,
    Python,
    RuntimeSets,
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
from tfmatrix.errors import Invalid
from tfmatrix.model.causes import Kind, input_names
from tfmatrix.model.outcomes import FAILURES
from tfmatrix.model.versions import VersionSet
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.formats import SAVED_MODEL, WHOLE

Params = Plain[dict[str, Any]]
Options = Annotated[
    list[Any], Field(min_length=1), BeforeValidator(plain), BeforeValidator(as_list)
]


class PointsSection(Section):
    """Some variants, as the values of their keys, on some releases."""

    tf: Versions = VersionSet()
    values: dict[str, Any]


def with_values_apart(written: Any) -> Any:
    """In a file, the variants' keys are written beside `tf`."""
    if not isinstance(written, dict):
        return written
    values = {key: value for key, value in written.items() if key != "tf"}
    return {"values": values, **({"tf": written["tf"]} if "tf" in written else {})}


Points = Annotated[PointsSection, BeforeValidator(with_values_apart)]


class CallSection(Section):
    """One call: its inputs, and any outputs and gradients that it must give."""

    inputs: dict[str, Annotated[Any, PlainValidator(values.check_input)]] | None = None
    outputs: dict[str, Annotated[Any, PlainValidator(values.check_output)]] | None = None
    gradients: dict[str, Annotated[Any, PlainValidator(values.check_output)]] | None = None


class CallsSection(CallSection):
    """One call, or the word `returned` for those that the export function returns."""

    returned: Plain[bool] = False


CallList = Many[Annotated[CallsSection, BeforeValidator(Flag("returned"))]]


class StepSection(Section):
    """One step to run, and the model that it reads."""

    step: StepName
    source: Annotated[str, BeforeValidator(Choice("source", ("save", "resave")))] = Field(
        "save", alias="from"
    )
    function: PathName | None = None
    readers: Versions = VersionSet()


Step = Annotated[StepSection, BeforeValidator(Shorthand("step"))]


class OutputSection(Section):
    """How one output is compared."""

    atol: Tolerance = 0.0
    ignore: Plain[bool] = False
    ranked_by: Text | None = None


Output = Annotated[OutputSection, BeforeValidator(Flag("ignore"))]


class RowSection(Section):
    """One named variant, whose keys replace those of the case."""

    params: Params = Field(default_factory=dict)
    signature: Text | None = None
    calls: CallList | None = None
    tolerance: Tolerance | None = None
    outputs: dict[str, Output] = Field(default_factory=dict)
    tf: Versions = VersionSet()


def _options_section(step: str) -> tuple[type[Section], Any]:
    """The section in which a case gives a step's options, made from the step's declaration."""
    keys: dict[str, Any] = {}
    for field in fields(STEPS[step].options):
        about, one = field.metadata, cast(Any, Text)
        if about.get("choices"):
            one = Annotated[str, BeforeValidator(Choice(about["what"], about["choices"]))]
        if about.get("axis") or isinstance(field.default, tuple):
            keys[field.name] = (cast(Any, Many)[one], ())
        else:
            keys[field.name] = (Plain[bool] if type(field.default) is bool else one, field.default)
    section = create_model(f"{step.title()}Section", __base__=Section, **keys)
    return section, Field(default_factory=section)


#: The steps that have options.
WITH_OPTIONS = [name for name, step in STEPS.items() if fields(step.options)]
if TYPE_CHECKING:
    _StepSections = Section
else:
    _StepSections = create_model(
        "StepSections", __base__=Section, **{name: _options_section(name) for name in WITH_OPTIONS}
    )


class DownloadSection(Section):
    """A file that is fetched for the case."""

    url: Annotated[Text, AfterValidator(matching(r"https?://\S+", "an http or https address"))]
    sha256: Annotated[Text, AfterValidator(matching("[0-9a-fA-F]{64}", "a SHA-256 hash"))]


class WriterSection(Section):
    """The one release that writes the model, whoever reads it."""

    tf: Versions
    packages: Many[Package] = ()
    as_of: Day | None = None
    python: Python | None = None


class RequiresSection(Section):
    """What the case needs of the releases and environments that run it."""

    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    packages: Many[Package] = ()
    as_of: Day | None = None
    python: Python | None = None
    variables: Variables = Field(default_factory=dict)
    imports: Many[Text] = ()
    downloads: dict[PathName, DownloadSection] = Field(default_factory=dict)


def _python(parse: Callable[[str], object], what: str) -> AfterValidator:
    def check(text: str) -> str:
        try:
            parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise Invalid(f"this is not {what}") from None
        return text.strip()

    return AfterValidator(check)


Expression = Annotated[
    Text, _python(lambda text: ast.parse(f"({text})", mode="eval"), "an expression of Python")
]
Exact = Annotated[Text, AfterValidator(matching(r"\d+(\.\w+){2,3}", "one whole release"))]


class ExampleSection(Section):
    """A script that shows the failure, or a line of TensorFlow from which one is made."""

    inputs: Annotated[Text, _python(input_names, "of the form x=ARRAY, y=ARRAY")] = ""
    code: Expression = ""
    script: Annotated[Text, _python(ast.parse, "valid Python")] = ""
    packages: Many[Package] = ()
    python: Python | None = None
    processor: Text | None = None
    right: Expression
    prints: Text
    tf: Exact
    runtime: Exact | None = None
    variable: Expression = ""
    open_batch: Plain[bool] = False
    onednn: Plain[bool] = False
    varies: Plain[bool] = False


class ExpectSection(Section):
    """A failure that is known, and where it happens."""

    step: Annotated[Many[StepName], Field(min_length=1)]
    outcome: Annotated[str, BeforeValidator(Choice("failure", map(str, FAILURES)))]
    tf: Versions = VersionSet()
    writer: Versions = VersionSet()
    device: Many[Text] = ()
    #: An earlier spelling of `runtime`, which `upgrade.py` migrates.
    toolchain: Many[Text] = ()
    runtime: RuntimeSets = Field(default_factory=dict)
    variant: dict[str, Any] = Field(default_factory=dict)
    only: Many[Points] = ()
    phase: Text | None = None
    message: Many[Text] = ()
    outputs: Many[Text] = ()
    max_drift: Tolerance | None = None
    reason: Text = ""
    kind: Annotated[str, BeforeValidator(Choice("kind", map(str, Kind)))] | None = None
    cause: Annotated[Text, AfterValidator(matching(r"\w{1,80}", "one word"))] = ""
    #: The reports of this cause.
    links: Many[Text] = ()
    example: ExampleSection | None = None


class FixSection(Section):
    """The pull request that is claimed to fix a step on each branch."""

    step: StepName | None = None
    branches: dict[str, Text]


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise Invalid(f"this is not a regular expression: {error}") from None
    return text


class CaseFile(_StepSections):
    """A case: a model, the calls to make, the steps to run and the known failures."""

    format: Format = 1
    title: Text
    links: Many[Text] = ()
    model: PathName | None = None
    saved_model: PathName | None = None
    saves: Annotated[str, BeforeValidator(Choice("format", WHOLE))] = SAVED_MODEL.name
    safe_mode: Plain[bool] = True
    private: Plain[bool] = False
    files: Many[PathName] = ()
    params: Params = Field(default_factory=dict)
    sweep: dict[str, Options] = Field(default_factory=dict)
    sweeps: Many[Points] = ()
    rows: dict[str, RowSection] = Field(default_factory=dict)
    tags: Many[Text] | None = None
    signature: Text = "serving_default"
    calls: CallList = ()
    tolerance: Tolerance | None = None
    outputs: dict[str, Output] = Field(default_factory=dict)
    steps: Annotated[Many[Step], Field(min_length=1)] = Field(
        [name for name, step in STEPS.items() if step.default], validate_default=True
    )
    written_by: Annotated[WriterSection, BeforeValidator(Shorthand("tf"))] | None = None
    requires: RequiresSection = Field(default_factory=RequiresSection)
    stateless: Plain[bool] = False
    repeats: Plain[Annotated[int, Field(ge=1, le=100)]] = 1
    timeout: Seconds | None = None
    memory: Size | None = None
    expect: Many[ExpectSection] = ()
    ops: Many[Many[Text]] = ()
    like: Annotated[Text, AfterValidator(_pattern)] = ""
    fix: FixSection | None = None
