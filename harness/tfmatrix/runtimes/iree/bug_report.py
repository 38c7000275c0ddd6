"""What IREE's maintainers ask for: the commands, and MLIR without the weights."""

import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from tfmatrix.jobs.combine import same_failure
from tfmatrix.jobs.job import JobKind, Where
from tfmatrix.jobs.step import Task
from tfmatrix.model.outcomes import RESAVE, Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.runtimes.iree import pipeline
from tfmatrix.worker.runtimes.iree import mlir
from tfmatrix.worker.runtimes.iree.messages import Importing, Interface, Lowering

_BINARY_REPRODUCER = JobKind(
    "iree.reproducer", 1, "runtimes.iree.tools.reproducer", ("model",), Where.RUNTIME
)
_HOSTED_REPRODUCER = JobKind(
    "iree.hosted_reproducer", 1, "runtimes.iree.importing.reproducer", ("model",)
)
_REPLAY = JobKind("iree.lower", 1, "runtimes.iree.importing.lower", ())
_ELIDE = JobKind("iree.elide", 1, "runtimes.iree.tools.elide", (), Where.RUNTIME)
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


def write(folder: Path, task: Task, failure: StepRecord) -> str:
    """Write `commands.sh` and `model.mlir`, and return what the summary should say of them."""
    assert task.release is not None
    hosted, args = task.release.hosted_importer is not None, pipeline.importing(task)
    route = task.options(pipeline.IreeOptions).route
    as_text = route == "text"
    chained = task.source == RESAVE and not (folder / "saved_model").exists()
    model = "resaved" if chained else "saved_model"
    importer = ["iree-import-tf", *args.command_line(model, "imported.mlir")]
    if route != "importer":
        script = _text_route(model, args) if as_text else _xla_route(folder, model, task)
        importer = ["python", "-c", script]
    commands = ['"$TF/bin/python" repro.py', _tool("TF" if hosted else "IREE", *importer)]
    if route == "xla" and failure.phase != "import":  # its MLIR has the weights that we put in
        commands = ["cp model.mlir imported.mlir"]
    if failure.phase == "import" and route != "importer":
        module, note = None, f"The {route} route fails before it writes any MLIR."
    elif failure.phase == "import":
        made = pipeline.import_model(task, _BINARY_REPRODUCER, _HOSTED_REPRODUCER)
        module, note = _hosted_import(task, made, failure) if hosted else _import(made, failure)
    else:
        imported, flags = pipeline.import_model(task), pipeline.compiling(task).flags
        commands.append(_tool("IREE", "iree-compile", "imported.mlir", *flags, "-o", "model.vmfb"))
        if failure.phase == "compile":
            module, note = _compile(task, imported, failure)
        else:
            module = imported.products.get("mlir")
            note = "`model.mlir` is whole, since the answers depend on its constants. "
            where = "reference/" * ("reference" in task.shared.calls().references)
            note += f"`{where}calls.json` has the right answers."
            commands += _run_commands(folder, task, imported.finding(Interface))
    if module:
        shutil.copyfile(task.jobs.folder(module) / "model.mlir", folder / "model.mlir")
    (folder / "commands.sh").write_text(_HEAD + "\n".join(commands) + "\n")
    (folder / "commands.sh").chmod(0o755)
    return note


def _text_route(folder: str, args: Importing) -> str:
    names, tags = ",".join(args.exported_names), ",".join(args.tags)
    convert = f'convert_saved_model("{folder}", "{names}")'
    if args.import_type == "savedmodel_v1":
        convert = f'convert_saved_model_v1("{folder}", "{names}", "{tags}", *{args.v1_flags})'
    return (
        "import tensorflow as tf; m = tf.mlir.experimental; "
        f'text = m.run_pass_pipeline(m.{convert}, "{mlir.TEXT_PIPELINE}"); '
        'open("imported.mlir", "w").write(text)'
    )


def _xla_route(folder: Path, model: str, task: Task) -> str:
    """Ask XLA for the module of the first call's shapes."""
    inputs = json.loads((folder / "calls.json").read_text())[0]["inputs"]
    specs = {key: (inputs[key]["shape"], inputs[key]["dtype"]) for key in sorted(inputs)}
    return (
        f"import tensorflow as tf; given = {specs!r}; "
        f"m = tf.saved_model.load({model!r}, {task.reading.tags!r}); "
        f"s = m.signatures[{task.reading.signature!r}]; "
        "specs = [tf.TensorSpec(*spec) for spec in given.values()]; "
        "f = tf.function(lambda *a: s(**dict(zip(given, a))), jit_compile=True); "
        'f.experimental_get_compiler_ir(*specs)(stage="stablehlo")'
    )


def _tool(environment: str, name: str, *arguments: str) -> str:
    return f'"${environment}/bin/{name}" {shlex.join(arguments)}'


def _import(made: StepRecord, failure: StepRecord) -> tuple[str | None, str]:
    if not made.products or not same_failure(failure, replace(made, outcome=Outcome.ERROR)):
        return None, "The importer wrote no reproducer of this failure, so there is no MLIR."
    return made.products["mlir"], (
        "`model.mlir` is the importer's own pass-pipeline reproducer, with large constants elided. "
        "The run that wrote it was checked to fail the same way. Replaying it takes `iree-tf-opt`, "
        "which the wheels lack."
    )


def _hosted_import(task: Task, made: StepRecord, failure: StepRecord) -> tuple[str | None, str]:
    if not made.products:
        return None, "The import fails before there is any MLIR."
    lowering = made.finding(Lowering)
    if not same_failure(failure, task.run(_REPLAY, lowering, **made.products)):
        return None, "The elided MLIR did not fail the same way, so it is left out."
    command = shlex.join(["tf/bin/python", "-c", _LOWER.format(lowering.pipeline)])
    return made.products["mlir"], f"{_CHECKED} under:\n\n```sh\n{command}\n```"


def _compile(task: Task, imported: StepRecord, failure: StepRecord) -> tuple[str | None, str]:
    args = pipeline.compiling(task)
    command = shlex.join(["iree/bin/iree-compile", "model.mlir", *args.flags, "-o", "model.vmfb"])
    how = f":\n\n```sh\n{command}\n```"
    elided = task.run(_ELIDE, None, **imported.products).products.get("mlir")
    if elided and same_failure(failure, task.run(pipeline.COMPILE, args, mlir=elided)):
        return elided, f"{_CHECKED} under{how}"
    whole = f"`model.mlir` is whole, since eliding changes the failure. Compile it by{how}"
    return imported.products.get("mlir"), whole


def _run_commands(folder: Path, task: Task, interface: Interface) -> list[str]:
    driver = pipeline.DRIVERS[pipeline.target(task)]
    fixed = ["--module=model.vmfb", f"--device={driver}", f"--function={interface.function}"]
    commands = []
    for number, call in enumerate(json.loads((folder / "calls.json").read_text())):
        if interface.modules and interface.modules[number]:
            continue  # its shapes need another module
        if any("offset" in tensor for tensor in call["inputs"].values()):
            break  # the tool cannot read a tensor from the middle of a file
        keys = mlir.input_keys(interface, sorted(call["inputs"]))
        inputs = [f"--input={_literal(call['inputs'][key])}" for key in keys]
        commands.append(_tool("IREE", "iree-run-module", *fixed, *inputs))
    return commands


def _literal(tensor: dict[str, Any]) -> str:
    if "file" in tensor:
        return f"@{tensor['file']}"
    short = tensor["dtype"].replace("float", "f").replace("uint", "i").replace("int", "i")
    kind = "i1" if short == "bool" else short
    values = " ".join(str(int(v) if isinstance(v, bool) else v) for v in tensor["values"])
    return "x".join([*map(str, tensor["shape"]), kind]) + f"={values}"
