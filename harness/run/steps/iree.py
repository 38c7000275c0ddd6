"""`iree`: import, compile, run, compare. Each is a job, so equal MLIR is compiled once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harness.files import digest
from harness.model.outcomes import Outcome
from harness.model.plan import Cell
from harness.model.project import IREE_DRIVERS, Device, Toolchain
from harness.model.records import EnvironmentRecord, StepRecord
from harness.model.versions import branch
from harness.run.attempt import Attempt
from harness.run.combine import in_sequence
from harness.run.job import PLAIN_CPU, Job


def run(attempt: Attempt, seed: int) -> StepRecord:
    cell = attempt.cell
    if lack := _lack(cell):
        return StepRecord(Outcome.UNSUPPORTED, message=lack)
    imported = import_model(attempt, seed)
    if imported.outcome is not Outcome.OK:
        return imported
    compiled = compile_module(attempt, imported.products["mlir"], seed)
    if compiled.outcome is not Outcome.OK:
        return in_sequence(imported, compiled)

    calls, driver = attempt.calls(), IREE_DRIVERS[target(cell)]
    on_gpu = not driver.startswith("local-") and attempt.runner.environments.gpus.present
    args = {
        "interface": imported.data["interface"],
        "outputs": calls.signatures[cell.variant.signature]["outputs"],
        "driver": driver,
    }
    inputs = {**compiled.products, "calls": calls.folder}
    device = Device("gpu", gpu=True) if on_gpu else PLAIN_CPU
    ran = tool_job(attempt, "run_module", args, inputs, seed, device)
    return in_sequence(imported, compiled, ran)


def target(cell: Cell) -> str:
    return cell.variant.iree.target or ("cuda" if cell.device.gpu else "llvm-cpu")


def compiler_flags(cell: Cell) -> list[str]:
    return [*_toolchain(cell).flags, f"--iree-hal-target-backends={target(cell)}"]


def import_arguments(attempt: Attempt) -> dict[str, Any]:
    variant = attempt.cell.variant
    return {
        "import_type": variant.iree.import_type,
        "exported_names": variant.iree.exported_names or [variant.signature],
        "signatures": sorted(attempt.calls().signatures),
        "tags": attempt.tags(attempt.cell.steps["iree"]),
    }


def import_model(attempt: Attempt, seed: int, function: str = "import_model") -> StepRecord:
    """`function` is in whichever of the worker's two IREE modules fits the toolchain."""
    cell, runner = attempt.cell, attempt.runner
    inputs = {"model": attempt.artifact(cell.steps["iree"])}
    args = import_arguments(attempt)
    importer = _toolchain(cell).hosted_importer
    if cell.variant.iree.route == "text":
        return attempt.run("iree_hosted.import_text", "iree", seed, inputs, **args)
    if importer is None:
        return tool_job(attempt, function, args, inputs, seed)
    folder, lock = runner.environments.overlay(importer)
    inputs["importer"] = runner.store.copy(folder)
    record = attempt.run(f"iree_hosted.{function}", "iree", seed, inputs, **args)
    overlay = EnvironmentRecord(digest(lock.text)[:16], str(importer), "overlay", lock.text)
    return replace(record, environments=(*record.environments, overlay))


def compile_module(attempt: Attempt, mlir: str, seed: int) -> StepRecord:
    args = {"flags": compiler_flags(attempt.cell)}
    return tool_job(attempt, "compile_module", args, {"mlir": mlir}, seed)


def tool_job(
    attempt: Attempt,
    function: str,
    args: Mapping[str, Any],
    inputs: Mapping[str, str],
    seed: int,
    device: Device = PLAIN_CPU,
) -> StepRecord:
    """A job in the toolchain's own environment."""
    cell = attempt.cell
    job = Job(
        f"iree_tools.{function}", _toolchain(cell).spec, args, inputs, cell.limits, seed, device
    )
    return attempt.runner.run(job)


def _toolchain(cell: Cell) -> Toolchain:
    assert cell.toolchain is not None
    return cell.toolchain


def _lack(cell: Cell) -> str | None:
    toolchain = cell.toolchain
    if toolchain is None:
        return f"no toolchain is paired with {cell.reader}"
    if cell.variant.iree.route == "text" and not toolchain.hosted_importer:
        return f"the {toolchain.spec.name} toolchain does not take TensorFlow's own MLIR"
    if cell.variant.iree.route == "text" and branch(cell.reader.version) < (2, 14):
        return "before 2.14, tf.mlir.experimental cannot convert a SavedModel"
    if toolchain.hosted_importer and cell.reader.version not in toolchain.readers:
        return f"the {toolchain.spec.name} importer runs on {toolchain.readers}, not {cell.reader}"
    return None
