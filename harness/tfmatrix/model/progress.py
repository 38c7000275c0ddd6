"""How the lower layers tell a person what is going on."""

from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord


class Progress:
    """Receives news of a run. This base class ignores it, and the terminal's shows it."""

    def note(self, text: str) -> None:
        """Show a line that stays on the screen."""

    def activity(self, subject: str, doing: str | None) -> None:
        """Show what is being done to an environment. None means that it is over."""

    def planned(self, cells: int) -> None:
        """Count this many more cells as waiting to run."""

    def measured(self, cell: Cell, record: CellRecord) -> None:
        """Count a cell as done."""
