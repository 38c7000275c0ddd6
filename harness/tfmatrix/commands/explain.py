"""Search for a subgraph, and write it as a case, a reproducer and the draft of a bug report."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.config.case import read_case
from tfmatrix.config.writing import CaseDraft, left_out_variables
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import refuse_if_used, shown
from tfmatrix.jobs.step import TRAIN, InCheck, Task
from tfmatrix.model.case import Requirements, installed_only
from tfmatrix.model.outcomes import SAVE, Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import StepRecord
from tfmatrix.model.variables import public
from tfmatrix.report import subgraphs
from tfmatrix.report.markdown import code_block, escaped
from tfmatrix.report.redaction import gist
from tfmatrix.reproducers.writing import fail_again, write_reproducer
from tfmatrix.results.describe import rerun_command
from tfmatrix.results.explanation import Explanation, LayerDrift
from tfmatrix.results.folder import check_writable
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine
from tfmatrix.search.failing import Asked, Failing, open_failures
from tfmatrix.search.subgraphs.probes import Probe, Reduction
from tfmatrix.search.subgraphs.search import search
from tfmatrix.steps.registry import STEPS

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
    with open_failures(asked, project, machine, progress) as (failures, planner, executor):
        failing = _best_to_explain(failures)
        cell, result = failing.replanned(planner, executor), failing.step
        _, attempt, failure = fail_again(cell, result, executor.jobs)
        task = attempt.task(result.step)
        check_writable(out)
        guarded = cell.case.private and not asked.include_data
        found = search(task, failure, progress, gist if guarded else str)
        withheld = bool(guarded and found.best and found.best.subgraph.contents.own)
        summary = list(subgraphs.paragraphs(found, _what_fails(task, failure), withheld))
        best = None if withheld else found.best
        case = _write_case(best, out, planner) if best else None
        summary += left_out_variables(cell.case.requires.variables) if case else []
        if best and not case:
            summary.append("Its call has too many values for a case file, so `calls/` holds them.")
        explanation = _explanation(found, task, failure, summary, case, executor)
        _write_report(out, explanation)
        if best and case and not found.interrupted:
            progress.note("Running the case and its reproducer")
            _write_reproducer(case, best, failure, explanation, out, planner, executor)
    return explanation


def _best_to_explain(failures: Sequence[Failing]) -> Failing:
    """The first whose cause may lie in the graph, as far as a result can show."""

    def obstacle(one: Failing) -> str | None:
        step = STEPS[one.step.step]
        if step.runs_own_code:
            return "runs your code, which has no graph to search"
        return (
            "compares with answers that only the whole model has"
            if step.check is InCheck.NEVER
            else None
        )

    best = min(failures, key=lambda one: bool(obstacle(one)) or one.step.phase == "load")
    if why := obstacle(best):
        hint = "`tfmatrix repro` makes a reproducer of it."
        raise BadInput(Problem(f"the step '{best.step.step}' {why}", hint))
    return best


def _what_fails(task: Task, failure: StepRecord) -> str:
    cell, step = task.cell, task.step.name
    how = _HOW.get(failure.outcome, f"ends in {failure.outcome}, unlike")
    author, reader = cell.producer(step), cell.release_for(step)
    other = "the plain call" if author == reader else f"the plain call on {author}"
    if task.step.use == TRAIN:
        how, other = how.replace("gives other answers", "learns otherwise"), f"on {author}"
    return f"On {reader}, the step {step} {how} {other}"


def _write_case(probe: Probe, out: Path, planner: Planner) -> Cell | None:
    """Write the subgraph, and return the cell of its case file if its call fits into one."""
    cell, step = probe.task.cell, probe.task.step.name
    folder = probe.model if probe.model.is_dir() else probe.model.parent
    shutil.copytree(folder, out / "model", copy_function=shutil.copyfile)
    calls = probe.task.jobs.folder(probe.task.shared.calls().folder)
    if not (calls / "case.json").exists():
        shutil.copytree(calls, out / "calls", copy_function=shutil.copyfile)
        return None
    needs, options = cell.case.requires, cell.variant.options
    imports = installed_only(needs.imports)
    draft = CaseDraft(
        title=f"{', '.join(list(dict.fromkeys(probe.subgraph.ops.values()))[:8])} under {step}",
        saved_model=str("model" / probe.model.relative_to(folder)),
        written_by=cell.writer.version.public if cell.writer != cell.reader else None,
        private=cell.case.private and bool(probe.subgraph.contents.own),
        requires=Requirements(
            extras=needs.extras, variables=public(needs.variables), imports=imports
        ),
        steps=[step],
        options={name: options[name] for name in options.keys() & {step}},
        **json.loads((calls / "case.json").read_bytes()),
    )
    path = out / CASE
    path.write_text(draft.text())
    case = read_case(path, planner.project)
    # It is run as the model was, with the private variables and any access that the gate gives.
    case = replace(
        case, requires=replace(case.requires, variables=needs.variables, access=needs.access)
    )
    return replace(cell, case=case, variant=case.variants[0], steps={step: SAVE}, repeats=1)


def _explanation(
    found: Reduction,
    task: Task,
    failure: StepRecord,
    summary: list[str],
    case: Cell | None,
    executor: Executor,
) -> Explanation:
    return Explanation(
        ops=tuple(subgraphs.ops(found)),
        layers=tuple(subgraphs.layers(found)),
        weight=found.weight,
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
        (out / "drift.svg").write_text(subgraphs.drift_plot(points))
        parts.append("![Drift by layer](drift.svg)")
    if explanation.rerun:
        parts += [
            f"`{CASE}` is a case for the subgraph in `model/`:",
            code_block(explanation.rerun, "sh"),
        ]
    (out / "README.md").write_text("\n\n".join(parts) + "\n")


def _write_reproducer(
    cell: Cell,
    subgraph: Probe,
    failure: StepRecord,
    explanation: Explanation,
    out: Path,
    planner: Planner,
    executor: Executor,
) -> None:
    """Run the case as it was written, and make the folder for upstream of that."""
    records = executor.execute_all([cell])
    record = records[cell.id].steps[explanation.step]
    if record.failure != failure.failure:
        (out / CASE).unlink()
        raise Fault(f"the subgraph in {shown(out)} fails, but its case ends in {record.outcome}")
    matrix = executor.collect([cell], records).matrix
    write_reproducer(matrix, cell, matrix.cells[0].steps[0], out / "bug", planner, executor)
    draft = out / "bug" / "README.md"
    title, _, rest = draft.read_text().partition("\n\n")
    said = explanation.summary[0], subgraphs.left_in(subgraph.subgraph.contents)
    draft.write_text("\n\n".join([title, *map(escaped, said), rest]))
    with (out / "README.md").open("a") as report:
        report.write("\n`bug/` has a reproducer, and its README.md is a draft of the bug report.\n")
