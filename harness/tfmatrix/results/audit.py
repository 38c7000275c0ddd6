"""Choose the unchanged cells that a night measures again, so that none grows old."""

import itertools
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord
from tfmatrix.steps.registry import is_outdated

#: Every cell is measured again within so many days.
DAYS = 30


def due(cells: Sequence[Cell], records: Mapping[str, CellRecord], today: date) -> set[str]:
    """Pick the cells to measure again, up to 1/30 of the total run time, and any that are overdue.

    Outdated cells come first, and then the oldest. Cells of one day go reader by reader, so that a
    night builds few environments.
    """

    def day(cell: Cell) -> date:
        measured = datetime.fromtimestamp(records[cell.id].measured or 0, UTC).date()
        return measured if (measured - today).days <= 1 else date.min  # a clock was wrong

    def milliseconds(cell: Cell) -> int:
        seconds = sum(step.seconds for step in records[cell.id].steps.values())
        return max(round(1000 * seconds * cell.repeats), 1)

    oldest = sorted(
        (cell for cell in cells if cell.id in records),
        key=lambda cell: (not is_outdated(records[cell.id].versions), day(cell), cell.reader),
    )
    *starts, total = itertools.accumulate(map(milliseconds, oldest), initial=0)
    return {
        cell.id
        for cell, start in zip(oldest, starts, strict=True)
        if start * DAYS < total or (today - day(cell)).days >= DAYS
    }
