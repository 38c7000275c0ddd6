"""Choose which difference goes into which hiding place and format. This needs no TensorFlow."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Part:
    """A difference, a hiding place or a format."""

    name: str
    function: Callable[..., Any]
    #: For a format, what it can hold. For the others, what they need of a format.
    traits: frozenset[str]
    #: The step of `check` that shows a difference, if a plain call does not.
    step: str = ""
    #: A difference does not go with a hiding place that has one of these names or traits.
    never: frozenset[str] = frozenset()


class Parts(list[Part]):
    def add(self, traits: str = "", step: str = "", never: str = "") -> Callable[[Any], Any]:
        """Return a decorator that registers a function. Spaces separate the traits."""

        def register(function: Any) -> Any:
            name = function.__name__ + (f"+{step}" if step else "")
            has, without = frozenset(traits.split()), frozenset(never.split())
            self.append(Part(name, function, has, step, without))
            return function

        return register


Combination = tuple[Part, Part, Part]


def combinations(
    differences: Iterable[Part], places: Sequence[Part], formats: Sequence[Part]
) -> list[Combination]:
    """List each difference in each hiding place, in every format that can hold both."""
    return [
        (difference, place, kind)
        for difference in differences
        for place in places
        for kind in formats
        if difference.traits | place.traits <= kind.traits
        and (not difference.step or difference.step in kind.traits)
        and not difference.never & {place.name, *place.traits}
    ]


def choose(possible: Sequence[Combination], seed: int) -> Iterator[Combination]:
    """Yield combinations without end, so that any first few are spread evenly over each axis."""
    rng = random.Random(seed)
    sizes = [len({part.name for part in axis}) for axis in zip(*possible, strict=True)]
    used: list[Counter[str]] = [Counter() for _ in sizes]

    def wear(one: Combination) -> int:
        return sum(n * seen[part.name] for n, seen, part in zip(sizes, used, one, strict=True))

    while True:
        left = rng.sample(possible, len(possible))
        while left:
            chosen = min(left, key=wear)
            left.remove(chosen)
            for seen, part in zip(used, chosen, strict=True):
                seen[part.name] += 1
            yield chosen
