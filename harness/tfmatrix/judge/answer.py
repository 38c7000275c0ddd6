"""Gather the judge's answers for all models and releases, and put them into a sentence. Pure."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from packaging.version import Version

from tfmatrix.errors import Exit, Problem
from tfmatrix.judge.steps import SLOWER, Change, Pair, gravest, judge_model
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.results.stored import Answer, CellResult, CheckAnswer, Matrix, ModelAnswer, Reason
from tfmatrix.steps.registry import LOADERS
from tfmatrix.words import counted, listed
from tfmatrix.worker.messages import Compared
from tfmatrix.worker.subjects import RUNTIMES

_SOURCES = {"given": "your inputs", "warm_up": "warm-up requests", "generated": "generated inputs"}
_WHAT_HAPPENS = {
    Change.FAILS: "fails there",
    Change.DIFFERS: "gives other answers there",
    Change.GONE: "loses a step that works on the baseline",
    Change.NO_PACKAGE: "needs a package that has no release for it",
    Change.RECORDED_DIFFER: "misses your recorded outputs there",
    Change.RECORDED_DIFFER_ON_BOTH: "misses your recorded outputs (the baseline differs too)",
    SLOWER: "is too slow there",
}


def answers_for(pairs: Sequence[Pair]) -> dict[tuple[str, str], ModelAnswer]:
    """The answer for each model and release."""
    groups: dict[tuple[str, str], list[Pair]] = {}
    for pair in pairs:
        groups.setdefault((pair.target.case, pair.target.reader), []).append(pair)
    return {key: judge_model(group) for key, group in groups.items()}


def passed_over_answers(files: Sequence[Problem], releases: Iterable[str]) -> Iterator[ModelAnswer]:
    for release, file in itertools.product(releases, files):
        reason = Reason(
            answer=Answer.UNKNOWN, kind="passed_over", message=file.cause, hint=file.hint
        )
        yield ModelAnswer(
            model=file.where, release=release, answer=Answer.UNKNOWN, reasons=(reason,)
        )


def answer_of(models: Sequence[ModelAnswer], pairs: Sequence[Pair]) -> CheckAnswer:
    parts = [*_unsafe(models), *_unknown(models), *_remedies(models), *_safe(models, pairs)]
    sentence = " ".join([*parts, *_assumed(models), *_waivers(models)])
    overall = gravest([model.answer for model in models]) if models else Answer.UNKNOWN
    return CheckAnswer(answer=overall, sentence=sentence, models=tuple(models))


def exit_code(models: Sequence[ModelAnswer]) -> Exit:
    """A waiver changes no answer. It only keeps one out of the exit code, until it expires."""
    if any(model.waiver and model.waiver.expired for model in models):
        return Exit.SURPRISE
    codes = {Answer.SAFE: Exit.OK, Answer.UNSAFE: Exit.SURPRISE, Answer.UNKNOWN: Exit.FAULT}
    answers = [model.answer for model in models if not model.waived]
    return codes[gravest(answers)] if models else Exit.FAULT


def stored_answer(matrix: Matrix) -> CheckAnswer | None:
    """The first release stored no answer and could miss a wrong one, so it never gives safe."""
    if matrix.check or not matrix.is_check:
        return matrix.check
    bad = {(c.case, c.reader) for c in matrix.cells if c.verdict is Verdict.UNEXPECTED}
    models = [
        ModelAnswer(
            model=name,
            release=release,
            answer=Answer.UNSAFE if (name, release) in bad else Answer.UNKNOWN,
        )
        for name, release in dict.fromkeys((cell.case, cell.reader) for cell in matrix.cells)
    ]
    again = "An earlier tfmatrix stored these results, so run `check` again for a full answer."
    return CheckAnswer(
        answer=gravest([model.answer for model in models]),
        sentence=" ".join([*_unsafe(models), again]),
        models=tuple(models),
    )


def _releases(models: Iterable[ModelAnswer]) -> list[str]:
    return sorted({model.release for model in models}, key=Version)


def _names(models: Iterable[ModelAnswer]) -> list[str]:
    return list(dict.fromkeys(model.model for model in models))


def _unsafe(models: Sequence[ModelAnswer]) -> Iterator[str]:
    """One sentence for the releases on which the same things happen."""
    alike: dict[str, list[str]] = {}
    for release in _releases(models):
        by_kind: dict[str, list[str]] = {}
        for model in (m for m in models if m.release == release and m.answer is Answer.UNSAFE):
            kinds = {reason.kind for reason in model.reasons}
            what = next(
                (text for kind, text in _WHAT_HAPPENS.items() if kind in kinds), "fails there"
            )
            both = _WHAT_HAPPENS[Change.RECORDED_DIFFER_ON_BOTH]
            if Change.RECORDED_DIFFER_ON_BOTH in kinds and what != both:
                what += f", and {both}"
            by_kind.setdefault(what, []).append(model.model)
        parts = [
            f"{'each of ' if len(names) > 1 else ''}{listed(names)} {what}"
            for what, names in by_kind.items()
        ]
        if parts:
            alike.setdefault("; ".join(parts), []).append(release)
    for what, releases in alike.items():
        yield f"Moving to {listed(releases, 'or')} is unsafe: {what}."


def _unknown(models: Sequence[ModelAnswer]) -> Iterator[str]:
    unknown = [model for model in models if model.answer is Answer.UNKNOWN]
    if unknown:
        names = _names(unknown)
        yield (
            f"The answer is unknown on {listed(_releases(unknown))} for {listed(names)}, "
            f"which could not be checked in full."
        )


def _remedies(models: Sequence[ModelAnswer]) -> Iterator[str]:
    groups: dict[tuple[Answer, str], list[ModelAnswer]] = {}
    for model in models:
        if model.remedy:
            groups.setdefault((model.remedy.answer, listed(model.remedy.imports)), []).append(model)
    for (answer, remedy), group in groups.items():
        still = "" if answer is Answer.SAFE else "still "
        which = f"{listed(_names(group))} on {listed(_releases(group))}"
        yield f"With {remedy}, the answer is {still}{answer} for {which}."


def _assumed(models: Sequence[ModelAnswer]) -> Iterator[str]:
    assumed = [model for model in models if model.baseline_assumed]
    baselines = sorted({model.baseline or "" for model in assumed}, key=Version)
    if assumed:
        yield (
            f"Nothing says which TensorFlow wrote {listed(_names(assumed))}, so the baseline "
            f"{listed(baselines, 'or')} was assumed; name yours with --baseline."
        )


def _waivers(models: Sequence[ModelAnswer]) -> Iterator[str]:
    for waiver in dict.fromkeys(model.waiver for model in models if model.waiver):
        own = [model for model in models if model.waiver == waiver]
        failing = _names(model for model in own if model.answer is not Answer.SAFE)
        if waiver.expired:
            names = listed(_names(own))
            yield f"The waiver for {names} expired after {waiver.until}, which fails the check."
        elif failing:
            reason = waiver.reason.rstrip(".")
            yield f"A waiver lets {listed(failing)} pass until {waiver.until}: {reason}."


def _safe(models: Sequence[ModelAnswer], pairs: Sequence[Pair]) -> Iterator[str]:
    """Only a release on which every model is safe is called so."""
    doubtful = {model.release for model in models if model.answer is not Answer.SAFE}
    releases = [release for release in _releases(models) if release not in doubtful]
    if not releases:
        return
    there = [pair for pair in pairs if pair.target.reader in releases]
    names = _names(model for model in models if model.release in releases)
    checked = [pair.target for pair in there if pair.checked]
    subject = f"{names[0]} gives" if len(names) == 1 else f"all {len(names)} models give"
    oldest = f" (the oldest is {releases[0]})" if len(releases) > 1 else ""
    yield (
        f"Moving to {listed(releases, 'or')}{oldest} is safe: {subject} the expected answers "
        f"through {_loaders(checked)}, on {_inputs(checked)}."
    )
    used = {item: None for cell in checked for item in (cell.runtimes or {}).items()}
    if used:
        yield f"That is with {listed([f'{RUNTIMES[name].title} {at}' for name, at in used])}."
    if others := {pair.target.name for pair in there if not pair.checked}:
        yield f"This leaves aside {counted(len(others), 'signature')} that could not be checked."
    unproven = {
        key: None
        for cell in checked
        for step in cell.steps
        for key, output in (step.outputs or {}).items()
        if output.result not in (Compared.MATCHES, Compared.DIFFERS)
    }
    if unproven:
        yield f"It says nothing about the values of {listed(list(unproven))}."
    failing = {
        s.step: None
        for pair in there
        for s, change in pair.changes()
        if change is Change.FAILS_ON_BOTH
    }
    if failing:
        steps = [f"the {LOADERS[s]} loader" if s in LOADERS else s for s in failing]
        yield f"What fails on the baseline too still fails: {listed(steps)}."


def _loaders(cells: Sequence[CellResult]) -> str:
    """Name only the steps that matched in every cell, or else say that it varies."""
    matched = [{step.step for step in cell.steps if step.outcome is Outcome.OK} for cell in cells]
    everywhere = set.intersection(*matched)
    names = [LOADERS[name] for name in LOADERS if name in everywhere]
    loaders = f"the {listed(names)} loader{'s' if len(names) > 1 else ''}" if names else ""
    others = [step.step for step in cells[0].steps if step.step in everywhere - {*LOADERS}]
    some = [title for name, title in LOADERS.items() if any(name in steps for steps in matched)]
    return listed([loaders or f"their own loaders ({', '.join(some)})", *others])


def _inputs(cells: Sequence[CellResult]) -> str:
    calls = dict.fromkeys(_SOURCES, 0)
    for cell in {cell.name: cell for cell in cells}.values():
        calls[cell.inputs or "generated"] += cell.calls or 0
    return listed([f"{counted(n, 'call')} with {_SOURCES[s]}" for s, n in calls.items() if n])
