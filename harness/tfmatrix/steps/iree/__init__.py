"""`iree`: import the model into IREE, compile it and run it."""

from tfmatrix.steps.iree import bug_report, pipeline
from tfmatrix.steps.iree.pipeline import BINARY_IMPORT, COMPILE, HOSTED_IMPORT, RUN, TEXT_IMPORT
from tfmatrix.steps.step import Step
from tfmatrix.worker.subjects import SUBJECTS

STEP = Step(
    "iree",
    ("import", "compile", "run", "compare"),
    (BINARY_IMPORT, HOSTED_IMPORT, TEXT_IMPORT, pipeline.XLA_IMPORT, COMPILE, RUN),
    pipeline.run,
    pipeline.IreeOptions,
    default=True,
    runtime=SUBJECTS["iree"],
    paired=True,
    bug_report=bug_report.write,
)
