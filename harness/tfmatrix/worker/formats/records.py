"""Read the records of a TFRecord file, which may be compressed with gzip or zlib."""

from __future__ import annotations

import contextlib
import io
import struct
import zlib
from typing import Any, BinaryIO, Callable, Iterator

from . import limits

MAX_RECORD_BYTES = 256 << 20
#: What reading a file that is cut short, or is of another kind or is too large, can raise.
DAMAGE = (ValueError, struct.error, zlib.error, limits.OverLimit)
_CRC_MASK = 0xA282EAD8


class _Inflating(io.RawIOBase):
    """Python's gzip module reads only one of the two compressions."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._stream = file, zlib.decompressobj(zlib.MAX_WBITS | 32)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            pending = self._stream.unconsumed_tail
            if self._stream.eof:  # files may have been joined
                pending = self._stream.unused_data or self._file.read(1 << 16)
                if not pending:
                    return 0
                self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
            pending = pending or self._file.read(1 << 16)
            data = self._stream.decompress(pending, len(buffer))
            if data:
                buffer[: len(data)] = data
                return len(data)
            if not pending and not self._stream.eof:
                raise ValueError("the file is cut short")


def masked(crc: int) -> bytes:
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _CRC_MASK) % 2**32)


@contextlib.contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """A plain file starts with a length and its checksum. A gzip header can look like a length."""
    with open(path, "rb") as file:
        head = file.peek(12)[:12]
        plain = not head or _is_a_header(head)
        yield file if plain else io.BufferedReader(_Inflating(file))


def _is_a_header(header: bytes) -> bool:
    return header[8:] == masked(_slow_crc32c(header[:8]))


def _slow_crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def read_records(file: BinaryIO, crc32c: Callable[[bytes], int] | None = None) -> Iterator[bytes]:
    """Each record. Their checksums are checked if `crc32c` is given."""
    for header in iter(lambda: file.read(12), b""):
        length, _ = struct.unpack("<QI", header)
        if length > MAX_RECORD_BYTES and _is_a_header(header):
            limits.check_bytes("a record", length, MAX_RECORD_BYTES)
        record = file.read(length) if length <= MAX_RECORD_BYTES else b""
        checksum = file.read(4)
        if len(record) < length or len(checksum) < 4:
            raise ValueError("the file is cut short, or is not a TFRecord file")
        if crc32c and checksum != masked(crc32c(record)):
            raise ValueError("a record's checksum is wrong")
        yield record
