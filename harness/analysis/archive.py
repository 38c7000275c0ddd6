"""Keep small saved models as cases, to outlive their writers. `nox -s archive` runs this."""

from __future__ import annotations

import base64
import shutil
import sys
from pathlib import Path
from typing import Any

import yaml

from harness.analysis.repro.calls import plain_calls
from harness.config.discovery import load_cases
from harness.config.project import load_project
from harness.files import move_whole, tree_size, write_atomically
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.progress import Progress
from harness.model.records import CellRecord
from harness.model.versions import branch_name, parse_terms
from harness.run.attempt import Attempt
from harness.run.planner import Axes
from harness.run.session import Machine, Session, open_session
from harness.run.steps import STEP_FUNCTIONS

#: A case's id is its path below `cases`, so these are `archive/WRITER/NAME`.
ARCHIVE = Path("results/archive/cases/archive")
MAX_MODEL_BYTES = 100_000
CASES = ("basics", "shipped/table", "shipped/asset", "shipped/examples", "shipped/control_flow")


def main(releases: str = "nightly", *names: str) -> None:
    project = load_project(Path.cwd())
    cases = load_cases(names or CASES, project)
    with open_session(project, Machine(), Progress()) as session:
        writers = session.environments.resolve(parse_terms([releases]))
        plan = session.plan(cases, Axes(writers, [project.devices["cpu"]], steps=["load"]))
        records = session.execute_all(plan)
        for cell in plan:
            print(f"{cell.id}: {_keep(cell, records[cell.id], project.root / ARCHIVE, session)}")


def _keep(cell: Cell, record: CellRecord, archive: Path, session: Session) -> str:
    name = "-".join([cell.case.id.replace("/", "-"), *map(str, cell.variant.labels.values())])
    folder = archive / str(cell.writer) / name
    if folder.exists():
        return "is there already"
    if record.steps["load"].outcome is not Outcome.OK:
        return "left out: its own writer does not load it"
    attempt = Attempt(cell, session.runner, STEP_FUNCTIONS, 0)
    model, calls = session.runner.store.folder(attempt.artifact("save")), plain_calls(attempt)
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
            {side: {key: _literal(value) for key, value in call[side].items()} for side in call}
            for call in calls
        ],
        "steps": ["load"],
        "requires": {"tf": f"{branch_name(cell.writer.version)}.."},
    }
    with session.cache.scratch() as scratch:
        move_whole(shutil.copytree(model, scratch / "model"), folder)
    text = yaml.safe_dump(case, sort_keys=False, default_flow_style=None, width=100)
    write_atomically(folder.with_name(f"{name}.yaml"), text)
    return "kept"


def _literal(tensor: dict[str, Any]) -> dict[str, Any]:
    values = tensor["values"]
    if tensor["dtype"] == "string":
        values = [{"base64": base64.b64encode(v.encode("latin-1")).decode()} for v in values]
    return {"values": values, "shape": tensor["shape"]}


if __name__ == "__main__":
    main(*sys.argv[1:])
