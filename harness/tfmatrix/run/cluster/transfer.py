"""What travels between machines that share no disk: folders, and the results of a writer's jobs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import Fault
from tfmatrix.files import files_below
from tfmatrix.jobs.job import Job
from tfmatrix.model.records import StepRecord
from tfmatrix.run.runner import Runner

#: A model goes in pieces, so that the machine that sends it holds one at a time.
PIECE_BYTES = 32 << 20
#: A file's path in its folder, and the next of its bytes.
Piece = tuple[str, bytes]
#: Jobs' results, and the folders that they left. Plain types, whose size Dask can tell.
JobResults = tuple[dict[str, StepRecord], dict[str, list[Piece]]]


def pieces(folder: Path) -> Iterator[Piece]:
    for path in sorted(files_below(folder)):
        name = path.relative_to(folder).as_posix()
        with path.open("rb") as file:
            yield name, file.read(PIECE_BYTES)
            while more := file.read(PIECE_BYTES):
                yield name, more


def receive(name: str, content: Iterable[Piece], runner: Runner) -> str:
    if runner.store.has(name):
        return name
    with runner.cache.scratch() as scratch:
        (scratch / "folder").mkdir()
        for path, data in content:
            target = scratch / "folder" / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("ab") as file:
                file.write(data)
        if runner.store.take(scratch / "folder") != name:
            raise Fault("an artifact was damaged on its way between two machines")
    return name


class SharedJobs:
    """Takes another machine's results for the jobs that it ran, and keeps this one's to pass on."""

    def __init__(self, runner: Runner, received: JobResults | None) -> None:
        records, folders = received or ({}, {})
        self._local, self._records = runner.jobs, dict(records)
        self.jobs = replace(runner.jobs, run=self._run)
        for name, content in folders.items():
            receive(name, content, runner)

    def results(self) -> JobResults:
        names = {name for record in self._records.values() for name in record.products.values()}
        return self._records, {name: list(pieces(self._local.folder(name))) for name in names}

    def _run(self, job: Job) -> StepRecord:
        key = f"{job.spec} {job.digest}"  # the cache's own key names this machine's CPU and Python
        if key not in self._records:
            self._records[key] = self._local.run(job)
        return self._records[key]
