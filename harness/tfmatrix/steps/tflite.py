"""`tflite` converts, as a rule on the writer, and interprets. `tflite_load` only interprets."""

from dataclasses import dataclass, replace
from typing import Any

from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.combine import in_sequence
from tfmatrix.steps.jobs import JobKind, Where
from tfmatrix.steps.step import InCheck, Step, Task
from tfmatrix.worker.formats import TFLITE
from tfmatrix.worker.messages import Message
from tfmatrix.worker.steps.litert.messages import Converting, Interpreting
from tfmatrix.worker.subjects import RUNTIMES

_CONVERT = JobKind("tensorflow.tflite.convert", reads=("model",), on=Where.SOURCE)
_INTERPRET = JobKind("tensorflow.tflite.interpret", reads=("calls",))
_IN_LITERT = JobKind("litert.interpreter.interpret", ("calls",), Where.TOOLCHAIN)
_LOAD = JobKind("tensorflow.tflite_load.run")
_LOAD_IN_LITERT = JobKind("litert.interpreter.run", on=Where.TOOLCHAIN)


@dataclass(frozen=True)
class TfliteOptions(StepOptions):
    """How the model is converted."""

    quantize: bool = False
    float16: bool = False
    int8: bool = False
    select_tf_ops: bool = False
    custom_ops: bool = False
    convert_on_reader: bool = False

    def in_digest(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, vars(self)


def _run(task: Task) -> StepRecord:
    # The calls come first, so that a case which contradicts its model is `broken`.
    signatures, reading = task.shared.calls().signatures, task.reading
    options = task.options(TfliteOptions)
    kind = replace(_CONVERT, reads=("model", "calls")) if options.int8 else _CONVERT
    flags, exercise = dict(vars(options)), task.cell.variant.exercise
    if flags.pop("convert_on_reader"):
        kind = replace(kind, on=Where.OWN)
    writers = [name for name, _ in exercise.writers] if exercise else []
    args: Message = Converting(reading.tags, reading.signature, **flags, writers=writers)
    converted = task.run(kind, args)
    if converted.outcome is not Outcome.OK:
        return converted
    args = Interpreting(reading.signature, sorted(signatures[reading.signature].outputs))
    ran = _interpreted(task, _INTERPRET, _IN_LITERT, args, **converted.products)
    return in_sequence(converted, ran)


def _load(task: Task) -> StepRecord:
    return _interpreted(task, _LOAD, _LOAD_IN_LITERT, task.reading)


def _interpreted(
    task: Task, own: JobKind, in_litert: JobKind, args: Message, /, **inputs: str
) -> StepRecord:
    """Use LiteRT if it was asked for, or if the reader has no interpreter of its own."""
    toolchain = task.toolchain
    if toolchain is None or toolchain.standby:
        record = task.run(own, args, **inputs)
        if toolchain is None or "no_interpreter" not in record.notes:
            return record
    elif task.cell.device.gpu:
        return StepRecord(Outcome.UNAVAILABLE, message="LiteRT's interpreter computes on the CPU")
    return task.run(in_litert, args, **inputs)


STEP = Step(
    "tflite",
    ("convert", "run", "compare"),
    (_CONVERT, _INTERPRET, _IN_LITERT),
    _run,
    TfliteOptions,
    runtime=RUNTIMES["litert"],
)
LOAD = Step(
    "tflite_load",
    ("load", "call", "compare"),
    (_LOAD, _LOAD_IN_LITERT),
    _load,
    check=InCheck.ALWAYS,
    formats=(TFLITE,),
    loader="TFLite",
    runtime=RUNTIMES["litert"],
)
