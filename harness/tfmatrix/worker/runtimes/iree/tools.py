"""Run IREE's own importer and its compiler."""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys

from ...job import Broken, Job, Refused, ToolCrashed
from ...process import blame
from . import mlir
from .messages import Compiling, Importing, Interface


def import_model(job: Job[Importing]) -> Interface:
    """On toolchains whose importer is a binary with its own TensorFlow inside."""
    _run_importer(job)
    with open(mlir.module_path(job.output, "mlir"), errors="replace") as file:
        functions = mlir.reflected_functions(file.read())
    return mlir.entry_point(functions, job.args)


def reproducer(job: Job[Importing]) -> None:
    """For a bug report: have the importer write what its failing pipeline was given."""
    path = mlir.module_path(job.output, "mlir")
    try:
        _run_importer(
            job,
            "--mlir-pass-pipeline-crash-reproducer=" + path,
            "--mlir-elide-elementsattrs-if-larger=16",
        )
    except Refused as refusal:
        if os.path.exists(path):
            job.result.message = str(refusal)
            return
    raise Broken("the importer wrote no reproducer")


def elide(job: Job[None]) -> None:
    """For a bug report: a module as text, without its large constants."""
    with open(mlir.module_path(job.inputs["mlir"]), "rb") as file:
        module = file.read()
    if module.startswith(b"ML\xefR"):  # bytecode
        ir = importlib.import_module("iree.compiler.ir")
        with ir.Context():
            text = str(ir.Module.parse(module))
    else:
        text = module.decode()
    os.mkdir(os.path.join(job.output, "mlir"))
    with open(mlir.module_path(job.output, "mlir"), "w") as out:
        out.write(mlir.elide(text))


def compile_module(job: Job[Compiling]) -> None:
    tool = compiler()
    os.mkdir(os.path.join(job.output, "module"))
    job.phase("compile")
    for number in range(len(os.listdir(job.inputs["mlir"]))):
        source = mlir.module_path(job.inputs["mlir"], number=number)
        output = mlir.module_path(job.output, "module", number=number, ending="vmfb")
        _run_tool([tool, source, *job.args.flags, "-o", output])


def _run_importer(job: Job[Importing], *flags: str) -> None:
    importer = importlib.import_module("iree.tools.tf").get_tool("iree-import-tf")
    os.mkdir(os.path.join(job.output, "mlir"))
    job.phase("import")
    arguments = job.args.command_line(job.inputs["model"], mlir.module_path(job.output, "mlir"))
    _run_tool([importer, *arguments, "--output-format=mlir-ir", *flags])


def compiler() -> str:
    # The binary itself: the console script turns a segfault into an exit status.
    return str(importlib.import_module("iree.compiler.tools.binaries").find_tool("iree-compile"))


def _run_tool(command: list[str]) -> None:
    print("$", json.dumps(command), file=sys.stderr)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    output = done.stdout.decode("utf-8", "replace")
    print(output, file=sys.stderr)
    if done.returncode and blame.tool_had_no_chance(output):
        raise Broken(mlir.diagnostics(output))
    if done.returncode < 0:
        raise ToolCrashed(-done.returncode)
    if done.returncode:  # only the status counts: successful runs print "error" too
        raise Refused(mlir.diagnostics(output))
