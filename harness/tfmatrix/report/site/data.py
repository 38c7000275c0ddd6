"""What the page's scripts read: a letter a step up front, and the rest when it is asked for."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from packaging.version import Version
from pydantic import TypeAdapter

from tfmatrix.files import digest
from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import FAILURES, Outcome, Verdict
from tfmatrix.model.versions import branch_name
from tfmatrix.report.backports import STATUS_WORDS
from tfmatrix.report.site.overview import KINDS
from tfmatrix.report.site.publication import Publication
from tfmatrix.report.site.questions import op_rows, releases_by_variant, wrong_answers
from tfmatrix.report.site.rows import lines, pack_rows
from tfmatrix.report.story import sentences
from tfmatrix.report.table import SYMBOLS, release_heading
from tfmatrix.results.diff import change_of_outcome
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import STEPS

LOG_TAIL = 3000
MOST_RUNS = 30
_MEASURED = (Outcome.OK, *FAILURES)
Chunk = tuple[str, object]


def pack(site: Publication, files: Mapping[str, Path]) -> tuple[dict[str, Any], Iterator[Chunk]]:
    matrix = site.matrix
    releases = sorted({cell.reader for cell in matrix.cells}, key=Version)
    variants: dict[str, list[CellResult]] = defaultdict(list)
    for cell in matrix.cells:
        variants[cell.name].append(cell)
    every_release = {r for cell in matrix.cells for r in (cell.writer, cell.reader)}
    devices = Counter(cell.device for cell in matrix.cells)
    runtimes = {name: _runtime(name, matrix.cells) for name in STEPS if STEPS[name].line}
    ops, wrong = op_rows(variants), wrong_answers(matrix.cells)
    page = {
        "releases": releases,
        "minors": _minors(releases),
        # Rows name their device unless it is this one.
        "device": max(devices, key=lambda name: (devices[name], name == "cpu"), default="cpu"),
        "check": site.answer is not None,
        "headings": [[r, *release_heading(r)] for r in sorted(every_release, key=Version)],
        "failures": FAILURES,
        "surprises": [verdict for verdict in Verdict if verdict.surprising],
        "statuses": STATUS_WORDS,
        "upgrades": {was: {now: _upgrade(was, now) for now in _MEASURED} for was in _MEASURED},
        "outcomes": {symbol: outcome for outcome, symbol in SYMBOLS.items()},
        "cases": {
            name: {"title": case.title, "links": case.links, "source": _file("source", name)}
            for name, case in matrix.cases.items()
        },
        "variants": [[name, some[0].case, _file("cells", name)] for name, some in variants.items()],
        **pack_rows(variants, releases),
        "backported": sorted({entry.name for entry in site.ledger}),
        "runtimes": {name: view["title"] for name, view in runtimes.items() if view["cells"]},
        "ops": len({row["op"] for row in ops}),
        "wrong": Counter(release for one in releases_by_variant(wrong) for release in one),
        "tried": Counter(release for some in variants.values() for release in _tried_on(some)),
    }
    views: dict[str, object] = {
        **{f"runtime-{name}": runtimes[name] for name in runtimes if runtimes[name]["cells"]},
        "ops": ops,
        "wrong": wrong,
        "crossed": [
            _finding(cell, step) | {"writer": cell.writer}
            for cell in matrix.cells
            if cell.writer != cell.reader and not cell.via and "inherited" not in cell.notes
            for step in cell.steps
            if step.outcome.failed and step.step != "save"
        ],
        "ledger": [
            entry.model_dump(mode="json", by_alias=True) | {"name": entry.name}
            for entry in site.ledger
        ],
        "changes": {
            "kinds": KINDS,
            "runs": [run.model_dump(mode="json") for run in site.history.runs[:MOST_RUNS]],
        },
    }
    return page, itertools.chain(views.items(), _details(site, variants, files))


def _minors(releases: Sequence[str]) -> list[tuple[str, list[int]]]:
    """Each minor's name and the places of its releases. A nightly or an own build is apart."""
    found: dict[str, list[int]] = defaultdict(list)
    for place, version in enumerate(map(Version, releases)):
        alone = version.is_devrelease or version.local
        found[releases[place] if alone else branch_name(version)].append(place)
    return list(found.items())


def _runtime(name: str, cells: Sequence[CellResult]) -> dict[str, Any]:
    kind = STEPS[name]
    assert kind.line is not None
    return {
        "title": kind.line.title,
        "phases": [phase for phase in kind.phases if phase != "compare"],
        "cells": [
            _finding(cell, step) | _on_runtime(cell, kind.line.name, version, step)
            for cell in cells
            if (step := cell.step(name))
            if (version := (cell.runtimes or {}).get(kind.line.name))
        ],
    }


def _upgrade(was: Outcome, now: Outcome) -> str:
    return change_of_outcome(was, now) or ("still_fails" if now.failed else "still_passes")


def _on_runtime(cell: CellResult, runtime: str, version: str, step: StepResult) -> dict[str, Any]:
    """What the view of a runtime needs, where its releases are columns and not a row's labels."""
    own = runtime in cell.asked
    labels = {key: value for key, value in cell.variant.items() if not (own and key == runtime)}
    row = variant_name(cell.case, labels)
    return {"row": row, "release": version, "phase": step.phase, "device": cell.device}


def _tried_on(cells: Sequence[CellResult]) -> set[str]:
    """The releases on which a variant could have shown a wrong answer."""
    return {
        cell.reader
        for cell in cells
        if any(step.outcome.measured and step.step != "save" for step in cell.steps)
    }


def _finding(cell: CellResult, step: StepResult) -> dict[str, Any]:
    names = {"id": cell.id, "name": cell.name, "reader": cell.reader}
    return names | {"step": step.step, "outcome": step.outcome}


def _file(kind: str, name: str) -> str:
    return f"{kind}-{digest(name)[:12]}"


def _details(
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
            for line, found in lines(cells).items()
        ]
        yield _file("cells", name), {"cells": plain, "stories": stories, "history": history[name]}
    for case in site.matrix.cases:
        yield _file("source", case), site.sources.get(case, {})
    environments = {
        name: env.model_dump() | {"lock": env.lock if env.lock in files else None}
        for name, env in site.matrix.environments.items()
    }
    yield "environments", environments
