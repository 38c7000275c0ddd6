"""A case, once its file has been read and found sound."""

import functools
import glob
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tfmatrix.model.causes import Example, Kind
from tfmatrix.model.isolation import NO_ACCESS, Access
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.release import KERAS_LINES, Extras
from tfmatrix.model.variables import Variables
from tfmatrix.model.versions import RuntimeSet, Span, VersionSet
from tfmatrix.worker.formats import CHECKPOINT, SAVED_MODEL, WEIGHTS, Format
from tfmatrix.worker.messages import Counterpart, Exercise, OutputRule, WrittenCall

#: A folder, and the files in it that count, or None for all.
Source = tuple[Path, tuple[Path, ...] | None]
FLOAT16_BITS = 11


@dataclass(frozen=True)
class Expectation:
    """A known failure: where it applies, and how the steps fail."""

    steps: tuple[str, ...]
    outcome: Outcome
    tf: VersionSet = field(default_factory=VersionSet)
    writer: VersionSet = field(default_factory=VersionSet)
    devices: tuple[str, ...] = ()
    runtimes: Mapping[str, RuntimeSet] = field(default_factory=dict)
    #: For each key, the values that it applies to, as `label_text` spells them.
    variant: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    phase: str | None = None
    messages: tuple[str, ...] = ()
    #: The outputs whose wrong answers it excuses, and up to which drift.
    outputs: tuple[str, ...] = ()
    max_drift: float | None = None
    reason: str = ""
    kind: Kind | None = None
    #: A name that all expectations with one cause share, in any case.
    cause: str = ""
    #: The reports of that cause. The case's own links may be about another.
    links: tuple[str, ...] = ()
    example: Example | None = None
    where: str = ""


@dataclass(frozen=True)
class Export:
    """A function of the case's, such as the one that writes its model, and every file it uses."""

    file: Path
    function: str
    #: The folder that holds all of `files`; the worker sees them laid out as they are below it.
    root: Path
    files: tuple[Path, ...]
    #: Those of `files` that the code imports or names outright.
    named: tuple[Path, ...]
    #: The code may compute file names, but there was too much beside it to pass it all on.
    withheld: bool = False


@dataclass(frozen=True)
class StepOptions:
    """The base of a step's options, which a case file gives in a section named after the step."""

    def for_a_subgraph(self) -> Self:
        """These options for a subgraph from `explain`, whose one function is the signature."""
        return self


@dataclass(frozen=True)
class Narrowing:
    """How a copy of a model holds its weights: quantized, or in floats of so many bits."""

    quantized: bool = False
    bits: int = 53


@dataclass(frozen=True)
class Variant:
    """One point of a case's sweep or one of its rows, with all its settings filled in."""

    #: What tells it from the case's other variants; empty when there is only one.
    labels: Mapping[str, Any]
    params: Mapping[str, Any]
    signature: str
    calls: tuple[WrittenCall, ...]
    tolerance: float | None
    #: By step, the options that are not all at their defaults.
    options: Mapping[str, StepOptions] = field(default_factory=dict)
    #: The releases that have what its row needs.
    tf: VersionSet = field(default_factory=VersionSet)
    outputs: Mapping[str, OutputRule] = field(default_factory=dict)
    #: What `check` has found out about its signature.
    exercise: Exercise | None = None
    max_accuracy_drop: float | None = None
    #: If the calls were made for another model: as in `Running`, and how this one is narrower.
    counterparts: Mapping[str, Counterpart] | None = None
    narrowing: Narrowing | None = None

    def toolchain_named(self, step: str) -> str | None:
        """The toolchain that the case names for a step, if it names one."""
        return getattr(self.options.get(step), "toolchain", None)

    @property
    def gives_inputs(self) -> bool:
        return any(call.inputs is not None or call.returned for call in self.calls)


@dataclass(frozen=True)
class Download:
    """A file that a case needs, known by its address and its hash."""

    name: str
    url: str
    sha256: str


@dataclass(frozen=True)
class Writer:
    """The one environment that writes a case's model, whoever reads it."""

    tf: Span
    extras: Extras
    #: The modules that it imports first, where they are not the readers'.
    imports: tuple[str, ...] | None = None
    variables: Variables | None = None


@dataclass(frozen=True)
class Requirements:
    """What a case needs of the releases and environments that run it."""

    tf: VersionSet = field(default_factory=VersionSet)
    writer: VersionSet = field(default_factory=VersionSet)
    devices: tuple[str, ...] = ()
    extras: Extras = field(default_factory=Extras)
    variables: Variables = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    downloads: tuple[Download, ...] = ()
    #: What a gate's entry opens to its model. A case file cannot ask for any.
    access: Access = NO_ACCESS


def installed_only(imports: Iterable[str]) -> tuple[str, ...]:
    """The imports that name an installed module, and not a file of the user's code."""
    return tuple(name for name in imports if not name.endswith(".py"))


@dataclass(frozen=True)
class Fix:
    """A claim that a pull request fixes a step on a branch."""

    step: str | None
    pulls: Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """A model, the variants and steps to measure it in, and what is expected of them."""

    id: str
    path: Path
    title: str
    links: tuple[str, ...]
    model: Export | Path
    tags: tuple[str, ...] | None
    variants: tuple[Variant, ...]
    #: Each step, and the step whose artifact it reads.
    steps: Mapping[str, str]
    expectations: tuple[Expectation, ...] = ()
    requires: Requirements = field(default_factory=Requirements)
    repeats: int = 1
    timeout: float | None = None
    memory: int | None = None
    fix: Fix | None = None
    written_by: Writer | None = None
    #: The function of the `custom` step.
    custom: Export | None = None
    #: For steps that run on some readers only.
    step_readers: Mapping[str, VersionSet] = field(default_factory=dict)
    format: Format = SAVED_MODEL
    safe_mode: bool = True
    #: For a file of weights, the function that makes its model: `ROLE/FILE.py:FUNCTION`.
    build: str = ""
    #: Its model and inputs are the user's own, so what is made for sharing leaves them out.
    private: bool = False
    #: Its variants leave nothing behind in a process, so they may share one.
    stateless: bool = False
    #: The ops by which `hunt` knows its failure. The ops of one item stand for one another.
    ops: tuple[tuple[str, ...], ...] = ()
    #: A pattern that the statements of such a failure have, too.
    like: str = ""
    #: The user's modules and datasets, by their roles among a job's inputs.
    modules: Mapping[str, Source] = field(default_factory=dict)
    datasets: Mapping[str, Source] = field(default_factory=dict)

    @functools.cached_property
    def _expectations_by_label(self) -> dict[tuple[str, str] | None, list[int]]:
        index: dict[tuple[str, str] | None, list[int]] = {}
        for number, expectation in enumerate(self.expectations):
            key = next(iter(expectation.variant), None)
            labels = [None] if key is None else [(key, text) for text in expectation.variant[key]]
            for label in labels:
                index.setdefault(label, []).append(number)
        return index

    def expectations_for(self, labels: Mapping[str, Any]) -> list[Expectation]:
        """The expectations that may apply to a variant, found without reading those of others."""
        keys = [None, *((key, label_text(value)) for key, value in labels.items())]
        numbers = {n for key in keys for n in self._expectations_by_label.get(key, ())}
        return [self.expectations[number] for number in sorted(numbers)]

    @functools.cached_property
    def uses_keras(self) -> bool:
        """Whether its results should say which Keras ran it."""
        named = any(name in one.runtimes for one in self.expectations for name in KERAS_LINES)
        return (
            named
            or self.format.loader == "keras_load"
            or not {"keras_load", "train"}.isdisjoint(self.steps)
        )

    @property
    def sources(self) -> list[Source]:
        """All the files that its jobs read. The model's come first."""
        own = [
            model_source(source, self.format)
            if isinstance(source, Path)
            else (source.root, source.files)
            for source in (self.model, self.custom)
            if source
        ]
        return [*own, *self.modules.values(), *self.datasets.values()]


def model_source(path: Path, kind: Format) -> Source:
    """The files of an existing model. `path` is its folder or its main file."""
    if kind == SAVED_MODEL or path.is_dir():
        return path, None
    if kind != CHECKPOINT and not (kind == WEIGHTS and path.suffix == ".index"):
        return path.parent, (path,)
    endings = ("meta", "index", "data-*-of-*")
    files = (
        file for end in endings for file in path.parent.glob(f"{glob.escape(path.stem)}.{end}")
    )
    return path.parent, tuple(sorted(files))


def label_text(value: Any) -> str:
    """A variant's value as ids, tables and `--variant` spell it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "[" + ",".join(map(label_text, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{label_text(item)}" for key, item in value.items()) + "}"
    return "null" if value is None else str(value).lower()


def variant_name(case: str, labels: Mapping[str, Any]) -> str:
    inside = ",".join(f"{_quoted(k)}={_quoted(label_text(v))}" for k, v in labels.items())
    return f"{case}[{inside}]" if inside else case


def _quoted(text: str) -> str:
    """Put text in quotes if it could be read as two labels, or would break a line."""
    if not text.isprintable():
        return json.dumps(text)
    return json.dumps(text, ensure_ascii=False) if re.search(r",[^\s,=]+=", text) else text
