"""A case, once its file has been read and found sound."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.model.outcomes import Outcome
from harness.model.release import Extras
from harness.model.versions import Span, VersionSet


@dataclass(frozen=True)
class Expectation:
    steps: tuple[str, ...]
    outcome: Outcome
    tf: VersionSet = field(default_factory=VersionSet)
    writer: VersionSet = field(default_factory=VersionSet)
    devices: tuple[str, ...] = ()
    toolchains: tuple[str, ...] = ()
    #: For each key, the values that it applies to, as `label_text` spells them.
    variant: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    phase: str | None = None
    messages: tuple[str, ...] = ()
    #: The outputs whose wrong answers it excuses, and up to which drift.
    outputs: tuple[str, ...] = ()
    max_drift: float | None = None
    reason: str = ""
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
class OutputRule:
    """What a case says about comparing one of its outputs."""

    atol: float = 0.0
    ignore: bool = False
    ranked_by: str | None = None


@dataclass(frozen=True)
class IreeOptions:
    toolchain: str | None = None
    target: str | None = None
    import_type: str = "savedmodel_v1"
    exported_names: tuple[str, ...] = ()
    route: str = "importer"


@dataclass(frozen=True)
class Variant:
    #: What tells it from the case's other variants; empty when there is only one.
    labels: Mapping[str, Any]
    params: Mapping[str, Any]
    signature: str
    calls: tuple[Mapping[str, Any], ...]
    tolerance: float | None
    iree: IreeOptions
    #: The releases that have what its row needs.
    tf: VersionSet = field(default_factory=VersionSet)
    outputs: Mapping[str, OutputRule] = field(default_factory=dict)

    @property
    def gives_inputs(self) -> bool:
        return any(call["inputs"] is not None for call in self.calls)


@dataclass(frozen=True)
class Download:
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


@dataclass(frozen=True)
class Requirements:
    tf: VersionSet = field(default_factory=VersionSet)
    writer: VersionSet = field(default_factory=VersionSet)
    devices: tuple[str, ...] = ()
    extras: Extras = field(default_factory=Extras)
    variables: Mapping[str, str] = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    downloads: tuple[Download, ...] = ()


@dataclass(frozen=True)
class Fix:
    """A claim that a pull request fixes a step on a branch."""

    step: str | None
    pulls: Mapping[str, str]


@dataclass(frozen=True)
class Case:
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
    quantize: bool = False
    #: For steps that run on some readers only.
    step_readers: Mapping[str, VersionSet] = field(default_factory=dict)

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

    @property
    def sources(self) -> list[tuple[Path, tuple[Path, ...] | None]]:
        """The folders that it reads, each with the files in it that count, or None for all."""
        return [
            (source, None) if isinstance(source, Path) else (source.root, source.files)
            for source in (self.model, self.custom)
            if source
        ]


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
