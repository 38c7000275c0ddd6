"""Find the ids that a model's tables of integers know. Other numbers would all take one path."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ..graphs.graph import Graph
from ..graphs.traces import type_of

_INT64 = 9
_MOST_TABLES, _MOST_IDS = 16, 100


def known_ids(graph: Graph, stated: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
    """Some keys of each table: those that the file states, and any vector of int64 in the graph."""
    found = list(map(tuple, stated))
    if any(type_of(node, "key_dtype") == _INT64 for _, node in graph.all_nodes()):
        constants = (n.attr["value"].tensor for n in graph.main.nodes.values() if n.op == "Const")
        found += [
            tuple(np.frombuffer(one.tensor_content[: 8 * _MOST_IDS], "<i8").tolist())
            for one in constants
            if one.dtype == _INT64 and len(one.tensor_shape.dim) == 1
        ]
    # A table's values are such a vector too, and they are the smaller numbers.
    return sorted(dict.fromkeys(filter(None, found)), key=max, reverse=True)[:_MOST_TABLES]
