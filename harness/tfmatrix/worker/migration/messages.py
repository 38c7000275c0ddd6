"""A Keras model in a form that any release can read, and what became of it on Keras 3."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Mapping, Sequence

from ..messages import Message

DESCRIPTION, ARRAYS, MIGRATED = "model.json", "arrays.npz", "model.keras"


@dataclass(frozen=True)
class Marked(Message):
    """A value that JSON lacks."""

    #: `tensor` or `array`, with a number; `tuple` or `slice`, with its items; or `ellipsis`.
    kind: str
    value: Any = None


@dataclass(frozen=True)
class Weight(Message):
    """One variable of a layer."""

    name: str
    array: int


@dataclass(frozen=True)
class Input(Message):
    """One input of a graph."""

    tensor: int
    name: str
    shape: Sequence[int | None]
    dtype: str
    is_dense: bool = True


@dataclass(frozen=True)
class Node(Message):
    """One call of a layer."""

    layer: int
    args: Sequence[Any]
    kwargs: Mapping[str, Any]
    outputs: Sequence[int]


@dataclass(frozen=True)
class Graph(Message):
    """The calls that a model makes, in order. `takes` and `gives` are nests of marked tensors."""

    inputs: Sequence[Input]
    takes: Any
    gives: Any
    nodes: Sequence[Node]
    is_sequential: bool = False


@dataclass
class Layer(Message):
    """A layer, an op or a model. Others are referred to by their places in `Description`."""

    kind: str
    name: str
    config: dict[str, Any]
    #: Its class is not one of Keras's.
    is_custom: bool = False
    #: For an op of Keras 3, the module of its class.
    module: str = ""
    passes_masks: bool = False
    weights: Sequence[Weight] = ()
    #: By attribute, the layer or the list of layers that it wraps.
    children: Mapping[str, Any] = field(default_factory=dict)
    graph: Graph | None = None
    #: Why it could not be read.
    fault: str = ""


@dataclass(frozen=True)
class Compiled(Message):
    """The arguments of `compile`, and the optimizer's state."""

    arguments: Mapping[str, Any]
    is_legacy: bool
    #: By attribute, the array of each variable that belongs to no weight.
    counters: Mapping[str, int]
    #: By attribute or slot name, pairs of the arrays of a weight and of its slot.
    slots: Mapping[str, Sequence[Sequence[int]]]


@dataclass(frozen=True)
class Change(Message):
    """One thing that is said of a layer. `rule` is the name of the rule that made the change."""

    layer: str
    words: str
    rule: str = ""


@dataclass(frozen=True)
class Description(Message):
    """A whole model. Its root is the last layer."""

    keras: int
    layers: Sequence[Layer]
    #: For a subclassed model, a graph that only calls it.
    call: Graph | None
    compiled: Compiled | None
    #: What only training needs, and could not be read.
    lost: Sequence[Change]


@dataclass(frozen=True)
class Rewritten(Message):
    """What the job that builds the model has done. With any blocker, it has written no file."""

    changes: Sequence[Change]
    blockers: Sequence[Change]
    #: What only training needs, and is not in the file.
    lost: Sequence[Change]
