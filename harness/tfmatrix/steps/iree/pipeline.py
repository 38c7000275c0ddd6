"""Import, compile, run and compare. Each is a job of its own, so equal MLIR is compiled once."""

from dataclasses import dataclass, replace
from typing import Any, Self

from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Device
from tfmatrix.model.records import StepRecord
from tfmatrix.model.versions import branch
from tfmatrix.steps.combine import in_sequence
from tfmatrix.steps.jobs import PLAIN_CPU, JobKind, Where
from tfmatrix.steps.step import Task, option
from tfmatrix.worker.steps.iree.messages import Compiling, Importing, Interface, Running

#: Each target, and the runtime driver that runs its modules.
DRIVERS = {"llvm-cpu": "local-sync", "vmvx": "local-sync", "cuda": "cuda", "vulkan-spirv": "vulkan"}

#: An importer is either a binary of the toolchain, or a script that the reader hosts.
BINARY_IMPORT = JobKind("iree.tools.import_model", ("model",), Where.TOOLCHAIN)
HOSTED_IMPORT = JobKind("tensorflow.iree_import.import_model", ("model",))
TEXT_IMPORT = JobKind("tensorflow.iree_import.import_text", ("model",))
XLA_IMPORT = JobKind("tensorflow.iree_xla.import_model")
COMPILE = JobKind("iree.tools.compile_module", (), Where.TOOLCHAIN)
RUN = JobKind("iree.tools.run_module", ("calls",), Where.TOOLCHAIN)


@dataclass(frozen=True)
class IreeOptions(StepOptions):
    """How the model is imported and compiled."""

    toolchain: str | None = option(None, axis=True)
    target: str | None = option(None, "IREE target", DRIVERS, axis=True)
    import_type: str = option("savedmodel_v1", "import type", ("savedmodel_v1", "savedmodel_v2"))
    exported_names: tuple[str, ...] = ()
    route: str = option("importer", "route", ("importer", "text", "xla"), axis=True)

    def for_a_cut(self) -> Self:
        return replace(self, exported_names=())

    def in_digest(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Stored digests hold the first four options even where a case leaves them out."""
        return {
            "iree": {k: v for k, v in vars(self).items() if (k, v) != ("route", "importer")}
        }, {}


def run(task: Task) -> StepRecord:
    if lack := _lack(task):
        return StepRecord(Outcome.UNSUPPORTED, message=lack)
    imported = import_model(task)
    if imported.outcome is not Outcome.OK:
        return imported
    compiled = task.run(COMPILE, compiling(task), **imported.products)
    if compiled.outcome is not Outcome.OK:
        return in_sequence(imported, compiled)
    driver = DRIVERS[target(task)]
    on_gpu = not driver.startswith("local-") and task.jobs.has_gpu()
    outputs = task.shared.calls().signatures[task.cell.variant.signature].outputs
    args = Running(imported.finding(Interface), outputs, driver)
    ran = task.run(RUN, args, Device("gpu", gpu=True) if on_gpu else PLAIN_CPU, **compiled.products)
    return in_sequence(imported, compiled, ran)


def target(task: Task) -> str:
    return task.options(IreeOptions).target or ("cuda" if task.cell.device.gpu else "llvm-cpu")


def compiling(task: Task) -> Compiling:
    assert task.toolchain is not None
    return Compiling([*task.toolchain.flags, f"--iree-hal-target-backends={target(task)}"])


def importing(task: Task) -> Importing:
    options, reading = task.options(IreeOptions), task.reading
    names, signatures = options.exported_names, sorted(task.shared.calls().signatures)
    lift = options.route == "text" and branch(task.cell.reader.version) >= (2, 16)
    tags = reading.tags or ["serve"]
    return Importing(options.import_type, names or [reading.signature], signatures, tags, lift)


def import_model(
    task: Task, binary: JobKind = BINARY_IMPORT, hosted: JobKind = HOSTED_IMPORT
) -> StepRecord:
    """Run whichever job fits the route and the toolchain."""
    assert task.toolchain is not None
    model, importer = task.shared.model(task.source), task.toolchain.hosted_importer
    if task.options(IreeOptions).route == "text":
        return task.run(TEXT_IMPORT, importing(task), model=model)
    if task.options(IreeOptions).route == "xla":
        return task.run(XLA_IMPORT, task.reading, model=model)
    if importer is None:
        return task.run(binary, importing(task), model=model)
    args, (folder, overlay) = importing(task), task.jobs.overlay(importer)
    record = task.run(hosted, args, model=model, importer=folder)
    return replace(record, environments=(*record.environments, overlay))


def _lack(task: Task) -> str | None:
    toolchain, reader = task.toolchain, task.cell.reader
    route = task.options(IreeOptions).route
    if toolchain is None:
        return f"no toolchain is paired with {reader}"
    if route != "importer" and not toolchain.hosted_importer:
        return f"the {toolchain.spec.name} toolchain does not take TensorFlow's own MLIR"
    if route == "text" and branch(reader.version) < (2, 14):
        return "before 2.14, tf.mlir.experimental cannot convert a SavedModel"
    if route == "xla":  # StableHLO's text needs no importer of the reader's time
        return (
            "before 2.19, XLA cannot give its StableHLO"
            if branch(reader.version) < (2, 19)
            else None
        )
    if toolchain.hosted_importer and reader.version not in toolchain.readers:
        return f"the {toolchain.spec.name} importer runs on {toolchain.readers}, not {reader}"
    return None
