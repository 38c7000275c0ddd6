"""Convert between real numbers and the integers of a quantized input or output."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..messages import TensorSpec

#: The types that quantized models compute in.
DTYPES = ("int8", "uint8", "int16")


def real_range(spec: TensorSpec) -> tuple[float, float]:
    """The lowest and the highest number that a quantized tensor can stand for."""
    limits = np.iinfo(spec.dtype)
    low, high = dequantize(np.array([limits.min, limits.max]), spec).tolist()
    return low, high


def quantize(values: Any, spec: TensorSpec) -> Any:
    """Round to the nearest step. A value beyond the range gets its nearest end."""
    limits = np.iinfo(spec.dtype)
    steps = np.rint(np.asarray(values, "float64") / (spec.scale or 1.0)) + spec.zero_point
    return np.asarray(np.clip(steps, limits.min, limits.max)).astype(spec.dtype)


def dequantize(integers: Any, spec: TensorSpec) -> Any:
    return np.asarray((integers.astype("float64") - spec.zero_point) * (spec.scale or 1.0))
