"""Work through a plan on a few threads, one environment after another."""

from __future__ import annotations

import functools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from harness.errors import Cancelled
from harness.model.plan import Cell
from harness.model.records import CellRecord
from harness.model.release import TensorFlowSpec
from harness.run import cells
from harness.run.runner import Runner, cpu

#: Is told of each cell as soon as it has been measured.
Done = Callable[[Cell, CellRecord], None]


@dataclass
class _Group:
    """The work that needs one environment."""

    spec: TensorFlowSpec
    waiting: deque[Cell] = field(default_factory=deque)
    threads: int = 0


class Scheduler:
    def __init__(self, runner: Runner, jobs: int) -> None:
        self._runner, self._jobs = runner, jobs
        self._lock = threading.Lock()
        self._busy = threading.Condition(self._lock)
        self._threads = 0
        self._stopping = False

    def execute(self, plan: Sequence[Cell], done: Done) -> None:
        """Writers, then re-savers, then readers: no stage needs an earlier one's environment."""
        apart = [cell for cell in plan if cell.in_stages]
        self._stage(apart, "save", self._ahead(cells.write_ahead))
        chained = [cell for cell in plan if cell.via]
        self._stage(chained, "resave", self._ahead(cells.resave_ahead))
        # After a pass over the writers, the last of them are the ones still on disk.
        self._stage(
            reversed(plan) if apart else plan, "load", functools.partial(self._measure, done)
        )

    def hardware(self) -> tuple[str, str | None]:
        gpus = self._runner.environments.gpus
        return cpu()[0], gpus.models if gpus.present else None

    def stop(self) -> None:
        self._stopping = True
        self._runner.environments.tools.cancel()
        self._runner.pool.close()
        with self._busy:
            self._busy.wait_for(lambda: not self._threads, timeout=3)

    def _ahead(self, work: Callable[[Cell, Runner], None]) -> Callable[[Cell], None]:
        def run(cell: Cell) -> None:
            try:
                work(cell, self._runner)
            except Cancelled:
                raise
            except Exception:
                return  # the cell meets the same fault when it is measured, and reports it

        return run

    def _measure(self, done: Done, cell: Cell) -> None:
        try:
            record = cells.measure(cell, self._runner)
        except Cancelled:
            raise
        except Exception as error:
            record = cells.unmeasured(cell, error)
        if not self._stopping:
            done(cell, record)

    def _stage(self, plan: Iterable[Cell], step: str, work: Callable[[Cell], None]) -> None:
        groups: dict[TensorFlowSpec, _Group] = {}
        for cell in plan:
            spec = cell.spec(step)
            groups.setdefault(spec, _Group(spec)).waiting.append(cell)
        # One thread more than may run steps, so that the next environment is installed meanwhile.
        threads = self._jobs + (self._jobs > 1)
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
        """An environment that nobody has; when there is none, the one with most work left."""
        with self._lock:
            left = [group for group in groups if group.waiting and not self._stopping]
            untouched = next((group for group in left if not group.threads), None)
            if not (untouched or (left and sum(group.threads for group in groups) < self._jobs)):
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
        if last:
            self._runner.pool.retire(lambda spec: spec == group.spec)
