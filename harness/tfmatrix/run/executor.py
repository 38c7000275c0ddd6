"""Measure cells, here or on a cluster, and collect their records into results."""

import contextlib
import importlib.metadata
import importlib.util
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from tfmatrix.errors import Fault
from tfmatrix.files import source_digest
from tfmatrix.judge.expectations import by_expectations
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import Release, TensorFlowSpec
from tfmatrix.results.base import moment
from tfmatrix.results.folder import Collected
from tfmatrix.results.identity import Identities
from tfmatrix.results.merge import joined
from tfmatrix.results.stored import RunInfo
from tfmatrix.run.cells import cannot_run
from tfmatrix.run.collect import Judge, collect
from tfmatrix.run.planner import Planner
from tfmatrix.run.runner import Machine, Runner, open_runner
from tfmatrix.run.scheduler import Done, Scheduler
from tfmatrix.run.sharing import with_sharing
from tfmatrix.runtimes.tensorflow import DESCRIBE
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.registry import VERSIONS


class Workforce(Protocol):
    """What works through a plan: this machine's threads, or a Dask cluster."""

    def execute(self, plan: Sequence[Cell], done: Done) -> None: ...

    def stop(self) -> None: ...


class Executor:
    """Turns cells into records, and records into results. A command may call it many times."""

    def __init__(
        self, runner: Runner, project: Project, machine: Machine, progress: Progress
    ) -> None:
        self._runner, self._project = runner, project
        self._machine, self._progress = machine, progress
        self._workforce: Workforce | None = None
        self._hardware = runner.hardware
        #: The releases whose cells no longer share processes.
        self._sharing_disabled: set[Release] = set()
        self._started, self.interrupted = time.time(), False
        #: Keep fork servers between plans, for a command that returns to a few environments.
        self.keep_warm = False
        self.backend = runner.environments.backend_name
        self.announce, self.is_local = progress.planned, machine.scheduler is None
        self.isolation, self.access = runner.environments.isolation(self.backend), machine.access
        self.identities = Identities(runner.store.snapshot)
        #: For a command that runs single steps itself.
        self.jobs = runner.jobs
        #: The same for timing, with no cache and no other job at the same time.
        self.jobs_alone = replace(runner.jobs, run=runner.run_alone)
        #: Makes a folder that lasts until the command ends.
        self.new_folder = runner.cache.new_folder

    @property
    def slots(self) -> int:
        """How many jobs this machine runs at once."""
        return self._runner.slots

    def execute(self, plan: Sequence[Cell], tasks: int | None = None) -> dict[str, CellRecord]:
        """Measure the cells. After Ctrl-C, this returns the records of those that were done.

        A caller that has announced all its tasks says how many of them this plan completes.
        """
        share = 1 if tasks is None else tasks / max(len(plan), 1)
        records: dict[str, CellRecord] = {}
        if self.interrupted or (tasks is not None and not plan):
            return records
        self._workforce = self._workforce or self._start()

        def done(cell: Cell, record: CellRecord) -> None:
            records[cell.id] = record
            self._progress.measured(cell, record, share)

        try:
            self._progress.planned(len(plan) if tasks is None else 0)
            self._workforce.execute(with_sharing(plan, self._sharing_disabled), done)
            if again := self._cells_to_rerun_alone(plan, records):
                self._progress.taken_back(len(again) * share)
                self._workforce.execute(again, done)
        except KeyboardInterrupt:
            self.interrupted = True
            self._progress.note("Interrupted. The same command resumes from here.")
            self._workforce.stop()
            self._cells_to_rerun_alone(plan, records)
        return records

    def _cells_to_rerun_alone(
        self, plan: Sequence[Cell], records: dict[str, CellRecord]
    ) -> list[Cell]:
        """Drop the shared passes of each release on which sharing has changed a result."""
        for cell in plan:
            record = records.get(cell.id)
            if record and record.disagreed and cell.reader not in self._sharing_disabled:
                self._sharing_disabled.add(cell.reader)
                self._progress.note(
                    f"warning: {cell.id} differs between a shared process and its own"
                    f", so every cell on {cell.reader} is measured alone."
                )
        suspect = (
            cell for cell in plan if cell.reader in self._sharing_disabled and cell.id in records
        )
        again = [cell for cell in suspect if records[cell.id].shared]
        for cell in again:
            del records[cell.id]
        return again

    def execute_all(self, plan: Sequence[Cell], tasks: int | None = None) -> dict[str, CellRecord]:
        """Like `execute`, for a caller that can do nothing with only some of the records."""
        records = self.execute(plan, tasks)
        if self.interrupted:
            raise KeyboardInterrupt
        return records

    def collect(
        self,
        plan: Sequence[Cell],
        records: Mapping[str, CellRecord],
        judge: Judge = by_expectations,
    ) -> Collected:
        cpu, gpu = self._hardware()
        isolation: str | None = self.isolation
        if self._machine.scheduler:
            steps = (step for record in records.values() for step in record.steps.values())
            isolation = joined(env.isolation for s in steps for env in s.environments) or None
        run = RunInfo(
            tfmatrix=importlib.metadata.version("tfmatrix"),
            started=moment(self._started),
            seconds=round(time.time() - self._started, 1),
            cpu=cpu,
            gpu=gpu,
            backend=self.backend,
            isolation=isolation,
            flags=self.access.flags or None,
            rules=source_digest(),
            versions=VERSIONS,
        )
        return collect(plan, records, run, self.backend, self.identities, judge)

    @contextlib.contextmanager
    def warm(self) -> Iterator[None]:
        """Keep fork servers for a while, since several plans in a row need the same ones."""
        before, self.keep_warm = self.keep_warm, True
        try:
            yield
        finally:
            self.keep_warm = before

    def expect(self, cell: Cell) -> None:
        """Prepare a cell's reader on a spare core, while the next plan is measured."""
        if not (self._machine.scheduler or cannot_run(cell, False)) and self._runner.slots > 1:
            task = Attempt(cell, self.jobs).task(cell.case.format.loader)
            self._runner.upcoming = task.job(replace(DESCRIBE, reads=()), None)

    def _retire(self, spec: TensorFlowSpec) -> None:
        if not self.keep_warm:
            self._runner.pool.retire(spec)

    def close(self) -> None:
        if self._workforce:
            self._workforce.stop()

    def _start(self) -> Workforce:
        runner = self._runner
        if not self._machine.scheduler:
            runner.environments.announce()
            return Scheduler(runner.jobs, runner.slots, self._retire, runner.stop)
        if importlib.util.find_spec("distributed") is None:
            raise Fault("--scheduler needs Dask", "Install it with `pip install 'tfmatrix[dask]'`.")
        from tfmatrix.run.cluster.client import Cluster

        cluster = Cluster(self._project, self._machine, runner.store, self._progress)
        self._hardware = cluster.hardware
        return cluster


@contextlib.contextmanager
def open_run(
    project: Project, machine: Machine, progress: Progress
) -> Iterator[tuple[Planner, Executor]]:
    """The two halves of every command that measures."""
    with (
        open_runner(project, machine, progress) as runner,
        contextlib.closing(Executor(runner, project, machine, progress)) as executor,
    ):
        yield Planner(project, runner.environments, runner.runtimes, progress), executor
