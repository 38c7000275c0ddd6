"""Read numpy's `.npy` format on the host, which does not depend on numpy."""

import ast
import itertools
import math
import re
import struct
import warnings
from typing import Any, NamedTuple

from tfmatrix.errors import Invalid
from tfmatrix.worker.formats import limits

MAGIC = b"\x93NUMPY"
#: numpy's own limit.
MAX_HEADER_BYTES = 10_000
#: For each of numpy's kinds and sizes, the code of one number for `struct`.
_CODES = {"b1": "?", "f2": "e", "f4": "f", "f8": "d", "c8": "f", "c16": "d"}
_CODES |= {"i1": "b", "i2": "h", "i4": "i", "i8": "q", "u1": "B", "u2": "H", "u4": "I", "u8": "Q"}


class Header(NamedTuple):
    """What a `.npy` file says of its array."""

    shape: list[int]
    dtype: str
    fortran_order: bool
    #: Where the values start.
    end: int


def read_header(data: bytes, size: int) -> Header:
    """Read the start of a file of `size` bytes. Raises Invalid unless it holds a plain array."""
    start = 10 if data[6:7] == b"\1" else 12
    end = start + int.from_bytes(data[8:start], "little")
    limits.check_bytes("an array's header", end - start, MAX_HEADER_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            fields = ast.literal_eval(data[start:end].decode())
        header = Header(list(fields["shape"]), str(fields["descr"]), fields["fortran_order"], end)
        sound = all(type(length) is int and 0 <= length < 2**63 for length in header.shape)
    except (ValueError, SyntaxError, KeyError, TypeError, RecursionError, MemoryError):
        sound = False  # Python's parser reports deep nesting as either of the last two
    if not sound:
        raise Invalid("this .npy file's header is damaged")
    item = re.fullmatch(r"[<>|]([biufcSU])([1-9][0-9]{0,9})", header.dtype)
    if not item:
        hint = "Save numbers, or strings with dtype str or bytes: objects are pickles."
        raise Invalid("this is not a plain array", hint)
    if item[1] not in "SU" and header.dtype[1:] not in _CODES:
        raise Invalid(f"TensorFlow has no dtype for numpy's '{header.dtype}'")
    if size < end + math.prod(header.shape) * int(item[2]) * (4 if item[1] == "U" else 1):
        raise Invalid("this .npy file is cut short", "Copy it again.")
    return header


def read_npy(data: bytes) -> tuple[list[int], list[Any]]:
    """An array's shape, and its values in row-major order."""
    shape, dtype, fortran_order, end = read_header(data, len(data))
    order, dtype, values = (">" if dtype[0] == ">" else "<"), dtype[1:], list[Any]()
    if dtype[0] in "SU":
        width = int(dtype[1:]) * (4 if dtype[0] == "U" else 1)
        codec = "utf-32-be" if order == ">" else "utf-32-le"
        for i in range(math.prod(shape)):
            raw = data[end + i * width : end + (i + 1) * width]
            is_text = dtype[0] == "U"
            values.append(
                raw.decode(codec, "replace").rstrip("\0") if is_text else raw.rstrip(b"\0")
            )
    else:
        raw = data[end : end + math.prod(shape) * int(dtype[1:])]
        values = [number for (number,) in struct.iter_unpack(order + _CODES[dtype], raw)]
    if dtype[0] == "c":
        values = list(map(complex, values[::2], values[1::2]))
    if fortran_order and values:
        strides = [math.prod(shape[:axis]) for axis in range(len(shape))]
        places = itertools.product(*map(range, shape))
        values = [values[sum(i * s for i, s in zip(at, strides, strict=True))] for at in places]
    return shape, values
