"""`iree`: what runs in the toolchain's own environment."""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys
from typing import Any, Mapping

import iree.runtime as runtime
import numpy as np

from ... import blame, compare
from ...calls import Call, read_calls
from ...job import Broken, Job, Mismatch, Refused, ToolCrashed, Unavailable
from ...messages import TensorSpec
from ...tensors import Tensor, Value, held_as
from . import mlir
from .messages import Compiling, Importing, Interface, Running


class _CompiledOnly(Unavailable):
    note = "compiled_only"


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
    output = os.path.join(job.output, "module", "model.vmfb")
    job.phase("compile")
    _run_tool([tool, mlir.module_path(job.inputs["mlir"]), *job.args.flags, "-o", output])


def run_module(job: Job[Running]) -> None:
    calls = read_calls(job.inputs["calls"])
    interface, driver = job.args.interface, job.args.driver
    with open(os.path.join(job.inputs["module"], "model.vmfb"), "rb") as file:
        compiled = file.read()
    try:
        config = runtime.Config(driver)
    except Exception as error:
        if driver.startswith("local-"):
            raise
        print(error, file=sys.stderr)
        raise _CompiledOnly(f"compiled only: this machine has no {driver} device") from None
    job.phase("run")
    try:
        create = getattr(runtime.VmModule, "copy_buffer", None) or runtime.VmModule.from_flatbuffer
        module = runtime.load_vm_module(create(config.vm_instance, compiled), config)
    except (RuntimeError, ValueError) as error:  # from C++, so no frame says that it is IREE's
        raise Refused(f"{type(error).__name__}: {error}") from None
    names = module.vm_module.function_names
    if interface.function not in names:
        raise Refused(f"the compiled module has no function '{interface.function}'")
    if "session_initializer" in names:
        module["session_initializer"]()
    function = module[interface.function]
    answers = [_call(function, interface, call, job.args.outputs) for call in calls]
    compare.check_answers(job, calls, answers)


def _call(
    function: Any, interface: Interface, call: Call, specs: Mapping[str, TensorSpec]
) -> dict[str, Value]:
    arrays = [_argument(call, key) for key in mlir.input_keys(interface, sorted(call.inputs))]
    if interface.keywords:
        result = function(**dict(zip(map(str, interface.inputs), arrays)))
    else:
        result = function(*arrays)
    if isinstance(result, dict):
        named = result
    else:
        items = list(result) if isinstance(result, (list, tuple)) else [result]
        keys = mlir.output_keys(interface, sorted(specs))
        if len(keys) != len(items):
            raise Mismatch(f"the module returned {len(items)} results for the outputs {keys}")
        named = dict(zip(keys, items))
    return {key: _result(value, specs.get(key, TensorSpec()).dtype) for key, value in named.items()}


def _argument(call: Call, key: str) -> Any:
    value = call.inputs[key]
    if not isinstance(value, Tensor) or value.dtype in ("string", "bfloat16"):
        raise Unavailable(f"it compiled, but we cannot pass input '{key}' to IREE's runtime")
    return value.array


def _result(value: Any, dtype: str) -> Tensor:
    array = np.array(value.to_host() if hasattr(value, "to_host") else value)
    if array.dtype.name == "bfloat16":
        return Tensor("bfloat16", array.astype("float32"))
    # IREE's integers have no sign, and a bool is a byte: the signature says how to read them.
    if dtype.startswith(("uint", "int", "bool")) and array.dtype.kind in "iub":
        wanted = held_as(dtype)
        if wanted.itemsize == array.dtype.itemsize:
            array = array.astype(wanted)
    return Tensor(array.dtype.name, array)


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
