"""Find a text table's delimiter, header and first row of data, from its first lines. Pure."""

import contextlib
import csv
import itertools
import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfmatrix.datasets.numbers import is_missing, is_number
from tfmatrix.datasets.table import Column, Holds, folded
from tfmatrix.worker.formats import limits

MAX_COLUMNS = 200_000
#: The delimiter of a table with one column. No text has it.
NO_DELIMITER = "\x1f"
#: A header is looked for in so many rows.
_MOST_TITLE_ROWS = 20
#: A row of text that has one of these is a header.
_USUAL_NAMES = set(
    "text sentence review comment content message query title label labels target class".split()
)
#: Where other tools would quote a cell of a TSV file, which itself has no quoting.
QUOTED = r'^"((?:[^"]|"")*)"$'


class Record(NamedTuple):
    """A row that is not empty, and the number of lines before it."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """How to read a table."""

    delimiter: str
    #: The number of lines before its first row of data.
    skipped: int
    columns: Sequence[Column]
    notes: Sequence[str]
    first: Sequence[Record]


def layout_of(
    lines: Sequence[str], tabs: bool, names: Collection[str], one_column: bool = False
) -> Layout | None:
    """None if there are no rows. `names` are the folded names of columns that would be fed."""
    stated = re.match(r"sep=(.)\s*$", lines[0]) if lines else None
    lines = ["\n", *lines[1:]] if stated else lines
    remarks = len(list(itertools.takewhile(lambda line: line.startswith("# "), lines)))
    lines = [*(line[2:] for line in lines[:remarks]), *lines[remarks:]]  # numpy marks a header so
    marks = NO_DELIMITER if one_column else stated[1] if stated else "\t" if tabs else "\t;|, "
    tried = {mark: _records(lines, mark) for mark in (NO_DELIMITER, *marks)}
    mark = max(tried, key=lambda mark: _merit(tried[mark], mark, names))
    if not (records := tried[mark]):
        return None
    limits.check_count("columns", max(len(one.cells) for one in records), MAX_COLUMNS)
    header, start = _header(records, names)
    if not (rows := records[start:]):
        return None
    notes = []
    if titles := start - (header is not None):
        notes.append(f"{titles} row{'s' * (titles > 1)} above the table left out")
    if header and all(map(is_number, filter(None, header))):
        notes.append("its first row taken for the numbers that pandas writes as a header")
    width = _usual_width(rows)
    named = _aligned(header or [], rows, width)
    cells = zip(*(row.cells for row in rows if len(row.cells) == width), strict=True)
    columns = [_column(name, own) for name, own in zip(named, cells, strict=True)]
    return Layout(mark, rows[0].line, columns, notes, rows)


def _records(lines: Sequence[str], mark: str) -> list[Record]:
    csv.field_size_limit(sum(map(len, lines)) + (1 << 17))
    if mark != NO_DELIMITER and not any(mark in line for line in lines):
        return []
    reader = csv.reader(lines, delimiter=mark, quoting=csv.QUOTE_NONE if mark == "\t" else 0)
    found, line = [], 0
    for row in reader:
        cells = [re.sub(QUOTED, r"\1", cell) for cell in row] if mark == "\t" else row
        if any(cell.strip() for cell in cells):
            found.append(Record(line, [cell.strip() for cell in cells]))
        line = reader.line_num
    return found


def _usual_width(records: Sequence[Record]) -> int:
    """A tie goes to the earlier row, so that a message blames the later one."""
    return Counter(len(one.cells) for one in records).most_common(1)[0][0]


def _merit(records: Sequence[Record], mark: str, names: Collection[str]) -> tuple[bool, float]:
    """The right delimiter shows a header that has the inputs' names, and rows of one width."""
    if not records:
        return False, -1.0
    named = _named_row(records, names) is not None
    if mark == NO_DELIMITER:
        return named, 0.5
    widths = Counter(len(one.cells) for one in records if len(one.cells) > 1)
    last = records[-1].cells
    numbers = 2 * sum(map(is_number, last)) > len(last) and len(widths) <= 3
    if not widths or (mark == " " and not numbers):
        return False, -1.0
    # Titles have one cell, and count against no delimiter.
    rows = list(itertools.dropwhile(lambda one: len(one.cells) == 1, records))
    titles = len(records) - len(rows)
    if titles > _MOST_TITLE_ROWS or (titles and not named and not _looks_like_a_table(rows)):
        return False, -1.0
    return named, 0.01 + sum(len(one.cells) > 1 for one in rows) / len(rows) * (
        0.6 + 0.4 * max(widths.values()) / len(rows)
    )


def _looks_like_a_table(rows: Sequence[Record]) -> bool:
    """Sentences that happen to have commas have no numbers between them, and no header."""
    cells = (cell for row in rows[:2] for cell in row.cells)
    return (
        len(rows[0].cells) == len(rows[-1].cells)
        and any(
            is_number(cell) or cell.startswith("[") or folded(cell) in _USUAL_NAMES
            for cell in cells
        )
    ) or len({len(row.cells) for row in rows}) == 1 < len(rows)


def _named_row(records: Sequence[Record], names: Collection[str]) -> int | None:
    """The row above the data that has the most of these names."""
    first = (() if _is_data(one.cells) else one.cells for one in records[:_MOST_TITLE_ROWS])
    counts = [len({*map(folded, cells)} & {*names}) for cells in first]
    if not any(counts):
        return None
    # In a lone column of text, such a word further down is a row like any other.
    index = counts.index(max(counts))
    return index if len(records[index].cells) > 1 or not index or _has_numbers(records) else None


def _has_numbers(records: Sequence[Record]) -> bool:
    return any(_is_data(one.cells) for one in records)


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.startswith("[")


def _is_data(cells: Sequence[str]) -> bool:
    """A header has no numbers, unless they count up, as years or pandas's column numbers do."""
    numbers = [cell for cell in cells if _is_value(cell)]
    words = [cell for cell in cells if not (_is_value(cell) or is_missing(cell))]
    return bool(numbers) and not (len(numbers) > 1 and words and _count_up(numbers))


def _count_up(cells: Sequence[str]) -> bool:
    digits = all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells)
    return digits and all(int(b) == int(a) + 1 for a, b in itertools.pairwise(cells))


def _header(records: Sequence[Record], names: Collection[str]) -> tuple[list[str] | None, int]:
    """The names of the columns if there are any, and the index of the first row of data."""
    if (index := _named_row(records, names)) is not None:
        return records[index].cells, index + 1
    width = max(len(one.cells) for one in records[-2:])
    index = 0
    while index < min(_MOST_TITLE_ROWS, len(records) - 1) and _is_title(records, index, width):
        index += 1
    first, later = records[index].cells, records[index + 1 :]
    if _is_data(first):
        is_header = bool(later) and _is_numbered_by_pandas(first, later)
    else:
        is_header = _has_numbers(later) or not _USUAL_NAMES.isdisjoint(map(folded, first))
    return (
        (first, index + 1)
        if is_header or (len(first) > 1 and not later and not _is_data(first))
        else (None, index)
    )


def _is_title(records: Sequence[Record], index: int, width: int) -> bool:
    """A title has fewer cells than the table, or stands above another row that is no data."""
    cells, below = records[index].cells, records[index + 1].cells
    filled = [cell for cell in cells if cell]
    if _is_value(filled[0]) or (len(filled) >= width > 1 and _is_data(cells)):
        return False
    if not _is_data(below):
        return len(filled) < sum(map(bool, below)) or (
            width == 1
            and index < 2
            and all(_is_data(one.cells) for one in records[3:][-5:])
            and len(records) > 3
        )
    return len(filled) == 1 and width > 2 and bool(cells[0]) and sum(map(bool, below)) > 2


def _is_numbered_by_pandas(first: Sequence[str], later: Sequence[Record]) -> bool:
    numbers = list(first[first[0] == "" :])
    if not (numbers[0] == "0" and _count_up(numbers)):
        return False
    # A lone 0 is a header only above numbers that are written in another way.
    return len(first) > 1 or not any(one.cells[0].isdecimal() for one in later)


def _aligned(header: Sequence[str], rows: Sequence[Record], width: int) -> list[str]:
    """R leaves the name of its index out. Other headers are short by their empty columns."""
    names = list(header)
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) == width - 1 > 0 and any(row.cells[-1] for row in rows):
        return ["", *names]
    if len(names) > width:
        raise RaggedRow(rows[0].line + 1, width, len(names))
    return names + [""] * (width - len(names))


class RaggedRow(Exception):
    """A row has another number of cells than the table has."""

    def __init__(self, line: int, found: int, wanted: int) -> None:
        super().__init__(f"this row has {found} column{'s' * (found != 1)}, not {wanted}")
        self.line = line


def _column(name: str, cells: Sequence[str]) -> Column:
    filled = [cell for cell in cells if not is_missing(cell)]
    if not filled:
        return Column(name, Holds.NOTHING)
    if filled[0].startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            return Column(name, Holds.LISTS, np.shape(json.loads(filled[0])))
    if 2 * sum(map(is_number, filled)) < len(filled):
        return Column(name, Holds.TEXT)
    return Column(name, Holds.NUMBERS, counts=len(cells) > 2 and _count_up(cells))
