"""Do the answers match the reference?"""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from .job import Blocked, Job, Mismatch
from .tensors import Call, Composite, Tensor, Value, read_calls

FLOAT32_TOLERANCE = 1e-4
#: Stands in for the largest value of a reference that is all zeros.
ZERO_SCALE = 1e-2
_SIGNIFICANT_BITS = {
    "bfloat16": 8,
    "float16": 11,
    "float32": 24,
    "float64": 53,
    "complex64": 24,
    "complex128": 53,
}


def default_tolerance(dtype: str) -> float:
    """Every width must get the same share of its digits right."""
    return float(FLOAT32_TOLERANCE ** (_SIGNIFICANT_BITS[dtype] / 24))


def job_calls(job: Job) -> list[Call]:
    return read_calls(os.path.join(job.inputs["calls"], "calls.json"))


def check_answers(job: Job, calls: list[Call], answers: list[dict[str, Value]]) -> None:
    """The `compare` phase of every step."""
    job.phase("compare")
    faults, drifts = [], []
    for number, (call, answer) in enumerate(zip(calls, answers), 1):
        if call.reference is None:
            continue
        if not call.partial and set(answer) - set(call.reference):
            faults.append(f"call {number}: outputs {sorted(answer)}, not {sorted(call.reference)}")
        for key, reference in sorted(call.reference.items()):
            if key not in answer:
                faults.append(f"call {number}: output '{key}' is missing")
                continue
            fault, drift = difference(answer[key], reference, job.args.get("tolerance"))
            if drift is not None:
                drifts.append(drift)
            if fault:
                faults.append(f"call {number}, output '{key}': {fault}")
    if drifts:
        job.data["drift"] = min(max(drifts), 1e300)  # JSON has no infinity
    if faults:
        raise Mismatch("; ".join(faults[:3]))
    if any(call.reference is None for call in calls):
        raise Blocked("it ran, but the writer gave no answers to compare with; add `outputs`")


def difference(
    got: Value, reference: Value, tolerance: float | None = None
) -> tuple[str | None, float | None]:
    """What is wrong, if anything, and for floats `max|difference| / max|reference|`."""
    if isinstance(got, Tensor) and isinstance(reference, Tensor):
        return _dense_difference(got, reference, tolerance)
    if _kind(got) != _kind(reference):
        return f"{_kind(got)}, expected {_kind(reference)}", None
    assert isinstance(got, Composite) and isinstance(reference, Composite)
    found = [_dense_difference(a, b, tolerance) for a, b in zip(got.parts, reference.parts)]
    faults = [f"{got.kind} part {i}: {fault}" for i, (fault, _) in enumerate(found) if fault]
    drifts = [drift for _, drift in found if drift is not None]
    return (faults[0] if faults else None), max(drifts, default=None)


def _kind(value: Value) -> str:
    return "dense" if isinstance(value, Tensor) else f"{value.kind} in {len(value.parts)} parts"


def _dense_difference(
    got: Tensor, reference: Tensor, tolerance: float | None
) -> tuple[str | None, float | None]:
    a, b = got.array, reference.array
    if got.dtype != reference.dtype:
        return f"dtype {got.dtype}, expected {reference.dtype}", None
    if a.shape != b.shape:
        return f"shape {list(a.shape)}, expected {list(b.shape)}", None
    if got.dtype not in _SIGNIFICANT_BITS:
        # Flat lists, since comparing a scalar object array goes through numpy's lossy bytes.
        wrong = np.array(a.reshape(-1) != b.reshape(-1)).reshape(a.shape)
        return (_example(a, b, wrong) if wrong.any() else None), None

    wide = "complex128" if a.dtype.kind == "c" else "float64"
    with np.errstate(all="ignore"):
        x, y = a.astype(wide), b.astype(wide)
        wrong = _special_differs(x.real, y.real) | _special_differs(x.imag, y.imag)
        if wrong.any():
            return _example(a, b, wrong), None
        finite = np.isfinite(y)
        gaps = np.where(finite, np.abs(x - y), 0.0)
        scale = float(np.where(finite, np.abs(y), 0.0).max(initial=0.0)) or ZERO_SCALE
        drift = float(gaps.max(initial=0.0)) / scale
    limit = default_tolerance(got.dtype) if tolerance is None else tolerance
    if drift <= limit:
        return None, drift
    return f"{_example(a, b, gaps)} (drift {drift:.2g}, tolerance {limit:.2g})", drift


def _special_differs(x: Any, y: Any) -> Any:
    return (np.isnan(x) != np.isnan(y)) | ((np.isinf(x) | np.isinf(y)) & (x != y))


def _example(got: Any, reference: Any, badness: Any) -> str:
    at = np.unravel_index(int(np.argmax(badness)), got.shape) if got.shape else ()
    where = f" at {[int(i) for i in at]}" if at else ""
    return f"got {got[at]!s:.80}{where}, expected {reference[at]!s:.80}"
