"""Read a TFLite file's signatures and versions.

The environments of releases before 2.4 have no flatbuffers package, and their interpreters know no
signatures. So the few fields that we need are read here, by their numbers in TFLite's schema.
"""

from __future__ import annotations

import math
import mmap
import struct
from dataclasses import replace
from typing import Any, Callable, Mapping, NamedTuple, Sequence

from ..messages import Signature, TensorSpec
from . import MAIN_SIGNATURE, limits

MAX_ITEMS = 5_000_000
_DTYPES = """float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128
    uint64 resource variant uint32 uint16 int4 bfloat16""".split()
IF, WHILE, _VAR_HANDLE, _ASSIGN_VARIABLE = 118, 119, 142, 144
_QUANTIZE, _RESHAPES, _RANDOM = 114, (22, 43, 70), (146, 148, 149)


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
    writes_variables: bool = False
    #: Some of its weights are quantized; some of its activations are too; some are float16.
    quantized: bool = False
    calibrated: bool = False
    has_float16: bool = False
    #: Some tensor's scales do not fit its zero points or its shape, which the interpreter refuses.
    invalid_quantization: bool = False
    #: A fused RNN keeps its state from one call to the next, unless the caller resets it.
    needs_reset: bool = False


class Operator(NamedTuple):
    """One operator of a subgraph. Its inputs and outputs are indices of tensors."""

    code: int
    custom: str
    inputs: list[int]
    outputs: list[int]
    #: The subgraphs that it runs, the name of its variable, or its seeds.
    options: tuple[int | str, ...]


class Subgraph(NamedTuple):
    """A signature's graph, a branch, or a part of a loop."""

    inputs: list[int]
    outputs: list[int]
    dtypes: list[str]
    operators: list[Operator]
    #: For each tensor that is quantized, its scale, unless it has one for each channel.
    scales: Mapping[int, float | None]


class _Buffer:
    """A flatbuffer. Tables can share a vector, so its size does not bound the work to read it."""

    def __init__(self, data: Any) -> None:
        self.data, self._items = data, 0

    def counted(self, items: range) -> range:
        self._items += len(items)
        limits.check_count("flatbuffer items", self._items, MAX_ITEMS)
        return items


class _Table:
    """One table of a flatbuffer. Reading past the end raises struct.error."""

    __slots__ = ("_buffer", "_start")

    def __init__(self, buffer: _Buffer, pointer: int) -> None:
        self._buffer = buffer
        self._start = pointer + self._read("<I", pointer)

    def number(self, field: int, code: str) -> int:
        at = self._field(field)
        return self._read(code, at) if at else 0

    def numbers(self, field: int) -> list[int]:
        return [self._read("<i", at) for at in self._buffer.counted(self._items(field, 4))]

    def only_item(self, field: int, code: str) -> Any:
        """A vector's item, or None unless it has exactly one."""
        items = self._items(field, struct.calcsize(code))
        return struct.unpack_from(code, self._buffer.data, items[0])[0] if len(items) == 1 else None

    def tables(self, field: int) -> list[_Table]:
        return [_Table(self._buffer, at) for at in self._buffer.counted(self._items(field, 4))]

    def table(self, field: int) -> _Table | None:
        return _Table(self._buffer, self._field(field)) if self._field(field) else None

    def span(self, field: int) -> range:
        return self._items(field, 1)

    def pointer(self, field: int) -> int:
        """Where the offset of a vector or a table is stored."""
        return self._field(field)

    def text(self, field: int) -> str:
        span = self._buffer.counted(self.span(field))
        return str(
            self._buffer.data[span.start : span.stop].rstrip(b"\0").decode("utf-8", "replace")
        )

    def _read(self, code: str, at: int) -> int:
        if at < 0:  # `struct` would count from the end
            raise struct.error("an offset lies before the start")
        return int(struct.unpack_from(code, self._buffer.data, at)[0])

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
        if end > len(self._buffer.data):
            raise struct.error("a vector runs past the end")
        return range(start, end, size)


def read(path: str) -> TfliteFile:
    """Raises ValueError, IndexError or struct.error if the file is cut short or is another kind."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        whole = _Buffer(data)
        model = _Table(whole, 0)
        subgraphs, buffers = model.tables(2), model.tables(4)
        ends = (max(b.span(0).stop, b.number(1, "<Q") + b.number(2, "<Q")) for b in buffers)
        if data[4:8] != b"TFL3" or max(ends, default=0) > len(data):
            raise ValueError("it is cut short")
        for code in model.tables(1):  # the converter writes these last
            code.number(0, "<b"), code.number(2, "<i"), code.number(3, "<i")
        entry_points = {}
        for signature in model.tables(7):
            inputs, outputs = (
                _keyed(
                    [(one.text(0), one.number(1, "<I")) for one in signature.tables(field)], side
                )
                for field, side in enumerate(("input", "output"))
            )
            number = signature.number(4, "<I")
            entry_points[signature.text(2)] = _entry_point(subgraphs, number, inputs, outputs)
        if not entry_points:
            tensors = subgraphs[0].tables(0)
            inputs, outputs = (
                _keyed([(tensors[i].text(3), i) for i in subgraphs[0].numbers(field)], side)
                for field, side in enumerate(("input", "output"), 1)
            )
            entry_points[MAIN_SIGNATURE] = _entry_point(subgraphs, 0, inputs, outputs)
        notes = {note.text(0): buffers[note.number(1, "<I")] for note in model.tables(6)}
        conversion, oldest = notes.get("CONVERSION_METADATA"), notes.get("min_runtime_version")
        start = conversion.span(0).start if conversion else 0
        environment = _Table(whole, start).table(0) if start else None
        every = [tensor for subgraph in subgraphs for tensor in subgraph.tables(0)]
        quantized = [tensor for tensor in every if _is_quantized(tensor)]
        return TfliteFile(
            entry_points,
            environment.text(0) if environment else None,
            (oldest.text(0) or None) if oldest else None,
            sorted({code.text(1) for code in model.tables(1)} - {""}),
            _ASSIGN_VARIABLE in map(_code, model.tables(1)),
            bool(quantized),
            any(_is_empty(buffers[tensor.number(2, "<I")]) for tensor in quantized),
            "float16" in map(_dtype, every),
            any(map(_has_invalid_quantization, every)),
            any(tensor.number(5, "<B") for tensor in every),
        )


def read_subgraphs(path: str) -> list[Subgraph]:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        model = _Table(_Buffer(data), 0)
        codes = model.tables(1)
        return [
            Subgraph(
                subgraph.numbers(1),
                subgraph.numbers(2),
                [_dtype(tensor) for tensor in subgraph.tables(0)],
                [_operator(one, codes[one.number(0, "<I")]) for one in subgraph.tables(3)],
                {i: _scale(one) for i, one in enumerate(subgraph.tables(0)) if _is_quantized(one)},
            )
            for subgraph in model.tables(2)
        ]


def with_more_outputs(path: str, more: Mapping[int, Sequence[int]]) -> bytes:
    """The file with more tensors among each subgraph's outputs, which keep their values."""
    with open(path, "rb") as file:
        data = bytearray(file.read())
    subgraphs = _Table(_Buffer(data), 0).tables(2)
    for number, tensors in more.items():
        outputs = list(dict.fromkeys([*subgraphs[number].numbers(2), *tensors]))
        data += bytes(-len(data) % 4)
        at = subgraphs[number].pointer(2)
        struct.pack_into("<I", data, at, len(data) - at)
        data += struct.pack(f"<I{len(outputs)}i", len(outputs), *outputs)
    return bytes(data)


def with_constants(path: str, change: Callable[[bytes, str], bytes]) -> bytes:
    """The file with a change made to each weight, given as its bytes and its dtype."""
    with open(path, "rb") as file:
        data = bytearray(file.read())
    model = _Table(_Buffer(data), 0)
    buffers = model.tables(4)
    weights = {
        tensor.number(2, "<I"): _dtype(tensor)
        for subgraph in model.tables(2)
        for tensor in subgraph.tables(0)
        if _dtype(tensor) in ("float32", "float16")
        or (_dtype(tensor) in ("int8", "uint8") and _is_quantized(tensor))
    }
    for number, dtype in sorted(weights.items()):
        span = buffers[number].span(0)
        data[span.start : span.stop] = change(bytes(data[span.start : span.stop]), dtype)
    return bytes(data)


def input_scales(path: str) -> dict[str, float]:
    """By name, the scale of each input that is quantized as it comes. A dynamic scale is 0."""
    found, subgraphs = {}, read_subgraphs(path)
    for entry in read(path).entry_points.values():
        subgraph = subgraphs[entry.subgraph]
        for key, index in entry.inputs.items():
            copies = {index}
            for op in (op for op in subgraph.operators if copies.intersection(op.inputs[:1])):
                if op.code in _RESHAPES:
                    copies.update(op.outputs)
                elif subgraph.scales.keys() & {*op.inputs, *op.outputs}:
                    quantized = op.outputs[0] if op.code == _QUANTIZE else index
                    found[key] = subgraph.scales.get(quantized) or 0.0
    return found


def _scale(tensor: _Table) -> float | None:
    parameters = tensor.table(4)
    scale: float | None = parameters.only_item(2, "<f") if parameters else None
    return scale if scale and 0 < scale < math.inf else None


def _is_quantized(tensor: _Table) -> bool:
    parameters = tensor.table(4)
    return bool(parameters and parameters.span(2)) and "int" in _dtype(tensor)


def _has_invalid_quantization(tensor: _Table) -> bool:
    parameters = tensor.table(4)
    scales = len(parameters.span(2)) if parameters else 0
    if not (parameters and scales):
        return False
    shape, axis = tensor.numbers(0), parameters.number(6, "<i")
    if len(parameters.span(3)) not in (1, scales) or axis < 0 or axis >= max(len(shape), 1):
        return True
    return bool(shape) and scales not in (1, shape[axis])


def _is_empty(buffer: _Table) -> bool:
    return not (buffer.span(0) or buffer.number(2, "<Q"))


def _code(code: _Table) -> int:
    """Codes above 127 came later, in a field of their own."""
    return max(code.number(0, "<b"), code.number(3, "<i"))


def _operator(operator: _Table, code: _Table) -> Operator:
    number, table = _code(code), operator.table(4)
    options: tuple[int | str, ...] = ()
    if number == _VAR_HANDLE:
        options = (table.text(1) if table else "",)
    elif table and number in (IF, WHILE, *_RANDOM):
        options = tuple(
            table.number(field, "<q" if number in _RANDOM else "<i") for field in (0, 1)
        )
    return Operator(number, code.text(1), operator.numbers(1), operator.numbers(2), options)


def _keyed(tensors: list[tuple[str, int]], side: str) -> dict[str, int]:
    """Tensors go by their names if each has one of its own, and otherwise by their places."""
    named = dict(tensors)
    if "" in named or len(named) < len(set(tensors)):
        return {f"{side}_{place}": index for place, (_, index) in enumerate(tensors)}
    return named


def _dtype(tensor: _Table) -> str:
    kind = tensor.number(1, "<B")
    return _DTYPES[kind] if kind < len(_DTYPES) else "invalid"


def _entry_point(
    subgraphs: list[_Table], number: int, inputs: dict[str, int], outputs: dict[str, int]
) -> EntryPoint:
    tensors = subgraphs[number].tables(0)

    def spec(tensor: _Table) -> TensorSpec:
        sizes = tensor.numbers(7) or tensor.numbers(0)
        found = TensorSpec(_dtype(tensor), [None if size < 0 else size for size in sizes])
        parameters = tensor.table(4) if found.dtype in ("int8", "uint8", "int16") else None
        if not (parameters and _scale(tensor)):
            return found
        return replace(found, scale=_scale(tensor), zero_point=parameters.only_item(3, "<q") or 0)

    sides = ({key: spec(tensors[i]) for key, i in side.items()} for side in (inputs, outputs))
    return EntryPoint(Signature(*sides), number, inputs, outputs)
