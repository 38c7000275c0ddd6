"""Gather the judge's answers for all models and releases, and put them into a sentence. Pure."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from packaging.version import Version

from tfmatrix.errors import Exit, Problem
from tfmatrix.jobs.step import TRAIN, USES, InCheck
from tfmatrix.judge.claims import SLOWER, Pair
from tfmatrix.judge.data_words import data_sentences
from tfmatrix.judge.move_words import (
    Titles,
    activities,
    blame_sentences,
    install_sentences,
    is_for,
    migration_sentences,
    names_of,
    remedy_sentences,
    safe_uses,
)
from tfmatrix.judge.steps import Change, called, passed
from tfmatrix.model.release import KERAS_LINES
from tfmatrix.results.answers import Answer, CheckAnswer, Coverage, ModelAnswer, Reason
from tfmatrix.results.stored import CellResult
from tfmatrix.runtimes.registry import line_title
from tfmatrix.steps.registry import LOADERS, STEPS
from tfmatrix.words import counted, listed
from tfmatrix.worker.messages import Compared

EXIT_CODES = {Answer.SAFE: Exit.OK, Answer.UNSAFE: Exit.SURPRISE, Answer.UNKNOWN: Exit.FAULT}
_SOURCES = {"given": "your inputs", "warm_up": "warm-up requests", "generated": "generated inputs"}
_NAME_THEM = "Repair it, or leave it aside by naming the models themselves."
_WHAT_HAPPENS = {
    Change.FAILS: "fails there",
    Change.DIFFERS: "gives other answers there",
    Change.CORRECTED: "gives other answers there, since a fault of the baseline's is fixed",
    Change.GONE: "loses a step that works on the baseline",
    Change.NO_PACKAGE: "needs a package that has no release for it",
    Change.RUNTIME_FAILS: "fails or gives other answers on the runtime that was asked for",
    Change.RECORDED_DIFFER: "misses your recorded outputs there",
    Change.RECORDED_DIFFER_ON_BOTH: "misses your recorded outputs (the baseline differs too)",
    SLOWER: "is too slow there",
}


def passed_over_answers(files: Sequence[Problem], releases: Iterable[str]) -> Iterator[ModelAnswer]:
    for release, file in itertools.product(releases, files):
        reason = Reason(
            answer=Answer.UNKNOWN,
            kind="passed_over",
            message=file.cause,
            hint=file.hint or _NAME_THEM,
        )
        yield ModelAnswer(
            model=file.where, release=release, answer=Answer.UNKNOWN, reasons=(reason,)
        )


def answer_of(models: Sequence[ModelAnswer], pairs: Sequence[Pair]) -> CheckAnswer:
    titles = Titles(models)
    parts = [*_unsafe(models, titles), *_unknown(models, titles), *blame_sentences(models, titles)]
    parts += [
        *remedy_sentences(models),
        *migration_sentences(models),
        *_safe(models, pairs, titles),
    ]
    parts += [*install_sentences(models), *data_sentences(models)]
    sentence = " ".join([*parts, *_covered(models), *_assumed(models), *_waivers(models)])
    overall = Answer.gravest(model.answer for model in models)
    return CheckAnswer(answer=overall, sentence=sentence, models=tuple(models))


def exit_code(models: Sequence[ModelAnswer]) -> Exit:
    """A waiver changes no answer. It only keeps one out of the exit code, until it expires."""
    if any(model.waiver and model.waiver.expired for model in models):
        return Exit.SURPRISE
    return EXIT_CODES[Answer.gravest(model.unexcused for model in models)]


def _unsafe(models: Sequence[ModelAnswer], titles: Titles) -> Iterator[str]:
    """One sentence for the targets on which the same things happen."""
    alike: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for title in titles.of(models):
        by_kind: dict[tuple[str, ...], dict[str, list[str]]] = {}
        for model in (m for m in models if titles[m] == title and m.answer is Answer.UNSAFE):
            by_kind.setdefault(safe_uses(model), {}).setdefault(_what_happens(model), []).append(
                model.model
            )
        for uses, found in sorted(by_kind.items()):
            parts = (
                f"{'each of ' * (len(names) > 1)}{listed(names)} {what}"
                for what, names in found.items()
            )
            alike.setdefault((uses, "; ".join(parts)), []).append(title)
    for (uses, what), targets in alike.items():
        own = [
            m
            for m in models
            if titles[m] in targets and m.answer is Answer.UNSAFE and safe_uses(m) == uses
        ]
        if not uses:
            yield f"Moving to {listed(targets, 'or')} is unsafe: {what}."
            continue
        others = [use for use in USES if any((m.uses or {}).get(use) is Answer.UNSAFE for m in own)]
        yield f"Moving to {listed(targets, 'or')} is unsafe for {activities(others)}: {what}."
        yield _only_for(uses, own)


def _what_happens(model: ModelAnswer) -> str:
    kinds = {reason.kind for reason in model.reasons}
    what = next((text for kind, text in _WHAT_HAPPENS.items() if kind in kinds), "fails there")
    both = _WHAT_HAPPENS[Change.RECORDED_DIFFER_ON_BOTH]
    if Change.RECORDED_DIFFER_ON_BOTH in kinds and what != both:
        return f"{what}, and {both}"
    in_training = all(r.step == TRAIN for r in model.reasons if r.answer is Answer.UNSAFE)
    return "learns differently there" if in_training and Change.DIFFERS in kinds else what


def _only_for(uses: Sequence[str], models: Sequence[ModelAnswer]) -> str:
    which = f"{activities(uses)} with {listed(names_of(models))}"
    steps = (STEPS[reason.step] for model in models for reason in model.reasons if reason.step)
    if any(step.line and step.check is InCheck.ON_REQUEST for step in steps):
        return f"It is safe for {which}."  # a runtime that was asked for runs under every use
    return f"It is safe for {which}. If you only {listed(uses)}, add --use {','.join(uses)}."


def _unknown(models: Sequence[ModelAnswer], titles: Titles) -> Iterator[str]:
    unknown = [model for model in models if model.answer is Answer.UNKNOWN]
    if unknown:
        which = f"on {listed(titles.of(unknown))} for {listed(names_of(unknown))}"
        yield f"The answer is unknown {which}, which could not be checked in full."
    for uses in dict.fromkeys(filter(None, map(safe_uses, unknown))):
        yield _only_for(uses, [model for model in unknown if safe_uses(model) == uses])


def _assumed(models: Sequence[ModelAnswer]) -> Iterator[str]:
    assumed = [model for model in models if model.baseline_assumed]
    baselines = sorted({model.baseline or "" for model in assumed}, key=Version)
    if assumed:
        yield (
            f"The baseline {listed(baselines, 'or')} was assumed for {listed(names_of(assumed))}; "
            f"name yours with --baseline."
        )


def _covered(models: Sequence[ModelAnswer]) -> Iterator[str]:
    """Each model counts once, on the release where least of it was compared."""
    least: dict[str, Coverage] = {}
    for model in models:
        if model.coverage and not model.no_move:
            other = least.get(model.model, model.coverage)
            least[model.model] = min(other, model.coverage, key=lambda c: (c.outputs, c.rows))
    if least:
        yield coverage_line(list(least.values()))


def coverage_line(found: Sequence[Coverage]) -> str:
    def share(key: str) -> str:
        covered, total = (sum(getattr(one, key)[i] for one in found) for i in (0, 1))
        return f"{covered} of {total} {key}"

    rows = sum(one.rows for one in found)
    parts = [f"{rows:,} row{'s' * (rows != 1)}", *map(share, ("signatures", "outputs", "branches"))]
    return f"Covered: {listed(parts)}."


def _waivers(models: Sequence[ModelAnswer]) -> Iterator[str]:
    for waiver in dict.fromkeys(model.waiver for model in models if model.waiver):
        own = [model for model in models if model.waiver == waiver]
        failing = names_of(
            m for m in own if m.answer is not Answer.SAFE and m.unexcused is Answer.SAFE
        )
        left = [model for model in own if model.unexcused is not Answer.SAFE]
        if waiver.expired:
            names = listed(names_of(own))
            yield f"The waiver for {names} expired after {waiver.until}, which fails the check."
            continue
        if failing:
            reason = waiver.reason.rstrip(".")
            yield f"A waiver lets {listed(failing)} pass until {waiver.until}: {reason}."
        if left:
            answers = listed(sorted({f"`{model.unexcused}`" for model in left}), "or")
            names = listed(names_of(left))
            yield f"The waiver for {names} does not list {answers} under `answers`."


def _safe(models: Sequence[ModelAnswer], pairs: Sequence[Pair], titles: Titles) -> Iterator[str]:
    """Only a target on which every model is safe is called so."""
    doubtful = {titles[model] for model in models if model.answer is not Answer.SAFE}
    safe = [model for model in models if titles[model] not in doubtful]
    moving = [model for model in safe if not model.no_move]
    for title in titles.of(model for model in safe if model.no_move):
        names = names_of(model for model in safe if model.no_move and titles[model] == title)
        runs = f"{listed(names)}, which run{'s' * (len(names) == 1)} there"
        if title in titles.of(moving):
            yield f"There is no move to {title} for {runs}."
        else:
            yield f"{title} is safe, since there is no move: it is the baseline of {runs}."
    if not moving:
        return
    releases, names = titles.of(moving), names_of(moving)
    there = [p for p in pairs if not p.is_optional and any(is_for(m, p.target) for m in moving)]
    checked = [pair.target for pair in there if pair.checked]
    subject = f"{names[0]} gives" if len(names) == 1 else f"all {len(names)} models give"
    oldest = f" (the oldest is {releases[0]})" if len(releases) > 1 else ""
    yield (
        f"Moving to {listed(releases, 'or')}{oldest} is safe: {subject} the expected answers "
        f"through {_loaders(checked)}, on {_inputs(checked)}."
    )
    if trained := names_of(model for model in moving if TRAIN in (model.uses or ())):
        yield f"Training {listed(trained)} gives the same loss and updates too."
    runtimes = (item for cell in checked for item in (cell.runtimes or {}).items())
    used = {item: None for item in runtimes if item[0] not in KERAS_LINES}
    if used:
        yield f"That is with {listed([f'{line_title(name)} {at}' for name, at in used])}."
    if reset := {
        c.case: None for c in checked for s in c.steps if s.converted and s.converted.needs_reset
    }:
        yield (
            f"The TFLite file of {listed([*reset])} keeps an RNN's state, and gives these answers "
            "only with `reset_all_variables()` after each call."
        )
    if devices := sorted({cell.device for cell in checked} - {"cpu"}):
        yield f"Both sides ran on the device {listed(devices)}."
    yield from _left_aside(there)


def _left_aside(pairs: Sequence[Pair]) -> Iterator[str]:
    """What a safe answer does not rest on."""
    outputs = (item for p in pairs for s in p.target.steps for item in (s.outputs or {}).items())
    if ignored := list({key: None for key, one in outputs if one.result is Compared.IGNORED}):
        yield f"It says nothing about the values of {listed(ignored)}, which you ignore."
    if others := {pair.baseline.name for pair in pairs if not pair.checked}:
        yield f"It leaves aside {counted(len(others), 'signature')} whose outputs you ignore."
    missed = (words for pair in pairs if pair.target.reach for words in pair.target.reach.missed)
    if places := list(dict.fromkeys(missed)):
        yield f"Your inputs did not reach {listed(places)}."
    changes = [(pair, step, change) for pair in pairs for step, change in pair.changes()]
    if failing := {s.step: None for _, s, change in changes if change is not Change.PASSES}:
        yield f"What never worked on the baseline was not asked for: {_steps(failing)}."


def _steps(names: Iterable[str]) -> str:
    return listed([f"the {LOADERS[name]} loader" if name in LOADERS else name for name in names])


def _loaders(cells: Sequence[CellResult]) -> str:
    """Name only the steps that matched in every cell, or else say that it varies."""
    matched = [{s.step for s in cell.steps if passed(s) and called(s)} for cell in cells]
    everywhere = set.intersection(*matched)
    names = [LOADERS[name] for name in LOADERS if name in everywhere]
    loaders = f"the {listed(names)} loader{'s' if len(names) > 1 else ''}" if names else ""
    others = [step.step for step in cells[0].steps if step.step in everywhere - {*LOADERS, TRAIN}]
    some = [title for name, title in LOADERS.items() if any(name in steps for steps in matched)]
    return listed([loaders or f"their own loaders ({', '.join(some)})", *others])


def _inputs(cells: Sequence[CellResult]) -> str:
    used = {cell.inputs for cell in cells}
    used |= {"generated" for cell in cells if cell.reach and cell.reach.generated}
    return listed([words for source, words in _SOURCES.items() if source in used])
