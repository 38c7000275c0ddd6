"""The steps that need nothing but TensorFlow's Python API."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from tfmatrix.model.case import Export, StepOptions
from tfmatrix.model.outcomes import RESAVE, SAVE, Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.combine import in_sequence
from tfmatrix.steps.jobs import JobKind
from tfmatrix.steps.step import InCheck, Step, Task, call_and_compare
from tfmatrix.worker.formats import CHECKPOINT, FORMATS, FROZEN_GRAPH, H5, KERAS, SAVED_MODEL
from tfmatrix.worker.messages import Calling, CaseFunction, Message, Reloading, WrittenCall

LOADING = ("load", "call", "compare")
_ANY = tuple(FORMATS.values())
EXPORT = JobKind("tensorflow.save.run", reads=())
SAVE_AGAIN = JobKind("tensorflow.resave.save", reads=("model",))
_RELOAD = JobKind("tensorflow.resave.reload")
_GRADIENT = JobKind("tensorflow.gradient.run")
_CUSTOM = JobKind("tensorflow.custom.run", reads=("model",))


@dataclass(frozen=True)
class NoReference(Message):
    """The model was saved, but the callable that should give the right answers failed."""

    message: str


@dataclass(frozen=True)
class KerasOptions(StepOptions):
    """How Keras calls the model."""

    predict: bool = False

    def for_a_cut(self) -> Self:
        return type(self)()


def plain_call(task: Task) -> StepRecord:
    """Only load and call the model that a step reads, on the release that runs that step."""
    loader = task.step.name if task.step.promised else task.cell.case.format.loader
    return task.run(JobKind(f"tensorflow.{loader}.run"), task.reading)


def _save(task: Task) -> StepRecord:
    export, calls = task.cell.case.model, task.cell.variant.calls
    assert isinstance(export, Export)
    if all(call.outputs for call in calls):
        return _run_function(task, EXPORT, export)
    # A live callable can be asked only in the process that made it.
    asked = [WrittenCall(call.inputs, returned=call.returned) for call in calls]
    record = _run_function(task, EXPORT, export, asked)
    if record.outcome is Outcome.OK or record.phase != "reference":
        return record
    what = "calls" if asked[0].returned else "callable"
    fault = NoReference(f"the {what} that {export.function}() returned failed: {record.message}")
    return replace(_run_function(task, EXPORT, export), log=record.log, found=fault)


def _gradient(task: Task) -> StepRecord:
    variant = task.cell.variant
    args = Calling(task.reading.tags, variant.signature, variant.calls, variant.tolerance)
    return _blocked_if_refused(task, task.run(_GRADIENT, args))


def _resave(task: Task) -> StepRecord:
    signatures = task.shared.calls().signatures
    saved = task.run(SAVE_AGAIN, replace(task.reading, signature=""))
    if saved.outcome is not Outcome.OK:
        return _blocked_if_refused(task, saved)
    args = Reloading(None, task.cell.variant.signature, signatures)
    return in_sequence(saved, task.run(_RELOAD, args, model=saved.products["model"]))


def _custom(task: Task) -> StepRecord:
    assert task.cell.case.custom is not None
    # Without inputs, the model need not have a signature.
    kind = JobKind(_CUSTOM.name) if task.cell.variant.gives_inputs else _CUSTOM
    return _run_function(task, kind, task.cell.case.custom)


def _run_function(
    task: Task, kind: JobKind, code: Export, calls: Sequence[WrittenCall] = ()
) -> StepRecord:
    """Run a job that calls the case's own Python."""
    case, reading = task.cell.case, task.reading
    inputs = {"case": task.jobs.copy(code.root, code.files)}
    if case.requires.downloads:
        inputs["downloads"] = task.jobs.fetch(case.requires.downloads)
    file, folder = (p.relative_to(code.root).as_posix() for p in (code.file, case.path.parent))
    # Variants that differ only in their signature then share one export.
    signature = reading.signature if calls or kind is not EXPORT else ""
    params = task.cell.variant.params
    args = CaseFunction(reading.tags, signature, file, folder, code.function, params, calls)
    if any(call.returned for call in calls):
        args = replace(args, tolerance=task.cell.variant.tolerance, rules=task.cell.variant.outputs)
    return task.run(kind, args, **inputs)


def _blocked_if_refused(task: Task, record: StepRecord) -> StepRecord:
    """A loader that refuses the model is `load`'s finding, and not one more in every step."""
    if not (record.outcome.failed and record.phase == "load"):
        return record
    plain = task.confirmed(plain_call)
    if not (plain.outcome.failed and plain.phase == "load"):
        return record
    message = f"the loader refused the model: {record.message}"
    return replace(record, outcome=Outcome.BLOCKED, message=message, signal=None)


SAVING = Step(
    SAVE, ("export",), (EXPORT,), _save, default=True, check=InCheck.IGNORED, formats=_ANY
)
LOAD = Step(
    "load",
    LOADING,
    (JobKind("tensorflow.load.run"),),
    default=True,
    check=InCheck.ALWAYS,
    calls_functions=True,
    loader="Python",
    promised=True,
)
SESSION = Step(
    "session",
    LOADING,
    (JobKind("tensorflow.session.run"),),
    check=InCheck.ALWAYS,
    formats=(SAVED_MODEL, FROZEN_GRAPH, CHECKPOINT),
    loader="graph",
    promised=True,
)
KERAS_LOAD = Step(
    "keras_load",
    LOADING,
    (JobKind("tensorflow.keras_load.run"),),
    options=KerasOptions,
    formats=(SAVED_MODEL, KERAS, H5),
    loader="Keras",
)
GRADIENT = Step("gradient", LOADING, (_GRADIENT,), _gradient, check=InCheck.NEVER)
RESAVING = Step(
    RESAVE,
    ("load", "save", "reload", "call", "compare"),
    (SAVE_AGAIN, _RELOAD),
    _resave,
    default=True,
    calls_functions=True,
)
JIT_COMPILE = Step(
    "jit_compile",
    ("load", "compile", "compare"),
    (JobKind("tensorflow.jit_compile.run"),),
    lambda task: _blocked_if_refused(task, call_and_compare(task)),
    default=True,
    calls_functions=True,
)
CUSTOM = Step(
    "custom", ("run", "call", "compare"), (_CUSTOM,), _custom, check=InCheck.NEVER, formats=_ANY
)
