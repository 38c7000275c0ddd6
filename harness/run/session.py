"""Everything that a measuring command holds open, and its orderly end."""

from __future__ import annotations

import contextlib
import importlib.metadata
import importlib.util
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

import psutil

from harness.envs.cache import Cache, cache_root
from harness.envs.environments import Environments
from harness.errors import Fault
from harness.model.case import Case
from harness.model.plan import Cell
from harness.model.progress import Progress
from harness.model.project import Project
from harness.model.records import CellRecord
from harness.results.collect import Collected, collect
from harness.results.stored import RunInfo
from harness.run.planner import Axes, plan_cells
from harness.run.runner import Runner
from harness.run.scheduler import Scheduler

#: Saved models and other artifacts may take this share of `cache_budget`, on top of it.
ARTIFACT_SHARE = 0.2
#: What a job slot takes with small models: its two parents, IREE's, and a child.
JOB_MEMORY = 2 << 30


@dataclass(frozen=True)
class Machine:
    """How to measure, as opposed to what."""

    backend: str | None = None
    jobs: int | None = None
    reuse: bool = True
    #: The address of a Dask scheduler, whose workers then measure in place of this machine.
    scheduler: str | None = None


class Executor(Protocol):
    records: dict[str, CellRecord]

    def execute(self, plan: Sequence[Cell]) -> None: ...

    def hardware(self) -> tuple[str, str | None]:
        """The models of the CPUs and any GPUs that measured."""

    def stop(self) -> None: ...


class Session:
    def __init__(
        self, cache: Cache, project: Project, machine: Machine, progress: Progress
    ) -> None:
        jobs = machine.jobs or _default_jobs()
        self.cache, self.project, self.progress = cache, project, progress
        self.environments = Environments(
            cache, project, machine.backend or project.backend, progress
        )
        self.runner = Runner(cache, self.environments, jobs, machine.reuse)
        self.interrupted = False
        self._machine = machine
        self._scheduler: Executor = Scheduler(self.runner, jobs, progress)
        self._started = time.time()
        self._announced = False
        self._adopted: dict[str, CellRecord] = {}

    def plan(self, cases: Sequence[Case], axes: Axes) -> list[Cell]:
        spans = {case.written_by.tf for case in cases if case.written_by}
        pinned = {span: self.environments.resolve([span])[0] for span in spans}
        return plan_cells(self.project, cases, replace(axes, pinned=pinned))

    def adopt(self, records: Mapping[str, CellRecord]) -> None:
        """Cells that were measured elsewhere, to be collected with ours."""
        self._adopted |= records

    def execute(self, plan: Sequence[Cell]) -> None:
        """Ctrl-C ends this, and leaves what was measured to be collected."""
        if self.interrupted:
            return
        if not self._announced:
            self._announced = True
            if self._machine.scheduler:
                self._scheduler = self._cluster()
            else:
                self.environments.announce()
        try:
            self._scheduler.execute(plan)
        except KeyboardInterrupt:
            self.interrupted = True
            self.progress.note("Interrupted. The same command goes on from here.")
            self._scheduler.stop()

    def record(self, cell: Cell) -> CellRecord:
        """Of a cell that has been executed."""
        if self.interrupted:
            raise KeyboardInterrupt
        return self._scheduler.records[cell.id]

    def collect(self, plan: Sequence[Cell]) -> Collected:
        cpu, gpu = self._scheduler.hardware()
        run = RunInfo(
            tfmatrix=importlib.metadata.version("tfmatrix"),
            started=datetime.fromtimestamp(self._started, UTC).isoformat(timespec="seconds"),
            seconds=round(time.time() - self._started, 1),
            cpu=cpu,
            gpu=gpu,
        )
        records = self._adopted | self._scheduler.records
        return collect(plan, records, run, self.environments.backend_name)

    def close(self) -> None:
        self._scheduler.stop()
        self.environments.close()

    def _cluster(self) -> Executor:
        if importlib.util.find_spec("distributed") is None:
            raise Fault("--scheduler needs Dask", "Install it with `pip install 'tfmatrix[dask]'`.")
        from harness.run.cluster.client import Cluster

        return Cluster(self.project, self._machine, self.runner.store, self.progress)


@contextlib.contextmanager
def open_session(project: Project, machine: Machine, progress: Progress) -> Iterator[Session]:
    with contextlib.closing(Cache(cache_root())) as cache:
        with (
            cache.lock("artifacts", shared=True),
            contextlib.closing(Session(cache, project, machine, progress)) as session,
        ):
            yield session
        with cache.lock("artifacts", wait=False) as alone:
            if alone and session.runner.store.grew:
                session.runner.store.trim(int(project.cache_budget * ARTIFACT_SHARE))


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // JOB_MEMORY))
