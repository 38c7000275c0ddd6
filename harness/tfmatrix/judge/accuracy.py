"""Gather what the labelled rows showed, and claim that the accuracy was measured if it must be."""

from collections.abc import Iterator, Sequence

from tfmatrix.judge.claims import Pair, Settled, settled, unknown
from tfmatrix.results.answers import AccuracyInfo, Answer, Claim
from tfmatrix.worker.messages import is_tap_key


def accuracies(pairs: Sequence[Pair]) -> tuple[AccuracyInfo, ...]:
    """Each output through its worst step. Those that only guess are left out, unless all do."""
    found: dict[tuple[str, str], AccuracyInfo] = {}
    for pair in pairs:
        name = str(pair.target.variant.get("signature", ""))
        for key, output in (item for s in pair.target.steps for item in (s.outputs or {}).items()):
            if (one := output.accuracy) and not is_tap_key(key):
                info = AccuracyInfo(
                    signature=name,
                    output=key,
                    rows=one.rows,
                    baseline=one.baseline / one.rows,
                    target=one.target / one.rows,
                    changed=one.changed,
                    by_chance=one.by_chance or None,
                    pixels=one.pixels,
                    limit=one.limit,
                )
                others = filter(None, [info, found.get((name, key))])
                found[name, key] = min(others, key=lambda one: (one.target, -one.changed))
    meant = tuple(one for one in found.values() if not one.by_chance)
    return meant or tuple(sorted(found.values(), key=lambda one: -one.baseline)[:1])


def accuracy_claims(pairs: Sequence[Pair], limit: float | None) -> Iterator[Settled]:
    """An output that was judged by its accuracy has the reason for any drop."""
    if limit is None or not any(pair.runs for pair in pairs):
        return
    found = accuracies(pairs)
    if judged := [one for one in found if one.limit is not None]:
        dropped = any(one.baseline - one.target > limit + 1e-9 for one in judged)
        answer = Answer.UNSAFE if dropped else Answer.SAFE
        yield Settled(Claim(kind="accuracy", subject="", answer=answer))
        return
    why = "the baseline does no better than chance" if found else "no output classifies the rows"
    hint = "Give more rows, with labels that are numbered as the model's classes are."
    yield settled("accuracy", "", None, unknown("no_accuracy", f"by your labels, {why}", hint))
