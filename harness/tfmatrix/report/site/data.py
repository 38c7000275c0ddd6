"""What the page's scripts read: a letter a step up front, and the rest when it is asked for."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from packaging.version import Version
from pydantic import TypeAdapter

from tfmatrix.files import digest
from tfmatrix.model.outcomes import FAILURES, Outcome, Verdict
from tfmatrix.model.versions import branch_name
from tfmatrix.report.backports import STATUS_WORDS
from tfmatrix.report.site.overview import KINDS
from tfmatrix.report.site.publication import Publication
from tfmatrix.report.site.questions import cause_entry, op_rows
from tfmatrix.report.site.rows import DIFFERS, LETTERS, REFUSES, lines, pack_rows, shown_as
from tfmatrix.report.story import sentences
from tfmatrix.report.table import release_heading
from tfmatrix.report.wrong_answers import counts
from tfmatrix.results.changes import Change
from tfmatrix.results.diff import change_of_outcome
from tfmatrix.results.folder import own_file
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.runtimes.registry import LINES
from tfmatrix.steps.registry import STEPS

LOG_TAIL = 3000
MOST_RUNS = 30
#: The variants' cells are dealt into at most so many files.
PARTS = 1024
#: For each way in which a measured step is shown, its outcome.
_MEASURED = {str(one): one for one in (Outcome.OK, *FAILURES)}
_MEASURED |= {DIFFERS: Outcome.MISMATCH, REFUSES: Outcome.ERROR}
#: What no view reads.
_NOT_OF_A_CELL = {"case", "variant", "digest", "versions", "reach", "perf", "converted_perf"}
_NOT_SHARED = ("environments", "seconds", "peak_memory")
_NOT_OF_A_STEP = {"outputs", "across", "failure", "converted", "kind", "cause"}
_CELL = TypeAdapter(CellResult)
Chunk = tuple[str, object]


def pack(site: Publication, files: Mapping[str, Path]) -> tuple[dict[str, Any], Iterator[Chunk]]:
    matrix = site.matrix
    releases = sorted({cell.reader for cell in matrix.cells}, key=Version)
    variants: dict[str, list[CellResult]] = defaultdict(list)
    for cell in matrix.cells:
        variants[cell.row].append(cell)
    every_release = {r for cell in matrix.cells for r in (cell.writer, cell.reader)}
    devices = Counter(cell.device for cell in matrix.cells)
    runtimes = {name: _runtime(name, matrix.cells) for name in STEPS if STEPS[name].line}
    ops, wrong = op_rows(variants), [one for one in site.causes if one.kind.is_wrong_answer]
    page = {
        "releases": releases,
        "minors": _minors(releases),
        # Rows name their device unless it is this one.
        "device": max(devices, key=lambda name: (devices[name], name == "cpu"), default="cpu"),
        "check": site.answer is not None,
        "headings": [[r, *release_heading(r)] for r in sorted(every_release, key=Version)],
        "failures": [*FAILURES, DIFFERS, REFUSES],
        "surprises": [verdict for verdict in Verdict if verdict.surprising],
        "statuses": STATUS_WORDS,
        "upgrades": {a: {b: _upgrade(a, b) for b in _MEASURED} for a in _MEASURED},
        "outcomes": {letter: outcome for outcome, letter in LETTERS.items()},
        "titles": {name: line.title for name, line in LINES.items()},
        "cases": {
            name: {"title": case.title, "links": case.links, "source": _file("source", name)}
            for name, case in matrix.cases.items()
        },
        "variants": [[name, len(some[0].case), _part(name)] for name, some in variants.items()],
        **pack_rows(variants, releases),
        "backported": sorted({entry.name for entry in site.ledger}),
        "runtimes": {name: view["title"] for name, view in runtimes.items() if view["cells"]},
        "ops": len({row["op"] for row in ops}),
        "causes": counts(site.causes),
        "wrong": Counter(release for one in wrong if not one.owner for release in one.readers),
        "tried": Counter(release for some in variants.values() for release in _tried_on(some)),
    }
    views: dict[str, object] = {
        **{f"runtime-{name}": runtimes[name] for name in runtimes if runtimes[name]["cells"]},
        "ops": ops,
        "wrong": [cause_entry(cause, variants) for cause in site.causes],
        "crossed": [
            _finding(cell, step) | {"writer": cell.writer, "runtimes": cell.asked}
            for cell in matrix.cells
            if cell.is_crossed and not cell.via and "inherited" not in cell.notes
            for step in cell.steps
            if step.outcome.failed and step.step != "save"
        ],
        "ledger": [
            entry.model_dump(mode="json", by_alias=True) | {"name": entry.name}
            for entry in site.ledger
        ],
        "changes": {
            "kinds": KINDS,
            "runs": [
                run.model_dump(mode="json") | {"changes": list(map(_named, run.changes))}
                for run in site.history.runs[:MOST_RUNS]
            ],
        },
    }
    return page, itertools.chain(views.items(), _details(site, variants, files))


def _named(change: Change) -> dict[str, Any]:
    return change.model_dump(mode="json") | {"name": change.name}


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
            _finding(cell, step) | {"release": version, "phase": step.phase, "device": cell.device}
            for cell in cells
            if (step := cell.step(name))
            if (version := (cell.runtimes or {}).get(kind.line.name))
        ],
    }


def _upgrade(before: str, after: str) -> str:
    was, now = _MEASURED[before], _MEASURED[after]
    return change_of_outcome(was, now) or ("still_fails" if now.failed else "still_passes")


def _tried_on(cells: Sequence[CellResult]) -> set[str]:
    """The releases on which a variant could have shown a wrong answer."""
    return {
        cell.reader
        for cell in cells
        if any(step.outcome.measured and step.step != "save" for step in cell.steps)
    }


def _finding(cell: CellResult, step: StepResult) -> dict[str, Any]:
    names = {"id": cell.id, "name": cell.row, "reader": cell.reader}
    return names | {"step": step.step, "outcome": shown_as(step)}


def _part(name: str) -> int:
    return int(digest(name)[:8], 16) % PARTS


def _file(kind: str, name: str) -> str:
    return f"{kind}-{digest(name)[:12]}"


def _details(
    site: Publication, variants: Mapping[str, Sequence[CellResult]], files: Mapping[str, Path]
) -> Iterator[Chunk]:
    history: dict[str, list[object]] = defaultdict(list)
    for run in site.history.runs:
        for change in run.changes:
            history[change.name].append({"when": run.started, **change.model_dump(mode="json")})

    def details(name: str) -> dict[str, object]:
        cells, ledger = variants[name], [entry for entry in site.ledger if entry.name == name]
        stories = [
            [line, sentences(found, [e for e in ledger if line == (e.device, "", line.via, ())])]
            for line, found in lines(cells).items()
        ]
        changes = [one for own in dict.fromkeys(c.name for c in cells) for one in history[own]]
        packed = _with_shared_steps(_plain(cell, site, files) for cell in cells)
        return packed | {"stories": stories, "history": changes}

    parts: dict[int, list[str]] = defaultdict(list)
    for name in variants:
        parts[_part(name)].append(name)
    for number, names in parts.items():
        yield f"cells-{number}", {name: details(name) for name in names}
    for case in site.matrix.cases:
        yield _file("source", case), site.sources.get(case, {})
    environments = {
        name: env.model_dump() | {"lock": env.lock if env.lock in files else None}
        for name, env in site.matrix.environments.items()
    }
    yield "environments", environments


def _with_shared_steps(cells: Iterable[dict[str, Any]]) -> dict[str, object]:
    """Most steps of a variant differ only in cost, so the cells get that and the rest's number."""
    shared: dict[str, int] = {}

    def packed_step(step: dict[str, Any]) -> list[object]:
        rest = {key: value for key, value in step.items() if key not in _NOT_SHARED}
        number = shared.setdefault(json.dumps(rest), len(shared))
        return [number, step.get("seconds"), step.get("peak_memory", 0) >> 20]

    def packed(cell: dict[str, Any]) -> dict[str, Any]:
        used = dict.fromkeys(
            name for step in cell["steps"] for name in step.get("environments", ())
        )
        return cell | {"environments": list(used), "steps": list(map(packed_step, cell["steps"]))}

    return {"cells": list(map(packed, cells)), "steps": list(map(json.loads, shared))}


def _plain(cell: CellResult, site: Publication, files: Mapping[str, Path]) -> dict[str, Any]:
    """A log is linked if the site has it, and its end is quoted if any of the runs has it."""
    left_out = {**dict.fromkeys(_NOT_OF_A_CELL, True), "steps": {"__all__": _NOT_OF_A_STEP}}
    plain: dict[str, Any] = _CELL.dump_python(
        cell,
        mode="json",
        exclude_none=True,
        exclude=left_out,  # type: ignore[arg-type]
    )
    plain["runtimes"] = cell.asked
    for step, shown in zip(cell.steps, plain["steps"], strict=True):
        shown["outcome"] = shown_as(step)
        if step.log and step.outcome is not Outcome.OK:
            for file in filter(None, (own_file(folder, step.log) for folder in site.folders)):
                shown["tail"] = file.read_text("utf-8", "replace")[-LOG_TAIL:]
        if step.log not in files:
            shown.pop("log", None)
    return plain
