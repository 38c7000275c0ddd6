"""Find the references that prove nothing, since a broken model would match them too."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from ..data.calls import Call, Rule
from ..data.tensors import Tensor, Value, parts_of
from ..messages import Compared
from . import difference
from .difference import SIGNIFICANT_BITS
from .forms import form_fault


def why_no_proof(key: str, calls: Sequence[Call], rule: Rule) -> Compared | None:
    """Why agreeing with the answers of these calls says nothing about the model, if it does not."""
    if rule.moves:
        return None
    if not any(_values_of(call.outputs[key]).array.size for call in calls):
        return Compared.EMPTY
    if all(_is_all_nan(_values_of(call.outputs[key])) for call in calls):
        return Compared.ALL_NAN
    still = rule.moves is False or _ignores_its_inputs(key, calls, rule)
    return Compared.CONSTANT if still else None


def _is_all_nan(value: Tensor) -> bool:
    pieces = difference.pieces(value.array)
    return value.dtype in SIGNIFICANT_BITS and all(np.isnan(piece).all() for piece in pieces)


def _ignores_its_inputs(key: str, calls: Sequence[Call], rule: Rule) -> bool:
    """Whether different inputs, as calls or as the rows of a batch, all got one answer."""
    first, batched = calls[0], (rule.shape or [0])[0] is None
    answer = first.outputs[key]
    if batched and _rows(first, key):
        row = Tensor(parts_of(answer)[0].dtype, parts_of(answer)[0].array[0])
        if all(
            _rows(call, key) and _repeats(parts_of(call.outputs[key])[0], row, rule)
            for call in calls
        ) and any(
            not _equal(value.array[1:], value.array[:-1])
            for call in calls
            for value in _rows(call, key)
        ):
            return True
    return all(alike(call.outputs[key], answer, rule) for call in calls[1:]) and any(
        not _equal(one.array, other.array)
        for call in calls[1:]
        for name, value in call.inputs.items()
        for one, other in zip(parts_of(value), parts_of(first.inputs[name]))
    )


def _repeats(batch: Tensor, row: Tensor, rule: Rule) -> bool:
    if batch.array.shape[1:] != np.shape(row.array):
        return False
    step = max(1, difference.PIECE // max(np.size(row.array), 1))
    some = (batch.array[start : start + step] for start in range(0, len(batch.array), step))
    one = np.array(row.array, batch.array.dtype)
    return all(
        alike(Tensor(row.dtype, rows), Tensor(row.dtype, np.broadcast_to(one, rows.shape)), rule)
        for rows in some
    )


def alike(one: Value, other: Value, rule: Rule) -> bool:
    return not form_fault(one, other) and all(
        difference.coarse_drift(a.array, b.array, rule.atol)
        <= difference.coarse_tolerance(rule, a.dtype)
        if a.dtype in SIGNIFICANT_BITS
        else not difference.exact_difference(a.array, b.array, rule.atol).wrong
        for a, b in zip(parts_of(one), parts_of(other))
    )


def _values_of(value: Value) -> Tensor:
    """The part that holds a composite's values, and not their places."""
    return value if isinstance(value, Tensor) else value.parts[value.kind == "sparse"]


def _rows(call: Call, key: str) -> list[Tensor]:
    """The inputs that have one row for each row of an output."""
    output = call.outputs[key]
    if not isinstance(output, Tensor) or not output.array.ndim or not len(output.array):
        return []
    dense = (value for value in call.inputs.values() if isinstance(value, Tensor))
    return [value for value in dense if value.array.shape[:1] == output.array.shape[:1]]


def _equal(one: Any, other: Any) -> bool:
    return bool(one.shape == other.shape) and not difference.exact_difference(one, other).wrong
