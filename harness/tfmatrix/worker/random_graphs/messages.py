"""What the host asks for, and the graphs that it gets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..messages import Message

#: The product of the job, and its one file, which holds a list of `Node` for each graph.
GRAPHS, GRAPHS_FILE = "graphs", "graphs.json"
#: Rounding may move a drawn float by this share of its tensor's largest, a tenth of the tolerance.
MOST_DRIFT = 1e-4


@dataclass(frozen=True)
class Drawing(Message):
    """Which graphs to draw. Each depends on the seed and its own number alone."""

    seed: int
    first: int
    count: int


@dataclass(frozen=True)
class Node:
    """An input or a statement of a graph, with the value that it has in the graph's one call."""

    dtype: str
    shape: list[int]
    value: Any
    #: The name of its template. An input has none.
    op: str = ""
    #: Python, in which `$3` stands for the graph's node 3, and `$w` for this node's variable.
    code: str = ""
    #: The expression that makes its variable.
    variable: str = ""
