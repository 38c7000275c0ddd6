"""Load and call a module that IREE has compiled."""

from __future__ import annotations

import subprocess
import sys
from typing import Any, Mapping

import iree.runtime as runtime
import numpy as np

from ...data.calls import Call, Caller, read_calls
from ...data.tensors import Tensor, Value, held_as
from ...job import Broken, Job, Mismatch, Refused, Unavailable
from ...messages import TensorSpec
from . import mlir
from .messages import Interface, Running
from .tools import compiler


class _CompiledOnly(Unavailable):
    note = "compiled_only"


def load(job: Job[Running]) -> Caller:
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
    in_turn = (functions[number] for number in numbers)
    return lambda call: _call(next(in_turn), interface, call, job.args.outputs)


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


def smoke() -> None:
    subprocess.run([compiler(), "--version"], check=True, stdout=subprocess.DEVNULL)
    runtime.Config("local-sync")
