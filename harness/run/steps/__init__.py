"""The host's half of each step: which jobs to run, on what. The other half is in the worker."""

from harness.run.attempt import StepFunction
from harness.run.steps import iree, tensorflow, tflite

STEP_FUNCTIONS: dict[str, StepFunction] = {
    "save": tensorflow.save,
    "load": tensorflow.load,
    "session": tensorflow.session,
    "keras_load": tensorflow.keras_load,
    "gradient": tensorflow.gradient,
    "resave": tensorflow.resave,
    "jit_compile": tensorflow.jit_compile,
    "iree": iree.run,
    "tflite": tflite.run,
    "custom": tensorflow.custom,
}
