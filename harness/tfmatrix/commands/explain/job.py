"""Search for a cut, and write it as a case, a reproducer and the draft of a bug report."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from tfmatrix.commands.check.recall import left_out_variables
from tfmatrix.commands.explain import wording
from tfmatrix.commands.explain.probes import Probe, fails_alike
from tfmatrix.commands.explain.search import Found, search
from tfmatrix.commands.explain.subject import Asked, failing_step, is_a_model, stored_cell
from tfmatrix.commands.recall import stored_machine
from tfmatrix.commands.repro import fail_again, write_reproducer
from tfmatrix.config.case import read_case
from tfmatrix.errors import Fault
from tfmatrix.files import refuse_if_used, shown
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import StepRecord
from tfmatrix.model.variables import public
from tfmatrix.report.markdown import code_block, escaped
from tfmatrix.report.redaction import gist
from tfmatrix.results.describe import rerun_command
from tfmatrix.results.explanation import Explanation, LayerDrift
from tfmatrix.results.folder import check_writable
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.steps.step import Task

CASE = "cut.yaml"
_HOW = {
    Outcome.MISMATCH: "gives other answers than",
    Outcome.ERROR: "fails, unlike",
    Outcome.CRASH: "crashes, unlike",
}


def explain(
    asked: Asked, out: Path, project: Project, machine: Machine, progress: Progress
) -> Explanation:
    refuse_if_used(out)
    stored = stored_cell(asked, project)
    machine = replace(machine, must_confine=is_a_model(asked.name, project))
    if stored:
        machine = stored_machine(*stored, machine)
    with open_run(project, machine, progress) as (planner, executor):
        executor.keep_warm = True
        cell, result = failing_step(asked, stored, planner, executor, progress)
        _, attempt, failure = fail_again(cell, result, executor.jobs)
        task = attempt.task(result.step)
        check_writable(out)
        guarded = cell.case.private and not asked.include_data
        found = search(task, failure, progress, gist if guarded else str)
        withheld = bool(guarded and found.best and found.best.cut.contents.own)
        summary = list(wording.paragraphs(found, _what_fails(task, failure), withheld))
        best = None if withheld else found.best
        case = _write_case(best, out, planner) if best else None
        summary += left_out_variables(cell.case) if case else []
        if best and not case:
            summary.append("Its call has too many values for a case file, so `calls/` holds them.")
        explanation = _explanation(found, task, failure, summary, case, executor)
        _write_report(out, explanation)
        if best and case and not found.interrupted:
            progress.note("Running the case and its reproducer")
            _write_reproducer(case, best, failure, explanation, out, planner, executor)
    return explanation


def _what_fails(task: Task, failure: StepRecord) -> str:
    cell, step = task.cell, task.step.name
    how = _HOW.get(failure.outcome, f"ends in {failure.outcome}, unlike")
    author, reader = cell.producer(step), cell.release_for(step)
    other = "the plain call" if author == reader else f"the plain call on {author}"
    return f"On {reader}, the step {step} {how} {other}"


def _write_case(probe: Probe, out: Path, planner: Planner) -> Cell | None:
    """Write the cut, and return the cell of its case file if its call fits into one."""
    cell, step = probe.task.cell, probe.task.step.name
    shutil.copytree(probe.model, out / "model", copy_function=shutil.copyfile)
    calls = probe.task.jobs.folder(probe.task.shared.calls().folder)
    if not (calls / "case.json").exists():
        shutil.copytree(calls, out / "calls", copy_function=shutil.copyfile)
        return None
    needs, options = cell.case.requires, cell.variant.options.get(step)
    requires = {
        "packages": list(needs.extras.packages),
        "imports": [name for name in needs.imports if not name.endswith(".py")],
        "variables": public(needs.variables),
    }
    usual = vars(probe.task.step.options())
    fields: dict[str, Any] = {
        "format": 1,
        "title": f"{', '.join(list(dict.fromkeys(probe.cut.ops.values()))[:8])} under {step}",
        "saved_model": "model",
        "written_by": cell.writer.version.public if cell.writer != cell.reader else None,
        "private": cell.case.private and bool(probe.cut.contents.own),
        "requires": {key: value for key, value in requires.items() if value},
        "steps": [step],
        step: {k: v for k, v in vars(options).items() if v != usual[k]} if options else None,
    }
    fields = {key: value for key, value in fields.items() if value}
    fields |= json.loads((calls / "case.json").read_bytes())
    path = out / CASE
    path.write_text(yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, width=100))
    case = read_case(path, planner.project)
    # It is run as the model was, with the private variables and any access that the gate gives.
    case = replace(
        case, requires=replace(case.requires, variables=needs.variables, access=needs.access)
    )
    labels = {name: label for name, label in cell.variant.labels.items() if name in cell.runtimes}
    variant = replace(case.variants[0], labels=labels)
    return replace(cell, case=case, variant=variant, steps={step: SAVE}, repeats=1)


def _explanation(
    found: Found,
    task: Task,
    failure: StepRecord,
    summary: list[str],
    case: Cell | None,
    executor: Executor,
) -> Explanation:
    return Explanation(
        ops=tuple(dict.fromkeys(found.best.cut.ops.values())) if found.best else (),
        layers=tuple(wording.layers(found.best)) if found.best else (),
        case=os.path.relpath(case.case.path) if case else None,
        rerun=rerun_command(case, executor.backend, executor.access.flags) if case else None,
        step=task.step.name,
        outcome=failure.outcome,
        summary=tuple(summary),
        probes=found.probes,
        drift=tuple(LayerDrift(layer=layer, drift=drift) for layer, drift in found.drift),
    )


def _write_report(out: Path, explanation: Explanation) -> None:
    parts = ["# What the failure comes down to", *map(escaped, explanation.summary)]
    if explanation.drift:
        points = [(one.layer, one.drift) for one in explanation.drift]
        (out / "drift.svg").write_text(wording.drift_plot(points))
        parts.append("![Drift by layer](drift.svg)")
    if explanation.rerun:
        parts += [
            f"`{CASE}` is a case for the cut in `model/`:",
            code_block(explanation.rerun, "sh"),
        ]
    (out / "README.md").write_text("\n\n".join(parts) + "\n")


def _write_reproducer(
    cell: Cell,
    cut: Probe,
    failure: StepRecord,
    explanation: Explanation,
    out: Path,
    planner: Planner,
    executor: Executor,
) -> None:
    """Run the case as it was written, and make the folder for upstream of that."""
    records = executor.execute_all([cell])
    record = records[cell.id].steps[explanation.step]
    if not fails_alike(replace(failure, outcome=Outcome.FLAKY), record):
        (out / CASE).unlink()
        raise Fault(f"the cut in {shown(out)} fails, but its case ends in {record.outcome}")
    matrix = executor.collect([cell], records).matrix
    write_reproducer(matrix, cell, matrix.cells[0].steps[0], out / "bug", planner, executor)
    draft = out / "bug" / "README.md"
    title, _, rest = draft.read_text().partition("\n\n")
    said = explanation.summary[0], wording.left_in(cut.cut.contents)
    draft.write_text("\n\n".join([title, *map(escaped, said), rest]))
    with (out / "README.md").open("a") as report:
        report.write("\n`bug/` has a reproducer, and its README.md is a draft of the bug report.\n")
