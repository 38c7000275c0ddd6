"""`openvino`: OpenVINO converts the SavedModel by itself, and runs it on the CPU."""

from dataclasses import dataclass

from tfmatrix.jobs.step import Setting, option
from tfmatrix.model.case import StepOptions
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


@dataclass(frozen=True)
class OpenVinoOptions(StepOptions):
    """How the model is compiled."""

    #: By default OpenVINO chooses, and takes bfloat16 on a processor that has it.
    precision: str = option("", "precision", ("f32", "f16", "bf16"))


RUNTIME = Runtime(
    "openvino",
    CONVERTING,
    version=1,
    formats=CONVERTIBLE,
    line=LINE,
    converts=True,
    own_integers=True,
    options=OpenVinoOptions,
    settable=("precision",),
    remedy=Setting(
        "precision", "f32", 'compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})'
    ),
)
