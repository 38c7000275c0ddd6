"""Put into words what moves in an upgrade, whose change is at fault, and what helps. Pure."""

from collections.abc import Iterable, Iterator, Sequence

from packaging.version import Version

from tfmatrix.jobs.step import PREDICT, SERVE, TRAIN
from tfmatrix.model.release import KERAS
from tfmatrix.results.answers import Answer, Culprit, ModelAnswer, Remedy
from tfmatrix.results.stored import CellResult
from tfmatrix.words import listed

_ACTIVITIES = {SERVE: "serving", PREDICT: "predicting", TRAIN: "training"}
_PACKAGES = {"tensorflow": "TensorFlow", "keras": "Keras", "numpy": "numpy", "python": "Python"}


class Titles:
    """Names each answer's target: its release, with its Keras 3 where a model runs on that."""

    def __init__(self, models: Sequence[ModelAnswer]) -> None:
        self._titles: dict[tuple[str, str | None], str] = {}
        for release in sorted({model.release for model in models}, key=Version):
            own = [model for model in models if model.release == release]
            is_split = len(own) > len(names_of(own))  # each model has an answer for each Keras
            users = [m for m in own if is_split or (m.uses or {}).keys() - {SERVE}]
            kerases = sorted(
                {k for m in users if (k := m.keras or "").startswith("3.")}, key=Version
            )
            for keras in sorted({m.keras for m in own}, key=lambda one: Version(one or "0")):
                named = [keras] if is_split and keras in kerases else kerases
                self._titles[release, keras] = release + f" (Keras {listed(named, 'or')})" * bool(
                    named
                )

    def __getitem__(self, model: ModelAnswer) -> str:
        return self._titles[model.release, model.keras]

    def of(self, models: Iterable[ModelAnswer]) -> list[str]:
        own = {self[model] for model in models}
        return [title for title in dict.fromkeys(self._titles.values()) if title in own]


def is_for(model: ModelAnswer, cell: CellResult) -> bool:
    """Whether a cell is one of those that an answer rests on."""
    keras = cell.asked.get(KERAS.name, model.keras)
    return (cell.case, cell.reader, keras) == (model.model, model.release, model.keras)


def names_of(models: Iterable[ModelAnswer]) -> list[str]:
    return list(dict.fromkeys(model.model for model in models))


def safe_uses(found: ModelAnswer | Remedy) -> tuple[str, ...]:
    return tuple(use for use, answer in (found.uses or {}).items() if answer is Answer.SAFE)


def activities(uses: Iterable[str]) -> str:
    return listed([_ACTIVITIES.get(use, use) for use in uses])


def blame_words(culprit: Culprit) -> str:
    """What follows "The cause is"."""
    words = f"{_PACKAGES.get(culprit.package, culprit.package)} {culprit.release}"
    if culprit.others:
        others = listed([_PACKAGES.get(name, name) for name in culprit.others], "or")
        return f"{words}, unless it is {others}, which could not be moved apart from it"
    if culprit.package == "tensorflow":
        return "TensorFlow itself"
    return f"{words} ({culprit.good} is right)" if culprit.good else words


def blame_sentences(models: Sequence[ModelAnswer], titles: Titles) -> Iterator[str]:
    groups: dict[str, list[ModelAnswer]] = {}
    for model in (model for model in models if model.blame):
        causes = dict.fromkeys(map(blame_words, model.blame or ()))
        groups.setdefault(" and ".join(causes), []).append(model)
    unsafe = [model for model in models if model.answer is Answer.UNSAFE]
    named = [model for model in models if model.answer is not Answer.SAFE]
    for words, group in groups.items():
        where = f" on {listed(titles.of(group))}" * (len(titles.of(unsafe)) > 1)
        which = f" for {listed(names_of(group))}{where}" * (len(group) < len(named))
        yield f"The cause{which} is {words}."


def remedies_of(models: Iterable[ModelAnswer]) -> list[tuple[ModelAnswer, Remedy]]:
    """The cheapest come first."""
    found = ((m, remedy) for m in models for remedy in m.remedies or [m.remedy] if remedy)
    return sorted(found, key=lambda pair: pair[1].cost)


def remedy_result(remedy: Remedy) -> str:
    if remedy.answer is Answer.SAFE:
        return "safe"
    return (
        f"safe for {activities(uses)}" if (uses := safe_uses(remedy)) else f"still {remedy.answer}"
    )


def remedy_sentences(models: Sequence[ModelAnswer]) -> Iterator[str]:
    groups: dict[tuple[str, Answer, tuple[str, ...]], list[ModelAnswer]] = {}
    for model, remedy in remedies_of(models):
        gained = () if remedy.answer is Answer.SAFE else safe_uses(remedy)
        key = remedy.title, remedy.answer, () if gained == safe_uses(model) else gained
        groups.setdefault(key, []).append(model)
    for (title, answer, uses), group in groups.items():
        releases = sorted({model.release for model in group}, key=Version)
        which = f"{listed(names_of(group))} on {listed(releases)}"
        if uses:
            result = f"{activities(uses)} {'are' if uses[1:] else 'is'} safe"
        else:
            result = f"the answer is {'still ' * (answer is not Answer.SAFE)}{answer}"
        yield f"With {title}, {result} for {which}."


def migration_sentences(models: Sequence[ModelAnswer]) -> Iterator[str]:
    groups: dict[tuple[str, ...], list[ModelAnswer]] = {}
    for model, offer in ((one, one.migration) for one in models if one.migration):
        groups.setdefault(offer.uses, []).append(model)
    for uses, group in groups.items():
        result = f"{activities(uses)} {'are' if uses[1:] else 'is'} safe"
        yield f"After `tfmatrix migrate`, {result} for {listed(names_of(group))}."


def install_sentences(models: Sequence[ModelAnswer]) -> Iterator[str]:
    """What the user must know of the two environments, beyond their releases."""
    said: dict[str, None] = {}
    for model in models:
        if model.needed_pins:
            pins = listed(model.needed_pins)
            how = "So it was checked with" + (" that" if model.as_of else " its own lock")
            said[f"Installed today, {model.release} needs {pins} to start. {how}."] = None
        if model.baseline_python and model.python not in (None, model.baseline_python):
            then, now = f"Python {model.baseline_python}", f"Python {model.python}"
            said[f"{model.baseline} ran on {then}, and {model.release} on {now}."] = None
        then_keras = model.baseline_keras or ""
        if (
            then_keras.startswith("3.")
            and (model.uses or {}).keys() - {SERVE}
            and not model.no_move
        ):
            said[f"The baseline {model.baseline} had Keras {then_keras}."] = None
    yield from said
