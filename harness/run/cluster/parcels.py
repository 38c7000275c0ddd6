"""What travels between machines that share no disk: folders, and the results of a writer's jobs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.envs.cache import Cache
from harness.errors import Fault
from harness.files import digest, files_below
from harness.model.records import StepRecord
from harness.run.job import Job
from harness.run.runner import Runner
from harness.run.store import Store

#: A model goes in pieces, so that the machine that sends it holds one at a time.
PIECE_BYTES = 32 << 20
#: A file's path in its folder, and the next of its bytes.
Piece = tuple[str, bytes]
#: Jobs' results, and the folders that they left. Plain types, whose size Dask can tell.
Parcel = tuple[dict[str, StepRecord], dict[str, list[Piece]]]


def pieces(folder: Path) -> Iterator[Piece]:
    for path in sorted(files_below(folder)):
        name = path.relative_to(folder).as_posix()
        with path.open("rb") as file:
            yield name, file.read(PIECE_BYTES)
            while more := file.read(PIECE_BYTES):
                yield name, more


def receive(name: str, content: Iterable[Piece], store: Store, cache: Cache) -> str:
    if store.has(name):
        return name
    with cache.scratch() as scratch:
        (scratch / "folder").mkdir()
        for path, data in content:
            target = scratch / "folder" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(data)
        if store.take(scratch / "folder") != name:
            raise Fault("an artifact was damaged on its way between two machines")
    return name


class Relay:
    """A runner that takes another machine's word for the jobs that it ran, and notes its own."""

    def __init__(self, runner: Runner, cache: Cache, parcel: Parcel | None) -> None:
        self.environments, self.store = runner.environments, runner.store
        self._runner = runner
        records, folders = parcel or ({}, {})
        self._records = dict(records)
        for name, content in folders.items():
            receive(name, content, self.store, cache)

    def run(self, job: Job) -> StepRecord:
        # Not the cache's key, which names this machine's CPU and Python.
        key = digest(
            (job.name, str(job.spec), job.args, job.inputs),
            (job.worker_device, job.worker_variables, job.limits),
        )
        if key not in self._records:
            self._records[key] = self._runner.run(job)
        return self._records[key]

    def parcel(self) -> Parcel:
        names = {name for record in self._records.values() for name in record.products.values()}
        return self._records, {name: list(pieces(self.store.folder(name))) for name in names}
