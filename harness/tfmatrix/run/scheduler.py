"""Work through a plan on a few threads, one environment after another."""

import functools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from tfmatrix.errors import Cancelled
from tfmatrix.jobs.job import Jobs
from tfmatrix.model.outcomes import RESAVE, SAVE
from tfmatrix.model.plan import READ, Cell
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.run import cells

#: Is told of each cell as soon as it has been measured.
Done = Callable[[Cell, CellRecord], None]


@dataclass
class _Group:
    """The work that needs one environment."""

    spec: TensorFlowSpec
    waiting: deque[Cell] = field(default_factory=deque)
    threads: int = 0


class Scheduler:
    """Measures a plan's cells on this machine, keeping few environments in use at a time."""

    def __init__(
        self,
        jobs: Jobs,
        slots: int,
        retire: Callable[[TensorFlowSpec], None],
        cancel: Callable[[], None],
    ) -> None:
        """`retire` is told of each environment whose work is done. `cancel` ends running jobs."""
        self._jobs, self._slots, self._retire, self._cancel = jobs, slots, retire, cancel
        self._lock = threading.Lock()
        self._busy = threading.Condition(self._lock)
        self._threads = 0
        self._stopping = False
        self._kept: set[TensorFlowSpec] = set()

    def execute(self, plan: Sequence[Cell], done: Done) -> None:
        """Run the writers, the re-savers and then the readers, so each can leave the disk."""
        apart = [cell for cell in plan if cell.in_stages]
        readers = {cell.spec() for cell in plan} if apart else set()
        # So few readers are on the disk together anyway, and a writer among them stays warm.
        self._kept = readers if len(readers) <= self._slots else set()
        self._stage(apart, SAVE, functools.partial(self._ahead, cells.write_ahead))
        self._kept = set()
        chained = [cell for cell in plan if cell.via]
        self._stage(chained, RESAVE, functools.partial(self._ahead, cells.resave_ahead))
        # After a pass over the writers, the last of them are the ones still on disk.
        self._stage(reversed(plan) if apart else plan, READ, functools.partial(self._measure, done))

    def stop(self) -> None:
        self._stopping = True
        self._cancel()
        with self._busy:
            self._busy.wait_for(lambda: not self._threads, timeout=3)

    def _ahead(self, work: Callable[[Cell, Jobs], None], cell: Cell) -> None:
        try:
            work(cell, self._jobs)
        except Cancelled:
            raise
        except Exception:
            return  # the cell meets the same fault when it is measured, and reports it

    def _measure(self, done: Done, cell: Cell) -> None:
        try:
            record = cells.measure(cell, self._jobs)
        except Cancelled:
            raise
        except Exception as error:  # a bug of ours must cost one cell, and not the run
            record = cells.unmeasured(cell, error)
        if not self._stopping:
            done(cell, record)

    def _stage(self, plan: Iterable[Cell], step: str, work: Callable[[Cell], None]) -> None:
        groups: dict[TensorFlowSpec, _Group] = {}
        for cell in plan:
            spec = cell.spec(step)
            groups.setdefault(spec, _Group(spec)).waiting.append(cell)
        # One thread more than may run steps, so that the next environment is installed meanwhile.
        threads = self._slots + 1 if self._slots > 1 else 1
        with self._busy:
            for _ in range(min(threads, sum(len(group.waiting) for group in groups.values()))):
                self._threads += 1
                threading.Thread(
                    target=self._work, args=[groups.values(), work], daemon=True
                ).start()
            self._busy.wait_for(lambda: not self._threads)

    def _work(self, groups: Iterable[_Group], work: Callable[[Cell], None]) -> None:
        try:
            while group := self._join(groups):
                while cell := self._next(group):
                    work(cell)
                self._leave(group)
        except Cancelled:
            pass
        finally:
            with self._busy:
                self._threads -= 1
                self._busy.notify_all()

    def _join(self, groups: Iterable[_Group]) -> _Group | None:
        """Pick an environment that no thread has, or else the one with the most work left."""
        with self._lock:
            left = [group for group in groups if group.waiting and not self._stopping]
            untouched = next((group for group in left if not group.threads), None)
            if not (untouched or (left and sum(group.threads for group in groups) < self._slots)):
                return None
            group = untouched or max(left, key=lambda g: len(g.waiting) / g.threads)
            group.threads += 1
            return group

    def _next(self, group: _Group) -> Cell | None:
        with self._lock:
            return group.waiting.popleft() if group.waiting and not self._stopping else None

    def _leave(self, group: _Group) -> None:
        with self._lock:
            group.threads -= 1
            last = not group.threads
        if last and group.spec not in self._kept:
            self._retire(group.spec)
