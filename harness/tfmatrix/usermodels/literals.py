"""Turn TensorFlow's own encodings of a tensor into the literals that a call takes."""

import base64
import math
import struct
from collections.abc import Sequence
from typing import Any

from tfmatrix.formats import protos

#: For each dtype: its code for `struct`, and the field that holds it when it is not packed.
_LAYOUTS = {
    "float32": ("f", "float_val"),
    "float64": ("d", "double_val"),
    "bool": ("?", "bool_val"),
    "int8": ("b", "int_val"),
    "int16": ("h", "int_val"),
    "int32": ("i", "int_val"),
    "int64": ("q", "int64_val"),
    "uint8": ("B", "int_val"),
    "uint16": ("H", "int_val"),
    "uint32": ("I", "uint32_val"),
    "uint64": ("Q", "uint64_val"),
    "float16": ("e", "half_val"),
    "string": ("", "string_val"),
}
MAX_ELEMENTS = 10**7


def dense(values: Sequence[Any], shape: Sequence[int]) -> dict[str, Any]:
    items = [
        {"base64": base64.b64encode(v).decode()} if isinstance(v, bytes) else v for v in values
    ]
    return {"values": items, "shape": list(shape)}


def from_tensor_proto(tensor: Any) -> dict[str, Any]:
    """Convert a TensorProto. Raises ValueError if its dtype or its size is not supported."""
    dtype, shape = protos.dtype_name(tensor.dtype), [dim.size for dim in tensor.tensor_shape.dim]
    count = math.prod(shape)
    if dtype not in _LAYOUTS or not 0 <= count <= MAX_ELEMENTS:
        raise ValueError(f"a tensor of dtype {dtype} and shape {shape}")
    code, field = _LAYOUTS[dtype]
    values, packed = list(getattr(tensor, field)), tensor.tensor_content
    if dtype == "float16" and not packed:
        packed = struct.pack(f"<{len(values)}H", *values)
    if packed and code:
        values = [value for (value,) in struct.iter_unpack(f"<{code}", packed)]
    filler = values[-1] if values else (0 if code else b"")  # the last value repeats
    return dense(values + [filler] * (count - len(values)), shape)
