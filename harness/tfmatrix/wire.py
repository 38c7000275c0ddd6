"""Protobuf's wire format, for what its library cannot do: skip the bytes of large constants."""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from typing import Any, NamedTuple

Buffer = bytes | mmap.mmap
LENGTH_DELIMITED = 2
#: A constant above this is a weight, which nothing on the host needs to see.
LARGE = 1 << 16
_HEAD = 64


class Field(NamedTuple):
    """Where one field lies in a serialized message."""

    number: int
    kind: int
    start: int
    #: Where its content starts, after the tag and any length.
    content: int
    end: int


def fields(data: Buffer, start: int = 0, end: int | None = None) -> Iterator[Field]:
    """List a message's fields. Raises ValueError if it is cut short or is not protobuf."""
    at, end = start, len(data) if end is None else end
    while at < end:
        tag, content = read_varint(data, at, end)
        kind = tag & 7
        if kind == LENGTH_DELIMITED:
            length, content = read_varint(data, content, end)
            after = content + length
        elif kind == 0:
            after = read_varint(data, content, end)[1]
        elif kind in (1, 5):
            after = content + (8 if kind == 1 else 4)
        else:
            raise ValueError("unknown wire type")
        if after > end:
            raise ValueError("cut short")
        yield Field(tag >> 3, kind, at, content, after)
        at = after


def without_weights(data: Buffer, schema: Any, start: int = 0, end: int | None = None) -> bytes:
    """A message less its large tensors' values. A mapped file's skipped pages are never read."""
    kept = []
    for field in fields(data, start, end):
        described = schema.fields_by_number.get(field.number)
        if field.end - field.content <= LARGE:
            kept.append(data[field.start : field.end])
        elif described is not None and described.message_type is not None:
            inner = without_weights(data, described.message_type, field.content, field.end)
            kept += [_varint(field.number << 3 | LENGTH_DELIMITED), _varint(len(inner)), inner]
        elif schema.name == "AttrValue":  # the start of a compiled module names its version
            head = data[field.content : field.content + _HEAD]
            kept += [_varint(field.number << 3 | LENGTH_DELIMITED), _varint(_HEAD), head]
    if isinstance(data, mmap.mmap):
        data.madvise(mmap.MADV_DONTNEED)  # the kernel maps many pages around each one that is read
    return b"".join(kept)


def read_varint(data: Buffer, at: int, end: int) -> tuple[int, int]:
    """The number at an offset, and the offset after it."""
    value = 0
    for i in range(min(10, end - at)):
        byte = data[at + i]
        value |= (byte & 0x7F) << (7 * i)
        if byte < 0x80:
            return value, at + i + 1
    raise ValueError("cut short")


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])
