"""How the lower layers tell a person what is going on."""

from tfmatrix.model.plan import Cell
from tfmatrix.model.records import CellRecord


class Progress:
    """Receives news of a run. This base class ignores it, and the terminal's shows it."""

    def note(self, text: str) -> None:
        """Show a line that stays on the screen."""

    def activity(self, subject: str, doing: str | None) -> None:
        """Show what is being done to an environment. None means that it is over."""

    def working(self, job: object, doing: str | None) -> None:
        """Say what a job is doing, for whoever asks meanwhile. None means that it has ended."""

    def planned(self, tasks: int) -> None:
        """Count this many more tasks as waiting. As a rule, each is one cell."""

    def taken_back(self, tasks: float) -> None:
        """Count this many tasks as waiting again."""

    def measured(self, cell: Cell, record: CellRecord, tasks: float) -> None:
        """Count a cell as done, and with it this many tasks."""
