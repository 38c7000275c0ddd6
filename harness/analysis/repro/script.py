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
from harness.run.steps import tflite

_PARTS = Path(__file__).with_name("parts.py.txt")
_STAGES = {
    "save": [],
    "load": ["load"],
    "session": ["session"],
    "keras_load": ["keras_load"],
    "gradient": ["gradient"],
    "tflite": ["interpret"],
    "custom": ["custom"],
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
        "PARAMS": dict(cell.variant.params),
        "QUANTIZE": case.quantize,
        "GRADIENTS": [call.get("gradients") for call in cell.variant.calls],
    }
    for name, code in (("EXPORT", case.model), ("CUSTOM", case.custom)):
        if isinstance(code, Export):
            settings[name] = _copy_code(folder, code, attempt)
    runner = cell.runner(step)
    if not cell.existing_model and {cell.spec("save"), cell.spec(source)} == {cell.spec(step)}:
        stages = ["save", *["resave"] * (source == "resave")]
        settings["READS"] = "resaved" if source == "resave" else "saved_model"
    else:  # another release wrote it, so it comes along
        shutil.copytree(store.folder(attempt.artifact(source)), folder / "saved_model")
        stages = []
        settings |= {"READS": "saved_model", "TAGS": settings["TAGS"] if source == "save" else None}
    if step == "tflite":
        converted = tflite.convert(attempt, 0).products.get("tflite")
        if converted and cell.spec(source) != cell.spec(step):
            shutil.copy(store.folder(converted) / "model.tflite", folder)
        else:
            stages.append("convert")
    stages += _STAGES[step]
    if step != "save" and (cell.variant.gives_inputs or step != "custom"):
        (folder / "calls.json").write_text(json.dumps(plain_calls(attempt)) + "\n")
    offered = [*["save"] * (not cell.existing_model), *stages]
    settings["STAGES"] = stages
    title = f"{case.title}: {step} on TensorFlow {runner}."
    (folder / "repro.py").write_text(_assemble(title, settings, offered))
    return stages


def _copy_code(folder: Path, code: Export, attempt: Attempt) -> tuple[str, str, str]:
    """Returns its file, the folder that it runs in and its function."""
    case, store = attempt.cell.case, attempt.runner.store
    home = f"case/{case.path.parent.relative_to(code.root).as_posix()}"
    snapshot = store.folder(store.copy(code.root, code.files))
    shutil.copytree(snapshot, folder / "case", dirs_exist_ok=True)
    if case.requires.downloads:
        fetched = store.folder(store.fetched(case.requires.downloads))
        shutil.copytree(fetched, folder / home, dirs_exist_ok=True)
    return f"case/{code.file.relative_to(code.root).as_posix()}", home, code.function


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
