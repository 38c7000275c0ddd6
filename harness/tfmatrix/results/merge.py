"""Put the shards of one plan together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.results.folder import Collected, copy_files, matrix_file, read_matrix, write_results
from tfmatrix.results.plans import (
    PLAN,
    REUSED,
    REUSED_SHARD,
    Plan,
    PlannedCell,
    read_plan,
    reused_results,
    write_plan,
)
from tfmatrix.results.stored import CellName, CellResult, Matrix, RunInfo, ShardInfo, StepResult

_FREEZE = (
    "Its cases, releases or split differ. Freeze them once with `tfmatrix plan`, "
    "and give that file to every shard with --plan."
)


@dataclass(frozen=True)
class Part:
    """The results of one shard, and the folder that holds their logs."""

    folder: Path
    matrix: Matrix


def collect_shards(paths: Sequence[Path], plan_file: Path | None, out: Path) -> Matrix:
    """Merge shards into a results folder. Nothing is written unless they belong together."""
    parts = [Part(matrix_file(path).parent, read_matrix(path)) for path in paths]
    strays = [part for part in parts if part.matrix.shard is None]
    if strays:
        hint = "Only runs with --shard or --plan can be collected."
        raise BadInput(*(Problem("this is not a shard", hint, shown(p.folder)) for p in strays))
    plan = read_plan(plan_file or parts[0].folder / PLAN)
    if plan_file and (reused := reused_results(plan_file, plan)):
        parts.append(Part(reused, read_matrix(reused)))
    merged = merge(plan, parts)
    for part in parts:
        copy_files(part.matrix.files(), part.folder, out)
    write_plan(out / PLAN, plan)
    write_results(out, Collected(merged))
    return merged


def merge(plan: Plan, parts: Sequence[Part]) -> Matrix:
    """Merge shards. One may come twice, as after a retry, if both measured the same."""
    planned = {cell.id for cell in plan.cells}
    found: dict[str, tuple[CellResult, Part]] = {}
    problems = list(_other_versions(parts))
    for part in parts:
        where, shard = shown(part.folder), part.matrix.shard
        if not shard or shard.plan != plan.id or {c.id for c in part.matrix.cells} - planned:
            problems.append(Problem("this shard belongs to another plan", _FREEZE, where))
            continue
        conflicts = []
        for cell in part.matrix.cells:
            first, source = found.setdefault(cell.id, (cell, part))
            if step := _disagreement(first, cell):
                other = shown(source.folder)
                conflicts.append(f"{step} of {cell.id} has another outcome in {other}")
            elif _resolved(cell) > _resolved(first):
                found[cell.id] = cell, part
        problems += [Problem(text, "Leave one of the two out.", where) for text in conflicts[:1]]
    if problems:
        raise BadInput(*problems)
    return Matrix(
        run=_together([part.matrix.run for part in parts if part.matrix.run]),
        shard=ShardInfo(plan=plan.id, count=plan.shards),
        cases=plan.cases,
        devices=plan.devices,
        own_builds={name: typed for name, typed in plan.releases.items() if typed != name} or None,
        environments={
            name: env for part in parts for name, env in part.matrix.environments.items()
        },
        cells=tuple(found[c.id][0] if c.id in found else _missing(c, plan) for c in plan.cells),
    )


def _other_versions(parts: Sequence[Part]) -> Iterator[Problem]:
    """Cells that different jobs measured must not pass for the cells of one run."""
    runs = [(part.folder, part.matrix.run) for part in parts if part.matrix.run]
    for folder, run in runs[1:]:
        if (run.versions or run.rules) != (runs[0][1].versions or runs[0][1].rules):
            cause = f"another version of tfmatrix's jobs measured this than {shown(runs[0][0])}"
            yield Problem(cause, "Run the plan and every shard with one tfmatrix.", shown(folder))


def beside(first: Matrix, other: Matrix, where: str) -> Matrix:
    """Add the cells of another run's cases, or of the same cases on other runtimes.

    `run` stays the first's, except that it names the processors and GPUs of both.
    """
    if first.is_check or other.is_check:
        raise BadInput(Problem("the results of a check cannot be shown with others", where=where))
    for name in first.devices.keys() & other.devices.keys():
        if first.devices[name] != other.devices[name]:
            raise BadInput(Problem(f"the device {name} has other settings here", where=where))
    # Earlier versions stored no time for a cell, and it must not pass for one of the first run.
    started = other.run.started if other.run else None
    shown = {(cell.case, *sorted(cell.asked)) for cell in first.cells}
    added = (cell for cell in other.cells if (cell.case, *sorted(cell.asked)) not in shown)
    dated = (replace(c, measured=c.measured or started) for c in added)
    run = with_machines(first.run, (first.run, other.run)) if first.run and other.run else first.run
    return first.model_copy(
        update={
            "run": run,
            "shard": None,
            "cells": (*first.cells, *dated),
            "cases": other.cases | first.cases,
            "devices": other.devices | first.devices,
            "environments": other.environments | first.environments,
            "own_builds": {**(other.own_builds or {}), **(first.own_builds or {})} or None,
        }
    )


def _disagreement(one: CellResult, other: CellResult) -> str | None:
    for a, b in zip(one.steps, other.steps, strict=False):
        if a.outcome.measured and b.outcome.measured and a.outcome != b.outcome:
            return a.step
    return None


def _resolved(cell: CellResult) -> tuple[int, bool]:
    return sum(step.outcome.measured for step in cell.steps), cell.verdict is not Verdict.UNRESOLVED


def _missing(cell: PlannedCell, plan: Plan) -> CellResult:
    message = f"not measured: shard {cell.shard}/{plan.shards} has no result for it"
    if cell.shard == REUSED_SHARD:
        message = f"not collected: it is in the plan's folder '{REUSED}'; name that with --plan"
    return CellResult(
        **{field.name: getattr(cell, field.name) for field in fields(CellName)},
        verdict=Verdict.UNRESOLVED,
        notes=("missing",),
        steps=tuple(
            StepResult(step=s, outcome=Outcome.BROKEN, verdict=Verdict.UNRESOLVED, message=message)
            for s in cell.steps
        ),
        rerun=cell.rerun,
    )


def joined(texts: Iterable[str | None]) -> str:
    return "; ".join(sorted({one for text in texts if text for one in text.split("; ")}))


def with_machines(run: RunInfo, runs: Sequence[RunInfo]) -> RunInfo:
    """Copy `run`, naming the processors and GPUs of all of `runs`."""
    cpu, gpu = joined(one.cpu for one in runs), joined(one.gpu for one in runs)
    return run.model_copy(update={"cpu": cpu, "gpu": gpu or None})


def _together(runs: Sequence[RunInfo]) -> RunInfo | None:
    if not runs:
        return None
    return RunInfo(
        tfmatrix=joined(run.tfmatrix for run in runs),
        started=min(run.started for run in runs),
        seconds=round(sum(run.seconds for run in runs), 1),
        cpu=joined(run.cpu for run in runs),
        gpu=joined(run.gpu for run in runs) or None,
        backend=joined(run.backend for run in runs) or None,
        isolation=joined(run.isolation for run in runs) or None,
        flags=next((run.flags for run in runs if run.flags), None),
        rules=joined(run.rules for run in runs) or None,
        versions=runs[0].versions,
    )
