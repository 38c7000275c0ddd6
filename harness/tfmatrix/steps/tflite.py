"""`tflite`: convert on the release that wrote the model, and interpret on the reader."""

from dataclasses import dataclass
from typing import Any

from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.steps.combine import in_sequence
from tfmatrix.steps.jobs import JobKind, Where
from tfmatrix.steps.step import Step, Task
from tfmatrix.worker.steps.tensorflow.tflite_messages import Converting, Interpreting

_CONVERT = JobKind("tensorflow.tflite.convert", reads=("model",), on=Where.SOURCE)
_INTERPRET = JobKind("tensorflow.tflite.interpret", reads=("calls",))


@dataclass(frozen=True)
class TfliteOptions(StepOptions):
    """How the model is converted."""

    quantize: bool = False

    def in_digest(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {"quantize": self.quantize}


def _run(task: Task) -> StepRecord:
    # The calls come first, so that a case which contradicts its model is `broken`.
    signatures, reading = task.shared.calls().signatures, task.reading
    quantize = task.options(TfliteOptions).quantize
    converted = task.run(_CONVERT, Converting(reading.tags, reading.signature, quantize))
    if converted.outcome is not Outcome.OK:
        return converted
    args = Interpreting(reading.signature, sorted(signatures[reading.signature].outputs))
    return in_sequence(converted, task.run(_INTERPRET, args, **converted.products))


STEP = Step("tflite", ("convert", "run", "compare"), (_CONVERT, _INTERPRET), _run, TfliteOptions)
