"""Check and read numpy's `.npy` files. numpy is slow to import, so it is imported late."""

import io
import math
import tokenize
import warnings
from typing import Any

from tfmatrix.errors import Invalid
from tfmatrix.worker.formats import limits

MAGIC = b"\x93NUMPY"
#: numpy's own limit.
MAX_HEADER_BYTES = 10_000
# numpy evaluates the header as Python, whose parser reports deep nesting as either of the last two.
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    SyntaxError,
    tokenize.TokenError,
    RecursionError,
    MemoryError,
)


def checked_shape(data: bytes, size: int) -> list[int]:
    """Read the start of a file of `size` bytes. Raises Invalid unless it holds a plain array."""
    from numpy.lib import format as npy

    file, first = io.BytesIO(data), data[6:7] == b"\1"
    length = int.from_bytes(data[8 : 10 if first else 12], "little")
    limits.check_bytes("an array's header", length, MAX_HEADER_BYTES)
    try:
        if npy.read_magic(file) not in ((1, 0), (2, 0), (3, 0)):
            raise ValueError
        with warnings.catch_warnings(action="ignore"):
            shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
                file
            )
        if not all(type(length) is int and 0 <= length < 2**63 for length in shape):
            raise ValueError
    except _DAMAGE:
        raise Invalid("this .npy file's header is damaged") from None
    if dtype.kind not in "biufcSU" or not dtype.itemsize:
        hint = "Save numbers, or strings with dtype str or bytes: objects are pickles."
        raise Invalid("this is not a plain array", hint)
    if dtype.char in "gG":
        raise Invalid(f"TensorFlow has no dtype for numpy's '{dtype.str}'")
    if size < file.tell() + math.prod(shape) * dtype.itemsize:
        raise Invalid("this .npy file is cut short", "Copy it again.")
    return list(shape)


def read_npy(data: bytes) -> tuple[list[int], list[Any]]:
    """An array's shape, and its values in row-major order."""
    import numpy as np

    shape = checked_shape(data, len(data))
    try:
        return shape, np.load(io.BytesIO(data)).reshape(-1).tolist()
    except (ValueError, SystemError) as error:  # too many dimensions, or text that is no Unicode
        raise Invalid(f"this array cannot be read: {error}") from None
