"""Progress on standard error: live on a terminal, plain lines anywhere else."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

import rich.progress
from rich.table import Column

from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.report.text import open_console, unbroken
from tfmatrix.words import safe

#: A log gets a line of status when nothing has been printed for so long.
QUIET_SECONDS = 4
_TICK_SECONDS = 0.25
_MOST_NAMED = 3


@contextlib.contextmanager
def open_progress() -> Iterator[Progress]:
    shown, over = Lines(), threading.Event()

    def tick() -> None:
        while not over.wait(_TICK_SECONDS):
            shown.tick()

    with contextlib.ExitStack() as stack:
        if shown.console.is_interactive:
            shown = _Live()
            stack.enter_context(shown.display)
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        stack.callback(ticker.join)
        stack.callback(over.set)
        yield shown


class Lines(Progress):
    """Prints a line for each cell, and a line of status whenever it has been quiet for a while."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.console, self._clock = open_console(stderr=True), clock
        self._lock = threading.RLock()
        self._total, self._done = 0, 0.0
        self._activities: dict[str, str] = {}
        self._jobs: dict[object, str] = {}
        self._printed = self._ticked = clock()
        #: The seconds of measuring. Installing does not count, since it is no guide to the rest.
        self._spent = 0.0

    def note(self, text: str) -> None:
        self._printed = self._clock()
        with contextlib.suppress(OSError):  # nobody reading is no reason to stop measuring
            unbroken(self.console, text)

    def activity(self, subject: str, doing: str | None) -> None:
        with self._lock:
            self._activities.pop(subject, None)
            if doing:
                self._activities[subject] = f"{subject}: {doing}"
                self._began(self._activities[subject])

    def working(self, job: object, doing: str | None) -> None:
        with self._lock:
            self._jobs.pop(job, None)
            if doing:
                self._jobs[job] = doing

    def planned(self, tasks: int) -> None:
        with self._lock:
            self._total += tasks

    def taken_back(self, tasks: float) -> None:
        with self._lock:
            self._done -= tasks

    def measured(self, cell: Cell, record: CellRecord, tasks: float) -> None:
        with self._lock:
            self._done += tasks
            self._ended(cell, record)

    def tick(self) -> None:
        with self._lock:
            now = self._clock()
            if self._total and not self._activities:
                self._spent += now - self._ticked
            self._ticked = now
            self._show_status()

    def _began(self, text: str) -> None:
        self.note(text)

    def _ended(self, cell: Cell, record: CellRecord) -> None:
        odd = [f"{n} {s.outcome}" for n, s in record.steps.items() if s.outcome is not Outcome.OK]
        outcomes = {step.outcome for step in record.steps.values()}
        summary = outcomes.pop() if len(outcomes) == 1 else ", ".join(odd)
        failed = [step for step in record.steps.values() if step.outcome.failed]
        cached = " (cached)" if all(s.cached for s in failed or record.steps.values()) else ""
        what = f"reference for {cell.id}" if cell.is_trial else cell.id
        self.note(f"{self._count}{what}: {summary}{cached}")

    def _show_status(self) -> None:
        if self._clock() - self._printed >= QUIET_SECONDS:
            self.note(self._status)

    @property
    def _count(self) -> str:
        return f"[{math.floor(self._done + 1e-6)}/{self._total}] " if self._total else ""

    @property
    def _status(self) -> str:
        doing = list(dict.fromkeys([*self._activities.values(), *self._jobs.values()]))
        idle = "preparing the next job" if self._total else "reading files and planning"
        return f"{self._count}{'; '.join(doing[:_MOST_NAMED]) or idle}{self._estimate}"

    @property
    def _estimate(self) -> str:
        """The task under way counts as half done, so that there is an estimate from the start."""
        done = min(self._done + 0.5, (self._done + self._total) / 2)
        if self._spent < 1 or done >= self._total:
            return ""
        left = self._spent * (self._total - done) / done
        return f" (about {f'{left / 60:.0f} min' if left > 90 else f'{math.ceil(left)} s'} left)"


class _Live(Lines):
    """Keeps one line of status up to date."""

    def __init__(self) -> None:
        super().__init__()
        self.display = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.TimeElapsedColumn(),
            rich.progress.BarColumn(10),
            rich.progress.TextColumn("{task.fields[left]}", markup=False),
            rich.progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
            ),
            console=self.console,
            transient=True,
            expand=True,
            refresh_per_second=4,
        )
        self._line = self.display.add_task("planning", total=None, left="")

    def _began(self, text: str) -> None:
        self._show_status()

    def _ended(self, cell: Cell, record: CellRecord) -> None:
        """The next tick shows the new count."""

    def _show_status(self) -> None:
        text, left = safe(self._status.removesuffix(self._estimate)), self._estimate.strip(" ()")
        total = self._total or None
        self.display.update(
            self._line, total=total, completed=self._done, description=text, left=left
        )
