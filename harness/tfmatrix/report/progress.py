"""Progress on standard error: live on a terminal, plain lines anywhere else."""

import contextlib
import threading
from collections.abc import Iterator

import rich.progress
from rich.table import Column

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.report.text import open_console, unbroken
from tfmatrix.words import safe


@contextlib.contextmanager
def open_progress() -> Iterator[Progress]:
    plain = _Lines()
    if not plain.console.is_interactive:
        yield plain
        return
    live = _Live()
    with live.display:
        yield live


class _Lines(Progress):
    def __init__(self) -> None:
        self.console = open_console(stderr=True)
        self._lock = threading.Lock()
        self._total = self._done = 0

    def note(self, text: str) -> None:
        with contextlib.suppress(OSError):  # nobody reading is no reason to stop measuring
            unbroken(self.console, text)

    def activity(self, subject: str, doing: str | None) -> None:
        if doing:
            self.note(f"{subject}: {doing}")

    def planned(self, cells: int) -> None:
        self._total += cells

    def measured(self, cell: Cell, record: CellRecord) -> None:
        odd = [f"{n} {s.outcome}" for n, s in record.steps.items() if s.outcome is not Outcome.OK]
        outcomes = {step.outcome for step in record.steps.values()}
        summary = outcomes.pop() if len(outcomes) == 1 else ", ".join(odd)
        failed = [step for step in record.steps.values() if step.outcome.failed]
        cached = " (cached)" if all(s.cached for s in failed or record.steps.values()) else ""
        with self._lock:
            self._done += 1
            self.note(f"[{self._done}/{self._total}] {cell.id}: {summary}{cached}")


class _Live(_Lines):
    def __init__(self) -> None:
        super().__init__()
        self.display = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.BarColumn(16),
            rich.progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
            ),
            console=self.console,
            transient=True,
            expand=True,
            refresh_per_second=4,
        )
        self._tasks: dict[str, rich.progress.TaskID] = {}
        self._cells = self.display.add_task("planning", total=None)

    def activity(self, subject: str, doing: str | None) -> None:
        with self._lock:
            if subject not in self._tasks:
                self._tasks[subject] = self.display.add_task("", total=None)
            if doing:
                self.display.update(self._tasks[subject], description=safe(f"{subject}: {doing}"))
            else:
                self.display.remove_task(self._tasks.pop(subject))

    def planned(self, cells: int) -> None:
        super().planned(cells)
        text = f"{self._done}/{self._total} cells"
        self.display.update(self._cells, total=self._total, description=text)

    def measured(self, cell: Cell, record: CellRecord) -> None:
        with self._lock:
            self._done += 1
            text = safe(f"{self._done}/{self._total} cells, last {cell.id}")
            self.display.update(self._cells, completed=self._done, description=text)
