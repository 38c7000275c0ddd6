"""The runtimes that are part of TensorFlow: its loaders, XLA, gradients and a re-saved copy."""

from dataclasses import dataclass, replace
from typing import Self

from tfmatrix.jobs.case_code import function_args, function_inputs
from tfmatrix.jobs.comparing import call_and_compare
from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import PREDICT, Calls, InCheck, Task
from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import RESAVE, Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.runtimes.runtime import LOADING, Runtime
from tfmatrix.worker.formats import CHECKPOINT, FROZEN_GRAPH, H5, KERAS, SAVED_MODEL, WEIGHTS, WHOLE
from tfmatrix.worker.messages import Calling, Reading, Reloading

#: Builds a cell's calls from the case and the model's signature.
DESCRIBE = JobKind("describe", 5, "jobs.prepare.describe", ("model",))


@dataclass(frozen=True)
class KerasOptions(StepOptions):
    """How Keras loads and calls the model."""

    predict: bool = False
    compile: bool = True

    def for_a_subgraph(self) -> Self:
        return type(self)()


class _AfterLoading(Runtime):
    """A runtime that starts with `tf.saved_model.load`.

    If that refuses the model, it is a finding of the step `load`, and not one more in this step.
    """

    def run(self, task: Task) -> StepRecord:
        record = super().run(task)
        if not (record.outcome.failed and record.phase == "load"):
            return record
        plain = task.confirmed(LOAD.plain_call)
        if not (plain.outcome.failed and plain.phase == "load"):
            return record
        message = f"the loader refused the model: {record.message}"
        return replace(record, outcome=Outcome.BLOCKED, message=message, signal=None)


class _Gradient(_AfterLoading):
    """Its answers are gradients, so it has calls of its own."""

    def call(self, task: Task, converted: StepRecord) -> StepRecord:
        reading, signatures = task.reading, task.shared.calls().signatures
        args = Calling(reading.tags, reading.signature, task.cell.variant.calls, gradients=True)
        described = task.run(DESCRIBE, args)
        if described.outcome is not Outcome.OK:
            return described
        calls = Calls(described.products["calls"], signatures, "literal")
        return call_and_compare(
            task, self.job(task, self.loading, reading, calls=calls.folder), calls
        )


class _Resave(_AfterLoading):
    """Its converter saves the loaded model again, and other steps may read that copy."""

    def convert(self, task: Task) -> StepRecord:
        return task.run(self.converting, Reading(task.reading.tags, ""))

    def args(self, task: Task) -> Reloading:
        return Reloading(None, task.cell.variant.signature, task.shared.calls().signatures)


class _Custom(Runtime):
    """A function of the case takes the place of a loader."""

    def call(self, task: Task, converted: StepRecord) -> StepRecord:
        code = task.cell.case.custom
        assert code is not None
        args, inputs = (
            function_args(task, code, task.reading.signature),
            function_inputs(task, code),
        )
        if task.cell.variant.gives_inputs:
            return self.measure(task, self.job(task, self.loading, args, **inputs))
        # Without inputs, the model need not have a signature.
        kind = replace(self.loading, reads=("model",))
        return task.jobs.run(self.job(task, kind, args, **inputs))


LOAD = Runtime(
    "load",
    LOADING,
    default=True,
    check=InCheck.ALWAYS,
    calls_functions=True,
    loader="Python",
    promised=True,
    any_signature=True,
)
SESSION = Runtime(
    "session",
    LOADING,
    version=3,
    check=InCheck.ALWAYS,
    formats=(SAVED_MODEL, FROZEN_GRAPH, CHECKPOINT),
    loader="graph",
    promised=True,
    any_signature=True,
)
#: The C library, through which TF Serving, Go, Java and Rust load a model.
C_API = Runtime("c_api", LOADING, loader="C", promised=True, any_signature=True)
KERAS_LOAD = Runtime(
    "keras_load",
    LOADING,
    version=4,
    options=KerasOptions,
    use=PREDICT,
    formats=(SAVED_MODEL, KERAS, H5, WEIGHTS),
    loader="Keras",
)
GRADIENT = _Gradient("gradient", LOADING, check=InCheck.NEVER)
RESAVING = _Resave(
    RESAVE,
    ("load", "save", "reload", "call", "compare"),
    converts=True,
    default=True,
    calls_functions=True,
)
JIT_COMPILE = _AfterLoading(
    "jit_compile", ("load", "compile", "compare"), default=True, calls_functions=True
)
CUSTOM = _Custom(
    "custom",
    ("run", "call", "compare"),
    check=InCheck.NEVER,
    formats=tuple(WHOLE.values()),
    runs_own_code=True,
)
