"""Read a TFLite file's signatures and versions.

The environments of releases before 2.4 have no flatbuffers package, and their interpreters know no
signatures. So the few fields that we need are read here, by their numbers in TFLite's schema.
"""

from __future__ import annotations

import mmap
import struct
from typing import Any, NamedTuple

from ..messages import Signature, TensorSpec
from . import MAIN_SIGNATURE

_DTYPES = """float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128
    uint64 resource variant uint32 uint16 int4 bfloat16""".split()


class EntryPoint(NamedTuple):
    """A signature, with the subgraph that runs it and each key's tensor in that subgraph."""

    signature: Signature
    subgraph: int
    inputs: dict[str, int]
    outputs: dict[str, int]


class TfliteFile(NamedTuple):
    """What a `.tflite` file says of itself."""

    entry_points: dict[str, EntryPoint]
    #: The TensorFlow that converted it, and the oldest that has its ops. Old files give neither.
    written_by: str | None
    oldest_runtime: str | None
    custom_ops: list[str]


class _Table:
    """One table of a flatbuffer. Reading past the end raises struct.error."""

    def __init__(self, data: Any, pointer: int) -> None:
        self._data = data
        self._start = pointer + self._read("<I", pointer)

    def number(self, field: int, code: str) -> int:
        at = self._field(field)
        return self._read(code, at) if at else 0

    def numbers(self, field: int) -> list[int]:
        return [self._read("<i", at) for at in self._items(field, 4)]

    def tables(self, field: int) -> list[_Table]:
        return [_Table(self._data, at) for at in self._items(field, 4)]

    def table(self, field: int) -> _Table | None:
        return _Table(self._data, self._field(field)) if self._field(field) else None

    def span(self, field: int) -> range:
        return self._items(field, 1)

    def text(self, field: int) -> str:
        span = self.span(field)
        return str(self._data[span.start : span.stop].rstrip(b"\0").decode("utf-8", "replace"))

    def _read(self, code: str, at: int) -> int:
        return int(struct.unpack_from(code, self._data, at)[0])

    def _field(self, field: int) -> int:
        layout = self._start - self._read("<i", self._start)
        known = 4 + 2 * field < self._read("<H", layout)
        offset = self._read("<H", layout + 4 + 2 * field) if known else 0
        return self._start + offset if offset else 0

    def _items(self, field: int, size: int) -> range:
        at = self._field(field)
        if not at:
            return range(0)
        start = at + self._read("<I", at) + 4
        end = start + size * self._read("<I", start - 4)
        if end > len(self._data):
            raise struct.error("a vector runs past the end")
        return range(start, end, size)


def read(path: str) -> TfliteFile:
    """Raises ValueError, IndexError or struct.error if the file is cut short or is another kind."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        model = _Table(data, 0)
        subgraphs, buffers = model.tables(2), model.tables(4)
        ends = (max(b.span(0).stop, b.number(1, "<Q") + b.number(2, "<Q")) for b in buffers)
        if data[4:8] != b"TFL3" or max(ends, default=0) > len(data):
            raise ValueError("it is cut short")
        for code in model.tables(1):  # the converter writes these last
            code.number(0, "<b"), code.number(2, "<i"), code.number(3, "<i")
        entry_points = {}
        for signature in model.tables(7):
            inputs, outputs = (
                {one.text(0): one.number(1, "<I") for one in signature.tables(side)}
                for side in (0, 1)
            )
            number = signature.number(4, "<I")
            entry_points[signature.text(2)] = _entry_point(subgraphs, number, inputs, outputs)
        if not entry_points:
            tensors = subgraphs[0].tables(0)
            inputs, outputs = (
                {tensors[i].text(3): i for i in subgraphs[0].numbers(side)} for side in (1, 2)
            )
            entry_points[MAIN_SIGNATURE] = _entry_point(subgraphs, 0, inputs, outputs)
        notes = {note.text(0): buffers[note.number(1, "<I")] for note in model.tables(6)}
        conversion, oldest = notes.get("CONVERSION_METADATA"), notes.get("min_runtime_version")
        start = conversion.span(0).start if conversion else 0
        environment = _Table(data, start).table(0) if start else None
        return TfliteFile(
            entry_points,
            environment.text(0) if environment else None,
            (oldest.text(0) or None) if oldest else None,
            sorted({code.text(1) for code in model.tables(1)} - {""}),
        )


def _entry_point(
    subgraphs: list[_Table], number: int, inputs: dict[str, int], outputs: dict[str, int]
) -> EntryPoint:
    tensors = subgraphs[number].tables(0)

    def spec(tensor: _Table) -> TensorSpec:
        kind, sizes = tensor.number(1, "<B"), tensor.numbers(7) or tensor.numbers(0)
        dtype = _DTYPES[kind] if kind < len(_DTYPES) else "invalid"
        return TensorSpec(dtype, [None if size < 0 else size for size in sizes])

    sides = ({key: spec(tensors[i]) for key, i in side.items()} for side in (inputs, outputs))
    return EntryPoint(Signature(*sides), number, inputs, outputs)
