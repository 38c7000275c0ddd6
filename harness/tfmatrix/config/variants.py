"""Spell a case's sweep and rows out as its variants."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from tfmatrix.config.case_schema import WITH_OPTIONS, CallSection, CaseFile, RowSection
from tfmatrix.config.document import Document
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.case import StepOptions, Variant, label_text, variant_name
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.messages import OutputRule, WrittenCall

MAX_VARIANTS = 10_000
#: The options that may list several values, each with its step.
_AXES = {
    f.name: n for n in WITH_OPTIONS for f in fields(STEPS[n].options) if f.metadata.get("axis")
}
_RESERVED = ("row", *_AXES)


def read_variants(
    file: CaseFile, document: Document, problems: list[Problem]
) -> tuple[Variant, ...]:
    for key, options in file.sweep.items():
        if key in _RESERVED or key in file.params:
            taken = "a reserved name" if key in _RESERVED else "under 'params' too"
            hint = "Give it another name."
            problems.append(document.problem(("sweep", key), f"'{key}' is {taken}", hint))
        if len(set(map(label_text, options))) < len(options):
            problems.append(document.problem(("sweep", key), f"'{key}' has the same value twice"))
    axes: dict[str, list[Any]] = {"row": list(file.rows)} if file.rows else {}
    axes |= file.sweep
    for key, step in _AXES.items():
        if len(names := dict.fromkeys(getattr(getattr(file, step), key))) > 1:
            axes[key] = list(names)
    count = math.prod(map(len, axes.values()))
    if count > MAX_VARIANTS:
        cause = f"the case has {count} variants, and the limit is {MAX_VARIANTS}"
        raise BadInput(document.problem(("sweep",), cause))
    points = itertools.product(*axes.values())
    variants = tuple(_variant(file, dict(zip(axes, point, strict=True))) for point in points)
    if not problems and len({variant_name("", v.labels) for v in variants}) < len(variants):
        hint = "Rename the values that hold quotation marks."
        problems.append(document.problem(("sweep",), "two variants would have the same id", hint))
    return variants


def _variant(file: CaseFile, labels: dict[str, Any]) -> Variant:
    row = file.rows.get(str(labels.get("row"))) or _no_row()
    return Variant(
        labels=labels,
        params={**file.params, **row.params, **{key: labels[key] for key in file.sweep}},
        signature=row.signature or file.signature,
        calls=tuple(map(_call, row.calls or file.calls or (CallSection(),))),
        tolerance=file.tolerance if row.tolerance is None else row.tolerance,
        options=dict(_options(file, labels)),
        tf=row.tf,
        outputs={
            key: OutputRule(section.atol, section.ignore, section.ranked_by)
            for key, section in (file.outputs | row.outputs).items()
        },
    )


@functools.cache
def _no_row() -> RowSection:
    return RowSection()


def _options(file: CaseFile, labels: dict[str, Any]) -> Iterator[tuple[str, StepOptions]]:
    for name in WITH_OPTIONS:
        section, kind = getattr(file, name), STEPS[name].options
        given = {key: getattr(section, key) for key in section.model_fields_set}
        for key in given.keys() & _AXES:
            if values := given.pop(key):
                given[key] = labels.get(key, values[0])
        if given and kind(**given) != kind():
            yield name, kind(**given)


def _call(call: CallSection) -> WrittenCall:
    return WrittenCall(call.inputs, call.outputs or None, call.gradients or None)
