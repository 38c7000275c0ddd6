"""Read a TFRecord file's first record, or a plain file whole. Workers read datasets by tf.data."""

import gzip
import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import google_crc32c

from tfmatrix.worker.formats import limits

#: What reading a file that is cut short, or is of another kind, can raise.
DAMAGE = (ValueError, EOFError, gzip.BadGzipFile, zlib.error)
_CRC_MASK = 0xA282EAD8


def checksum(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _CRC_MASK) % 2**32)


def compression_of(path: Path) -> str:
    """A plain file starts with a length and its checksum. A gzip header can look like a length."""
    with path.open("rb") as file:
        head = file.read(12)
    if not head or head[8:] == checksum(head[:8]):
        return ""
    return "GZIP" if head.startswith(b"\x1f\x8b") else "ZLIB"


def first_record(path: Path) -> bytes | None:
    compression = compression_of(path)
    with gzip.open(path) if compression == "GZIP" else path.open("rb") as file:
        if compression != "ZLIB":
            return next(read_records(file), None)
        start = file.read(limits.MAX_RECORD_BYTES + (1 << 20))
    length = int.from_bytes(zlib.decompressobj().decompress(start, 8), "little")
    data = zlib.decompressobj().decompress(start, min(length, limits.MAX_RECORD_BYTES) + 16)
    return next(read_records(io.BytesIO(data)), None)


def read_records(file: io.BufferedIOBase) -> Iterator[bytes]:
    for header in iter(lambda: file.read(12), b""):
        if len(header) < 12:
            raise ValueError("the file is cut short")
        if header[8:] != checksum(header[:8]):
            raise ValueError(
                "the checksum of a record's length is wrong, or it is not a TFRecord file"
            )
        length = int.from_bytes(header[:8], "little")
        limits.check_bytes("a record", length, limits.MAX_RECORD_BYTES)
        record, stated = file.read(length), file.read(4)
        if len(record) < length or len(stated) < 4:
            raise ValueError("the file is cut short")
        if stated != checksum(record):
            raise ValueError("a record's checksum is wrong")
        yield record
