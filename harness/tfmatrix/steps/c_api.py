"""`c_api`: load and call the model through the C library, as TF Serving, Go, Java and Rust do."""

from tfmatrix.steps.jobs import JobKind
from tfmatrix.steps.step import Step

STEP = Step(
    "c_api",
    ("load", "call", "compare"),
    (JobKind("tensorflow.c_api.run"),),
    loader="C",
    promised=True,
)
