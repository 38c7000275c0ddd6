"""Read numpy's `.npy` format on the host, which does not depend on numpy."""

import ast
import itertools
import math
import struct
from typing import Any

#: For each of numpy's kinds and sizes, the code of one number for `struct`.
_CODES = {"b1": "?", "f2": "e", "f4": "f", "f8": "d", "c8": "f", "c16": "d"}
_CODES |= {"i1": "b", "i2": "h", "i4": "i", "i8": "q", "u1": "B", "u2": "H", "u4": "I", "u8": "Q"}


def read_header(data: bytes) -> tuple[dict[str, Any], int]:
    """The header's fields, and where the values start."""
    start = 10 if data[6] == 1 else 12
    end = start + int.from_bytes(data[8:start], "little")
    return ast.literal_eval(data[start:end].decode()), end


def read_npy(data: bytes) -> tuple[list[int], list[Any]]:
    """An array's shape, and its values in row-major order."""
    header, end = read_header(data)
    order, dtype = (">" if header["descr"][0] == ">" else "<"), header["descr"][1:]
    shape, values = list(header["shape"]), list[Any]()
    if dtype[0] in "SU":
        width = int(dtype[1:]) * (4 if dtype[0] == "U" else 1)
        codec = "utf-32-be" if order == ">" else "utf-32-le"
        for i in range(math.prod(shape)):
            raw = data[end + i * width : end + (i + 1) * width]
            values.append(raw.decode(codec).rstrip("\0") if dtype[0] == "U" else raw.rstrip(b"\0"))
    else:
        values = [number for (number,) in struct.iter_unpack(order + _CODES[dtype], data[end:])]
    if dtype[0] == "c":
        values = list(map(complex, values[::2], values[1::2]))
    if header["fortran_order"]:
        strides = [math.prod(shape[:axis]) for axis in range(len(shape))]
        places = itertools.product(*map(range, shape))
        values = [values[sum(i * s for i, s in zip(at, strides, strict=True))] for at in places]
    return shape, values
