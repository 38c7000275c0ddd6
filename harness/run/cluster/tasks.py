"""What runs on a Dask worker: the same code as a local run, on that machine's own cache."""

from __future__ import annotations

import contextlib
import functools
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness
from harness.envs.cache import Cache, cache_root
from harness.envs.gpus import Gpus
from harness.envs.stock import stamps_in
from harness.errors import Cancelled, Fault
from harness.files import digest, file_digest
from harness.model.plan import Cell
from harness.model.progress import Progress
from harness.model.project import Project
from harness.model.records import CellRecord
from harness.run import cells
from harness.run.cluster.parcels import Parcel, Piece, Relay, receive
from harness.run.runner import cpu
from harness.run.session import Machine, Session, open_session

#: A run whose host was killed never says that it is over, and its servers must not live on.
IDLE_SECONDS = 120
#: The name and content of a snapshot of each of the case's folders, which are another machine's.
Sources = Sequence[tuple[str, Sequence[Piece]]]


@functools.cache
def code_digest() -> str:
    root = Path(harness.__file__).parent
    files = (path for path in root.rglob("*.py") if "builtin" not in path.relative_to(root).parts)
    return digest(sorted((path.relative_to(root).as_posix(), file_digest(path)) for path in files))


@dataclass(frozen=True)
class Order:
    """What all the tasks of one run share."""

    run: str
    code: str
    project: Project
    machine: Machine


@dataclass
class _Open:
    stack: contextlib.ExitStack
    session: Session
    users: int = 0
    last_used: float = 0.0


_lock = threading.Lock()
_open: dict[str, _Open] = {}
_ended: set[str] = set()


def survey() -> dict[str, object]:
    """Plain data, since a worker with another version of tfmatrix must be able to answer."""
    with contextlib.closing(Cache(cache_root())) as cache:
        held = [stamp.name for stamp in stamps_in(cache)]
    gpus = Gpus()
    return {
        "code": code_digest(),
        "environments": held,
        "cpu": cpu()[0],
        "gpu": gpus.models if gpus.present else "",
    }


def write(order: Order, cell: Cell, sources: Sources, _: None) -> Parcel:
    with _relay(order, cell, sources, None) as relay:
        cells.write_ahead(cell, relay)
        return relay.parcel()


def resave(order: Order, cell: Cell, sources: Sources, written: Parcel) -> Parcel:
    with _relay(order, cell, sources, written) as relay:
        cells.resave_ahead(cell, relay)
        return relay.parcel()


def measure(order: Order, cell: Cell, sources: Sources, written: Parcel | None) -> CellRecord:
    with _relay(order, cell, sources, written) as relay:
        return cells.measure(cell, relay)


def end(run: str) -> None:
    with _lock:
        _ended.add(run)
        opened = _open.pop(run, None)
    if opened:
        opened.stack.close()


@contextlib.contextmanager
def _relay(order: Order, cell: Cell, sources: Sources, parcel: Parcel | None) -> Iterator[Relay]:
    with _session(order) as session:
        store = session.runner.store
        for place, (name, content) in zip(cell.case.sources, sources, strict=True):
            store.stand_in(*place, functools.partial(receive, name, content, store, session.cache))
        yield Relay(session.runner, session.cache, parcel)


@contextlib.contextmanager
def _session(order: Order) -> Iterator[Session]:
    if order.code != code_digest():
        raise Fault("a Dask worker has another version of tfmatrix", "Install the same on all.")
    with _lock:
        if order.run in _ended:
            raise Cancelled
        if order.run not in _open:
            stack = contextlib.ExitStack()
            session = stack.enter_context(open_session(order.project, order.machine, Progress()))
            _open[order.run] = _Open(stack, session)
            threading.Thread(target=_expire, args=[order.run], daemon=True).start()
        opened = _open[order.run]
        opened.users += 1
    try:
        yield opened.session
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
