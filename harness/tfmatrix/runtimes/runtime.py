"""The contract of a runtime: an optional `convert`, and a `load` that gives a callable."""

from dataclasses import dataclass, replace
from functools import cached_property

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.comparing import call_and_compare
from tfmatrix.jobs.job import Job, JobKind, Where
from tfmatrix.jobs.step import Step, Task
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.worker.formats import H5, KERAS, SAVED_MODEL
from tfmatrix.worker.messages import Converted, Message, Running, Using

#: The phases of a runtime that converts nothing.
LOADING = ("load", "call", "compare")
CONVERTING = ("convert", *LOADING)
#: The formats that people convert from.
CONVERTIBLE = (SAVED_MODEL, KERAS, H5)
TIMING = JobKind("timing", 2, "jobs.timing.run")


@dataclass(frozen=True, kw_only=True)
class Runtime(Step):
    """A step that runs the model in some way, and compares its answers with the reference.

    As it is, it runs the worker's `convert` on the reader, and its `load` in the environment of
    the runtime's release. The calls are made in the phase before `compare`.
    """

    #: The version of its jobs, as in `JobKind`.
    version: int = 2
    #: Its module in the worker, if that is not `runtimes.NAME`.
    module: str = ""
    #: Its module has `convert`. The product that has the runtime's name is the one users can keep.
    converts: bool = False
    #: What `convert` needs beside TensorFlow, as pip's requirements.
    converter_packages: tuple[str, ...] = ()
    #: Its `load` gives a function that follows `Call.signature`, so one load can serve them all.
    any_signature: bool = False

    @cached_property
    def converting(self) -> JobKind:
        code = f"{self.loading.runtime}.convert"
        return JobKind(f"{self.name}.convert", self.version, code, ("model",))

    @cached_property
    def loading(self) -> JobKind:
        return JobKind(
            self.name,
            self.version,
            "jobs.call.run",
            ("calls",) if self.converts else ("model", "calls"),
            Where.RUNTIME if self.line and not self.line.bundled else Where.OWN,
            self.module or f"runtimes.{self.name}",
            self.any_signature,
        )

    @property
    def jobs(self) -> tuple[JobKind, ...]:
        return (self.converting, self.loading) if self.converts else (self.loading,)

    def run(self, task: Task) -> StepRecord:
        if lack := self.lack(task):
            return lack
        if not self.converts:
            return self.call(task, StepRecord(Outcome.OK))
        task.shared.calls()  # first, so that a case which contradicts its model is `broken`
        converted = self.convert(task)
        if converted.outcome is not Outcome.OK:
            return converted
        made = converted.found if isinstance(converted.found, Converted) else None
        return replace(in_sequence(converted, self.call(task, converted)), converted=made)

    def lack(self, task: Task) -> StepRecord | None:
        """The step's record, if it cannot run in this cell."""
        if self.line and task.release and task.cell.device.gpu:
            return StepRecord(Outcome.UNAVAILABLE, message=f"{self.line.title} runs on the CPU")
        if self.line and not (task.release or self.line.bundled):
            message = f"no release of {self.line.title} goes with {task.cell.reader}"
            return StepRecord(Outcome.UNSUPPORTED, message=message)
        return None

    def convert(self, task: Task) -> StepRecord:
        job = task.job(self.converting, self.args(task))
        if self.converter_packages and isinstance(job.spec, TensorFlowSpec):
            packages = (*job.spec.extras.packages, *self.converter_packages)
            job = replace(job, spec=job.spec.with_extras(packages=packages, allow_later=True))
        return task.jobs.run(job)

    def call(self, task: Task, converted: StepRecord) -> StepRecord:
        """Load the model, or what `convert` has left, make the calls and compare the answers."""
        return self.measure(task, self.calling(task, converted))

    def calling(self, task: Task, converted: StepRecord) -> Job:
        return self.job(task, self.loading, self.args(task), **converted.products)

    def timing(self, task: Task) -> Job:
        """The job that times the load and the calls of a step that has passed."""
        converted = self.convert(task) if self.converts else StepRecord(Outcome.OK)
        job = self.calling(task, converted)
        return replace(job, kind=replace(TIMING, on=job.kind.on))

    def args(self, task: Task) -> Message:
        """The arguments of the worker's `convert` and `load`."""
        options = task.cell.variant.options.get(self.name) or self.options()
        return Using(task.reading.tags, task.reading.signature, vars(options))

    def job(self, task: Task, kind: JobKind, args: Message, /, **inputs: str) -> Job:
        """The job that calls the model. `args` are those of the worker's `load`."""
        assert kind.runtime is not None
        others = task.cell.variant.counterparts
        running = Running(kind.runtime, args, self.phases[-2], counterparts=others)
        return task.job(kind, running, **inputs)

    def measure(self, task: Task, job: Job) -> StepRecord:
        calls = task.shared.calls()
        record = call_and_compare(task, job, calls)
        if "nothing_compared" in record.notes and calls.fault:
            message = f"nothing was compared: the writer cannot read it: {calls.fault}"
            return replace(record, message=message)
        return record

    def plain_call(self, task: Task) -> StepRecord:
        """Have this loader load and call the model of any step, on the release of that step."""
        return task.jobs.run(self.job(task, self.loading, self.args(task)))
