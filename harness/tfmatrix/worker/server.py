"""The fork server: import the subject once, never start its runtime, fork a child for each job."""

from __future__ import annotations

import gc
import os
import select
import sys
import time

from . import blame, child, processes, protocol, smoke
from .messages import Message, dumps, loads
from .protocol import Exit, Ready, Start, Started, Usage

LOG_END_BYTES = 128 * 1024
SAMPLE_SECONDS = 0.05


class Channel:
    """The line to the host, moved off the descriptors that other code reads or prints to."""

    def __init__(self, read_fd: int, write_fd: int) -> None:
        self.read_fd, self.write_fd = os.dup(read_fd), os.dup(write_fd)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for fd in {read_fd, write_fd} - {0, 1}:
            os.close(fd)
        self._decoder = protocol.Decoder()

    def send(self, message: Message) -> None:
        child.write_all(self.write_fd, protocol.encode(message))

    def receive(self) -> list[Message]:
        data = os.read(self.read_fd, 1 << 16)
        if not data:
            raise ConnectionError("the host has gone")
        return self._decoder.feed(data)


class Log:
    """The start and the end of a child's output, however much it prints."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = LOG_END_BYTES - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-LOG_END_BYTES:]

    def text(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{dropped} bytes left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode("utf-8", "replace")


def serve(subject: str, read_fd: int, write_fd: int) -> None:
    channel = Channel(read_fd, write_fd)
    processes.start_watchdog(channel.read_fd)
    facts = smoke.import_subject(subject)
    # Without this, each child's first collection touches, and so copies, every page of the server.
    gc.freeze()
    try:
        channel.send(Ready(facts))
        while True:
            for message in channel.receive():
                if isinstance(message, Start):
                    _run(subject, message, channel)
    except ConnectionError:
        processes.kill_descendants()
        os._exit(0)


def fresh(subject: str, log_fd: int, report_fd: int, job_file: str) -> None:
    """A job in a new interpreter, which shares nothing with the server."""
    smoke.import_subject(subject)
    with open(job_file) as file:
        job = loads(file.read())
    child.main(job, log_fd, report_fd)
    os._exit(0)


def _become_fresh(subject: str, job: Start, *fds: int) -> None:
    path = os.path.join(job.scratch, ".job.json")
    with open(path, "w") as file:
        file.write(dumps(job))
    for fd in fds:
        os.set_inheritable(fd, True)
    arguments = ["-m", str(__package__), "fresh", subject, *map(str, fds), path]
    os.execv(sys.executable, [sys.executable, *arguments])


def _run(subject: str, job: Start, channel: Channel) -> None:
    log_read, log_write = os.pipe()
    report_read, report_write = os.pipe()
    oom_kills, meter = processes.oom_kills(), processes.Meter()
    pid = os.fork()
    if pid == 0:
        try:
            for fd in (log_read, report_read, channel.read_fd, channel.write_fd):
                os.close(fd)
            if os.environ.get("TFMATRIX_FORK") == "0":
                _become_fresh(subject, job, log_write, report_write)
            child.main(job, log_write, report_write)
        finally:
            os._exit(0)
    os.close(log_write)
    os.close(report_write)
    channel.send(Started(pid))

    log, reports = Log(), protocol.Decoder()
    pipes = [log_read, report_read]

    def pump(timeout: float, *others: int) -> None:
        for fd in select.select([*pipes, *others], [], [], timeout)[0]:
            if fd == channel.read_fd:
                if channel.receive():  # during a job the host says nothing but `Kill`
                    processes.signal_descendants()
                continue
            data = os.read(fd, 1 << 20)
            if not data:
                pipes.remove(fd)
                os.close(fd)
            elif fd == log_read:
                log.add(data)
            else:
                for report in reports.feed(data):
                    channel.send(report)

    sampled = time.monotonic()
    while True:
        # Closed pipes mean that the child is exiting; open ones may be held by its own children.
        pump(SAMPLE_SECONDS if pipes else 0.002, channel.read_fd)
        ended, status, usage = os.wait4(pid, os.WNOHANG)
        if ended:
            break
        if time.monotonic() - sampled >= SAMPLE_SECONDS:
            resident = meter.resident_bytes()
            meter.watch_waiting()
            channel.send(Usage(resident, meter.denied_seconds, meter.connected))
            sampled = time.monotonic()
    processes.kill_descendants(pid)
    deadline = time.monotonic() + 2
    while pipes and time.monotonic() < deadline:
        pump(0.1)
    for fd in pipes:
        os.close(fd)
    ending = Exit(
        signal=os.WTERMSIG(status) if os.WIFSIGNALED(status) else None,
        status=os.WEXITSTATUS(status),
        peak=processes.peak_bytes(usage.ru_maxrss),
        oom_killed=processes.oom_kills() > oom_kills,
        limits=blame.limits_in_force(),
        log=log.text(),
    )
    channel.send(ending)
