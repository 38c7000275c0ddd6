"""Which classes and arguments each minor of Keras takes, as `nox -s tables` found them."""

import functools
import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.formats.savedmodel.tables import Ranges, places_in, tables

TABLE = Path(__file__).with_name("keras.json")
#: The place of Keras 2, for which its last release stands.
KERAS_2 = 0


@dataclass(frozen=True)
class KerasTables:
    """A minor of Keras is known by its place in `releases`."""

    releases: list[str]
    #: For each release of the op tables that has Keras 3, the minor in its lock.
    came_with: dict[str, str]
    #: The minors that have a class, or that take `CLASS.ARGUMENT` if some refuse it.
    names: dict[str, Ranges]

    @property
    def everywhere(self) -> set[int]:
        return set(range(len(self.releases)))

    def taking(self, name: str) -> set[int]:
        return places_in(self.names[name])

    def since(self, minor: str) -> set[int]:
        return set(range(self.releases.index(minor), len(self.releases)))

    def tensorflows(self, places: Container[int]) -> set[int]:
        """The places, in the op tables, of the releases whose own Keras is one of these."""
        own = (self.releases.index(self.came_with.get(name, "2")) for name in tables().releases)
        return {place for place, keras in enumerate(own) if keras in places}


@functools.cache
def keras_tables() -> KerasTables:
    return KerasTables(**json.loads(TABLE.read_bytes()))
