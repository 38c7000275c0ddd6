"""What the page of ops and the page of wrong answers read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from packaging.version import Version

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import differing
from tfmatrix.results.stored import CellResult, StepResult


def op_rows(variants: Mapping[str, Sequence[CellResult]]) -> list[dict[str, str]]:
    """The variants that have an op and a dtype among their labels."""
    labelled = ((name, cells[0].variant) for name, cells in variants.items())
    rows = [
        {"name": name, "op": str(labels["op"]), "dtype": str(labels["dtype"])}
        for name, labels in labelled
        if {"op", "dtype"} <= labels.keys()
    ]
    return sorted(rows, key=lambda row: (row["op"].lower(), row["dtype"]))


def wrong_answers(cells: Sequence[CellResult]) -> list[dict[str, Any]]:
    """One entry for each variant, step and reason, with its newest cell as the example."""
    found: dict[tuple[str, str, str | None], list[tuple[CellResult, StepResult]]] = defaultdict(
        list
    )
    for cell in sorted(cells, key=lambda cell: (Version(cell.reader), cell.writer == cell.reader)):
        for step in cell.steps:
            if step.outcome is Outcome.MISMATCH:
                found[cell.name, step.step, step.reason].append((cell, step))
    order = {name: place for place, name in enumerate(dict.fromkeys(c.name for c in cells))}
    return [_entry(found[key]) for key in sorted(found, key=lambda key: order[key[0]])]


def _entry(found: Sequence[tuple[CellResult, StepResult]]) -> dict[str, Any]:
    cell, step = found[-1]
    worst = next((out.worst for out in differing(step.outputs).values() if out.worst), {})
    own = any(one.writer == one.reader for one, _ in found)
    return {
        "id": cell.id,
        "name": cell.name,
        "case": cell.case,
        "step": step.step,
        "releases": list(dict.fromkeys(one.reader for one, _ in found)),
        "writers": [] if own else sorted({one.writer for one, _ in found}, key=Version),
        "devices": sorted({one.device for one, _ in found}),
        "release": cell.reader,
        **{key: str(worst[key]) for key in ("got", "expected") if key in worst},
        "reference": cell.reference,
        "message": step.message,
        "reason": step.reason,
        "rerun": cell.rerun,
    }


def releases_by_variant(entries: Iterable[Mapping[str, Any]]) -> Iterable[set[str]]:
    """For each variant that gives a wrong answer, the releases on which it does."""
    releases: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        releases[entry["name"]].update(entry["releases"])
    return releases.values()
