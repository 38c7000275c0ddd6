"""What every kind of evaluation data is read as: named columns, a block of rows at a time."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from tfmatrix.worker.data.examples import Feature
from tfmatrix.worker.messages import TensorSpec


class Holds(Enum):
    """What a column has in its first rows."""

    NUMBERS = auto()
    TEXT = auto()
    #: Each cell is a list or an array of numbers.
    LISTS = auto()
    NOTHING = auto()


class Column(NamedTuple):
    """One column. It has no name in a file without a header."""

    name: str
    holds: Holds
    #: The shape of the value in its first cell.
    shape: tuple[int, ...] = ()
    #: Its first cells count up by one.
    counts: bool = False


class Block(NamedTuple):
    """Some rows. Each column's cells are an Arrow array, a numpy array or a list."""

    #: Each row's line, or else its number.
    places: Sequence[int]
    cells: Sequence[Any]

    def part(self, start: int, stop: int) -> "Block":
        return Block(self.places[start:stop], [one[start:stop] for one in self.cells])


@dataclass(frozen=True)
class Table:
    """A file or a folder of rows."""

    columns: Sequence[Column]
    #: Reads the columns that have these indices.
    blocks: Callable[[Sequence[int]], Iterator[Block]]
    #: Words for one of a block's places.
    where: Callable[[int], str]
    #: What its reader should know of how it was read.
    notes: list[str] = field(default_factory=list)
    #: A text input gets a column only by its name.
    strict: bool = False


@dataclass(frozen=True)
class Takes:
    """What a signature can be fed."""

    inputs: Mapping[str, TensorSpec]
    #: The features that it reads from `tf.Example`s, and whether it parses records in any way.
    features: Sequence[Feature] = ()
    parses: bool = False

    @property
    def only(self) -> TensorSpec | None:
        return next(iter(self.inputs.values())) if len(self.inputs) == 1 else None

    @property
    def takes_text(self) -> bool:
        return self.only is not None and self.only.dtype == "string"

    @property
    def feature_types(self) -> dict[str, str]:
        found = self.features if self.takes_text else ()
        return {one.key.decode("utf-8", "replace"): one.dtype for one in found}


class Misfit(Exception):
    """A file is not meant for a signature. The message says why."""


def folded(name: str) -> str:
    """A name without what people vary: letter case, spaces, and a converter's prefix and port."""
    name = re.sub(r"^serving_default_|:0$", "", name.strip().removeprefix("#").strip())
    return re.sub(r"[\s_-]+", "_", name.casefold())
