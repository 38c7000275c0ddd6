"""Import and compile a model. Each is a job of its own, so that equal MLIR is compiled once."""

from dataclasses import dataclass, replace
from typing import Self

from tfmatrix.jobs.job import JobKind, Where
from tfmatrix.jobs.step import Task, option
from tfmatrix.model.case import StepOptions
from tfmatrix.model.records import StepRecord
from tfmatrix.model.versions import branch
from tfmatrix.worker.runtimes.iree.messages import Compiling, Importing

#: Each target, and the runtime driver that runs its modules.
DRIVERS = {"llvm-cpu": "local-sync", "vmvx": "local-sync", "cuda": "cuda", "vulkan-spirv": "vulkan"}

#: An importer is either a binary of the toolchain, or a script that the reader hosts.
BINARY_IMPORT = JobKind(
    "iree.import", 1, "runtimes.iree.tools.import_model", ("model",), Where.RUNTIME
)
HOSTED_IMPORT = JobKind("iree.hosted_import", 1, "runtimes.iree.importing.import_model", ("model",))
TEXT_IMPORT = JobKind("iree.text_import", 1, "runtimes.iree.importing.import_text", ("model",))
XLA_IMPORT = JobKind("iree.xla_import", 1, "runtimes.iree.xla_route.import_model")
COMPILE = JobKind("iree.compile", 1, "runtimes.iree.tools.compile_module", (), Where.RUNTIME)


@dataclass(frozen=True)
class IreeOptions(StepOptions):
    """How the model is imported and compiled."""

    toolchain: str | None = option(None, axis=True)
    target: str | None = option(None, "IREE target", DRIVERS, axis=True)
    import_type: str = option("savedmodel_v1", "import type", ("savedmodel_v1", "savedmodel_v2"))
    exported_names: tuple[str, ...] = ()
    route: str = option("importer", "route", ("importer", "text", "xla"), axis=True)

    def for_a_subgraph(self) -> Self:
        return replace(self, exported_names=())


def target(task: Task) -> str:
    return task.options(IreeOptions).target or ("cuda" if task.cell.device.gpu else "llvm-cpu")


def compiling(task: Task) -> Compiling:
    assert task.release is not None
    return Compiling([*task.release.flags, f"--iree-hal-target-backends={target(task)}"])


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
    assert task.release is not None
    model, importer = task.shared.model(task.source), task.release.hosted_importer
    if task.options(IreeOptions).route == "text":
        return task.run(TEXT_IMPORT, importing(task), model=model)
    if task.options(IreeOptions).route == "xla":
        return task.run(XLA_IMPORT, task.reading, model=model)
    if importer is None:
        return task.run(binary, importing(task), model=model)
    args, (folder, overlay) = importing(task), task.jobs.overlay(importer)
    record = task.run(hosted, args, model=model, importer=folder)
    return replace(record, environments=(*record.environments, overlay))


def lack(task: Task) -> str | None:
    """Why the route cannot be taken with this reader and this release of IREE, if it cannot."""
    toolchain, reader = task.release, task.cell.reader
    route = task.options(IreeOptions).route
    if toolchain is None:
        return f"no release of IREE goes with {reader}"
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
