"""Keep small saved models as cases, to outlive their writers. `nox -s archive` runs this."""

from __future__ import annotations

import base64
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.config.writing import CaseDraft
from tfmatrix.files import move_whole, tree_size, write_atomically
from tfmatrix.model.case import Requirements
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.model.versions import branch_name, parse_set, parse_terms
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.steps.attempt import Attempt
from tfmatrix.worker.data.calls import read_answers, read_calls
from tfmatrix.worker.data.tensors import Tensor

#: A case's id is its path below `cases`, so these are `archive/WRITER/NAME`.
ARCHIVE = Path("results/archive/cases/archive")
MAX_MODEL_BYTES = 100_000
CASES = ("basics", "shipped/table", "shipped/asset", "shipped/examples", "shipped/control_flow")


def main(releases: str = "nightly", *names: str) -> None:
    project = load_project(Path.cwd())
    cases = load_cases(names or CASES, project)
    with open_run(project, Machine(), Progress()) as (planner, executor):
        writers = planner.resolve(parse_terms([releases]))
        plan = planner.plan(cases, Axes(writers, [project.devices["cpu"]], steps=["load"]))
        records = executor.execute_all(plan)
        for cell in plan:
            print(f"{cell.id}: {_keep(cell, records[cell.id], project.root / ARCHIVE, executor)}")


def _keep(cell: Cell, record: CellRecord, archive: Path, executor: Executor) -> str:
    name = "-".join([cell.case.id.replace("/", "-"), *map(str, cell.variant.labels.values())])
    folder = archive / str(cell.writer) / name
    if folder.exists():
        return "is there already"
    if record.steps["load"].outcome is not Outcome.OK:
        return "left out: its own writer does not load it"
    attempt = Attempt(cell, executor.jobs)
    model, settled = executor.jobs.folder(attempt.model("save")), attempt.calls()
    calls = read_calls(str(executor.jobs.folder(settled.folder)))
    if "reference" in settled.references:
        answers = read_answers(str(executor.jobs.folder(settled.references["reference"])))
        for call, answer in zip(calls, answers, strict=True):
            call.outputs = answer | call.outputs
    values = [value for call in calls for value in (*call.inputs.values(), *call.outputs.values())]
    if tree_size(model) > MAX_MODEL_BYTES:
        return f"left out: it is over {MAX_MODEL_BYTES} bytes"
    if any(not isinstance(value, Tensor) or "complex" in value.dtype for value in values):
        return "left out: its values are composite or complex"
    draft = CaseDraft(
        title=f"As {cell.writer} saved it: {cell.case.title}",
        saved_model=name,
        signature=cell.variant.signature,
        calls=[{"inputs": _literals(c.inputs), "outputs": _literals(c.outputs)} for c in calls],
        steps=["load"],
        requires=Requirements(tf=parse_set([f"{branch_name(cell.writer.version)}.."])),
    )
    move_whole(shutil.copytree(model, executor.new_folder() / "model"), folder)
    write_atomically(folder.with_name(f"{name}.yaml"), draft.text())
    return "kept"


def _literals(tensors: Mapping[str, Any]) -> dict[str, Any]:
    def plain(item: Any) -> Any:
        return {"base64": base64.b64encode(item).decode()} if isinstance(item, bytes) else item

    return {
        key: {"values": [*map(plain, one.array.ravel().tolist())], "shape": [*one.array.shape]}
        for key, one in tensors.items()
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
