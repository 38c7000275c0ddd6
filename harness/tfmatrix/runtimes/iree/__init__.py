"""`iree`: import the model into IREE, compile it and run it."""

from dataclasses import replace

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.project import Device
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import ReleaseLine
from tfmatrix.runtimes.iree import bug_report, pipeline
from tfmatrix.runtimes.runtime import Runtime
from tfmatrix.worker.runtimes.iree.messages import Interface, Running

LINE = ReleaseLine(
    "iree", "IREE", "runtimes.iree.running", ("iree",), ("iree-base-compiler", "iree-base-runtime")
)


class _Iree(Runtime):
    @property
    def jobs(self) -> tuple[JobKind, ...]:
        imports = pipeline.BINARY_IMPORT, pipeline.HOSTED_IMPORT, pipeline.TEXT_IMPORT
        return *imports, pipeline.XLA_IMPORT, pipeline.COMPILE, self.loading

    def lack(self, task: Task) -> StepRecord | None:
        why = pipeline.lack(task)
        return StepRecord(Outcome.UNSUPPORTED, message=why) if why else None

    def convert(self, task: Task) -> StepRecord:
        imported = pipeline.import_model(task)
        if imported.outcome is not Outcome.OK:
            return imported
        compiled = task.run(pipeline.COMPILE, pipeline.compiling(task), **imported.products)
        both = in_sequence(imported, compiled)
        return replace(both, found=imported.found, products=compiled.products)

    def call(self, task: Task, converted: StepRecord) -> StepRecord:
        driver = pipeline.DRIVERS[pipeline.target(task)]
        outputs = task.shared.calls().signatures[task.cell.variant.signature].outputs
        args = Running(converted.finding(Interface), outputs, driver)
        job = self.job(task, self.loading, args, **converted.products)
        if not driver.startswith("local-") and task.jobs.has_gpu():
            job = replace(job, device=Device("gpu", gpu=True))
        return self.measure(task, job)


RUNTIME = _Iree(
    "iree",
    ("import", "compile", "run", "compare"),
    module=LINE.module,
    converts=True,
    options=pipeline.IreeOptions,
    default=True,
    line=LINE,
    bug_report=bug_report.write,
)
