"""Give an answer for each way of using a model: serving, predicting and training. Pure."""

from collections.abc import Iterator, Sequence

from tfmatrix.jobs.step import PREDICT, TRAIN, USES
from tfmatrix.judge.claims import Pair, Settled, settled, unknown
from tfmatrix.judge.steps import Change
from tfmatrix.results.answers import Answer, Reason
from tfmatrix.steps.registry import STEPS

_NEVER_WORKED = (Change.FAILS_ON_BOTH, Change.NOT_RUN)


def use_claims(pairs: Sequence[Pair], asked: Sequence[str]) -> Iterator[Settled]:
    """A use that the user names must work, even if it never did on the baseline."""
    for use in (use for use in asked if use not in _working(pairs) and any(p.runs for p in pairs)):
        steps = [step for p in pairs for step in p.target.steps if STEPS[step.step].use == use]
        why = f": {steps[0].message}" if steps and steps[0].message else ""
        message = f"it cannot {use} on the baseline either{why}"
        hint = "Name a baseline on which it can with --baseline, or leave that use out."
        yield settled("use", use, None, unknown("use", message, hint))


def answers_by_use(
    pairs: Sequence[Pair], asked: Sequence[str], found: Sequence[Settled]
) -> dict[str, Answer]:
    """A step counts for its own use, and what concerns the whole model counts for all."""
    measured = {STEPS[step.step].use for pair in pairs for step in pair.target.steps}
    uses = {*asked, *(_working(pairs) - ({PREDICT} if TRAIN in asked else set()))} or measured
    overall = Answer.gravest(one.claim.answer for one in found)
    if not any(pair.runs for pair in pairs):
        return {use: overall for use in USES if use in uses}

    def counts(one: Settled, reason: Reason, use: str) -> bool:
        if one.claim.kind == "use":
            return one.claim.subject == use
        own = STEPS[reason.step].use if reason.step else use
        return own == use or (own, use) == (PREDICT, TRAIN)  # whoever trains it also evaluates it

    answers = {
        use: Answer.gravest(
            [Answer.SAFE, *(r.answer for one in found for r in one.reasons if counts(one, r, use))]
        )
        for use in USES
        if use in uses
    }
    # A claim that no use accounts for is held against them all.
    return answers if overall in answers.values() else dict.fromkeys(answers, overall)


def _working(pairs: Sequence[Pair]) -> set[str]:
    """The uses with a step that is not known to have failed all along."""
    return {
        STEPS[step.step].use
        for pair in pairs
        for step, change in pair.changes()
        if change not in _NEVER_WORKED
    }
