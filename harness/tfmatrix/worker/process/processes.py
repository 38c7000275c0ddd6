"""Find, measure and end a job's processes, which are all the descendants of its fork server."""

from __future__ import annotations

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from typing import Container

_LINUX = sys.platform == "linux"
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_WATCHDOG_MILLISECONDS = 100
#: Reading every thread's state costs more than reading memory, so it is done less often.
_WAIT_SAMPLE_SECONDS = 0.25
#: A thread in one of these states wants to run: it is runnable, stopped, or waiting for a disk.
_WANTS_TO_RUN = (b"R", b"T", b"t", b"D")


def start_watchdog(line_fd: int) -> None:
    """Fork, and return in the child. The parent kills what is left if the child or the host dies.

    A server that is killed, stopped or stuck in an import could not do that for itself.
    """
    if not _LINUX:
        return
    _adopt_orphans()
    pid = os.fork()
    if pid == 0:
        _adopt_orphans()
        die_with_parent()
        return
    try:
        line = select.poll()
        line.register(line_fd, select.POLLHUP)
        while not line.poll(_WATCHDOG_MILLISECONDS) and not os.waitpid(pid, os.WNOHANG)[0]:
            pass
    finally:
        kill_descendants()
        os._exit(0)


def _adopt_orphans() -> None:
    """Keep a job's daemons among our descendants after their parents exit."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    if _LINUX:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


class Meter:
    """Samples a job's resident memory and waiting. RLIMIT_AS would abort healthy TensorFlow."""

    def __init__(self, shared_child: int | None = None) -> None:
        # What ran before the job cannot be part of it, and reading it all again is slow.
        self._older = _pids() - {str(shared_child)}
        self._members: list[int] = []
        self._ticks: dict[int, int] = {}
        self._sampled = time.monotonic()
        #: How long the job has wanted the processor without having it.
        self.denied_seconds = 0.0
        #: When it was last looked at, it was asleep with a socket open.
        self.connected = False

    def resident_bytes(self) -> int:
        self._older &= _pids()  # an id that is free may come back as one of ours
        found = _descendants(self._older)
        self._members = list(found)
        return sum(found.values())

    def watch_waiting(self) -> None:
        """Add up the time for which the job wanted to run and could not."""
        elapsed = time.monotonic() - self._sampled
        if elapsed < _WAIT_SAMPLE_SECONDS or not _LINUX:
            return
        self._sampled += elapsed
        used, wanting, sockets = 0, False, False
        for pid in self._members:
            with contextlib.suppress(OSError, IndexError):
                ticks = sum(map(int, _stat(f"/proc/{pid}")[11:13]))
                used += max(ticks - self._ticks.get(pid, 0), 0)
                self._ticks[pid] = ticks
                tasks = (f"/proc/{pid}/task/{name}" for name in os.listdir(f"/proc/{pid}/task"))
                wanting = wanting or any(_stat(task)[0] in _WANTS_TO_RUN for task in tasks)
                sockets = sockets or (not wanting and _has_socket(pid))
        # A sample that comes very late means that we were frozen too, as in a paused container.
        if wanting or elapsed > 4 * _WAIT_SAMPLE_SECONDS:
            self.denied_seconds += max(elapsed - used / os.sysconf("SC_CLK_TCK"), 0.0)
        self.connected = sockets and not wanting


def _stat(folder: str) -> list[bytes]:
    """The fields of a process's or a thread's status, from its state on."""
    with open(f"{folder}/stat", "rb", 0) as file:
        return file.read().rpartition(b")")[2].split()


def _has_socket(pid: int) -> bool:
    names = (f"/proc/{pid}/fd/{name}" for name in os.listdir(f"/proc/{pid}/fd"))
    return any(os.readlink(name).startswith("socket:") for name in names)


def peak_bytes(max_rss: int) -> int:
    return max_rss * 1024 if _LINUX else max_rss


def oom_kills() -> int:
    """How many processes the kernel has killed for want of memory since it booted."""
    with contextlib.suppress(OSError), open("/proc/vmstat") as lines:
        for line in lines:
            if line.startswith("oom_kill "):
                return int(line.split()[1])
    return 0


def signal_descendants() -> None:
    for pid in _descendants():
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def kill_descendants(group: int | None = None) -> None:
    if group is not None:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                signal_descendants()


def _descendants(others: Container[str] = ()) -> dict[int, int]:
    children: dict[int, list[tuple[int, int]]] = {}
    for pid, parent, resident in _table(others):
        children.setdefault(parent, []).append((pid, resident))
    found = {}
    queue = [os.getpid()]
    while queue:
        for pid, resident in children.pop(queue.pop(), []):
            found[pid] = resident
            queue.append(pid)
    return found


def _pids() -> set[str]:
    return set(filter(str.isdigit, os.listdir("/proc"))) if _LINUX else set()


def _table(others: Container[str]) -> list[tuple[int, int, int]]:
    """Each process's id, parent and resident bytes."""
    if not _LINUX:
        listing = subprocess.check_output(["ps", "-axo", "pid=,ppid=,rss="]).splitlines()
        return [(int(a), int(b), int(c) * 1024) for a, b, c in map(bytes.split, listing)]
    page = os.sysconf("SC_PAGE_SIZE")
    table = []
    for name in (pid for pid in _pids() if pid not in others):
        with contextlib.suppress(OSError, IndexError):
            fields = _stat(f"/proc/{name}")
            table.append((int(name), int(fields[1]), int(fields[21]) * page))
    return table
