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

from harness.config import beside
from harness.envs.cache import Cache, cache_root
from harness.envs.environments import Environments
from harness.errors import Fault
from harness.model.case import Case, Export
from harness.model.plan import Cell
from harness.model.progress import Progress
from harness.model.project import Project
from harness.model.records import CellRecord
from harness.results.collect import Collected, collect
from harness.results.identity import Identities
from harness.results.stored import RunInfo
from harness.run.planner import Axes, plan_cells
from harness.run.rules import RULES
from harness.run.runner import Runner
from harness.run.scheduler import Done, Scheduler
from harness.run.step_cache import trim_steps

#: Saved models and other artifacts may take this share of `cache_budget`, on top of it.
ARTIFACT_SHARE = 0.2
#: The same for the results and logs of steps.
STEPS_SHARE = 0.1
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
    def execute(self, plan: Sequence[Cell], done: Done) -> None: ...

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
        self._scheduler: Executor = Scheduler(self.runner, jobs)
        self._started = time.time()
        self._announced = False
        self.identities = Identities(self.runner.store.snapshot)
        self._warned: set[str] = set()

    def plan(self, cases: Sequence[Case], axes: Axes) -> list[Cell]:
        spans = {case.written_by.tf for case in cases if case.written_by}
        pinned = {span: self.environments.resolve([span])[0] for span in spans}
        for case in cases:
            self._warn_of_withheld_files(case)
        return plan_cells(self.project, cases, replace(axes, pinned=pinned))

    def execute(self, plan: Sequence[Cell]) -> dict[str, CellRecord]:
        """Measure the cells. After Ctrl-C, this returns the records of those that were done."""
        records: dict[str, CellRecord] = {}
        if self.interrupted:
            return records
        if not self._announced:
            self._announced = True
            if self._machine.scheduler:
                self._scheduler = self._cluster()
            else:
                self.environments.announce()

        def done(cell: Cell, record: CellRecord) -> None:
            records[cell.id] = record
            self.progress.measured(cell, record)

        try:
            self.progress.planned(len(plan))
            self._scheduler.execute(plan, done)
        except KeyboardInterrupt:
            self.interrupted = True
            self.progress.note("Interrupted. The same command goes on from here.")
            self._scheduler.stop()
        return records

    def execute_all(self, plan: Sequence[Cell]) -> dict[str, CellRecord]:
        """As `execute`, for a caller that can do nothing with only some of the records."""
        records = self.execute(plan)
        if self.interrupted:
            raise KeyboardInterrupt
        return records

    def collect(self, plan: Sequence[Cell], records: Mapping[str, CellRecord]) -> Collected:
        cpu, gpu = self._scheduler.hardware()
        run = RunInfo(
            tfmatrix=importlib.metadata.version("tfmatrix"),
            started=datetime.fromtimestamp(self._started, UTC).isoformat(timespec="seconds"),
            seconds=round(time.time() - self._started, 1),
            cpu=cpu,
            gpu=gpu,
            backend=self.environments.backend_name,
            rules=RULES,
        )
        return collect(plan, records, run, self.environments.backend_name, self.identities)

    def close(self) -> None:
        self._scheduler.stop()
        self.environments.close()

    def _warn_of_withheld_files(self, case: Case) -> None:
        codes = (code for code in (case.model, case.custom) if isinstance(code, Export))
        if case.id not in self._warned and any(code.withheld for code in codes):
            self._warned.add(case.id)
            self.progress.note(
                f"warning: over {beside.MAX_FILES} files or {beside.MAX_BYTES >> 20} MB lie beside "
                f"{case.id}, so it sees only those that it names. List any others under `files`."
            )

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
            if alone and session.runner.steps.grew:
                trim_steps(cache, int(project.cache_budget * STEPS_SHARE))


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // JOB_MEMORY))
