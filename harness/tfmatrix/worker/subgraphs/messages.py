"""The arguments and findings of the jobs with which `explain` extracts subgraphs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, Sequence

from ..messages import Message, Reading, Signature

#: Made-up numbers count from 1, lie within 1 of zero, are as large as the original's with either
#: sign, are that large and positive, or are extreme.
STYLES = range(5)


@dataclass(frozen=True)
class Capturing(Reading):
    """Write a signature out as one graph, and keep each tensor's value in one of the calls."""

    call: int = 0
    #: Only this row of the batch.
    row: int | None = None
    #: Write out each loop's turns, and the branch that each cond takes.
    open_bodies: bool = False


@dataclass(frozen=True)
class Captured(Message):
    """What a captured graph has."""

    #: The nodes that a subgraph may keep, in the order in which they run.
    ops: Sequence[str]
    #: The kinds of op that no subgraph can keep, since they use tables, state or random numbers.
    left_out: Sequence[str]


@dataclass(frozen=True)
class Edit(Message):
    """Make a subgraph's values simpler."""

    #: `slice`, `round`, `make_up` or `make_up_weights`.
    kind: str
    #: For `round`, the decimals. For `slice`: an axis, its present size, and the part to keep.
    #: For the others, one of `STYLES`.
    numbers: Sequence[int] = ()


@dataclass(frozen=True)
class Extracting(Message):
    """Make a model of some nodes. What they read of the others becomes an input."""

    ops: Sequence[str]
    tolerance: float
    edits: Sequence[Edit] = ()
    #: Give the outputs of these nodes too.
    watched: Sequence[str] = ()


@dataclass(frozen=True)
class Contents(Message):
    """How many values of each origin the files of a subgraph hold."""

    made_up: int
    #: Single numbers and short lists of sizes, which are part of the graph.
    settings: int
    #: The original's own, by `input`, `variable` and `constant`.
    own: Mapping[str, int]


@dataclass(frozen=True)
class Subgraph(Message):
    """A model that was extracted from another."""

    #: Each node that computes, with its kind of op.
    ops: Mapping[str, str]
    signature: Signature
    #: For each output, its node.
    sources: Mapping[str, str]
    input_shapes: Sequence[Sequence[int]]
    contents: Contents
    #: The number of nodes in the bodies of its loops and conds, and their kinds.
    inner_count: int
    inner_ops: Sequence[str]


@dataclass(frozen=True)
class Recording(Reading):
    """Keep what each layer or operator gives in one of the calls, or compare with what was kept."""

    call: int = 0
    #: Only a few rows of the batch, and this one among them.
    row: int | None = None
    tolerance: float = 0.0


@dataclass(frozen=True)
class Part(Message):
    """A layer of a Keras model, or an operator of a TFLite file."""

    #: What the jobs know it by: a layer's path, or an operator's place.
    key: str
    kind: str
    #: Its name in the model. For an operator, that of its result.
    name: str
    #: How it differs, as the end of a sentence.
    how: str = ""
    #: Its values are right, but it gives another mask.
    by_its_mask: bool = False


@dataclass(frozen=True)
class Parts(Message):
    """Some parts of a model, in the order in which they run."""

    parts: Sequence[Part]


@dataclass(frozen=True)
class Isolating(Message):
    """Make a file of the model's own format that holds only one part."""

    recording: Recording
    part: Part
    #: One of `STYLES`, or None to keep the model's own values.
    style: int | None
    #: Give it the model's kind of optimizer.
    trains: bool = False
