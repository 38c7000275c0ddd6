"""Spell a case's sweep and rows out as its variants."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import fields
from typing import Any

from tfmatrix.config.case_schema import WITH_OPTIONS, CallsSection, CaseFile, RowSection
from tfmatrix.config.document import Document, Location, plain
from tfmatrix.config.fields import as_list
from tfmatrix.errors import BadInput, Problem
from tfmatrix.model.case import StepOptions, Variant, label_text, variant_name
from tfmatrix.model.versions import VersionSet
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
        problems += _problems_of_axis(key, options, file.params, ("sweep", key), document)
    axes: dict[str, list[Any]] = {"row": list(file.rows)} if file.rows else {}
    axes |= file.sweep
    for key, step in _AXES.items():
        if len(names := dict.fromkeys(getattr(getattr(file, step), key))) > 1:
            axes[key] = list(names)
    sweeps = _sweeps(file, document, problems)
    count = sum(math.prod(map(len, (axes | own).values())) for own, _ in sweeps)
    if count > MAX_VARIANTS:
        cause = f"the case has {count} variants, and the limit is {MAX_VARIANTS}"
        raise BadInput(document.problem(("sweep",), cause))
    variants = tuple(
        _variant(file, dict(zip(axes | own, point, strict=True)), own.keys(), tf)
        for own, tf in sweeps
        for point in itertools.product(*(axes | own).values())
    )
    ids = Counter(variant_name("", variant.labels) for variant in variants)
    if not problems and len(ids) < len(variants):
        if file.sweeps:
            cause = f"the variant {ids.most_common(1)[0][0]} is listed twice"
            problems.append(document.problem(("sweeps",), cause))
        else:
            hint = "Rename the values that hold quotation marks."
            cause = "two variants would have the same id"
            problems.append(document.problem(("sweep",), cause, hint))
    return variants


def _problems_of_axis(
    key: str, options: list[Any], params: Container[str], at: Location, document: Document
) -> Iterator[Problem]:
    if key in _RESERVED or key in params:
        taken = "a reserved name" if key in _RESERVED else "under 'params' too"
        yield document.problem(at, f"'{key}' is {taken}", "Give it another name.")
    if len(set(map(label_text, options))) < len(options):
        yield document.problem(at, f"'{key}' has the same value twice")


def _sweeps(
    file: CaseFile, document: Document, problems: list[Problem]
) -> list[tuple[dict[str, list[Any]], VersionSet]]:
    """The axes and releases of each entry under `sweeps`, with the keys in the first's order."""
    found, keys = [], list(file.sweeps[0].values) if file.sweeps else []
    for i, entry in enumerate(file.sweeps):
        at, own = ("sweeps", i), {key: as_list(plain(v)) for key, v in entry.values.items()}
        if own.keys() != set(keys) or not all(own.values()):
            cause = f"each entry of 'sweeps' needs values for the same keys: {', '.join(keys)}"
            raise BadInput(document.problem(at, cause))
        for key in own.keys() & file.sweep.keys():
            raise BadInput(document.problem((*at, key), f"'{key}' is under 'sweep' too"))
        if entry.tf.spans and any(row.tf.spans for row in file.rows.values()):
            raise BadInput(document.problem(at, "'tf' is given for a row too; keep one of them"))
        for key, options in own.items():
            problems += _problems_of_axis(key, options, file.params, (*at, key), document)
        found.append(({key: own[key] for key in keys}, entry.tf))
    return found or [({}, VersionSet())]


def _variant(
    file: CaseFile, labels: dict[str, Any], swept: Iterable[str], tf: VersionSet
) -> Variant:
    row = file.rows.get(str(labels.get("row"))) or _no_row()
    return Variant(
        labels=labels,
        params={**file.params, **row.params, **{key: labels[key] for key in (*file.sweep, *swept)}},
        signature=row.signature or file.signature,
        calls=tuple(map(_call, row.calls or file.calls or (CallsSection(),))),
        tolerance=file.tolerance if row.tolerance is None else row.tolerance,
        options=dict(_options(file, labels)),
        tf=tf if tf.spans else row.tf,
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


def _call(call: CallsSection) -> WrittenCall:
    return WrittenCall(
        call.inputs, call.outputs or None, call.gradients or None, returned=call.returned
    )
