"""For `explain`: choose the call that fails, compare what it gives, and write it for a case."""

from __future__ import annotations

import base64
import json
import os
from typing import Any

import numpy as np

from ..compare import difference
from ..data.calls import Call, Rule, read_calls, write_calls
from ..data.tensors import Tensor
from ..job import Job, Unsupported
from .messages import Recording

#: A call with more values than this is not written for a case file.
MAX_LITERALS = 200_000
#: Every tensor of a call is kept, so a batch is cut down to so many rows.
_ROWS = 4


def chosen_call(job: Job[Any], which: Recording) -> Call:
    inputs: dict[str, Any] = dict(read_calls(job.inputs["calls"])[which.call].inputs)
    for key, value in inputs.items():
        if not isinstance(value, Tensor):
            raise Unsupported("its inputs are not dense")
        if which.row is not None and value.array.ndim and len(value.array) > max(which.row, _ROWS):
            rows = list(dict.fromkeys([which.row, *range(_ROWS)]))[:_ROWS]
            inputs[key] = Tensor(value.dtype, value.array[rows])
    return Call(inputs)


def how_it_differs(right: Any, found: Any, tolerance: float, steps: int = 0) -> str:
    """Empty if it does not. A float may be off by the tolerance, and an integer by `steps`."""
    if right.shape != found.shape:
        return f"has the shape {list(found.shape)}, but had {list(right.shape)}"
    if right.dtype.kind not in "fiu":
        return "" if np.array_equal(right, found) else "has other values"
    with np.errstate(all="ignore"):
        one, other = right.astype("float64"), found.astype("float64")
        sizes = np.abs(np.where(np.isfinite(one), one, 0))
        allowed = tolerance * (sizes + sizes.sum() / max(sizes.size, 1))
        error = np.nan_to_num(np.abs(one - other), nan=np.inf)
        error[(one == other) | (np.isnan(one) & np.isnan(other))] = 0
    wrong = error > (allowed if right.dtype.kind == "f" else steps)
    return f"differs in {wrong.sum():,} of {wrong.size:,} values" if wrong.any() else ""


def write_call(job: Job[Any], call: Call, tolerance: float) -> None:
    folder, rules = os.path.join(job.output, "calls"), {}
    for key, value in call.outputs.items():
        bits = difference.SIGNIFICANT_BITS.get(value.dtype, 53) if isinstance(value, Tensor) else 53
        floor = difference.default_tolerance(bits) if bits < 24 else 0.0
        rules[key] = Rule(max(tolerance, floor))
    write_calls(folder, [call], rules)
    sides: dict[str, Any] = {"inputs": dict(call.inputs), "outputs": call.outputs}
    if sum(value.array.size for side in sides.values() for value in side.values()) <= MAX_LITERALS:
        written = {name: {k: _literal(v) for k, v in side.items()} for name, side in sides.items()}
        tolerance = max(rule.tolerance or 0.0 for rule in rules.values())
        with open(os.path.join(folder, "case.json"), "w") as file:
            json.dump({"tolerance": tolerance, "calls": [written]}, file)


def _literal(value: Tensor) -> Any:
    """A tensor as a case file writes it."""

    def plain(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(plain, item))
        if isinstance(item, bytes):
            return {"base64": base64.b64encode(item).decode()}
        return str(item).strip("()") if isinstance(item, complex) else item

    array = value.array
    flat = plain(array.reshape(-1).tolist())
    is_small = array.size and (array.ndim < 3 or value.dtype == "string")
    return plain(array.tolist()) if is_small else {"values": flat, "shape": list(array.shape)}
