"""Say what a check was fed, what it was compared with, and how accurate each side is. Pure."""

from collections.abc import Iterator, Sequence

from tfmatrix.results.answers import AccuracyInfo, DataRead, ModelAnswer
from tfmatrix.words import listed

_MOST_SENTENCES = 6


def data_sentences(models: Sequence[ModelAnswer]) -> Iterator[str]:
    several = len({model.model for model in models}) > 1
    releases = len({model.release for model in models}) > 1
    others = (
        f"{m.model} was compared with {m.against} on {m.baseline}." for m in models if m.against
    )
    accuracies = (
        accuracy_words(one, f" of {m.model}" * several + f" on {m.release}" * releases)
        for m in models
        for one in m.accuracy or ()
    )
    read = (read_words(one) for model in models for one in model.data or ())
    for sentences in map(list, map(dict.fromkeys, (others, accuracies, read))):
        yield from sentences[:_MOST_SENTENCES]
        if more := sentences[_MOST_SENTENCES:]:
            yield f"The JSON has {len(more)} more of these."
    if unfed := list(dict.fromkeys(model.model for model in models if model.took_no_inputs)):
        yield f"None of your inputs fits {listed(unfed)}."


def accuracy_words(one: AccuracyInfo, whose: str = "") -> str:
    pixels = f", with pixels in {one.pixels}" if one.pixels else ""
    words = (
        f"The accuracy of '{one.output}'{whose} goes from {one.baseline:.2%} to {one.target:.2%}"
        f"{pixels}, and {one.changed:,} of {one.rows:,} predictions change."
    )
    if one.by_chance:
        return f"{words} That is no better than chance, so check the labels."
    return words if one.limit is None else f"{words} It was judged by that, and not by its values."


def read_words(one: DataRead) -> str:
    parts = [
        f"{listed(columns)} fed to '{key}'"
        for key, columns in one.fed.items()
        if columns and tuple(columns) != (key,)
    ]
    if same := [key for key, columns in one.fed.items() if tuple(columns) == (key,)]:
        parts.insert(0, f"{listed(same)} fed by name")
    parts += [f"labels from {one.labels}"] if one.labels else []
    parts += [f"{listed(one.left_out)} left out"] if one.left_out else []
    parts += [f"pixels in {listed(one.pixels)}"] if one.pixels else []
    how = "; ".join([*parts, *one.notes])
    return f"Read {one.rows:,} row{'s' * (one.rows != 1)} of {one.file}{f': {how}' if how else ''}."
