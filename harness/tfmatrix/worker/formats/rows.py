"""Read a text file of evaluation data one row at a time."""

from __future__ import annotations

import csv
import itertools
import json
from typing import Any, Iterator

from . import limits

MAX_LINE = 32 << 20


class BadRow(ValueError):
    """A file cannot be read from this line on."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def read_rows(path: str, kind: str) -> Iterator[tuple[int, Any]]:
    """Each row with its line's number. A row is a dict by column, or else one bare value."""
    if kind == "request":
        with open(path, "rb") as file:
            body = json.load(file)
        context = body.get("context", {})
        rows = body["instances"] if "instances" in body else body["examples"]
        return enumerate(({**context, **row} if context else row for row in rows), 1)
    return _csv_rows(_lines(path)) if kind == "csv" else _json_rows(_lines(path))


def _lines(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise BadRow(number, f"this line is over the limit of {MAX_LINE >> 20} MB")
            try:
                line.encode()
            except UnicodeEncodeError:
                raise BadRow(number, "this is not UTF-8 text; save the file as UTF-8") from None
            yield line


def _json_rows(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, limits.load_json(line)
            except limits.OverLimit as error:
                raise BadRow(number, str(error)) from None
            except ValueError as error:
                raise BadRow(number, f"not valid JSON: {getattr(error, 'msg', error)}") from None


def _csv_rows(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """A first row that is all numbers is data, and any other names the columns."""
    first = next(lines, "")
    csv.field_size_limit(MAX_LINE)
    reader = csv.reader(
        itertools.chain([first], lines), delimiter=max(",;\t", key=first.count), strict=True
    )
    names: list[str] | None = None
    width = 0
    try:
        for cells in (cells for cells in reader if any(cell.strip() for cell in cells)):
            if not width and not all(map(is_number, cells)):
                names, width = [cell.strip() for cell in cells], len(cells)
                if len(set(names)) < width:
                    raise BadRow(reader.line_num, "two columns have the same name")
                continue
            width = width or len(cells)
            if len(cells) != width:
                raise BadRow(reader.line_num, f"this row has {len(cells)} columns, not {width}")
            yield reader.line_num, dict(zip(names, cells)) if names else cells
    except csv.Error as error:
        raise BadRow(reader.line_num, f"not valid CSV: {error}") from None


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
