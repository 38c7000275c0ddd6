"""The rows of the matrix, with a letter for each step. Most rows share theirs with others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tfmatrix.report.table import SYMBOLS
from tfmatrix.results.stored import CellResult
from tfmatrix.steps.registry import STEPS


class Pattern(NamedTuple):
    """What a row shows on each release."""

    steps: tuple[str, ...]
    cells: tuple[str, ...]
    #: A cell's id is its variant's name and one of the page's endings.
    endings: tuple[int, ...]


def pack_rows(
    variants: Mapping[str, Sequence[CellResult]], releases: Sequence[str]
) -> dict[str, Any]:
    """A row is its variant's number, its device, writer and re-saver, and its pattern's number."""
    endings: dict[str, int] = {}
    patterns: dict[Pattern, int] = {}
    rows = [
        [number, *key, patterns.setdefault(pattern, len(patterns))]
        for number, cells in enumerate(variants.values())
        for key, pattern in _patterns(cells, releases, endings)
    ]
    return {"rows": rows, "patterns": list(patterns), "endings": list(endings)}


def _patterns(
    cells: Sequence[CellResult], releases: Sequence[str], endings: dict[str, int]
) -> Iterator[tuple[tuple[str, str, str], Pattern]]:
    # Those of cells that no row shows are needed too, to find a cell by its id.
    numbers = {c.id: endings.setdefault(c.id.removeprefix(c.name), len(endings)) for c in cells}
    for key, line in lines(cells).items():
        has = {step.step for cell in line for step in cell.steps}
        steps = (*(name for name in STEPS if name in has), *sorted(has - {*STEPS}))
        by_reader = {cell.reader: cell for cell in line}
        found = [by_reader.get(release) for release in releases]
        codes = tuple(_code(cell, steps) if cell else "" for cell in found)
        yield key, Pattern(steps, codes, tuple(numbers[cell.id] if cell else 0 for cell in found))


def lines(cells: Sequence[CellResult]) -> dict[tuple[str, str, str], list[CellResult]]:
    """Group a variant's cells into rows, by device, writer and re-saver.

    Where readers have models of their own, those make one row. Other writers then get a row only
    if it shows a reader that has no model of its own, or a surprise that is not the reader's own.
    """
    own = {(c.device, c.reader) for c in cells if c.writer == c.reader and not c.via}
    readers = {(cell.device, cell.reader) for cell in cells}
    diagonal = own == readers or len({reader for _, reader in own}) > 1
    found: dict[tuple[str, str, str], list[CellResult]] = defaultdict(list)
    for cell in cells:
        is_own = diagonal and cell.writer == cell.reader and not cell.via
        found[
            (cell.device, "", "") if is_own else (cell.device, cell.writer, cell.via or "")
        ].append(cell)

    def adds(cell: CellResult) -> bool:
        surprise = cell.verdict.surprising and "inherited" not in cell.notes
        return surprise or (cell.device, cell.reader) not in own

    return {
        key: line
        for key, line in found.items()
        if not diagonal or not key[1] or any(map(adds, line))
    }


def _code(cell: CellResult, steps: Sequence[str]) -> str:
    letters = (SYMBOLS[step.outcome] if step else " " for step in map(cell.step, steps))
    return "".join(letters) + ("!" if cell.verdict.surprising else "")
