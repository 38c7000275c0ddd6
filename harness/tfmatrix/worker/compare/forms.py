"""Check that a tensor has the kind, the dtype and the shape of its reference."""

from __future__ import annotations

from ..data.tensors import Tensor, Value, parts_of


def form_fault(got: Value, reference: Value, exact: bool = True) -> str | None:
    """What differs in kind, dtype or shape. Unless `exact`, the sizes may differ."""
    if _kind(got) != _kind(reference):
        return f"{_kind(got)}, expected {_kind(reference)}"
    for i, (a, b) in enumerate(zip(parts_of(got), parts_of(reference))):
        name = "" if isinstance(got, Tensor) else f"{got.kind} part {i}: "
        if a.dtype != b.dtype:
            return f"{name}dtype {a.dtype}, expected {b.dtype}"
        if a.array.ndim != b.array.ndim or (exact and a.array.shape != b.array.shape):
            return f"{name}shape {list(a.array.shape)}, expected {list(b.array.shape)}"
    return None


def _kind(value: Value) -> str:
    return "dense" if isinstance(value, Tensor) else f"{value.kind} in {len(value.parts)} parts"
