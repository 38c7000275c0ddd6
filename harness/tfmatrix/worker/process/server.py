"""The fork server: import the subject once, never start its runtime, fork a child for each job.

A server that is given shared jobs keeps their children, and is given no other jobs.
"""

from __future__ import annotations

import contextlib
import gc
import os
import select
import socket
import sys
import time
import traceback
from typing import Sequence

from .. import protocol, sandbox
from ..messages import Message, dumps, loads
from ..protocol import Exit, Ready, Sandbox, Start, Started, Usage
from ..sandbox.monitor import Monitor
from ..sandbox.policy import Policy, server_policy
from . import blame, bytecode, child, processes, smoke

LOG_END_BYTES = 128 * 1024
SAMPLE_SECONDS = 0.05
#: TensorFlow keeps every function that it has run, so a shared child is replaced after so many.
MOST_SHARED_JOBS = 600
MOST_SHARED_CHILDREN = 10
#: A job that the sandbox has refused something gets so long to say where that happened.
REFUSED_SECONDS = 3


class Channel:
    """The line to the host, moved off the descriptors that other code reads or prints to."""

    def __init__(self, read_fd: int, write_fd: int) -> None:
        self.read_fd, self.write_fd = os.dup(read_fd), os.dup(write_fd)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for fd in {read_fd, write_fd} - {0, 1}:
            os.close(fd)
        self._decoder, self._held = protocol.Decoder(), b""

    def hold(self, message: Message) -> None:
        """Send a message with the next one. Waking the host costs more than most messages do."""
        self._held += protocol.encode(message)

    def send(self, *messages: Message) -> None:
        data, self._held = self._held + b"".join(map(protocol.encode, messages)), b""
        child.write_all(self.write_fd, data)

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


def serve(subject: str, read_fd: int, write_fd: int, confined: Sandbox | None = None) -> None:
    channel = Channel(read_fd, write_fd)
    processes.start_watchdog(channel.read_fd)
    facts = smoke.import_subject(subject)
    policy = server_policy(confined) if confined else None
    # Without this, each child's first collection touches, and so copies, every page of the server.
    gc.freeze()
    kept: dict[str, Child] = {}
    try:
        channel.send(Ready(facts))
        while True:
            for message in channel.receive():
                if isinstance(message, Start):
                    _run(subject, message, channel, kept, policy)
    except ConnectionError:
        processes.kill_descendants()
        os._exit(0)


def fresh(subject: str, log_fd: int, report_fd: int, job_file: str) -> None:
    """A job in a new interpreter, which shares nothing with the server."""
    smoke.import_subject(subject)
    with open(job_file) as file:
        job = loads(file.read())
    child.main([job], log_fd, report_fd)
    os._exit(0)


def _become_fresh(subject: str, job: Start, *fds: int) -> None:
    path = os.path.join(job.scratch, ".job.json")
    with open(path, "w") as file:
        file.write(dumps(job))
    for fd in fds:
        os.set_inheritable(fd, True)
    arguments = ["-m", __name__.partition(".")[0], "fresh", subject, *map(str, fds), path]
    variables = {**os.environ, "HOME": job.scratch, "TMPDIR": job.scratch}
    os.execve(sys.executable, [sys.executable, *arguments], variables)


def _confine(policy: Policy, server: socket.socket, log_fd: int, report_fd: int) -> None:
    """A child that cannot be confined ends before its first phase, and so is `broken`."""
    try:
        sandbox.enter(policy, server)
    except OSError:
        child.write_all(log_fd, f"The sandbox did not start.\n{traceback.format_exc()}".encode())
        raise
    bytecode.report_uncompiled(lambda file: child.write_all(report_fd, protocol.encode(file)))


class Child:
    """A forked process that runs a job, and the pipes on which it speaks."""

    def __init__(
        self, subject: str, job: Start, inherited: Sequence[int], policy: Policy | None
    ) -> None:
        """`inherited` has the server's own descriptors, which the child closes."""
        self.log_fd, log_write = os.pipe()
        report_read, report_write = os.pipe()
        jobs_read, self.jobs_fd = os.pipe()
        self.pipes, self.reports, self.jobs_run = [self.log_fd, report_read], protocol.Decoder(), 1
        self.monitor: Monitor | None = None
        ours, theirs = socket.socketpair()
        policy = policy and policy.for_job(job)
        self.pid = os.fork()
        if self.pid == 0:
            try:
                for fd in (*self.descriptors, *inherited):
                    os.close(fd)
                with ours, theirs:
                    if policy:
                        _confine(policy, theirs, log_write, report_write)
                if os.environ.get("TFMATRIX_FORK") == "0":
                    _become_fresh(subject, job, log_write, report_write)
                jobs = child.more_jobs(job, jobs_read) if job.shared else [job]
                child.main(jobs, log_write, report_write)
            finally:
                os._exit(0)
        for fd in (log_write, report_write, jobs_read):
            os.close(fd)
        theirs.close()
        with ours:
            listener = sandbox.receive_listener(ours) if policy else None
        if policy and listener is not None:
            self.monitor = Monitor(listener, policy)

    @property
    def descriptors(self) -> list[int]:
        return [*self.pipes, self.jobs_fd, *([self.monitor.fd] if self.monitor else [])]

    @property
    def refusal(self) -> str | None:
        return self.monitor.refusal if self.monitor else None

    def give(self, job: Start) -> None:
        self.jobs_run += 1
        with contextlib.suppress(BrokenPipeError):  # it has died, which is found when we wait
            child.write_all(self.jobs_fd, dumps(job).encode("ascii") + b"\n")

    def close(self) -> None:
        for fd in self.descriptors:
            os.close(fd)


def _end_all(kept: dict[str, Child], group: int | None = None) -> None:
    processes.kill_descendants(group)
    while kept:
        kept.popitem()[1].close()


def _run(
    subject: str,
    job: Start,
    channel: Channel,
    kept: dict[str, Child],
    policy: Policy | None,
) -> None:
    key = job.shared
    if kept[key].jobs_run >= MOST_SHARED_JOBS if key in kept else len(kept) >= MOST_SHARED_CHILDREN:
        _end_all(kept)
    process = kept.pop(key, None)
    oom_kills, meter = processes.oom_kills(), processes.Meter(process.pid if process else None)
    if process:
        process.give(job)
    else:
        inherited = [fd for other in kept.values() for fd in other.descriptors]
        process = Child(subject, job, [channel.read_fd, channel.write_fd, *inherited], policy)
    channel.send(Started(process.pid))
    watch = _Watch(process, channel)
    sampled, status, peak, refused_for = time.monotonic(), 0, 0, 0.0
    while True:
        # Closed pipes mean that the child is exiting; open ones may be held by its own children.
        watch.pump(SAMPLE_SECONDS if process.pipes else 0.002, channel.read_fd)
        if job.shared and watch.answered and not (watch.killed or process.refusal):
            while watch.pump(0):
                pass
            kept[key] = process
            break
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
        if ended:
            peak = processes.peak_bytes(usage.ru_maxrss)
            _end_all(kept, process.pid)
            deadline = time.monotonic() + 2
            while process.pipes and time.monotonic() < deadline:
                watch.pump(0.1)
            process.close()
            break
        if time.monotonic() - sampled >= SAMPLE_SECONDS:
            resident = meter.resident_bytes()
            meter.watch_waiting()
            channel.send(Usage(resident, meter.denied_seconds, meter.connected))
            sampled = time.monotonic()
            refused_for += SAMPLE_SECONDS if process.refusal else 0
            if refused_for > REFUSED_SECONDS:
                processes.signal_descendants()
    if watch.uncompiled:
        channel.send()  # the job's result must not wait, or it could miss its time limit
        bytecode.compile_sources(watch.uncompiled)
    ending = Exit(
        signal=os.WTERMSIG(status) if os.WIFSIGNALED(status) else None,
        status=os.WEXITSTATUS(status),
        peak=peak,
        oom_killed=processes.oom_kills() > oom_kills,
        limits=blame.limits_in_force(),
        log=watch.log.text(),
        refusal=process.refusal,
    )
    channel.send(ending)


class _Watch:
    """Keeps what a child prints during one job, and passes its reports on to the host."""

    def __init__(self, process: Child, channel: Channel) -> None:
        self._process, self._channel = process, channel
        self.log = Log()
        self.answered = self.killed = False
        self.uncompiled: list[str] = []
        self._asking = [process.monitor.fd] if process.monitor else []

    def pump(self, timeout: float, *others: int) -> bool:
        """Read what has come, and say whether anything had."""
        process, channel = self._process, self._channel
        ready = select.select([*process.pipes, *self._asking, *others], [], [], timeout)[0]
        for fd in ready:
            if fd == channel.read_fd:
                if channel.receive():  # during a job the host says nothing but `Kill`
                    self.killed = True
                    processes.signal_descendants()
                continue
            if process.monitor and fd == process.monitor.fd:
                self._asking = [fd] if process.monitor.answer() else []
                continue
            data = os.read(fd, 1 << 20)
            if not data:
                process.pipes.remove(fd)
                os.close(fd)
            elif fd == process.log_fd:
                self.log.add(data)
            else:
                for report in process.reports.feed(data):
                    self.answered |= isinstance(report, protocol.Result)
                    if isinstance(report, protocol.Uncompiled):
                        self.uncompiled.append(report.file)
                    else:
                        channel.hold(report)  # until the next sample, or the end of the job
        return bool(ready)
