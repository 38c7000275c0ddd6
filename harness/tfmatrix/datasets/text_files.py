"""Read CSV and TSV files with Arrow, and files of lines, whether or not gzip has packed them."""

import gzip
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tfmatrix.datasets.layout import QUOTED, Layout, RaggedRow, layout_of
from tfmatrix.datasets.table import Block, Column, Holds, Table, Takes, folded
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown

MAX_LINE = 32 << 20
NOT_UTF_8 = "this is not UTF-8 text", "Save the file as UTF-8."
#: The layout is found from so many lines, or from fewer that have so many characters.
_HEAD_LINES, _LEAST_HEAD_LINES, _HEAD_SIZE = 1000, 24, 1 << 18
_BLOCK_BYTES, _BLOCK_LINES = 1 << 20, 4096


def opened(path: Path, mode: str = "rb", **options: Any) -> IO[Any]:
    with path.open("rb") as file:
        opener: Any = gzip.open if file.read(2) == b"\x1f\x8b" else open
    found: IO[Any] = opener(path, mode, **options)
    return found


def lines_of(path: Path) -> Iterator[str]:
    with opened(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            where = f"{shown(path)}:{number}"
            if len(line) == MAX_LINE:
                cause = f"this line is over the limit of {MAX_LINE >> 20} MB"
                raise BadInput(Problem(cause, where=where))
            if re.search("[\0\udc80-\udcff]", line):
                raise BadInput(Problem(*NOT_UTF_8, where))
            yield line


def in_blocks(rows: Iterator[tuple[int, Any, int]]) -> Iterator[tuple[list[int], list[Any]]]:
    """Group rows, each of which comes with its place and its size in bytes."""
    places, values, size = [], [], 0
    for place, value, length in rows:
        places.append(place)
        values.append(value)
        size += length
        if size > _BLOCK_BYTES or len(places) == _BLOCK_LINES:
            yield places, values
            places, values, size = [], [], 0
    if places:
        yield places, values


def plain_lines(path: Path) -> Table:
    def blocks(_: Sequence[int]) -> Iterator[Block]:
        lines = enumerate(lines_of(path), 1)
        rows = ((n, line.rstrip("\r\n"), len(line)) for n, line in lines if line.strip())
        return (Block(places, [values]) for places, values in in_blocks(rows))

    return Table([Column("", Holds.TEXT)], blocks, lambda line: f"{shown(path)}:{line}")


def head_of(path: Path) -> list[str]:
    head, size = [], 0
    for line in itertools.islice(lines_of(path), _HEAD_LINES):
        head.append(line)
        size += len(line)
        if size > (_HEAD_SIZE if len(head) >= _LEAST_HEAD_LINES else MAX_LINE):
            break
    return head


def delimited(path: Path, tabs: bool, takes: Takes, labels: str | None) -> Table:
    head = head_of(path)
    names = {*map(folded, [*takes.inputs, *takes.feature_types, *filter(None, [labels])])}
    try:
        layout = layout_of(head, tabs, names)
        if layout and _may_be_decimal_commas(layout, takes, path):
            layout = layout_of(head, tabs, names, one_column=True)
    except RaggedRow as error:
        raise BadInput(Problem(str(error), where=f"{shown(path)}:{error.line}")) from None
    if layout is None:
        more = f" in its first {_HEAD_LINES:,} lines" * (len(head) == _HEAD_LINES)
        raise BadInput(Problem(f"this holds no rows{more}", where=shown(path)))
    size = min(max(_BLOCK_BYTES, 8 * max(map(len, head))), 2 * MAX_LINE)
    return Table(
        layout.columns,
        lambda wanted: _Reader(path, layout, size).blocks(wanted),
        lambda line: f"{shown(path)}:{line}",
        list(layout.notes),
    )


def _may_be_decimal_commas(layout: Layout, takes: Takes, path: Path) -> bool:
    """Rows such as `1,5` are one number for an input of one, and two for an input of two."""
    spec, rows = takes.only, [",".join(row.cells) for row in layout.first]
    if layout.delimiter != "," or spec is None or "float" not in spec.dtype:
        return False
    if len(layout.columns) > 2 or all(column.name for column in layout.columns):
        return False
    if not all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows):
        return False
    if spec.shape is None or None in spec.shape[1:]:
        cause = f"'{rows[0]}' can be read in two ways: as two columns, or with a decimal comma"
        hint = "Add a header, or save the numbers with decimal points."
        raise BadInput(Problem(cause, hint, f"{shown(path)}:{layout.first[0].line + 1}"))
    return all(size == 1 for size in spec.shape[1:])


class _Reader:
    """Streams a table's cells as text, and keeps count of its lines."""

    def __init__(self, path: Path, layout: Layout, block_size: int) -> None:
        self._path, self._layout, self._block_size = path, layout, block_size
        #: Arrow numbers the rows, and a row has more lines if its cells do.
        self._row, self._more_lines = layout.skipped, 0
        #: By their numbers, the rows of another width: None if they are empty, or else that width.
        self._odd: dict[int, int | None] = {}

    def blocks(self, wanted: Sequence[int]) -> Iterator[Block]:
        tabs, last = self._layout.delimiter == "\t", b""
        for batch in self._batches(quoted=not tabs):
            if not batch.num_rows:
                continue
            cells = pa.concat_arrays(batch.columns)
            shape, last = (batch.num_columns, batch.num_rows), cells[-1].as_py()
            breaks = np.asarray(pc.count_substring(cells, "\n")).reshape(shape).sum(0)
            lines = self._lines(breaks)
            filled = np.zeros(len(lines), bool)
            for column in batch.columns:
                filled |= np.asarray(pc.match_substring_regex(column, r"\S"))
                if filled.all():
                    break
            chosen = [batch.column(index) for index in wanted]
            if not filled.all():
                chosen = [column.filter(filled) for column in chosen]
            if filled.any():
                yield Block(lines[filled].tolist(), [*map(_unquoted, chosen)] if tabs else chosen)
            if last.endswith(b"\n"):
                last = b"%d" % lines[-1] + b"\n"
        self._lines(np.zeros(1, int))
        if last.endswith(b"\n"):
            raise self._refusal(int(last), "a quote opens in this row, and is never closed")

    def _batches(self, quoted: bool) -> Iterator[Any]:
        names = list(map(str, range(len(self._layout.columns))))
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=self._block_size,
            skip_rows=self._layout.skipped,
            column_names=names,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self._layout.delimiter,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            ignore_empty_lines=False,
            invalid_row_handler=self._keep_odd,
        )
        types = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.binary()))
        with self._path.open("rb") as file:
            packing = "gzip" if file.read(2) == b"\x1f\x8b" else None
        try:
            with pa.input_stream(self._path, packing) as stream:
                yield from pyarrow.csv.open_csv(stream, reading, parsing, types)
        except pa.ArrowInvalid as error:
            cause = f"not valid CSV: {error}"
            if "straddl" in cause:
                cause = (
                    f"a row after this line has over {self._block_size >> 20} MB, or an open quote"
                )
            raise self._refusal(self._row + self._more_lines, cause) from None

    def _keep_odd(self, row: Any) -> str:
        empty = not row.text.replace(self._layout.delimiter, "").strip()
        self._odd[row.number] = None if empty else row.actual_columns
        return "skip"

    def _lines(self, breaks: Any) -> Any:
        """The line on which each row of a batch starts. A row of another width ends the reading."""
        rows, more = self._row + 1 + np.arange(len(breaks)), np.cumsum(breaks) - breaks
        for number in sorted(self._odd):
            if number > rows[-1]:
                break
            first, width = np.searchsorted(rows, number), self._odd.pop(number)
            line = number + self._more_lines + int(more[first])
            if width is not None:
                raise self._refusal(line, str(RaggedRow(line, width, len(self._layout.columns))))
            rows[first:] += 1
        lines = rows + self._more_lines + more
        self._row, self._more_lines = int(rows[-1]), self._more_lines + int(breaks.sum())
        return lines

    def _refusal(self, line: int, cause: str) -> BadInput:
        tabs = self._layout.delimiter == "\t" and "column" in cause
        hint = "A TSV file has no quoting, so save cells with tabs or line breaks as CSV." * tabs
        return BadInput(Problem(cause, hint, f"{shown(self._path)}:{line}"))


def _unquoted(cells: Any) -> Any:
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inner = pc.replace_substring(pc.replace_substring_regex(cells, QUOTED, r"\1"), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, QUOTED), inner, cells)
