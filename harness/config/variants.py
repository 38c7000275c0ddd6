"""Spell a case's sweep and rows out as its variants."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

from harness.config.case_schema import CallSection, CaseFile, RowSection
from harness.config.document import Document
from harness.errors import BadInput, Problem
from harness.model.case import IreeOptions, OutputRule, Variant, label_text, variant_name

MAX_VARIANTS = 10_000
_IREE_AXES = ("toolchain", "target", "route")
_RESERVED = ("row", *_IREE_AXES)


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
    for key in _IREE_AXES:
        if len(names := dict.fromkeys(getattr(file.iree, key))) > 1:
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
    chosen = {key: labels.get(key, next(iter(getattr(file.iree, key)), None)) for key in _IREE_AXES}
    return Variant(
        labels=labels,
        params={**file.params, **row.params, **{key: labels[key] for key in file.sweep}},
        signature=row.signature or file.signature,
        calls=tuple(map(_call, row.calls or file.calls or (CallSection(),))),
        tolerance=file.tolerance if row.tolerance is None else row.tolerance,
        iree=IreeOptions(
            toolchain=chosen["toolchain"],
            target=chosen["target"],
            import_type=file.iree.import_type,
            exported_names=file.iree.exported_names,
            route=chosen["route"] or "importer",
        ),
        tf=row.tf,
        outputs={
            key: OutputRule(section.atol, section.ignore, section.ranked_by)
            for key, section in (file.outputs | row.outputs).items()
        },
    )


@functools.cache
def _no_row() -> RowSection:
    return RowSection()


def _call(call: CallSection) -> dict[str, Any]:
    gradients = {"gradients": call.gradients} if call.gradients else {}
    return {"inputs": call.inputs, "outputs": call.outputs or None, **gradients}
