"""The one way to an answer: a model is `safe` on a release when all its claims are.

`check`, the gate, pytest, `downgrade` and each remedy come here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tfmatrix.judge import claims
from tfmatrix.judge.accuracy import accuracies, accuracy_claims
from tfmatrix.judge.claims import Pair, Settled, settled, unknown
from tfmatrix.judge.expectations import Judgement
from tfmatrix.judge.steps import Change
from tfmatrix.judge.uses import answers_by_use, use_claims
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.plan import Cell
from tfmatrix.model.records import StepRecord
from tfmatrix.results.answers import Answer, BaselineOrigin, Claim, Coverage, ModelAnswer
from tfmatrix.results.stored import CellResult
from tfmatrix.worker.formats import MAIN_SIGNATURE

_VERDICTS = {
    Change.UNRESOLVED: Verdict.UNRESOLVED,
    Change.BASELINE_UNRESOLVED: Verdict.UNRESOLVED,
    Change.FAILS_ON_BOTH: Verdict.KNOWN,
    Change.NOT_RUN: Verdict.SKIPPED,
}


@dataclass(frozen=True)
class Evidence:
    """All that was measured of one model on one release."""

    #: One for each signature, and for each release of a runtime that was asked for.
    pairs: Sequence[Pair]
    origin: BaselineOrigin
    #: The baseline is the very environment of the target, and the model is the same.
    same_environment: bool = False
    #: Why each earlier candidate for the baseline was passed over.
    passed_over: Sequence[str] = ()
    max_accuracy_drop: float | None = None
    #: The uses that the user has named.
    uses: Sequence[str] = ()

    @property
    def is_no_move(self) -> bool:
        """Whether the file or the user names the target as the baseline, and asks no more."""
        asked = any(pair.asked for pair in self.pairs)
        return self.same_environment and self.origin is BaselineOrigin.STATED and not asked


def judge_model(evidence: Evidence) -> ModelAnswer:
    found = list(_claims(evidence))
    first, (then, now) = evidence.pairs[0].target, evidence.pairs[0].versions
    coverage = _coverage(evidence.pairs, [one.claim for one in found])
    return ModelAnswer(
        model=first.case,
        release=first.reader,
        answer=Answer.gravest([one.claim.answer for one in found]),
        baseline=first.writer,
        keras=now.get("keras"),
        baseline_keras=then.get("keras"),
        python=now.get("python"),
        baseline_python=then.get("python"),
        uses=answers_by_use(evidence.pairs, evidence.uses, found),
        baseline_assumed=evidence.origin is not BaselineOrigin.STATED or None,
        no_move=evidence.is_no_move or None,
        reasons=tuple(reason for one in found for reason in one.reasons),
        claims=tuple(one.claim for one in found),
        rows=coverage.rows,
        coverage=coverage,
        accuracy=accuracies(evidence.pairs) or None,
    )


def _claims(evidence: Evidence) -> Iterator[Settled]:
    pairs = evidence.pairs
    yield _reference_claim(evidence)
    yield from use_claims(pairs, evidence.uses)
    if evidence.is_no_move:
        yield from _claims_without_a_move(pairs)
        return
    found = [one for pair in pairs for one in _pair_claims(pair)]
    yield from found
    yield from accuracy_claims(pairs, evidence.max_accuracy_drop)
    if all(one.claim.answer is Answer.SAFE for one in found) and not any(
        one.claim.kind == "output" for one in found
    ):
        reason = unknown("proves_nothing", "no output was compared", "Ignore fewer of its outputs.")
        yield settled("output", "", None, reason)


def _pair_claims(pair: Pair) -> Iterator[Settled]:
    """Optional inputs often switch training on, so made-up values can prove only `unsafe`."""
    for one in _signature_claims(pair):
        if not pair.is_optional or one.claim.answer is not Answer.UNKNOWN:
            yield one


def _signature_claims(pair: Pair) -> Iterator[Settled]:
    yield from claims.step_claims(pair)
    if pair.ignored and not pair.runs and pair.target.inputs != "given":
        return
    yield claims.signature_claim(pair)
    yield from claims.output_claims(pair)
    yield from claims.reach_claims(pair)
    yield from claims.speed_claims(pair)


def _claims_without_a_move(pairs: Sequence[Pair]) -> Iterator[Settled]:
    """Nothing can have changed, so the model need only run, and give any recorded outputs."""
    for pair in pairs:
        for one in (*claims.step_claims(pair), *claims.speed_claims(pair)):
            kinds = {reason.kind for reason in one.reasons}
            unsteady = pair.runs and kinds in ({Change.BASELINE_UNRESOLVED}, {"proves_nothing"})
            yield from [] if unsteady else [one]
        name, cell = str(pair.target.variant.get("signature", "")), pair.target.id
        essential = name == MAIN_SIGNATURE or pair.target.inputs == "given"
        if pair.runs:
            yield settled("signature", name, cell)
        elif essential or not any(other.runs for other in pairs):
            yield claims.signature_claim(pair)


def _reference_claim(evidence: Evidence) -> Settled:
    """A baseline that we chose may share the target's fault, unless it is the likely writer."""
    pairs, baseline = evidence.pairs, evidence.pairs[0].baseline.reader
    hint = "Name the release that you run now with --baseline, or give recorded outputs."
    recorded = all(pair.target.reference == "literal" for pair in pairs)
    if evidence.origin is BaselineOrigin.STATED or recorded:
        return settled("reference", baseline, None)
    if evidence.same_environment:
        reason = unknown("own_baseline", f"{baseline} was compared with itself", hint)
    elif evidence.origin is BaselineOrigin.STAND_IN:
        stand_in = f"{baseline} stood in, but may share a fault with the target"
        reason = unknown("stand_in", "; ".join([stand_in, *evidence.passed_over]), hint)
    else:
        return settled("reference", baseline, None)
    return settled("reference", baseline, None, reason)


def _coverage(pairs: Sequence[Pair], found: Sequence[Claim]) -> Coverage:
    """A signature counts once, however many runtimes ran it."""
    own = list({p.baseline.row: p for p in reversed(pairs) if not p.is_optional}.values())
    ids = {pair.target.id for pair in own}
    compared = [
        c for c in found if c.kind == "output" and c.cell in ids and c.answer is not Answer.UNKNOWN
    ]
    ran = [
        pair
        for pair in own
        if pair.runs
        and any(s.outputs or s.outcome is Outcome.OK or pair.checked for s in pair.target.steps)
    ]
    reaches = [pair.target.reach for pair in own if pair.target.reach and pair.runs]
    return Coverage(
        rows=sum(pair.target.rows or 0 for pair in ran),
        signatures=(len(ran), len(own)),
        outputs=(len(compared), sum(len(pair.output_keys) for pair in own)),
        branches=(
            sum((reach.branches or 0) - len(reach.missed) for reach in reaches),
            sum(reach.branches or 0 for reach in reaches),
        ),
        missed=tuple(dict.fromkeys(words for reach in reaches for words in reach.missed)) or None,
    )


def pending(cell: Cell, step: str, record: StepRecord) -> Judgement:
    """A step of a check has no verdict until `graded` has its baseline's to compare it with."""
    return Judgement(Verdict.UNRESOLVED, notes=record.notes)


def graded(pair: Pair) -> CellResult:
    """The target's cell, with the verdicts that its baseline and its claims give it."""
    steps = []
    for step, change in pair.changes():
        known = f"It fails on the baseline {pair.baseline.reader} too."
        verdict = _VERDICTS.get(change, Verdict.UNEXPECTED)
        if change is Change.PASSES:
            verdict = Verdict.PASS if step.outcome is Outcome.OK else Verdict.SKIPPED
        steps.append(
            replace(step, verdict=verdict, reason=known if change is Change.FAILS_ON_BOTH else None)
        )
    reasons = [reason for one in _pair_claims(pair) for reason in one.reasons if not reason.step]
    doubts = [reason for reason in reasons if reason.answer is Answer.UNKNOWN]
    verdict, notes = Verdict.first_of(step.verdict for step in steps), pair.target.notes
    if any(reason.kind == claims.SLOWER for reason in reasons):
        verdict, notes = Verdict.UNEXPECTED, (*notes, claims.SLOWER)
    if doubts:
        notes += ("not_checked", *dict.fromkeys(reason.kind for reason in doubts))
        verdict = (
            verdict if verdict in (Verdict.UNEXPECTED, Verdict.UNRESOLVED) else Verdict.SKIPPED
        )
    elif verdict is Verdict.SKIPPED and pair.checked:
        verdict = Verdict.PASS
    why = "; ".join(reason.message for reason in doubts) or None
    return replace(pair.target, steps=tuple(steps), verdict=verdict, notes=notes, not_checked=why)
