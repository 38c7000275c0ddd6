"""Grade a model's cells against its baseline. What TensorFlow promises plays no part."""

from __future__ import annotations

from dataclasses import replace

from harness.analysis.check.baselines import Settled
from harness.model.outcomes import PHASES, Outcome, Verdict
from harness.results.stored import CellResult, StepResult


def regrade(cell: CellResult, baseline: CellResult, settled: Settled, rerun: str) -> CellResult:
    why = settled.why_not_checked
    steps = tuple(_step(step, baseline.step(step.step), settled) for step in cell.steps)
    verdict = Verdict.first_of(step.verdict for step in steps)
    return replace(
        cell,
        steps=steps,
        verdict=Verdict.SKIPPED if why and verdict is Verdict.KNOWN else verdict,
        notes=(*cell.notes, *(["not_checked"] if why else [])),
        not_checked=why,
        inputs=settled.inputs.source if settled.inputs and settled.runs else None,
        rerun=rerun,
    )


def _step(step: StepResult, before: StepResult | None, settled: Settled) -> StepResult:
    if step.outcome is Outcome.OK and settled.why_not_checked:
        phase = "compare" if settled.runs else "call"
        message = f"not checked: {settled.why_not_checked}"
        blocked = replace(step, outcome=Outcome.BLOCKED, verdict=Verdict.SKIPPED, drift=None)
        return replace(blocked, phase=phase, message=message)
    if not step.outcome.failed:
        return step
    if step.outcome is Outcome.MISMATCH and settled.recorded:
        return step  # the user's recorded outputs outrank the baseline
    if before is None or (not before.outcome.measured and before.phase is None):
        return replace(step, verdict=Verdict.UNRESOLVED)  # nothing to compare with
    if before.outcome is not Outcome.OK and _progress(step) >= _progress(before):
        reason = f"It fails on the baseline {settled.baseline} too."
        return replace(step, verdict=Verdict.KNOWN, reason=reason)
    return step


def _progress(step: StepResult) -> int:
    phases = PHASES[step.step]
    return phases.index(step.phase) if step.phase in phases else -1
