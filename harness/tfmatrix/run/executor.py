"""Measure cells, here or on a cluster, and collect their records into results."""

import contextlib
import importlib.metadata
import importlib.util
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from tfmatrix.errors import Fault
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import Release, TensorFlowSpec
from tfmatrix.results.collect import Collected, collect
from tfmatrix.results.identity import Identities
from tfmatrix.results.merge import joined
from tfmatrix.results.stored import RunInfo, moment
from tfmatrix.run.planner import Planner
from tfmatrix.run.rules import RULES
from tfmatrix.run.runner import Machine, Runner, open_runner
from tfmatrix.run.scheduler import Done, Scheduler
from tfmatrix.run.sharing import with_sharing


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
        self._unpacked: set[Release] = set()
        self._started, self.interrupted = time.time(), False
        #: Keep fork servers between plans, for a command that returns to a few environments.
        self.keep_warm = False
        self.backend = runner.environments.backend_name
        self.isolation, self.access = runner.environments.isolation(self.backend), machine.access
        self.identities = Identities(runner.store.snapshot)
        #: For a command that runs single steps itself.
        self.jobs = runner.jobs
        #: The same for timing, with no cache and no other job at the same time.
        self.jobs_alone = replace(runner.jobs, run=runner.run_alone)
        #: Makes a folder that lasts until the command ends.
        self.new_folder = runner.cache.new_folder

    def execute(self, plan: Sequence[Cell]) -> dict[str, CellRecord]:
        """Measure the cells. After Ctrl-C, this returns the records of those that were done."""
        records: dict[str, CellRecord] = {}
        if self.interrupted:
            return records
        self._workforce = self._workforce or self._start()

        def done(cell: Cell, record: CellRecord) -> None:
            records[cell.id] = record
            self._progress.measured(cell, record)

        try:
            self._progress.planned(len(plan))
            self._workforce.execute(with_sharing(plan, self._unpacked), done)
            if doubted := self._doubted(plan, records):
                self._progress.planned(len(doubted))
                self._workforce.execute(doubted, done)
        except KeyboardInterrupt:
            self.interrupted = True
            self._progress.note("Interrupted. The same command goes on from here.")
            self._workforce.stop()
            self._doubted(plan, records)
        return records

    def _doubted(self, plan: Sequence[Cell], records: dict[str, CellRecord]) -> list[Cell]:
        """Take back the shared passes of each release on which sharing has changed a result."""
        for cell in plan:
            record = records.get(cell.id)
            if record and record.disagreed and cell.reader not in self._unpacked:
                self._unpacked.add(cell.reader)
                self._progress.note(
                    f"warning: {cell.id} ends otherwise in a shared process than alone"
                    f", so every cell on {cell.reader} is measured alone."
                )
        suspect = (cell for cell in plan if cell.reader in self._unpacked and cell.id in records)
        doubted = [cell for cell in suspect if records[cell.id].shared]
        for cell in doubted:
            del records[cell.id]
        return doubted

    def execute_all(self, plan: Sequence[Cell]) -> dict[str, CellRecord]:
        """Like `execute`, for a caller that can do nothing with only some of the records."""
        records = self.execute(plan)
        if self.interrupted:
            raise KeyboardInterrupt
        return records

    def collect(self, plan: Sequence[Cell], records: Mapping[str, CellRecord]) -> Collected:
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
            rules=RULES,
        )
        return collect(plan, records, run, self.backend, self.identities)

    @contextlib.contextmanager
    def warm(self) -> Iterator[None]:
        """Keep fork servers for a while, since several plans in a row need the same ones."""
        before, self.keep_warm = self.keep_warm, True
        try:
            yield
        finally:
            self.keep_warm = before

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
        yield Planner(project, runner.environments, progress), executor
