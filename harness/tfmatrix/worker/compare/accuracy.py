"""Count how many labelled rows an output classifies rightly, on each side."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from typing import Any, Hashable, Iterator, Tuple

import numpy as np

from ..data.calls import LABELS, Call
from ..data.tensors import Tensor, Value
from ..messages import Accuracy

#: A label, the reference's prediction and the candidate's.
_Outcome = Tuple[Any, Any, Any]
#: The baseline must be so many standard errors better than guessing.
_BEYOND_CHANCE = 3


class Predictions:
    """The predictions of one output, over all the calls that have labels."""

    def __init__(self, quantized: bool) -> None:
        self._quantized, self._are_logits = quantized, False
        #: By the range of pixels, and by whether a lone score was read as a logit.
        self._seen: dict[tuple[str, bool], Counter[_Outcome]] = defaultdict(Counter)

    def add(self, call: Call, got: Value, reference: Value) -> None:
        labels = call.labels.get(LABELS)
        if not (isinstance(labels, Tensor) and isinstance(got, Tensor)):
            return
        assert isinstance(reference, Tensor)
        count, shape = len(labels.array), reference.array.shape
        filled = bool(call.rows and shape and shape[0] > count)
        if not (shape[:1] == (count,) or filled) or sum(size > 1 for size in shape[1:]) > 1:
            return
        if reference.array.size and reference.array.dtype.kind != "c":
            before, after = (one.array[:count].reshape(count, -1) for one in (reference, got))
            if before.dtype.kind == "f":
                with np.errstate(invalid="ignore"):
                    self._are_logits |= bool(((before < 0) | (before > 1)).any())
            for logits in (False, True):
                classes = (self._classes(one, logits).tolist() for one in (before, after))
                self._seen[call.pixels, logits].update(zip(labels.array.tolist(), *classes))

    def _classes(self, table: Any, logits: bool) -> Any:
        """Scores give their largest, a lone score a yes or a no, and a ranking its first place."""
        is_float = table.dtype.kind == "f"
        if not (is_float or (self._quantized and table.dtype.kind in "iu" and table.itemsize < 4)):
            return table[:, 0]
        if table.shape[1] > 1:
            classes = table.argmax(1)
        elif is_float:
            with np.errstate(invalid="ignore"):
                classes = table[:, 0] > (0 if logits else 0.5)
        else:
            classes = table[:, 0] > (np.iinfo(table.dtype).min + np.iinfo(table.dtype).max) / 2
        return np.where(np.isnan(table).any(1), -1, classes)

    def accuracy(self) -> Accuracy | None:
        """Among the ways to number the classes and to scale the pixels, the baseline's best."""
        seen = {key[0]: one for key, one in self._seen.items() if key[1] == self._are_logits}
        ranges = [pixels for pixels in seen if pixels] or list(seen)
        found = [
            _accuracy(outcomes, classes, pixels if len(ranges) > 1 else None)
            for pixels in ranges
            for outcomes in [seen[pixels] + seen[""] if pixels and "" in seen else seen[pixels]]
            for classes in _numberings(outcomes)
        ]
        return max(found, key=lambda one: one.baseline, default=None)


def _numberings(outcomes: Counter[_Outcome]) -> Iterator[dict[Any, Hashable]]:
    """A label is the prediction itself, or its place in sorted order, as Keras numbers folders."""
    labels = {label for label, _, _ in outcomes}
    yield {label: label for label in labels}
    yield {label: place for place, label in enumerate(sorted(labels))}
    if all(re.fullmatch(rb"-?[0-9]{1,18}", label) for label in labels):
        yield {label: int(label) for label in labels}
        yield {label: place for place, label in enumerate(sorted(labels, key=int))}
        return
    # Where some classes have no rows, the others keep their order, but not their places.
    pairs: Counter[tuple[Any, Any]] = Counter()
    for (label, before, _), count in outcomes.items():
        pairs[label, before] += count
    usual = dict(pair for pair, _ in reversed(pairs.most_common()))
    places = [usual[label] for label in sorted(labels)]
    if all(isinstance(one, int) for one in places) and places == sorted(set(places)):
        yield usual


def _accuracy(
    outcomes: Counter[_Outcome], classes: dict[Any, Hashable], pixels: str | None
) -> Accuracy:
    rows, baseline, target, changed = sum(outcomes.values()), 0, 0, 0
    labelled: Counter[Hashable] = Counter()
    predicted: Counter[Hashable] = Counter()
    for (label, before, after), count in outcomes.items():
        baseline += count * (before == classes[label])
        target += count * (after == classes[label])
        changed += count * (before != after)
        labelled[classes[label]] += count
        predicted[before] += count
    # The hits that the same predictions would score if they were dealt to the rows at random.
    shares = [(count / rows, predicted[name] / rows) for name, count in labelled.items()]
    chance = sum(p * q for p, q in shares)
    variance = chance + chance**2 - sum(p * q * (p + q) for p, q in shares)
    lucky = rows * chance + _BEYOND_CHANCE * math.sqrt(max(rows * variance, 0)) + 1e-6
    by_chance = baseline <= max(lucky, *labelled.values())
    return Accuracy(rows, baseline, target, changed, by_chance, pixels)
