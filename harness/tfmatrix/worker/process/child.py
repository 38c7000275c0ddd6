"""A job's process: it parts from the fork server, runs the job, and reports how that ended."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
import tempfile
import traceback
from typing import Any, Callable, Iterable, Iterator

from ..job import Job, Stop, module_named
from ..messages import Message, loads
from ..protocol import Result, Start, encode
from . import blame, processes


def write_all(fd: int, data: bytes) -> None:
    while data:
        data = data[os.write(fd, data) :]


def main(starts: Iterable[Start], log_fd: int, report_fd: int) -> None:
    os.setsid()
    processes.die_with_parent()
    os.dup2(log_fd, 1)
    os.dup2(log_fd, 2)
    os.close(log_fd)
    faulthandler.enable(all_threads=False)
    pid = os.getpid()

    def report(message: Message) -> None:
        if os.getpid() == pid:  # a copy forked by the case's code must not answer for us
            write_all(report_fd, encode(message))

    search_path = list(sys.path)
    for start in starts:
        result = perform(start, report)
        sys.path[:] = search_path
        report(result)


def more_jobs(first: Start, jobs_fd: int) -> Iterator[Start]:
    """The jobs of a shared process: its first, and then those that the server passes on."""
    # TensorFlow keeps every graph, and the collector would walk them all again and again.
    gc.set_threshold(50_000, 20, 100)
    yield first
    with open(jobs_fd, "rb") as lines:
        yield from map(loads, lines)


def perform(start: Start, report: Callable[[Message], None]) -> Result:
    """Run a job in this process, and say how it ended."""
    job: Job[Any] = Job(start, report)
    result = job.result
    try:
        os.chdir(start.folder if os.access(start.folder, os.X_OK) else job.scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = job.scratch
        module, _, function = start.name.rpartition(".")
        result.found = getattr(module_named(module), function)(job)
    except Stop as stop:
        print(f"{stop.outcome}: {stop}", file=sys.stderr)
        result.outcome, result.message = stop.outcome, str(stop)
        result.signal, result.note, result.raised = stop.signal, stop.note, stop.raised
    except BaseException as error:  # the case's code may raise SystemExit
        traceback.print_exc()
        result.outcome, result.message = blame.classify(error, job.folders, job.subjects)
        result.raised = type(error).__name__
    return result
