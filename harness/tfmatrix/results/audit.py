"""Choose the unchanged cells that a night measures again, so that none grows old."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord

#: Every cell is measured again within so many days.
DAYS = 30


def due(cells: Sequence[Cell], records: Mapping[str, CellRecord], today: date) -> set[str]:
    """The ids of the oldest thirtieth of the cells that have records, and of any that are overdue.

    Cells of one day go reader by reader, so that a night builds few environments.
    """

    def day(cell: Cell) -> date:
        measured = datetime.fromtimestamp(records[cell.id].measured or 0, UTC).date()
        return measured if (measured - today).days <= 1 else date.min  # a clock was wrong

    oldest = sorted((c for c in cells if c.id in records), key=lambda c: (day(c), c.reader))
    share = math.ceil(len(oldest) / DAYS)
    return {c.id for n, c in enumerate(oldest) if n < share or (today - day(c)).days >= DAYS}
