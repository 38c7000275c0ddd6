"""What the page's scripts read: a letter a step up front, and the rest a variant at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from packaging.version import Version
from pydantic import TypeAdapter

from tfmatrix.files import digest
from tfmatrix.model.case import split_labels, variant_name
from tfmatrix.model.outcomes import FAILURES, Outcome, Verdict
from tfmatrix.report.backports import STATUS_WORDS
from tfmatrix.report.site.publication import Publication
from tfmatrix.report.story import sentences
from tfmatrix.report.table import SYMBOLS, release_heading
from tfmatrix.results.diff import change_of_outcome
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import STEPS
from tfmatrix.steps.step import Step

LOG_TAIL = 3000
_MEASURED = (Outcome.OK, *FAILURES)
Chunk = tuple[str, object]


def pack(site: Publication, files: Mapping[str, Path]) -> tuple[dict[str, Any], Iterator[Chunk]]:
    matrix = site.matrix
    releases = sorted({cell.reader for cell in matrix.cells}, key=Version)
    variants: dict[str, list[CellResult]] = defaultdict(list)
    for cell in matrix.cells:
        variants[cell.name].append(cell)
    # A cell's id is its variant's name and one of these endings, which many cells share.
    endings = {cell.id.removeprefix(cell.name): 0 for cell in matrix.cells}
    endings = {ending: number for number, ending in enumerate(endings)}
    rows = [row for cells in variants.values() for row in _rows(cells, releases, endings)]
    every_release = {r for cell in matrix.cells for r in (cell.writer, cell.reader)}
    page = {
        "releases": releases,
        # Rows name their device unless it is this one.
        "device": next(iter(matrix.devices)) if len(matrix.devices) == 1 else "cpu",
        "check": site.answer is not None,
        "headings": [[r, *release_heading(r)] for r in sorted(every_release, key=Version)],
        "endings": list(endings),
        "failures": FAILURES,
        "surprises": [verdict for verdict in Verdict if verdict.surprising],
        "statuses": STATUS_WORDS,
        "upgrades": {was: {now: _upgrade(was, now) for now in _MEASURED} for was in _MEASURED},
        "outcomes": {symbol: outcome for outcome, symbol in SYMBOLS.items()},
        "cases": {
            name: {"title": case.title, "links": case.links, "source": _file("source", name)}
            for name, case in matrix.cases.items()
        },
        "variants": {
            name: {"case": cells[0].case, "file": _file("cells", name)}
            for name, cells in variants.items()
        },
        "rows": rows,
        "crossed": [
            _finding(cell, step) | {"writer": cell.writer}
            for cell in matrix.cells
            if cell.writer != cell.reader and not cell.via and "inherited" not in cell.notes
            for step in cell.steps
            if step.outcome.failed and step.step != "save"
        ],
        "runtimes": {
            name: {
                "title": kind.runtime.title,
                "phases": [phase for phase in kind.phases if phase != "compare"],
                "cells": [
                    _finding(cell, step) | _on_runtime(cell, kind.runtime.name, version, step)
                    for cell in matrix.cells
                    if (step := cell.step(name))
                    if (version := _runtime_release(cell, kind))
                ],
            }
            for name, kind in STEPS.items()
            if kind.runtime
        },
        "ledger": [
            entry.model_dump(mode="json", by_alias=True) | {"name": entry.name}
            for entry in site.ledger
        ],
        "environments": _file("environments", ""),
    }
    return page, _chunks(site, variants, files)


def _upgrade(was: Outcome, now: Outcome) -> str:
    return change_of_outcome(was, now) or ("still_fails" if now.failed else "still_passes")


def _runtime_release(cell: CellResult, step: Step) -> str | None:
    assert step.runtime is not None
    return cell.toolchain if step.paired else (cell.runtimes or {}).get(step.runtime.name)


def _on_runtime(cell: CellResult, runtime: str, version: str, step: StepResult) -> dict[str, Any]:
    """What the view of a runtime needs, where its releases are columns and not a row's labels."""
    own = runtime in split_labels(cell.variant, cell.runtimes)[1]
    labels = {key: value for key, value in cell.variant.items() if not (own and key == runtime)}
    row = variant_name(cell.case, labels)
    return {"row": row, "toolchain": version, "phase": step.phase}


def _finding(cell: CellResult, step: StepResult) -> dict[str, Any]:
    names = {"id": cell.id, "name": cell.name, "reader": cell.reader}
    return names | {"step": step.step, "outcome": step.outcome}


def _file(kind: str, name: str) -> str:
    return f"{kind}-{digest(name)[:12]}"


def _lines(cells: Sequence[CellResult]) -> dict[tuple[str, str, str], list[CellResult]]:
    """Group a variant's cells into rows, by device, writer and re-saver.

    Where readers have models of their own, those make one row. Other writers then get a row only
    if it shows a reader that has no model of its own, or a surprise that is not the reader's own.
    """
    own = {(c.device, c.reader) for c in cells if c.writer == c.reader and not c.via}
    readers = {(cell.device, cell.reader) for cell in cells}
    diagonal = own == readers or len({reader for _, reader in own}) > 1
    lines: dict[tuple[str, str, str], list[CellResult]] = defaultdict(list)
    for cell in cells:
        is_own = diagonal and cell.writer == cell.reader and not cell.via
        lines[
            (cell.device, "", "") if is_own else (cell.device, cell.writer, cell.via or "")
        ].append(cell)

    def adds(cell: CellResult) -> bool:
        surprise = cell.verdict.surprising and "inherited" not in cell.notes
        return surprise or (cell.device, cell.reader) not in own

    return {
        key: line
        for key, line in lines.items()
        if not diagonal or not key[1] or any(map(adds, line))
    }


def _rows(
    cells: Sequence[CellResult], releases: Sequence[str], endings: Mapping[str, int]
) -> Iterator[dict[str, Any]]:
    for (device, writer, via), line in _lines(cells).items():
        has = {step.step for cell in line for step in cell.steps}
        steps = [*(name for name in STEPS if name in has), *sorted(has - {*STEPS})]
        codes = {cell.reader: _code(cell, steps) for cell in line}
        ends = {cell.reader: endings[cell.id.removeprefix(cell.name)] for cell in line}
        yield {
            "name": cells[0].name,
            "device": device,
            "writer": writer,
            "via": via,
            "steps": steps,
            "cells": [codes.get(release, "") for release in releases],
            "endings": [ends.get(release, 0) for release in releases],
        }


def _code(cell: CellResult, steps: Sequence[str]) -> str:
    letters = (SYMBOLS[step.outcome] if step else " " for step in map(cell.step, steps))
    return "".join(letters) + ("!" if cell.verdict.surprising else "")


def _chunks(
    site: Publication, variants: Mapping[str, Sequence[CellResult]], files: Mapping[str, Path]
) -> Iterator[Chunk]:
    adapter = TypeAdapter(CellResult)
    history: dict[str, list[object]] = defaultdict(list)
    for run in site.history.runs:
        for change in run.changes:
            dated = {"when": run.started, **change.model_dump(mode="json")}
            history[change.name].append(dated)
    for name, cells in variants.items():
        plain = [adapter.dump_python(cell, mode="json", exclude_none=True) for cell in cells]
        for step in (step for cell in plain for step in cell["steps"]):
            if step.get("log") not in files:
                step.pop("log", None)
            elif step["outcome"] != Outcome.OK:
                step["tail"] = files[step["log"]].read_text("utf-8", "replace")[-LOG_TAIL:]
        stories = [
            [
                line,
                sentences(
                    found, [e for e in site.ledger if (e.name, e.device, "") == (name, *line[:2])]
                ),
            ]
            for line, found in _lines(cells).items()
        ]
        yield _file("cells", name), {"cells": plain, "stories": stories, "history": history[name]}
    for case in site.matrix.cases:
        yield _file("source", case), site.sources.get(case, {})
    environments = {
        name: env.model_dump() | {"lock": env.lock if env.lock in files else None}
        for name, env in site.matrix.environments.items()
    }
    yield _file("environments", ""), environments
