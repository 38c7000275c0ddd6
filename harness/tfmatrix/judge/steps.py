"""Decide whether each model can move to each release. Pure.

The sentence, the exit code, the JSON, the site and the badges all come from here. Outcomes are
never rewritten, and what TensorFlow promises plays no part: only the baseline's results count.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.records import differing
from tfmatrix.results.stored import Answer, CellResult, ModelAnswer, Reason, StepResult
from tfmatrix.steps.registry import LOADERS, STEPS
from tfmatrix.worker.formats import MAIN_SIGNATURE
from tfmatrix.worker.messages import OutputResult

#: An answer that is wrong on the baseline too is a new fault if its drift grows so many times.
WORSE = 10
SLOWER = "slower"
TIMES = {"load": "loading", "first_call": "the first call", "steady_call": "a steady call"}


class Change(StrEnum):
    """What became of a step between the baseline and the target."""

    FAILS = "fails"
    DIFFERS = "differs"
    GONE = "gone"
    NO_PACKAGE = "no_package"
    RECORDED_DIFFER = "recorded_differ"
    RECORDED_DIFFER_ON_BOTH = "recorded_differ_on_both"
    UNRESOLVED = "unresolved"
    BASELINE_UNRESOLVED = "baseline_unresolved"
    FAILS_ON_BOTH = "fails_on_both"
    MATCHES = "matches"
    #: It shows nothing either way.
    NO_EVIDENCE = "no_evidence"


class Unchecked(StrEnum):
    """Why a signature's answers say nothing."""

    NO_BASELINE = "no_baseline"
    DOES_NOT_LOAD = "does_not_load"
    NO_SIGNATURE = "no_signature"
    NO_INPUTS = "no_inputs"
    RANDOM = "random"
    PROVES_NOTHING = "proves_nothing"
    UNSTABLE = "unstable"


_VERDICTS = {
    Change.UNRESOLVED: Verdict.UNRESOLVED,
    Change.BASELINE_UNRESOLVED: Verdict.UNRESOLVED,
    Change.FAILS_ON_BOTH: Verdict.KNOWN,
    Change.MATCHES: Verdict.PASS,
    Change.NO_EVIDENCE: Verdict.SKIPPED,
}
_ANSWERS = {Verdict.UNEXPECTED: Answer.UNSAFE, Verdict.UNRESOLVED: Answer.UNKNOWN}


@dataclass(frozen=True)
class Pair:
    """One signature, as measured on the baseline and on a target release."""

    baseline: CellResult
    target: CellResult
    #: Why nothing could be compared, as a kind and in words.
    unchecked: tuple[Unchecked, str] | None = None
    max_slowdown: float | None = None

    def changes(self) -> Iterator[tuple[StepResult, Change]]:
        for after in self.target.steps:
            before = self.baseline.step(after.step)
            assert before is not None, "both cells have the same steps"
            yield after, change_of(before, after)

    @property
    def checked(self) -> bool:
        loaders = (step for step in self.target.steps if step.step in LOADERS)
        return not self.unchecked and any(step.outcome is Outcome.OK for step in loaders)


def change_of(before: StepResult, after: StepResult) -> Change:
    if after.outcome is Outcome.OK:
        return Change.MATCHES
    if after.outcome is Outcome.BROKEN:
        blocked = "no_package" in (after.notes or ()) and _ran(before)
        return Change.NO_PACKAGE if blocked else Change.UNRESOLVED
    if after.outcome.failed:
        wrong = after.outcome is Outcome.MISMATCH or after.phase == "compare"
        return _wrong_answer(before, after) if wrong else _failure(before, after)
    if _ran(after):  # but it compared nothing
        return Change.UNRESOLVED if before.outcome is Outcome.OK else Change.NO_EVIDENCE
    if before.outcome is Outcome.BROKEN:
        return Change.BASELINE_UNRESOLVED
    if not _ran(before):
        return Change.NO_EVIDENCE
    return Change.UNRESOLVED if after.outcome is Outcome.UNAVAILABLE else Change.GONE


def verdict_of(change: Change) -> Verdict:
    return _VERDICTS.get(change, Verdict.UNEXPECTED)


def graded(pair: Pair) -> CellResult:
    """The target's cell, with the verdicts that its baseline gives it."""
    steps = []
    for step, change in pair.changes():
        known = f"It fails on the baseline {pair.baseline.reader} too."
        reason = known if change is Change.FAILS_ON_BOTH else None
        steps.append(replace(step, verdict=verdict_of(change), reason=reason))
    verdict = Verdict.first_of(step.verdict for step in steps)
    notes = pair.target.notes
    if any(reason.kind == SLOWER for reason in _slowdowns(pair)):
        verdict, notes = Verdict.UNEXPECTED, (*notes, SLOWER)
    if pair.unchecked:
        notes += ("not_checked", pair.unchecked[0])
        verdict = verdict if verdict in _ANSWERS else Verdict.SKIPPED
    why = pair.unchecked[1] if pair.unchecked else None
    return replace(pair.target, steps=tuple(steps), verdict=verdict, notes=notes, not_checked=why)


def judge_model(pairs: Sequence[Pair]) -> ModelAnswer:
    """Give the answer for one model on one release, from the pairs of all its signatures."""
    reasons = []
    for pair in pairs:
        for step, change in pair.changes():
            if answer := _ANSWERS.get(verdict_of(change)):
                message = step.message or step.outcome
                if change is Change.BASELINE_UNRESOLVED:
                    message = f"{message} (nothing is known of this step on the baseline)"
                reasons.append(
                    Reason(
                        answer=answer,
                        kind=change,
                        message=message,
                        cell=pair.target.id,
                        step=step.step,
                    )
                )
        reasons += _baseline_differs(pair, {reason.kind for reason in reasons})
        reasons += _slowdowns(pair)
    any_checked = any(pair.checked for pair in pairs)
    for pair in (pair for pair in pairs if not pair.checked):
        essential = not any_checked or pair.target.variant.get("signature") == MAIN_SIGNATURE
        if essential and (pair.unchecked or not reasons):
            kind, why = pair.unchecked or (Unchecked.PROVES_NOTHING, "no answer was compared")
            reasons.append(
                Reason(answer=Answer.UNKNOWN, kind=kind, message=why, cell=pair.target.id)
            )
    first = pairs[0].target
    return ModelAnswer(
        model=first.case,
        release=first.reader,
        answer=gravest([reason.answer for reason in reasons]),
        baseline=first.writer,
        reasons=tuple(reasons),
    )


def _baseline_differs(pair: Pair, said: set[str]) -> list[Reason]:
    """A new fault must not hide that the recorded outputs were not the baseline's either."""

    def recorded(cell: CellResult) -> set[str]:
        return {k for s in cell.steps for k, out in differing(s.outputs).items() if out.stated}

    kind, both = Change.RECORDED_DIFFER_ON_BOTH, recorded(pair.baseline) & recorded(pair.target)
    if not both or kind in said:
        return []
    message = f"the baseline differs too from the recorded {', '.join(sorted(both))}"
    return [Reason(answer=Answer.UNSAFE, kind=kind, message=message, cell=pair.target.id)]


def _slowdowns(pair: Pair) -> Iterator[Reason]:
    """A time counts as too slow only if its whole spread lies above the limit."""
    limit, measured, cell = pair.max_slowdown, pair.target.perf, pair.target.id
    if limit is None or not pair.checked:
        return
    if measured is None or not measured.ratios:
        why = (measured and measured.message) or "it was not timed"
        yield Reason(answer=Answer.UNKNOWN, kind="not_timed", message=why, cell=cell)
        return
    for key, words in TIMES.items():
        if (found := measured.ratios[key]).low > limit:
            ratio = f"{found.ratio:.2f} times as long ({found.low:.2f} to {found.high:.2f})"
            message = f"{words} takes {ratio}, and the limit is {limit:g}"
            yield Reason(answer=Answer.UNSAFE, kind=SLOWER, message=message, cell=cell)


def gravest(answers: Sequence[Answer]) -> Answer:
    return next((answer for answer in Answer if answer in answers), Answer.SAFE)


def _ran(step: StepResult) -> bool:
    """Whether it got to its end, whatever its answers were worth."""
    finished = step.outcome in (Outcome.OK, Outcome.MISMATCH)
    return finished or "nothing_compared" in (step.notes or ())


def _failure(before: StepResult, after: StepResult) -> Change:
    if _ran(before):
        return Change.FAILS
    if before.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE, Outcome.FLAKY):
        return Change.BASELINE_UNRESOLVED
    further = before.outcome.failed and _progress(before) > _progress(after)
    return Change.FAILS if further else Change.FAILS_ON_BOTH


def _wrong_answer(before: StepResult, after: StepResult) -> Change:
    was, now = differing(before.outputs), differing(after.outputs)
    if recorded := {key for key, output in now.items() if output.stated}:
        if now.keys() <= was.keys():
            return Change.RECORDED_DIFFER_ON_BOTH
        return Change.DIFFERS if recorded <= was.keys() else Change.RECORDED_DIFFER
    if before.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE):
        return Change.BASELINE_UNRESOLVED
    if before.outcome is not Outcome.MISMATCH and before.phase != "compare":
        return Change.DIFFERS
    same_fault = all(key in was and not _worse(was[key], now[key]) for key in now)
    if not before.outcome.failed or not (same_fault if now else before.message == after.message):
        return Change.DIFFERS
    return Change.BASELINE_UNRESOLVED if before.outcome is Outcome.FLAKY else Change.FAILS_ON_BOTH


def _worse(before: OutputResult, after: OutputResult) -> bool:
    if before.drift is not None:
        return after.drift is None or after.drift > WORSE * before.drift
    return (after.differing or 0) > WORSE * (before.differing or 0)


def _progress(step: StepResult) -> int:
    phases = STEPS[step.step].phases
    return phases.index(step.phase) if step.phase in phases else -1
