"""The rows of the matrix, with a letter for each step. Most rows share theirs with others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tfmatrix.model.outcomes import Outcome
from tfmatrix.report.table import SYMBOLS
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import STEPS

#: What a step is shown as, and its letter, where its case says that its failure is no fault.
DIFFERS, REFUSES = "differs", "refuses"
LETTERS: dict[str, str] = {**{str(k): v for k, v in SYMBOLS.items()}, DIFFERS: "d", REFUSES: "r"}


class Pattern(NamedTuple):
    """What a row shows on each release."""

    steps: tuple[str, ...]
    cells: tuple[str, ...]
    #: A cell's id is its variant's name, less any last bracket, and one of the page's endings.
    endings: tuple[int, ...]


class Line(NamedTuple):
    """What tells a row from the others of its variant."""

    device: str
    #: It is empty where each reader reads its own model.
    writer: str
    via: str
    runtimes: tuple[tuple[str, str], ...]


def shown_as(step: StepResult) -> str:
    if not step.is_no_fault:
        return step.outcome
    return DIFFERS if step.outcome is Outcome.MISMATCH else REFUSES


def pack_rows(
    variants: Mapping[str, Sequence[CellResult]], releases: Sequence[str]
) -> dict[str, Any]:
    """A row is the numbers of its variant, its line and its pattern."""
    endings: dict[str, int] = {}
    patterns: dict[Pattern, int] = {}
    keys: dict[Line, int] = {}
    rows = [
        [number, keys.setdefault(key, len(keys)), patterns.setdefault(pattern, len(patterns))]
        for number, cells in enumerate(variants.values())
        for key, pattern in _patterns(cells, releases, endings)
    ]
    # Many patterns differ in their outcomes alone, and so share the list of their ids' endings.
    lists: dict[tuple[int, ...], int] = {}
    packed = [(steps, codes, lists.setdefault(ends, len(lists))) for steps, codes, ends in patterns]
    shared = {"lines": [*keys], "patterns": packed, "endings": [*endings], "endingLists": [*lists]}
    return {"rows": rows, **shared}


def _patterns(
    cells: Sequence[CellResult], releases: Sequence[str], endings: dict[str, int]
) -> Iterator[tuple[Line, Pattern]]:
    stem = cells[0].row[:-1] if cells[0].labels else cells[0].row
    # Those of cells that no row shows are needed too, to find a cell by its id.
    numbers = {c.id: endings.setdefault(c.id.removeprefix(stem), len(endings)) for c in cells}
    for key, line in lines(cells).items():
        has = {step.step for cell in line for step in cell.steps}
        steps = (*(name for name in STEPS if name in has), *sorted(has - {*STEPS}))
        by_reader = {cell.reader: cell for cell in line}
        found = [by_reader.get(release) for release in releases]
        codes = tuple(_code(cell, steps) if cell else "" for cell in found)
        yield key, Pattern(steps, codes, tuple(numbers[cell.id] if cell else 0 for cell in found))


def lines(cells: Sequence[CellResult]) -> dict[Line, list[CellResult]]:
    """Group a variant's cells into rows. Each release of a runtime has rows of its own."""
    groups: dict[tuple[tuple[str, str], ...], list[CellResult]] = defaultdict(list)
    for cell in cells:
        groups[tuple(cell.asked.items())].append(cell)
    return {
        Line(*key, runtimes): line
        for runtimes, some in groups.items()
        for key, line in _by_source(some).items()
    }


def _by_source(cells: Sequence[CellResult]) -> dict[tuple[str, str, str], list[CellResult]]:
    """Group cells by device, writer and re-saver.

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
    letters = (LETTERS[shown_as(step)] if step else " " for step in map(cell.step, steps))
    return "".join(letters) + ("!" if cell.verdict.surprising else "")
