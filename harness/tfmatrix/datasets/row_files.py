"""Read the files whose values have types: JSON Lines, TFRecord, Parquet and numpy's arrays."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from google.protobuf.message import DecodeError

from tfmatrix.datasets.numbers import is_number
from tfmatrix.datasets.table import Block, Column, Holds, Table, Takes
from tfmatrix.datasets.text_files import in_blocks, lines_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.formats import protos, records
from tfmatrix.worker.formats import limits

#: Each row's place, its value or its dict of values, and its size.
Rows = Callable[[], Iterator[tuple[int, Any, int]]]
#: Stands in a row for a name that it lacks.
ABSENT = object()
_BLOCK_BYTES = 1 << 20
_FIRST_ROWS = 100


def json_lines(path: Path) -> Table:
    def rows() -> Iterator[tuple[int, Any, int]]:
        for number, line in enumerate(lines_of(path), 1):
            try:
                yield from [(number, limits.load_json(line), len(line))] if line.strip() else []
            except (limits.OverLimit, ValueError) as error:
                said = f"not valid JSON: {error.msg}" if hasattr(error, "msg") else str(error)
                raise BadInput(Problem(said, where=f"{shown(path)}:{number}")) from None

    return _of_rows(path, rows, ":")


def request(path: Path) -> Table:
    """The rows in the body of a request to TF Serving."""
    body = limits.load_json(path.read_bytes())
    context, listed = body.get("context") or {}, body.get("instances", body.get("examples"))
    if not isinstance(context, dict):
        raise BadInput(Problem("'context' should be a mapping", where=shown(path)))
    return _of_rows(
        path,
        lambda: ((n, context | row if context else row, 0) for n, row in enumerate(listed, 1)),
        ", row ",
    )


def tfrecord(path: Path, takes: Takes, labels: str | None) -> Table:
    """A signature that parses records gets them whole. Any other gets their features."""

    def raw() -> Iterator[tuple[int, bytes, int]]:
        number = 0
        try:
            with pa.input_stream(
                path, "gzip" if records.is_packed(path) else None, 1 << 16
            ) as file:
                for number, record in enumerate(records.read_records(file), 1):
                    yield number, record, len(record)
        except (ValueError, OSError) as error:
            cause = "the file is cut short" if "Truncated" in str(error) else str(error)
            if "zlib" in cause:
                cause = "this is damaged, or is not a TFRecord file"
            where = f"{shown(path)}, after record {number}" if number else shown(path)
            raise BadInput(Problem(cause, where=where)) from None

    def parsed(whole: str = "") -> Iterator[tuple[int, Any, int]]:
        for number, record, size in raw():
            yield number, _features(record) | ({whole: record} if whole else {}), size

    first = next(raw(), None)
    if first is None:
        raise BadInput(Problem("this holds no records", where=shown(path)))
    if takes.takes_text and takes.parses and labels:
        return _of_rows(path, lambda: parsed(*takes.inputs), ", record ", strict=True)
    whole = (takes.takes_text and takes.parses) or not _features(first[1])
    return _of_rows(path, raw if whole else parsed, ", record ", strict=not whole)


def _features(record: bytes) -> dict[str, Any]:
    with contextlib.suppress(DecodeError):
        features = protos.new("Example").FromString(record).features.feature
        kinds = {key: features[key].WhichOneof("kind") for key in sorted(features)}
        lists = {key: getattr(features[key], kind).value for key, kind in kinds.items() if kind}
        return {
            key: values[0] if len(values) == 1 else list(values) for key, values in lists.items()
        }
    return {}


def _of_rows(path: Path, rows: Rows, joint: str, strict: bool = False) -> Table:
    first = _first_rows(rows)
    if not first:
        raise BadInput(Problem("this holds no rows", where=shown(path)))
    named = [row for row in first if _is_named(row)] if _is_named(first[0]) else []
    names = list(dict.fromkeys(name for row in named for name in row))
    columns = [_column(name, [row.get(name) for row in named]) for name in names]

    def cells(values: list[Any], index: int) -> list[Any]:
        if not names:
            return values
        return [
            row.get(names[index], ABSENT) if isinstance(row, dict) else ABSENT for row in values
        ]

    return Table(
        columns or [_column("", first)],
        lambda wanted: (
            Block(places, [cells(values, index) for index in wanted])
            for places, values in in_blocks(rows())
        ),
        lambda place: f"{shown(path)}{joint}{place}",
        strict=strict,
    )


def _first_rows(rows: Rows) -> list[Any]:
    return next(in_blocks(itertools.islice(rows(), _FIRST_ROWS)), ([], []))[1]


def _is_named(row: Any) -> bool:
    return isinstance(row, dict) and list(row) not in (["b64"], ["base64"])


def _column(name: str, values: Sequence[Any]) -> Column:
    value, shape = next((one for one in values if one is not None), None), []
    while isinstance(value, list) and value:
        shape.append(len(value))
        value = value[0]
    if value is None:
        return Column(name, Holds.NOTHING)
    if isinstance(value, bytes | dict) or (isinstance(value, str) and not is_number(value)):
        return Column(name, Holds.TEXT, tuple(shape))
    return Column(name, Holds.LISTS if shape else Holds.NUMBERS, tuple(shape))


def parquet(path: Path) -> Table:
    def batches(names: Sequence[str] | None, size: int) -> Iterator[Any]:
        with pyarrow.parquet.ParquetFile(path, buffer_size=_BLOCK_BYTES, pre_buffer=False) as file:
            yield from file.iter_batches(size, columns=names, use_threads=False)

    def blocks(wanted: Sequence[int]) -> Iterator[Block]:
        start, own = 1, [names[index] for index in wanted]
        for batch in batches(list(dict.fromkeys(own)), size):
            yield Block(range(start, start + batch.num_rows), [batch.column(name) for name in own])
            start += batch.num_rows

    try:
        first = next(batches(None, 8), None)
    except (pa.ArrowException, OSError):
        cause = "this is cut short, or is not a Parquet file"
        raise BadInput(Problem(cause, "Copy it again.", shown(path))) from None
    if first is None:
        raise BadInput(Problem("this holds no rows", where=shown(path)))
    names, size = first.schema.names, max(1, _BLOCK_BYTES * first.num_rows // max(first.nbytes, 1))
    columns = [_typed(name, cells) for name, cells in zip(names, first.columns, strict=True)]
    return Table(columns, blocks, lambda row: f"{shown(path)}, row {row}")


def _typed(name: str, cells: Any) -> Column:
    kind = cells.type
    if pa.types.is_temporal(kind) or pa.types.is_struct(kind):
        return Column(name, Holds.NOTHING)
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        return Column(name, Holds.NUMBERS)
    return _column(name, cells.to_pylist())


def array(path: Path) -> Table:
    def mapped() -> Any:
        return np.load(path, mmap_mode="r")

    def blocks(_: Sequence[int]) -> Iterator[Block]:
        step = max(1, 4 * _BLOCK_BYTES // max(math.prod(shape[1:]) * dtype.itemsize, 1))
        for start in range(0, shape[0], step):
            # It is mapped anew each time, so that the pages which were read leave memory.
            rows = np.array(mapped()[start : start + step])
            yield Block(range(start + 1, start + 1 + len(rows)), [rows])

    shape, dtype = mapped().shape, mapped().dtype
    holds = Holds.TEXT if dtype.kind in "SU" else Holds.LISTS if shape[1:] else Holds.NUMBERS
    return Table([Column("", holds, shape[1:])], blocks, lambda row: f"{shown(path)}, row {row}")
