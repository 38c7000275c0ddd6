"""`tflite` converts on the writer and interprets on the reader. `tflite_load` only interprets."""

from dataclasses import dataclass, replace
from typing import Any

from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.combine import in_sequence
from tfmatrix.steps.jobs import JobKind, Where
from tfmatrix.steps.step import InCheck, Step, Task
from tfmatrix.worker.formats import TFLITE
from tfmatrix.worker.steps.tensorflow.tflite_messages import Converting, Interpreting

_CONVERT = JobKind("tensorflow.tflite.convert", reads=("model",), on=Where.SOURCE)
_INTERPRET = JobKind("tensorflow.tflite.interpret", reads=("calls",))


@dataclass(frozen=True)
class TfliteOptions(StepOptions):
    """How the model is converted."""

    quantize: bool = False
    float16: bool = False
    int8: bool = False
    select_tf_ops: bool = False
    custom_ops: bool = False

    def in_digest(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, vars(self)


def _run(task: Task) -> StepRecord:
    # The calls come first, so that a case which contradicts its model is `broken`.
    signatures, reading = task.shared.calls().signatures, task.reading
    options = task.options(TfliteOptions)
    kind = replace(_CONVERT, reads=("model", "calls")) if options.int8 else _CONVERT
    converted = task.run(kind, Converting(reading.tags, reading.signature, **vars(options)))
    if converted.outcome is not Outcome.OK:
        return converted
    args = Interpreting(reading.signature, sorted(signatures[reading.signature].outputs))
    return in_sequence(converted, task.run(_INTERPRET, args, **converted.products))


STEP = Step("tflite", ("convert", "run", "compare"), (_CONVERT, _INTERPRET), _run, TfliteOptions)


LOAD = Step(
    "tflite_load",
    ("load", "call", "compare"),
    (JobKind("tensorflow.tflite_load.run"),),
    check=InCheck.ALWAYS,
    formats=(TFLITE,),
    loader="TFLite",
)
