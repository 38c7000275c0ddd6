"""What IREE's maintainers ask for: the commands, and MLIR without the weights."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.analysis.repro.calls import plain_calls
from harness.model.outcomes import Outcome
from harness.model.project import IREE_DRIVERS
from harness.model.records import StepRecord
from harness.results.messages import tidy
from harness.run.attempt import Attempt
from harness.run.combine import same_failure
from harness.run.steps import iree
from harness.worker import mlir

_HEAD = """\
#!/bin/sh
# TF and IREE are the two virtualenvs that README.md describes.
set -ex
cd "$(dirname "$0")"
TF=${TF:-tf} IREE=${IREE:-iree}
"""
_LOWER = (
    "import tensorflow as tf; "
    'tf.mlir.experimental.run_pass_pipeline(open("model.mlir").read(), "{}", False)'
)
_CHECKED = "`model.mlir` has its large constants elided, and was checked to fail the same way"


def write(folder: Path, attempt: Attempt, failure: StepRecord, locks: Mapping[str, str]) -> str:
    """Returns what the summary should say of the files."""
    cell = attempt.cell
    hosted = "requirements-importer.txt" in locks
    args = iree.import_arguments(attempt)
    chained = cell.steps["iree"] == "resave" and not (folder / "saved_model").exists()
    importer = [
        "resaved" if chained else "saved_model",
        f"--tf-import-type={args['import_type']}",
        f"--tf-savedmodel-exported-names={','.join(args['exported_names'])}",
        f"--tf-savedmodel-tags={','.join(args['tags'] or ['serve'])}",
        *("-o", "imported.mlir"),
    ]
    commands = [
        '"$TF/bin/python" repro.py',
        _tool("TF" if hosted else "IREE", "iree-import-tf", *importer),
    ]
    if cell.variant.iree.route == "text":
        commands[1] = _tool("TF", "python", "-c", _text_route(importer[0], args))
    if failure.phase == "import" and cell.variant.iree.route == "text":
        module, note = None, "The text route fails before it writes any MLIR."
    elif failure.phase == "import":
        module, note = (_hosted_import if hosted else _binary_import)(attempt, failure)
    else:
        imported = iree.import_model(attempt, 0)
        flags = iree.compiler_flags(cell)
        commands.append(_tool("IREE", "iree-compile", "imported.mlir", *flags, "-o", "model.vmfb"))
        if failure.phase == "compile":
            module, note = _compile(attempt, imported, failure)
        else:
            module = imported.products.get("mlir")
            note = "`model.mlir` is whole, since the answers depend on its constants. "
            note += "`calls.json` has the right answers."
            commands += _run_commands(attempt, imported.data["interface"])
    if module:
        shutil.copyfile(attempt.runner.store.folder(module) / "model.mlir", folder / "model.mlir")
    (folder / "commands.sh").write_text(_HEAD + "\n".join(commands) + "\n")
    (folder / "commands.sh").chmod(0o755)
    return note


def _text_route(folder: str, args: Mapping[str, Any]) -> str:
    names, tags = ",".join(args["exported_names"]), ",".join(args["tags"] or ["serve"])
    convert = f'convert_saved_model("{folder}", "{names}")'
    if args["import_type"] == "savedmodel_v1":
        convert = f'convert_saved_model_v1("{folder}", "{names}", "{tags}", False, True, True)'
    return (
        "import tensorflow as tf; m = tf.mlir.experimental; "
        f'text = m.run_pass_pipeline(m.{convert}, "{mlir.TEXT_PIPELINE}"); '
        'open("imported.mlir", "w").write(text)'
    )


def _tool(environment: str, name: str, *arguments: str) -> str:
    return f'"${environment}/bin/{name}" {shlex.join(arguments)}'


def _binary_import(attempt: Attempt, failure: StepRecord) -> tuple[str | None, str]:
    made = iree.import_model(attempt, 0, "reproducer")
    again = replace(made, outcome=Outcome.ERROR, message=tidy(made.data.get("refusal", "")))
    if "mlir" not in made.products or not same_failure(failure, again):
        return None, "The importer wrote no reproducer of this failure, so there is no MLIR."
    return made.products["mlir"], (
        "`model.mlir` is the importer's own pass-pipeline reproducer, with large constants elided. "
        "The run that wrote it was checked to fail the same way. Replaying it takes `iree-tf-opt`, "
        "which the wheels lack."
    )


def _hosted_import(attempt: Attempt, failure: StepRecord) -> tuple[str | None, str]:
    made = iree.import_model(attempt, 0, "reproducer")
    if "mlir" not in made.products:
        return None, "The import fails before there is any MLIR."
    pipeline = made.data["pipeline"]
    again = attempt.run("iree_hosted.lower", "iree", 0, made.products, pipeline=pipeline)
    if not same_failure(failure, again):
        return (
            None,
            "The elided MLIR did not fail the same way, so it is left out.",
        )
    command = shlex.join(["tf/bin/python", "-c", _LOWER.format(pipeline)])
    return made.products["mlir"], f"{_CHECKED} under:\n\n```sh\n{command}\n```"


def _compile(attempt: Attempt, imported: StepRecord, failure: StepRecord) -> tuple[str | None, str]:
    flags = iree.compiler_flags(attempt.cell)
    command = shlex.join(["iree/bin/iree-compile", "model.mlir", *flags, "-o", "model.vmfb"])
    how = f":\n\n```sh\n{command}\n```"
    elided = iree.tool_job(attempt, "elide", {}, imported.products, 0).products.get("mlir")
    if elided and same_failure(failure, iree.compile_module(attempt, elided, 0)):
        return elided, f"{_CHECKED} under{how}"
    return imported.products.get("mlir"), (
        f"`model.mlir` is whole, since eliding changes the failure. Compile it by{how}"
    )


def _run_commands(attempt: Attempt, interface: dict[str, Any]) -> list[str]:
    driver = IREE_DRIVERS[iree.target(attempt.cell)]
    fixed = ["--module=model.vmfb", f"--device={driver}", f"--function={interface['function']}"]
    commands = []
    for call in plain_calls(attempt):
        keys = mlir.input_keys(interface, sorted(call["inputs"]))
        inputs = [f"--input={_literal(call['inputs'][key])}" for key in keys]
        commands.append(_tool("IREE", "iree-run-module", *fixed, *inputs))
    return commands


def _literal(tensor: dict[str, Any]) -> str:
    dtype = tensor["dtype"]
    kind = (
        "i1"
        if dtype == "bool"
        else dtype.replace("float", "f").replace("uint", "i").replace("int", "i")
    )
    values = " ".join(str(int(v) if isinstance(v, bool) else v) for v in tensor["values"])
    return "x".join([*map(str, tensor["shape"]), kind]) + f"={values}"
