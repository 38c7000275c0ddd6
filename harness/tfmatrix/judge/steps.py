"""Say what became of one step between the baseline and a target.

Outcomes are never rewritten, and what TensorFlow promises plays no part.
"""

from enum import StrEnum

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import differing
from tfmatrix.results.stored import StepResult
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.messages import Compared


class Change(StrEnum):
    """What became of a step between the baseline and the target."""

    FAILS = "fails"
    DIFFERS = "differs"
    GONE = "gone"
    NO_PACKAGE = "no_package"
    RECORDED_DIFFER = "recorded_differ"
    RECORDED_DIFFER_ON_BOTH = "recorded_differ_on_both"
    #: The runtime that was asked about does not run the model, whatever the baseline's does.
    RUNTIME_FAILS = "runtime_fails"
    #: The target is right where the baseline was wrong, so the step's users get other answers.
    CORRECTED = "corrected"
    UNRESOLVED = "unresolved"
    BASELINE_UNRESOLVED = "baseline_unresolved"
    FAILS_ON_BOTH = "fails_on_both"
    #: It ran on neither side.
    NOT_RUN = "not_run"
    #: It ran to its end, and no output differs. What its outputs prove is a claim of its own.
    PASSES = "passes"


#: With these, a release was measured to refuse a step. A time limit or a flake shows no such thing.
_REFUSALS = (Outcome.ERROR, Outcome.CRASH)
#: The limits are ours, so one accuses a release only at this multiple of the baseline's need.
_STOPPED, _FAR_MORE = (Outcome.TIMEOUT, Outcome.OUT_OF_MEMORY), 2


def change_of(
    before: StepResult, after: StepResult, asked: bool = False, on_a_runtime: bool = False
) -> Change:
    """`on_a_runtime` says that the step ran on a release of a runtime that the user named."""
    if passed(after):
        return (
            Change.CORRECTED if asked and not on_a_runtime and _far_off(before) else Change.PASSES
        )
    if after.outcome is Outcome.BROKEN:
        blocked = "no_package" in (after.notes or ()) and ran(before)
        return Change.NO_PACKAGE if blocked else Change.UNRESOLVED
    if after.outcome in _STOPPED and not ran(before):
        return Change.BASELINE_UNRESOLVED
    if after.outcome in _STOPPED and not _needs_far_more(before, after):
        return Change.UNRESOLVED
    if after.outcome.failed:
        wrong = after.outcome is Outcome.MISMATCH or after.phase == "compare"
        change = _wrong_answer(before, after) if wrong else _failure(before, after)
        excused = change in (Change.FAILS_ON_BOTH, Change.BASELINE_UNRESOLVED)
        steady = not wrong or change is Change.FAILS_ON_BOTH
        return Change.RUNTIME_FAILS if on_a_runtime and excused and steady else change
    if ran(before):
        return Change.UNRESOLVED if after.outcome is Outcome.UNAVAILABLE else Change.GONE
    if before.outcome in (*_REFUSALS, Outcome.UNSUPPORTED):
        return Change.NOT_RUN
    return Change.BASELINE_UNRESOLVED


def passed(step: StepResult) -> bool:
    return step.outcome is Outcome.OK or "nothing_compared" in (step.notes or ())


def ran(step: StepResult) -> bool:
    """Whether it got to its end, whatever its answers were worth."""
    return passed(step) or step.outcome is Outcome.MISMATCH


def called(step: StepResult) -> bool:
    """Whether it made every call, and did not only load the model."""
    return step.outcome is Outcome.OK or (ran(step) and step.phase == "compare")


def changed_across(step: StepResult) -> list[str]:
    """The messages of the outputs that are wrong on both sides, and not in the same way."""
    across, wrong = differing(step.across), differing(step.outputs)
    return [output.message or key for key, output in across.items() if key in wrong]


def _far_off(step: StepResult) -> bool:
    """Whether any answer that matches the reference must differ from one of this step's."""
    return any(
        output.drift is None
        or (output.least_tolerance or output.drift) > 2 * (output.tolerance or 0)
        for output in differing(step.outputs).values()
        if not output.stated
    )


def _needs_far_more(before: StepResult, after: StepResult) -> bool:
    then, now = (
        (step.seconds if after.outcome is Outcome.TIMEOUT else step.peak_memory) or 0
        for step in (before, after)
    )
    return now >= _FAR_MORE * then


def _failure(before: StepResult, after: StepResult) -> Change:
    if ran(before):
        return Change.FAILS
    if before.outcome not in _REFUSALS:
        return Change.BASELINE_UNRESOLVED
    return Change.FAILS if _progress(before) > _progress(after) else Change.FAILS_ON_BOTH


def _wrong_answer(before: StepResult, after: StepResult) -> Change:
    was, now = differing(before.outputs), differing(after.outputs)
    if recorded := {key for key, output in now.items() if output.stated}:
        if now.keys() <= was.keys():
            return Change.RECORDED_DIFFER_ON_BOTH
        return Change.DIFFERS if recorded <= was.keys() else Change.RECORDED_DIFFER
    if before.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
        return Change.BASELINE_UNRESOLVED
    if not before.outcome.failed or (
        before.outcome is not Outcome.MISMATCH and before.phase != "compare"
    ):
        return Change.DIFFERS
    if (
        now.keys() - was.keys()
        or changed_across(after)
        or (not now and before.message != after.message)
    ):
        return Change.DIFFERS
    same = {
        key for key, one in (after.across or {}).items() if one.result is not Compared.NO_REFERENCE
    }
    steady = before.outcome is Outcome.MISMATCH and after.outcome is Outcome.MISMATCH
    return Change.FAILS_ON_BOTH if steady and now.keys() <= same else Change.BASELINE_UNRESOLVED


def _progress(step: StepResult) -> int:
    phases = STEPS[step.step].phases
    return phases.index(step.phase) if step.phase in phases else -1
