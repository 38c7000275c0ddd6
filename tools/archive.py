"""Keep small saved models as cases, to outlive their writers. `nox -s archive` runs this."""

from __future__ import annotations

import base64
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import yaml
from tfmatrix.config.discovery import load_cases
from tfmatrix.config.project import load_project
from tfmatrix.files import move_whole, tree_size, write_atomically
from tfmatrix.formats.npy import read_npy
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.model.versions import branch_name, parse_terms
from tfmatrix.run.executor import Executor, open_run
from tfmatrix.run.planner import Axes
from tfmatrix.run.runner import Machine
from tfmatrix.steps.attempt import Attempt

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
    model, stored = map(executor.jobs.folder, (attempt.model("save"), attempt.calls().folder))
    calls = [
        {side: call[side] for side in ("inputs", "outputs")}
        for call in json.loads((stored / "calls.json").read_text())
    ]
    values = [value for call in calls for side in call.values() for value in side.values()]
    if tree_size(model) > MAX_MODEL_BYTES:
        return f"left out: it is over {MAX_MODEL_BYTES} bytes"
    if any("parts" in value or "complex" in value["dtype"] for value in values):
        return "left out: its values are composite or complex"
    case = {
        "format": 1,
        "title": f"As {cell.writer} saved it: {cell.case.title}",
        "saved_model": name,
        "signature": cell.variant.signature,
        "calls": [
            {
                side: {key: _literal(value, stored) for key, value in call[side].items()}
                for side in call
            }
            for call in calls
        ],
        "steps": ["load"],
        "requires": {"tf": f"{branch_name(cell.writer.version)}.."},
    }
    move_whole(shutil.copytree(model, executor.new_folder() / "model"), folder)
    text = yaml.safe_dump(case, sort_keys=False, default_flow_style=None, width=100)
    write_atomically(folder.with_name(f"{name}.yaml"), text)
    return "kept"


def _literal(tensor: dict[str, Any], folder: Path) -> dict[str, Any]:
    file = tensor.get("file")
    values = read_npy((folder / file).read_bytes())[1] if file else tensor["values"]
    if tensor["dtype"] == "string":
        values = [{"base64": base64.b64encode(v.encode("latin-1")).decode()} for v in values]
    return {"values": values, "shape": tensor["shape"]}


if __name__ == "__main__":
    main(*sys.argv[1:])
