"""How the lower layers tell a person what is going on. This one tells nobody."""

from __future__ import annotations

from harness.model.plan import Cell
from harness.model.records import CellRecord


class Progress:
    def note(self, text: str) -> None:
        """Something worth knowing that stays on the screen."""

    def activity(self, subject: str, doing: str | None) -> None:
        """What is being done to an environment now; None when that is over."""

    def planned(self, cells: int) -> None:
        """So many more cells are about to run."""

    def measured(self, cell: Cell, record: CellRecord) -> None:
        """A cell is done."""
