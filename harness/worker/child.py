"""A forked child's life: set itself apart, run one job, report once."""

from __future__ import annotations

import faulthandler
import importlib
import os
import sys
import tempfile
import traceback
from typing import Any, Callable

from . import blame, processes, protocol
from .job import Job, Stop

# A job's name is a module of `steps` and a function in it.
_STEP_MODULES = {
    "tensorflow": (
        *("save", "prepare", "runners_up", "load", "session", "keras_load", "gradient", "resave"),
        *("jit_compile", "iree_hosted", "tflite", "custom"),
    ),
    "iree": ("iree_tools",),
}


def preload(subject: str) -> None:
    for name in _STEP_MODULES[subject]:
        importlib.import_module(f"{__package__}.steps.{name}")


def write_all(fd: int, data: bytes) -> None:
    while data:
        data = data[os.write(fd, data) :]


def main(message: dict[str, Any], log_fd: int, report_fd: int) -> None:
    os.setsid()
    processes.die_with_parent()
    os.dup2(log_fd, 1)
    os.dup2(log_fd, 2)
    os.close(log_fd)
    faulthandler.enable(all_threads=False)
    pid = os.getpid()

    def report(kind: str, **fields: Any) -> None:
        if os.getpid() == pid:  # a copy forked by the case's code must not answer for us
            write_all(report_fd, protocol.encode(kind, **fields))

    report("result", **perform(message, report))


def perform(message: dict[str, Any], report: Callable[..., None]) -> dict[str, Any]:
    """Run a job in this process, and say how it ended."""
    job = Job(message, report)
    try:
        os.chdir(job.scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = job.scratch
        module, function = message["name"].split(".")
        getattr(importlib.import_module(f"{__package__}.steps.{module}"), function)(job)
        result: dict[str, Any] = {"outcome": "ok"}
    except Stop as stop:
        print(f"{stop.outcome}: {stop}", file=sys.stderr)
        if stop.note:
            job.data[stop.note] = True
        result = {"outcome": stop.outcome, "message": str(stop), "signal": stop.signal}
    except BaseException as error:  # the case's code may raise SystemExit
        traceback.print_exc()
        outcome, text = blame.classify(error, job.folders)
        job.data["raised"] = type(error).__name__
        result = {"outcome": outcome, "message": text}
    return {**result, "data": job.data}
