"""Read the records of a TFRecord file, and check their checksums."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import google_crc32c

from tfmatrix.worker.formats import limits

_CRC_MASK = 0xA282EAD8


def checksum(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _CRC_MASK) % 2**32)


def is_packed(path: Path) -> bool:
    """A plain file starts with a length and its checksum. A gzip header can look like a length."""
    with path.open("rb") as file:
        head = file.read(12)
    return bool(head) and head[8:] != checksum(head[:8])


def read_records(file: IO[bytes]) -> Iterator[bytes]:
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
