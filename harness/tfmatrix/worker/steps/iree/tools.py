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
    job.phase("compile")
    for number in range(len(os.listdir(job.inputs["mlir"]))):
        source = mlir.module_path(job.inputs["mlir"], number=number)
        output = mlir.module_path(job.output, "module", number=number, ending="vmfb")
        _run_tool([tool, source, *job.args.flags, "-o", output])


def run_module(job: Job[Running]) -> None:
    calls = read_calls(job.inputs["calls"])
    if any(call.before for call in calls):
        raise Unavailable("it compiled, but we import one signature, and others write its state")
    interface, driver = job.args.interface, job.args.driver
    try:
        config = runtime.Config(driver)
    except Exception as error:
        if driver.startswith("local-"):
            raise
        print(error, file=sys.stderr)
        raise _CompiledOnly(f"compiled only: this IREE finds no {driver} device here") from None
    if not driver.startswith("local-"):  # the first device is the one that a Config takes
        job.result.computed_on = [runtime.get_driver(driver).query_available_devices()[0]["name"]]
        _prove_transfers(config)
    job.phase("run")
    numbers = interface.modules or [0] * len(calls)
    functions = {n: _load(job, config, n) for n in dict.fromkeys([0, *numbers])}
    outputs = job.args.outputs
    answers = [_call(functions[n], interface, call, outputs) for n, call in zip(numbers, calls)]
    compare.check_answers(job, calls, answers)


def _prove_transfers(config: Any) -> None:
    """If an array cannot reach the device and come back, that is no fault of a model's."""
    sent = np.arange(3, dtype="float32")
    if _to_host(runtime.asdevicearray(config.device, sent)).tolist() != sent.tolist():
        raise Broken("an array comes back changed from the device")


def _load(job: Job[Running], config: Any, number: int) -> Any:
    interface = job.args.interface
    with open(mlir.module_path(job.inputs["module"], number=number, ending="vmfb"), "rb") as file:
        compiled = file.read()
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
    return module[interface.function]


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


def _to_host(value: Any) -> Any:
    """IREE's own `to_host` may hand numpy's memory to a driver that refuses its alignment."""
    if not hasattr(value, "_copy_to_host") or value._is_mappable():
        return np.array(value.to_host() if hasattr(value, "to_host") else value)
    device, view, usage = value._device, value._buffer_view, runtime.BufferUsage
    staging = device.allocator.allocate_buffer(
        memory_type=int(runtime.MemoryType.HOST_LOCAL | runtime.MemoryType.DEVICE_VISIBLE),
        allowed_usage=int(usage.TRANSFER_TARGET | usage.MAPPING_SCOPED),
        allocation_size=view.get_buffer().byte_length(),
    )
    semaphore = device.create_semaphore(0)
    before, after = (runtime.HalFence.create_at(semaphore, moment) for moment in (0, 1))
    device.queue_copy(view.get_buffer(), staging, wait_semaphores=before, signal_semaphores=after)
    after.wait()
    return np.array(staging.map().asarray(view.shape, value._get_raw_dtype()), value.dtype)


def _result(value: Any, dtype: str) -> Tensor:
    array = _to_host(value)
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
