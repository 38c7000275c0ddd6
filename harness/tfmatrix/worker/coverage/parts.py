"""Follow the ops that choose among the parts of a tensor, as a router chooses among experts."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple

import numpy as np

from ..graphs import ops
from ..graphs.traces import Trace, type_of
from ..messages import Tap

#: A longer axis holds data, such as boxes or words, and not different computations.
MOST_PARTS = 64


class Chooser(NamedTuple):
    """A mask or some indices, which let only some parts of a tensor show."""

    tap: Tap
    #: The truth value that lets a part through. None if `tap` holds indices.
    passes: bool | None
    #: The tensor whose parts lie along `axis`. Without one, `axis` is the number of parts.
    whole: Tap | None
    axis: int
    node: tuple[str, str]


def choosers(key: tuple[str, str], node: Any, inputs: list[Trace]) -> Iterator[Chooser]:
    """A tensor counts as having parts if it was just stacked from computed ones."""

    def tap(index: int, dtype: int) -> Tap:
        return Tap(key[0], node.input[index], dtype)

    own = type_of(node, "T")
    if node.op == "DynamicPartition" and inputs[0].varies and inputs[1].varies:
        yield Chooser(tap(1, ops.INT32), None, None, node.attr["num_partitions"].i, key)
    elif node.op == "GatherV2" and len(inputs) == 3 and inputs[1].varies:
        whole = tap(0, type_of(node, "Tparams"))
        if inputs[0].stacked is not None and whole.dtype in ops.FLOATS:
            axes = inputs[0].stacked, inputs[2].number
            if axes[1] is not None and (axes[0] == axes[1] or (axes[0] < 0) != (axes[1] < 0)):
                yield Chooser(tap(1, type_of(node, "Tindices")), None, whole, axes[1], key)
    elif own in ops.FLOATS and node.op in ("Mul", "MulNoNan", "SelectV2"):
        sides = [(0, 1, True), (0, 2, False)] if len(inputs) == 3 else [(0, 1, True), (1, 0, True)]
        for mask, stack, passes in sides:
            axis = inputs[stack].stacked
            if inputs[mask].varies and axis is not None:
                dtype = ops.BOOL if node.op == "SelectV2" else own
                yield Chooser(tap(mask, dtype), passes, tap(stack, own), axis, key)


def chosen(chooser: Chooser, value: Any, shape: tuple[int, ...]) -> tuple[int, set[int]]:
    """How many parts there are, and those that show. `shape` is that of the whole."""
    count = chooser.axis if chooser.whole is None else shape[chooser.axis]
    if not 1 < count <= MOST_PARTS:
        return 0, set()
    if chooser.passes is None:
        return count, {int(index) % count for index in np.unique(value)}
    axis = chooser.axis - len(shape) if chooser.axis >= 0 else chooser.axis
    if value.ndim < -axis or value.shape[axis] != count:  # it treats all the parts alike
        return 0, set()
    shows = np.moveaxis(value.astype(bool) == chooser.passes, axis, 0).reshape(count, -1).any(1)
    return count, set(np.flatnonzero(shows).tolist())
