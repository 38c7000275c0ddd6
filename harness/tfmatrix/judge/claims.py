"""List what a check claims about one signature, and settle each claim from its two cells.

A claim is `unknown` unless a measurement makes it `safe` or `unsafe`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tfmatrix.jobs.step import TRAIN
from tfmatrix.judge.steps import Change, called, change_of, changed_across, passed, ran
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import REFUSED, differing
from tfmatrix.results.answers import Answer, Claim, Reason
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import LOADERS, STEPS
from tfmatrix.words import listed
from tfmatrix.worker.formats import OPTIONAL_SIGNATURE
from tfmatrix.worker.messages import Compared, is_tap_key, tap_key

SLOWER = "slower"
TIMES = {"load": "loading", "first_call": "the first call", "steady_call": "a steady call"}
_SUPPLY = "Supply inputs with --inputs FILE, with recorded outputs if you have them."
_IGNORE = "To leave it aside, write `outputs: {NAME: ignore}` in its entry of matrix.yaml."
_AGAIN = "Fix the cause that is named, and run the check again."
_ALLOW = (
    "If you trust the model with it, add --allow PATH for a file or folder, or --allow-network."
)
#: The changes that leave a claim unknown, and what would settle each.
_CHANGES = {
    Change.UNRESOLVED: _AGAIN,
    Change.BASELINE_UNRESOLVED: "Name a baseline that can run this step with --baseline.",
    Change.FAILS_ON_BOTH: "Change the model so that the step works, or do not ask for the step.",
    Change.NOT_RUN: "Ask for it on a release and a machine that can run it, or leave it out.",
}
UNSAFE_CHANGES = frozenset(Change) - {*_CHANGES, Change.PASSES}
_NOT_TRAINING = "If you do not train it, add --use predict."
#: For each result that shows nothing: the kind of reason, its words, and what would settle it.
_UNPROVEN = {
    Compared.RANDOM: (
        "random",
        "is random in a way that could hide a fault, so its distribution proves nothing",
        f"Export it with `training=False`, or with a seed. {_IGNORE}",
    ),
    Compared.CONSTANT: (
        "proves_nothing",
        "is the same for every input that was tried",
        f"{_SUPPLY} {_IGNORE}",
    ),
    Compared.EMPTY: (
        "proves_nothing",
        "is empty for every input that was tried",
        f"{_SUPPLY} {_IGNORE}",
    ),
    Compared.ALL_NAN: (
        "proves_nothing",
        "is all NaN for every input that was tried",
        f"{_SUPPLY} {_IGNORE}",
    ),
    Compared.NOISY: (
        "noisy",
        "has changed, but rounding alone moves it so far that a fault would look the same",
        "Give --inputs that move it further, or --labels with --max-accuracy-drop.",
    ),
    Compared.NO_REFERENCE: (
        "proves_nothing",
        "has no reference",
        "Record it in your file of inputs.",
    ),
    Compared.UNMEASURED_TIE: (
        "unmeasured_tie",
        "has another index in a last place, and nothing shows whether the two tie",
        "Give the scores of all the candidates as an output, and name that in `ranked_by`.",
    ),
}


@dataclass(frozen=True)
class Pair:
    """One signature, as measured on the baseline and on a target release."""

    baseline: CellResult
    target: CellResult
    #: The steps that the user named, or that run on a runtime which they named.
    asked: frozenset[str] = frozenset()
    max_slowdown: float | None = None
    #: The user has set every output of the signature aside.
    ignored: bool = False
    #: On the baseline and on the target, the releases of TensorFlow, Keras, numpy and Python.
    versions: tuple[Mapping[str, str], Mapping[str, str]] = ({}, {})

    def changes(self) -> Iterator[tuple[StepResult, Change]]:
        named = self.target.asked
        for after in self.target.steps:
            before, runtime = self.before(after), STEPS[after.step].line
            on_a_runtime = runtime is not None and runtime.name in named
            yield after, change_of(before, after, after.step in self.asked, on_a_runtime)

    def before(self, step: StepResult) -> StepResult:
        """The baseline's same step. Another model may lack it, and then its best loader counts."""
        loaders = sorted(_loaders(self.baseline), key=lambda one: (not passed(one), not ran(one)))
        return self.baseline.step(step.step) or loaders[0]

    @property
    def is_optional(self) -> bool:
        """Whether it feeds placeholders that have defaults, with values that we made up."""
        name = self.target.variant.get("signature")
        return name == OPTIONAL_SIGNATURE and self.target.inputs != "given"

    @property
    def runs(self) -> bool:
        """Whether the baseline made every call through some loader."""
        return any(map(called, _loaders(self.baseline)))

    @property
    def checked(self) -> bool:
        """Whether the target made them too, and gave no other answer."""
        return self.runs and any(called(s) and passed(s) for s in _loaders(self.target))

    @property
    def output_keys(self) -> list[str]:
        found = (
            item
            for s in self.baseline.steps
            if s.step != TRAIN
            for item in (s.outputs or {}).items()
        )
        return sorted(
            {k for k, o in found if o.result is not Compared.IGNORED and not is_tap_key(k)}
        )


@dataclass(frozen=True)
class Settled:
    """A claim, and the reasons for its answer if that is not `safe`."""

    claim: Claim
    reasons: tuple[Reason, ...] = ()


def settled(kind: str, subject: str, cell: str | None, *reasons: Reason) -> Settled:
    """A claim that was measured. It is `safe` only if there is no reason against it."""
    answer = Answer.gravest([Answer.SAFE, *(reason.answer for reason in reasons)])
    return Settled(Claim(kind=kind, subject=subject, cell=cell, answer=answer), reasons)


def unknown(
    kind: str, message: str, hint: str, cell: str | None = None, step: str | None = None
) -> Reason:
    return Reason(
        answer=Answer.UNKNOWN, kind=kind, message=message, cell=cell, step=step, hint=hint
    )


def step_claims(pair: Pair) -> Iterator[Settled]:
    """Each step has passed. A default loader that never worked for the model was not asked for."""
    cell = pair.target.id
    for step, change in pair.changes():
        if step.step not in pair.asked and change in (Change.FAILS_ON_BOTH, Change.NOT_RUN):
            continue
        reasons = [] if change is Change.PASSES else [_step_reason(pair, step, change)]
        if step.step == TRAIN and change is Change.PASSES and step.outcome is not Outcome.OK:
            reasons = [unknown("proves_nothing", step.message or "", _NOT_TRAINING, cell, TRAIN)]
        yield settled("step", step.step, cell, *reasons)
    for name in sorted(pair.asked - {step.step for step in pair.target.steps}) if pair.runs else ():
        yield settled(
            "step", name, cell, unknown(Change.NOT_RUN, f"{name} was not run", _AGAIN, cell)
        )
    if both := _recorded(pair.baseline) & _recorded(pair.target):
        kind, said = Change.RECORDED_DIFFER_ON_BOTH, {change for _, change in pair.changes()}
        message = f"the baseline differs too from the recorded {', '.join(sorted(both))}"
        reason = Reason(answer=Answer.UNSAFE, kind=kind, message=message, cell=cell)
        yield from [] if kind in said else [settled("inputs", "recorded outputs", cell, reason)]


def _step_reason(pair: Pair, step: StepResult, change: Change) -> Reason:
    message, before = step.message or str(step.outcome), pair.before(step)
    if change is Change.DIFFERS and (across := changed_across(step)):
        other = f"it is wrong on the baseline {pair.baseline.reader} too, but in another way"
        message = f"{other}: {'; '.join(across)}"
    elif change is Change.CORRECTED:
        message = f"it is right now, but was wrong on {pair.baseline.reader}: {before.message}"
    elif change is Change.BASELINE_UNRESOLVED:
        message += f" (the baseline gives nothing to compare it with: {before.outcome})"
    answer = Answer.UNKNOWN if change in _CHANGES else Answer.UNSAFE
    hint = _ALLOW if REFUSED in (step.notes or ()) else _CHANGES.get(change)
    if step.step == TRAIN and hint and hint != _ALLOW:
        hint = f"{hint} {_NOT_TRAINING}"
    fields = {"cell": pair.target.id, "step": step.step, "hint": hint}
    return Reason(answer=answer, kind=change, message=message, **fields)


def signature_claim(pair: Pair) -> Settled:
    """The signature's calls, and so each file of inputs that is meant for it, ran on both sides."""
    name, cell = str(pair.target.variant.get("signature", "")), pair.target.id
    reason = why_unchecked(pair)
    if reason is None and not pair.checked:
        if any(change in UNSAFE_CHANGES for _, change in pair.changes()):
            return Settled(Claim(kind="signature", subject=name, cell=cell, answer=Answer.UNSAFE))
        reason = unknown(
            "not_compared", f"no loader ran it to the end on {pair.target.reader}", _AGAIN, cell
        )
    return settled("signature", name, cell, *filter(None, [reason]))


def why_unchecked(pair: Pair) -> Reason | None:
    """Why the baseline gives nothing to compare a signature with, if it does not."""
    loaders, baseline = _loaders(pair.baseline), f"the baseline {pair.baseline.reader}"
    loaded = [s for s in loaders if ran(s) or (s.outcome.failed and s.phase in ("call", "compare"))]
    said, cell = (loaded or loaders)[0].message, pair.target.id
    for step in (step for step in loaders if "unfit_call" in (step.notes or ())):
        if pair.target.inputs == "given":
            hint = "Correct those inputs, or check this model in a command of its own."
            return unknown("unfit_inputs", f"your inputs do not fit it: {step.message}", hint, cell)
    for step in (step for step in loaders if REFUSED in (step.notes or ())):
        return unknown(REFUSED, step.message or "", _ALLOW, cell)
    if not any(step.outcome.measured or ran(step) for step in loaders):
        hint = "Fix the cause that is named, or name another baseline with --baseline."
        return unknown("no_baseline", f"{baseline} could not be used: {said}", hint, cell)
    if not loaded:
        hint = "If another release runs it, name that one with --baseline."
        return unknown("does_not_load", f"it does not load on {baseline}: {said}", hint, cell)
    if "signature" not in pair.target.variant:
        hint = "Export it as a SavedModel with `signatures=` to make it callable."
        return unknown("no_signature", "it has no signature to call", hint, cell)
    if not pair.runs:
        said = (pair.target.reach and pair.target.reach.refusal) or said
        if pair.target.inputs == "given":
            hint = "Correct those inputs, or name a baseline that runs them with --baseline."
            return unknown("no_inputs", f"your inputs do not run on {baseline}: {said}", hint, cell)
        return unknown(
            "no_inputs", f"no input that was tried runs on {baseline}: {said}", _SUPPLY, cell
        )
    wrong = [o for step in loaders for o in differing(step.outputs).values()]
    if not any(map(passed, loaders)) and not all(output.stated for output in wrong):
        said = next(step.message for step in loaders if called(step))
        return unknown(
            "unstable", f"its answers differ from run to run on {baseline}: {said}", _IGNORE, cell
        )
    return None


def output_claims(pair: Pair) -> Iterator[Settled]:
    """Each output could have differed, and matches through a loader and each step asked for."""
    cell = pair.target.id
    passing = [
        step for step in pair.target.steps if passed(step) and called(step) and step.step != TRAIN
    ]
    loaders = [step for step in passing if step.step in LOADERS]
    groups = [loaders, *([step] for step in passing if step.step in pair.asked)]
    for key in pair.output_keys:
        changes = ((step, change) for step, change in pair.changes() if step.step != TRAIN)
        differs = any(key in differing(s.outputs) for s, c in changes if c not in _CHANGES)
        lacking = [group[0] for group in groups if group and not any(_shows(s, key) for s in group)]
        found = settled(
            "output", key, cell, *(_unproven(s, key, cell) for s in lacking[:1] if loaders)
        )
        if differs or not loaders:  # a step's claim, or the signature's, has the reason
            answer = Answer.UNSAFE if differs else Answer.UNKNOWN
            found = Settled(found.claim.model_copy(update={"answer": answer}), found.reasons)
        yield found


def _shows(step: StepResult, key: str) -> bool:
    results = {name: output.result for name, output in (step.outputs or {}).items()}
    stands_in = results.get(key) is Compared.CONSTANT and results.get(tap_key(key))
    return Compared.MATCHES in (results.get(key), stands_in) and not _accepts_zero(step, key)


def _accepts_zero(step: StepResult, key: str) -> bool:
    """A tolerance is relative, so from 1 on an output of zeros matches every reference."""
    output = (step.outputs or {}).get(key)
    by_accuracy = output and output.accuracy and output.accuracy.limit is not None
    return bool(output and output.tolerance and output.tolerance >= 1 and not by_accuracy)


def _unproven(step: StepResult, key: str, cell: str) -> Reason:
    output = (step.outputs or {}).get(key)
    if _accepts_zero(step, key):
        words = f"the output '{key}' has a tolerance of 1 or more, under which zeros would match"
        return unknown("proves_nothing", words, "A tolerance is a fraction: 0.05 is 5%.", cell)
    kind, words, hint = _UNPROVEN.get(
        output.result if output else Compared.NO_REFERENCE, _UNPROVEN[Compared.NO_REFERENCE]
    )
    return unknown(kind, f"the output '{key}' {words}", hint, cell)


def reach_claims(pair: Pair) -> Iterator[Settled]:
    """The warm-up requests ran, and each branch was taken unless the user gave the inputs."""
    reach, cell = pair.target.reach, pair.target.id
    if not pair.runs:
        return
    if reach is None or reach.branches is None:
        why = (reach and reach.refusal) or "it was not measured"
        reason = unknown(
            "not_explored", f"nothing shows how far its inputs reach: {why}", _AGAIN, cell
        )
        yield settled("branches", "", cell, reason)
        return
    if reach.branches and pair.target.inputs != "given":
        hint = (
            "Supply your own inputs with --inputs FILE, which then decide the branches that count."
        )
        missed = unknown(
            "branch_not_taken", f"no generated input reached {listed(reach.missed)}", hint, cell
        )
        yield settled("branches", "", cell, *([missed] if reach.missed else []))
    if reach.warm_up_error:
        hint = "TF Serving refuses such a model. Write its warm-up requests again, or remove them."
        reason = unknown("warm_up", reach.warm_up_error, hint, cell)
        yield settled("inputs", "warm-up requests", cell, reason)


def speed_claims(pair: Pair) -> Iterator[Settled]:
    """A time counts as too slow only if its whole spread lies above the limit."""
    limit, timings, cell = pair.max_slowdown, pair.target.timings, pair.target.id
    if limit is None or not pair.checked:
        return
    hint = "Fix the cause that is named, or leave --max-slowdown out."
    reasons = [] if timings else [unknown("not_timed", "it was not timed", hint, cell)]
    for measured in timings:
        if not measured.ratios:
            reasons.append(unknown("not_timed", measured.message or "it was not timed", hint, cell))
        where = "" if measured is pair.target.perf else f" under {measured.step}"
        for key, words in TIMES.items() if measured.ratios else ():
            if (found := measured.ratios[key]).low > limit:
                ratio = f"{found.ratio:.2f} times as long ({found.low:.2f} to {found.high:.2f})"
                text = f"{words}{where} takes {ratio}, and the limit is {limit:g}"
                reasons.append(Reason(answer=Answer.UNSAFE, kind=SLOWER, message=text, cell=cell))
    yield settled("speed", "", cell, *reasons)


def _loaders(cell: CellResult) -> Sequence[StepResult]:
    return [step for step in cell.steps if step.step in LOADERS]


def _recorded(cell: CellResult) -> set[str]:
    return {k for s in cell.steps for k, out in differing(s.outputs).items() if out.stated}
