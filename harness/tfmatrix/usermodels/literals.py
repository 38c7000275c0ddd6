"""Turn TensorFlow's own encodings of a tensor into the literals that a call takes."""

import base64
import itertools
import math
import struct
from collections.abc import Sequence
from typing import Any

from tfmatrix import wire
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
    "bfloat16": ("H", "half_val"),
    "complex64": ("2f", "scomplex_val"),
    "complex128": ("2d", "dcomplex_val"),
    "string": ("", "string_val"),
}
_LAYOUTS |= {f"q{name}": _LAYOUTS[name] for name in ("int8", "uint8", "int16", "uint16", "int32")}
#: The fields that hold integers which are cut to the dtype's width, and then taken as its bits.
_NARROWED = ("int_val", "half_val")
MAX_ELEMENTS = 10**7


def dense(values: Sequence[Any], shape: Sequence[int]) -> dict[str, Any]:
    items = [
        {"base64": base64.b64encode(v).decode()} if isinstance(v, bytes) else v for v in values
    ]
    return {"values": items, "shape": list(shape)}


def element_count(tensor: Any) -> int:
    """Raises ValueError if a TensorProto's shape is not fully known."""
    shape = protos.shape_of(tensor.tensor_shape)
    if shape is None or None in shape:
        raise ValueError("a tensor's shape has an unknown size")
    return math.prod(size or 0 for size in shape)


def from_tensor_proto(tensor: Any) -> dict[str, Any]:
    """Decode a TensorProto as TensorFlow does. Raises ValueError if either of us cannot."""
    dtype, shape = protos.dtype_name(tensor.dtype), [dim.size for dim in tensor.tensor_shape.dim]
    count = element_count(tensor)
    if dtype not in _LAYOUTS or count > MAX_ELEMENTS:
        raise ValueError(f"a tensor of dtype {dtype} and shape {shape} is not supported")
    if not count:
        return dense([], shape)
    if content := tensor.tensor_content:
        values = _strings(content, count) if dtype == "string" else _numbers(content, dtype)
        if len(values) != count:
            raise ValueError(f"a tensor's content does not fit its dtype {dtype} and shape {shape}")
        return dense(values, shape)
    values = _listed(tensor, dtype)[:count] or [b"" if dtype == "string" else 0]
    return dense(values + values[-1:] * (count - len(values)), shape)  # the last value repeats


def _listed(tensor: Any, dtype: str) -> list[Any]:
    """The values in the field of a tensor's dtype."""
    code, field = _LAYOUTS[dtype]
    values = list(getattr(tensor, field))
    if field in _NARROWED:
        width = struct.calcsize(f"<{code}")
        return _numbers(b"".join(struct.pack("<i", value)[:width] for value in values), dtype)
    if dtype.startswith("complex"):
        return list(map(_complex, values[::2], values[1::2]))
    return values


def _numbers(content: bytes, dtype: str) -> list[Any]:
    """Empty if the bytes are not values of this dtype."""
    code = f"<{_LAYOUTS[dtype][0]}"
    if len(content) % struct.calcsize(code) or (dtype == "bool" and content.strip(b"\0\1")):
        return []
    unpacked = struct.iter_unpack(code, content)
    if dtype == "bfloat16":  # the upper half of a float32
        return [struct.unpack("<f", struct.pack("<I", bits << 16))[0] for (bits,) in unpacked]
    if dtype.startswith("complex"):
        return list(itertools.starmap(_complex, unpacked))
    return [value for (value,) in unpacked]


def _strings(content: bytes, count: int) -> list[bytes]:
    """All the lengths come first, as varints, and then all the bytes. Empty if they disagree."""
    lengths, at = [], 0
    try:
        for _ in range(count):
            length, at = wire.read_varint(content, at, len(content))
            lengths.append(length)
    except ValueError:
        return []
    ends = list(itertools.accumulate(lengths, initial=at))
    return [content[a:b] for a, b in itertools.pairwise(ends)] if ends[-1] == len(content) else []


def _complex(real: float, imaginary: float) -> str:
    return f"{real}{imaginary:+}j"
