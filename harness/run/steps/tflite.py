"""`tflite`: convert on the release that wrote the artifact, and interpret on the reader."""

from __future__ import annotations

from harness.model.outcomes import Outcome
from harness.model.records import StepRecord
from harness.run.attempt import Attempt
from harness.run.combine import in_sequence


def run(attempt: Attempt, seed: int) -> StepRecord:
    converted = convert(attempt, seed)
    if converted.outcome is not Outcome.OK:
        return converted
    calls, variant = attempt.calls(), attempt.cell.variant
    ran = attempt.run(
        "tflite.interpret",
        "tflite",
        seed,
        {**converted.products, "calls": calls.folder},
        signature=variant.signature,
        outputs=sorted(calls.signatures[variant.signature]["outputs"]),
    )
    return in_sequence(converted, ran)


def convert(attempt: Attempt, seed: int) -> StepRecord:
    cell, source = attempt.cell, attempt.cell.steps["tflite"]
    attempt.calls()  # a case that contradicts its model is `broken`, not refused by the converter
    return attempt.run(
        "tflite.convert",
        source,
        seed,
        {"model": attempt.artifact(source)},
        signature=cell.variant.signature,
        tags=attempt.tags(source),
        quantize=cell.case.quantize,
    )
