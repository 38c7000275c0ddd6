"""`iree`: import, compile, run, compare. Each is a job, so equal MLIR is compiled once."""

from __future__ import annotations

from dataclasses import replace

from harness.files import digest
from harness.model.outcomes import Outcome
from harness.model.project import IREE_DRIVERS, Device, Toolchain
from harness.model.records import EnvironmentRecord, StepRecord
from harness.run.attempt import Attempt
from harness.run.combine import in_sequence
from harness.run.job import PLAIN_CPU, Job


def run(attempt: Attempt, seed: int) -> StepRecord:
    cell, runner = attempt.cell, attempt.runner
    toolchain = cell.toolchain
    if toolchain is None:
        return StepRecord(Outcome.UNSUPPORTED, message=f"no toolchain is paired with {cell.reader}")
    if toolchain.hosted_importer and cell.reader.version not in toolchain.readers:
        message = (
            f"the {toolchain.spec.name} importer runs on {toolchain.readers}, not {cell.reader}"
        )
        return StepRecord(Outcome.UNSUPPORTED, message=message)

    imported = _import(attempt, toolchain, seed)
    if imported.outcome is not Outcome.OK:
        return imported

    target = cell.variant.iree.target or ("cuda" if cell.device.gpu else "llvm-cpu")
    flags = {"flags": [*toolchain.flags, f"--iree-hal-target-backends={target}"]}
    compiled = runner.run(
        Job(
            "iree_tools.compile_module", toolchain.spec, flags, imported.products, cell.limits, seed
        )
    )
    if compiled.outcome is not Outcome.OK:
        return in_sequence(imported, compiled)

    calls, driver = attempt.calls(), IREE_DRIVERS[target]
    args = {
        "interface": imported.data["interface"],
        "outputs": calls.signatures[cell.variant.signature]["outputs"],
        "tolerance": cell.variant.tolerance,
        "driver": driver,
    }
    on_gpu = not driver.startswith("local-") and runner.environments.gpus.present
    inputs = {**compiled.products, "calls": calls.folder}
    device = Device("gpu", gpu=True) if on_gpu else PLAIN_CPU
    ran = runner.run(
        Job("iree_tools.run_module", toolchain.spec, args, inputs, cell.limits, seed, device)
    )
    return in_sequence(imported, compiled, ran)


def _import(attempt: Attempt, toolchain: Toolchain, seed: int) -> StepRecord:
    cell, runner, options = attempt.cell, attempt.runner, attempt.cell.variant.iree
    source = cell.steps["iree"]
    inputs = {"model": attempt.artifact(source)}
    args = {
        "import_type": options.import_type,
        "exported_names": options.exported_names or [cell.variant.signature],
        "signatures": sorted(attempt.calls().signatures),
        "tags": attempt.tags(source),
    }
    importer = toolchain.hosted_importer
    if importer is None:
        return runner.run(
            Job("iree_tools.import_model", toolchain.spec, args, inputs, cell.limits, seed)
        )
    folder, lock = runner.environments.overlay(importer)
    inputs["importer"] = runner.store.copy(folder)
    record = attempt.run("iree_hosted.import_model", cell.reader, seed, inputs, **args)
    overlay = EnvironmentRecord(digest(lock.text)[:16], str(importer), "overlay", lock.text)
    return replace(record, environments=(*record.environments, overlay))
