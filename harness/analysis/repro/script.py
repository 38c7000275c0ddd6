"""Write `repro.py`, which needs only TensorFlow and runs each stage in a process of its own."""

from __future__ import annotations

import ast
import json
import pprint
import shutil
from pathlib import Path
from typing import Any

from harness.analysis.repro.calls import plain_calls
from harness.model.case import Export
from harness.run.attempt import Attempt

_PARTS = Path(__file__).with_name("parts.py.txt")
_STAGES = {
    "save": [],
    "load": ["load"],
    "session": ["session"],
    "resave": ["resave", "reload"],
    "jit_compile": ["jit_compile"],
    "iree": [],
}


def write(folder: Path, attempt: Attempt, step: str) -> list[str]:
    """Returns the stages that the script runs when it is given none."""
    cell, case, store = attempt.cell, attempt.cell.case, attempt.runner.store
    source = cell.steps[step]
    settings: dict[str, Any] = {
        "VARIABLES": {**case.requires.variables, **cell.device.variables},
        "IMPORTS": list(case.requires.imports),
        "MODEL": "saved_model",
        "TAGS": list(case.tags) if case.tags else None,
        "SIGNATURE": cell.variant.signature,
        "TOLERANCE": cell.variant.tolerance,
        "REPLICAS": cell.device.replicas,
    }
    if isinstance(case.model, Export):
        export = case.model
        shutil.copytree(store.folder(store.copy(export.root, export.files)), folder / "case")
        settings |= {
            "FILE": f"case/{export.file.relative_to(export.root).as_posix()}",
            "FOLDER": f"case/{case.path.parent.relative_to(export.root).as_posix()}",
            "FUNCTION": export.function,
            "PARAMS": dict(cell.variant.params),
        }
    runner = cell.runner(step)
    if not cell.existing_model and {cell.writer, cell.producer(step)} == {runner}:
        stages = ["save", *["resave"] * (source == "resave")]
        settings["READS"] = "resaved" if source == "resave" else "saved_model"
    else:  # another release wrote it, so it comes along
        shutil.copytree(store.folder(attempt.artifact(source)), folder / "saved_model")
        stages = []
        settings |= {"READS": "saved_model", "TAGS": settings["TAGS"] if source == "save" else None}
    stages += _STAGES[step]
    if step != "save":
        (folder / "calls.json").write_text(json.dumps(plain_calls(attempt)) + "\n")
    offered = [*["save"] * (not cell.existing_model), *stages]
    settings["STAGES"] = stages
    title = f"{case.title}: {step} on TensorFlow {runner}."
    (folder / "repro.py").write_text(_assemble(title, settings, offered))
    return stages


def _assemble(title: str, settings: dict[str, Any], stages: list[str]) -> str:
    """Only the functions and settings that these stages use."""
    text = _PARTS.read_text()
    body = ast.parse(text).body
    functions = {node.name: node for node in body if isinstance(node, ast.FunctionDef)}
    used, queue = set(), ["main", *stages]
    while queue:
        name = queue.pop()
        if name not in used:
            used.add(name)
            inside = ast.walk(functions[name]) if name in functions else ()
            queue += [node.id for node in inside if isinstance(node, ast.Name)]
    imports = [
        f"import {name}"
        for name in ("importlib.util", "json", "os", "shutil", "subprocess", "sys")
        if name.partition(".")[0] in used
    ]
    constants = [f"{name} = {_literal(value)}" for name, value in settings.items() if name in used]
    code = [
        ast.get_source_segment(text, node) or "" for name, node in functions.items() if name in used
    ]
    comment = "# " + " ".join(title.split())
    head = "\n\n".join([comment, "\n".join(imports), "\n".join(constants)])
    return "\n\n\n".join([head, *code, 'if __name__ == "__main__":\n    main()\n'])


def _literal(value: Any) -> str:
    text = pprint.pformat(value, sort_dicts=False)
    try:
        ast.literal_eval(text)
    except ValueError:  # NaN and infinity have no literal
        return f'__import__("json").loads({json.dumps(value)!r})'
    return text
