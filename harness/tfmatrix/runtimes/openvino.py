"""`openvino`: OpenVINO converts the SavedModel by itself, and runs it on the CPU."""

from dataclasses import dataclass
from functools import cached_property

from tfmatrix.jobs.combine import in_sequence
from tfmatrix.jobs.job import JobKind, Where
from tfmatrix.jobs.step import Setting, Task, option
from tfmatrix.model.case import StepOptions
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.model.release import ReleaseLine
from tfmatrix.runtimes.runtime import CONVERTIBLE, CONVERTING, Runtime

LINE = ReleaseLine(
    "openvino",
    "OpenVINO",
    "runtimes.openvino",
    ("openvino",),
    ("openvino",),
    left_out=("openvino-telemetry",),
    oldest="2024",
)
_FLOAT32 = Setting(
    "precision", "f32", 'compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})'
)


@dataclass(frozen=True)
class OpenVinoOptions(StepOptions):
    """How the model is compiled."""

    #: By default OpenVINO chooses, and takes bfloat16 on a processor that has it.
    precision: str = option("", "precision", ("f32", "f16", "bf16"))


class _OpenVino(Runtime):
    """The reader only exports the model. OpenVINO's own converter then makes a file of that."""

    @cached_property
    def exporting(self) -> JobKind:
        return JobKind("openvino.export", self.version, "runtimes.openvino.export", ("model",))

    @cached_property
    def converting(self) -> JobKind:
        code = "runtimes.openvino.convert"
        return JobKind("openvino.convert", self.version, code, (), Where.RUNTIME)

    @property
    def jobs(self) -> tuple[JobKind, ...]:
        return self.exporting, *super().jobs

    def convert(self, task: Task) -> StepRecord:
        exported = task.run(self.exporting, task.reading)
        if exported.outcome is not Outcome.OK:
            return exported
        return in_sequence(exported, task.run(self.converting, None, **exported.products))


RUNTIME = _OpenVino(
    "openvino",
    CONVERTING,
    version=2,
    formats=CONVERTIBLE,
    line=LINE,
    converts=True,
    own_integers=True,
    options=OpenVinoOptions,
    settable=("precision",),
    remedy=_FLOAT32,
    exact=OpenVinoOptions(precision="f32"),
)
