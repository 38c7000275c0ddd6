"""Write a lead as a case, and run that case as any other: each step in a process of its own."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.config.case import read_case
from tfmatrix.files import shown
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import StepRecord
from tfmatrix.results.describe import rerun_command
from tfmatrix.results.findings import Finding
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Axes, Planner
from tfmatrix.search.hunt.graph import Model
from tfmatrix.search.hunt.merging import Lead
from tfmatrix.search.hunt.trials import draft


def confirm(
    leads: Sequence[Lead], seed: int, out: Path, axes: Axes, planner: Planner, executor: Executor
) -> tuple[list[Finding], list[str]]:
    """The leads that fail alone too, and the cause for each that could not be run alone.

    A finding that the corpus does not know leaves a case in `out`.
    """
    folder, plans = executor.new_folder(), []
    for lead in leads:
        case = read_case(_write_case(lead, seed, folder), planner.project)
        plans.append(planner.plan([case], replace(axes, steps=())))
    records = executor.execute_all([cell for plan in plans for cell in plan])
    findings: list[Finding] = []
    unmeasured: list[str] = []
    for lead, plan in zip(leads, plans, strict=True):
        steps = [(cell, records[cell.id].steps[lead.smallest.step]) for cell in plan]
        every_step = (record for cell in plan for record in records[cell.id].steps.values())
        if failing := [
            (cell, record) for cell, record in steps if record.outcome is lead.ending.outcome
        ]:
            findings.append(_finding(lead, failing, out, executor.backend))
        else:
            unmeasured += [one.message for one in every_step if one.outcome is Outcome.BROKEN][:1]
    return findings, unmeasured


def _finding(
    lead: Lead, failing: Sequence[tuple[Cell, StepRecord]], out: Path, backend: str
) -> Finding:
    cell, record = failing[-1]
    kept = out / cell.case.path.name
    if not lead.known_as:
        for suffix in (".py", ".yaml"):
            shutil.copyfile(cell.case.path.with_suffix(suffix), kept.with_suffix(suffix))
    return Finding(
        step=lead.smallest.step,
        outcome=lead.ending.outcome,
        ops=lead.smallest.graph.ops,
        graphs=len({trial.graph.number for trial in lead.trials}),
        releases=tuple(dict.fromkeys(str(cell.reader) for cell, _ in failing)),
        message=record.message,
        known_as=lead.known_as,
        case=None if lead.known_as else shown(kept),
        rerun=None
        if lead.known_as
        else rerun_command(replace(cell, case=replace(cell.case, path=kept)), backend),
    )


def _write_case(lead: Lead, seed: int, folder: Path) -> Path:
    graph, step, _ = lead.smallest
    # A number and a step tell leads apart, unless two releases fail in different parts of a graph.
    name = "_".join([step, *graph.ops[:4], str(graph.number)])
    while (folder / f"{name}.py").exists():
        name += "_"
    model = Model([graph])
    about = f'"""Reduced from graph {graph.number} of `tfmatrix hunt --seed {seed}`."""\n\n'
    (folder / f"{name}.py").write_text(about + model.source)
    case = draft(f"{', '.join(graph.ops)} under {step}", name, list(dict.fromkeys(["load", step])))
    path = folder / f"{name}.yaml"
    path.write_text(replace(case, ops=graph.ops, outputs=model.rules, calls=[model.call]).text())
    return path
