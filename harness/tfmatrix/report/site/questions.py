"""What the page of ops and the page of wrong answers read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from packaging.version import Version

from tfmatrix.model.records import differing
from tfmatrix.report.examples import requirements, script
from tfmatrix.report.wrong_answers import Cause
from tfmatrix.results.stored import CellResult


def op_rows(variants: Mapping[str, Sequence[CellResult]]) -> list[dict[str, Any]]:
    """The variants that have an op and a dtype among their labels. Those alike share a row."""
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, (cell, *_) in variants.items():
        if {"op", "dtype"} <= (labels := cell.labels).keys():
            more = [f"{k}={v}" for k, v in labels.items() if k not in ("op", "dtype", "inputs")]
            inputs = ", ".join([str(labels.get("inputs", cell.case.rpartition("/")[2])), *more])
            found[str(labels["op"]), str(labels["dtype"]), inputs].append(name)
    rows = sorted(found.items(), key=lambda row: (row[0][0].lower(), row[0][1]))
    return [
        {"op": op, "dtype": dtype, "inputs": inputs, "names": names}
        for (op, dtype, inputs), names in rows
    ]


def cause_entry(cause: Cause, variants: Mapping[str, Sequence[CellResult]]) -> dict[str, Any]:
    cell, step = cause.shown
    cells = [one for one, _ in cause.seen]
    rows = list(dict.fromkeys(one.row for one in (cell, *cells)))
    worst = next((out.worst for out in differing(step.outputs).values() if out.worst), {})
    own = any(one.writer == one.reader for one in cells)
    example = None if cause.links else cause.example
    return {
        "id": cell.id,
        "cause": cause.name,
        "kind": cause.kind,
        "owner": cause.owner,
        "rows": rows,
        "steps": cause.steps,
        "readers": cause.readers,
        "releases": cause.releases if cause.line else None,
        "writers": [] if own else sorted({one.writer for one in cells}, key=Version),
        "devices": sorted({one.device for one in cells}),
        "release": cell.asked[cause.line] if cause.line else cell.reader,
        **{key: str(worst[key]) for key in ("got", "expected") if key in worst},
        "reference": cell.reference,
        "message": step.message,
        "reason": step.reason,
        "rerun": cell.rerun,
        "links": cause.links,
        "draft": example
        and {
            "install": requirements(example),
            "python": example.python,
            "processor": example.processor,
            "script": script(example),
            "prints": example.prints,
            "varies": example.varies,
            "right": example.right,
            "first": cause.first_bad(one for row in rows for one in variants[row]),
        },
    }
