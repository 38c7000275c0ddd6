"""What runs on a Dask worker: the same code as a local run, on that machine's own cache."""

import contextlib
import functools
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import distributed

from tfmatrix.envs.cache import Cache, cache_root
from tfmatrix.envs.gpus import Gpus
from tfmatrix.envs.installed import stamps_in
from tfmatrix.errors import Cancelled, Fault
from tfmatrix.files import source_digest
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import CellRecord
from tfmatrix.run import cells
from tfmatrix.run.cluster.transfer import JobResults, Piece, SharedJobs, receive
from tfmatrix.run.runner import Machine, Runner, cpu, open_runner

#: A run whose host was killed never says that it is over, and its servers must not live on.
IDLE_SECONDS = 120
#: The name and content of a snapshot of each of the case's folders, which are another machine's.
Sources = Sequence[tuple[str, Sequence[Piece]]]


@dataclass(frozen=True)
class RunSettings:
    """What all the tasks of one run share."""

    run: str
    code: str
    project: Project
    machine: Machine


@dataclass
class _Open:
    stack: contextlib.ExitStack
    runner: Runner
    users: int = 0
    last_used: float = 0.0


_lock = threading.Lock()
_open: dict[str, _Open] = {}
_ended: set[str] = set()


class Survey(TypedDict):
    """What a Dask worker says of itself. It is plain data, which any version can read."""

    code: str
    environments: list[str]
    cpu: str
    gpu: str


def survey() -> Survey:
    with contextlib.closing(Cache(cache_root())) as cache:
        held = [stamp.name for stamp in stamps_in(cache)]
    gpus = Gpus()
    models = gpus.models if gpus.present else ""
    return Survey(code=source_digest(), environments=held, cpu=cpu()[0], gpu=models)


def write(settings: RunSettings, cell: Cell, sources: Sources, _: None) -> JobResults:
    with _jobs(settings, cell, sources, None) as shared:
        with contextlib.suppress(Fault, OSError):  # the readers meet it again, and report it
            cells.write_ahead(cell, shared.jobs)
        return shared.results()


def resave(settings: RunSettings, cell: Cell, sources: Sources, written: JobResults) -> JobResults:
    with _jobs(settings, cell, sources, written) as shared:
        cells.resave_ahead(cell, shared.jobs)
        return shared.results()


def measure(
    settings: RunSettings, cell: Cell, sources: Sources, written: JobResults | None
) -> CellRecord:
    with _jobs(settings, cell, sources, written) as shared:
        return cells.measure(cell, shared.jobs)


def end(run: str) -> None:
    with _lock:
        _ended.add(run)
        opened = _open.pop(run, None)
    if opened:
        opened.stack.close()


@contextlib.contextmanager
def _jobs(
    settings: RunSettings, cell: Cell, sources: Sources, written: JobResults | None
) -> Iterator[SharedJobs]:
    with _runner(settings) as runner:
        for place, (name, content) in zip(cell.case.sources, sources, strict=True):
            runner.store.stand_in(*place, functools.partial(receive, name, content, runner))
        yield SharedJobs(runner, written)


@contextlib.contextmanager
def _runner(settings: RunSettings) -> Iterator[Runner]:
    """All of a run's tasks on this worker share one runner, and so its warm fork servers."""
    if settings.code != source_digest():
        raise Fault("a Dask worker has another version of tfmatrix", "Install the same on all.")
    with _lock:
        if settings.run in _ended:
            raise Cancelled
        if settings.run not in _open:
            stack = contextlib.ExitStack()
            machine = replace(settings.machine, jobs=distributed.get_worker().state.nthreads)
            runner = stack.enter_context(open_runner(settings.project, machine, Progress()))
            _open[settings.run] = _Open(stack, runner)
            threading.Thread(target=_expire, args=[settings.run], daemon=True).start()
        opened = _open[settings.run]
        opened.users += 1
    try:
        yield opened.runner
    finally:
        with _lock:
            opened.users -= 1
            opened.last_used = time.monotonic()


def _expire(run: str) -> None:
    while True:
        time.sleep(IDLE_SECONDS / 4)
        with _lock:
            opened = _open.get(run)
            if opened is None:
                return
            if not opened.users and time.monotonic() - opened.last_used > IDLE_SECONDS:
                del _open[run]
                break
    opened.stack.close()
