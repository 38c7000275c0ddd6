"""Run jobs on one fork server. The host owns the clock and the memory limit."""

import contextlib
import itertools
import os
import queue
import signal
import threading
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfmatrix.envs.backend import (
    START_SECONDS,
    Environment,
    Launch,
    Process,
    last_words,
    write_worker,
)
from tfmatrix.envs.cache import Cache, remove_tree
from tfmatrix.envs.environments import Environments
from tfmatrix.envs.tools import disk_full
from tfmatrix.errors import Fault
from tfmatrix.jobs.job import Job
from tfmatrix.logs import fatal_line
from tfmatrix.model.isolation import Isolation
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import REFUSED, StepRecord
from tfmatrix.model.variables import without_secrets
from tfmatrix.run.scrub import scrubbed
from tfmatrix.run.store import Store
from tfmatrix.worker import protocol
from tfmatrix.worker.messages import Message
from tfmatrix.worker.process import blame

#: How long a server may take to report the death of a job that we have told it to kill.
KILL_SECONDS = 10
#: A disk with less than this left counts as full.
FULL_BYTES = 1 << 20
#: A job that was denied the processor gets that time back, up to this many times its limit.
MOST_EXTRA_TIME = 2
#: A timeout accuses nobody if the job had less than this share of its time.
FAIR_SHARE = 0.9


class ServerLost(Fault):
    """A fork server died or stopped answering."""


@dataclass
class _Seen:
    """What a job has said and done so far."""

    phase: str | None = None
    result: protocol.Result | None = None
    stopped: Outcome | None = None
    peak: int = 0
    usage: protocol.Usage = field(default_factory=protocol.Usage)


class Server:
    """The host's end of one fork server."""

    def __init__(self, cache: Cache, store: Store) -> None:
        self._cache, self._store = cache, store
        self._stack = contextlib.ExitStack()
        self._messages: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._numbers = itertools.count(1)
        self._process: Process | None = None
        self._job_pid: int | None = None
        self.facts: dict[str, str] = {}

    def start(
        self, environments: Environments, env: Environment, job: Job, gpu: str | None
    ) -> None:
        folder = self._stack.enter_context(self._cache.scratch())
        self._inbox, self._outbox = folder / "in", folder / "out"
        write_worker(self._inbox)
        self._outbox.mkdir()
        launch = Launch(
            self._inbox,
            self._outbox,
            job.worker_variables,
            job.limits.memory,
            gpu,
            access=job.access,
            subject=job.preloads,
        )
        self._isolation = environments.isolation(env.backend)
        self._process = process = self._stack.enter_context(environments.running(env, launch))
        threading.Thread(target=self._listen, args=[process], daemon=True).start()
        try:
            ready = self._next(START_SECONDS)
        except ServerLost:
            ready = None
        if not isinstance(ready, protocol.Ready):
            said = (
                last_words(without_secrets(process.output(), job.variables)) or "it printed nothing"
            )
            raise ServerLost(f"{env.spec} did not start: {said}")
        self.facts = ready.facts

    def kill(self) -> None:
        """End the server and its job. Any thread may call this."""
        if self._process:
            self._process.kill(self._job_pid)

    def close(self) -> None:
        self.kill()
        self._stack.close()

    def run(self, job: Job) -> StepRecord:
        """Run a job. It sees its own inputs and nothing else, and they are gone when it ends."""
        assert self._process is not None
        name = f"job{next(self._numbers)}"
        inbox, outbox = self._inbox / name, self._outbox / name
        read, write = f"{self._process.inbox}/{name}", f"{self._process.outbox}/{name}"
        inputs = {role: f"{read}/{role}" for role in job.inputs}
        try:
            inbox.mkdir()
            inbox.chmod(0o755)
            for role, folder in job.inputs.items():
                self._store.show(folder, inbox / role)
            for path in (outbox, outbox / "output", outbox / "scratch"):
                path.mkdir()
                self._process.share(path)
            record = self._supervise(job, inputs, write)
            if _is_full(outbox):  # whatever the job said: a file can be cut short in silence
                raise disk_full()
            products = self._collect(outbox) if record.outcome is Outcome.OK else {}
        finally:
            remove_tree(inbox)
            remove_tree(outbox)
        places = {
            **{path: f"<{role}>" for role, path in inputs.items()},
            f"{write}/scratch/case": "<case>",
            f"{write}/scratch/model": "<model>",
            f"{write}/scratch": "<tmp>",
            f"{write}/output": "<output>",
            self._process.inbox: "<worker>",
            self._process.outbox: "<tmp>",
        }
        return replace(scrubbed(record, places, job.variables), products=products)

    def _collect(self, outbox: Path) -> dict[str, str]:
        output = outbox / "output"
        if outbox.is_symlink() or output.is_symlink():
            raise Fault("the job replaced its output folder with a link")
        return {path.name: self._store.take(path) for path in output.iterdir() if path.is_dir()}

    def _supervise(self, job: Job, inputs: dict[str, str], write: str) -> StepRecord:
        start = job.start(inputs, f"{write}/output", f"{write}/scratch")
        self._send(replace(start, folder=os.getcwd()) if job.in_place else start)
        seen, started = _Seen(), time.monotonic()
        deadline = started + job.limits.timeout
        while True:
            message = self._next(deadline - time.monotonic())
            match message:
                case None if seen.stopped:
                    raise ServerLost("the fork server stopped answering")
                case protocol.Exit():
                    self._job_pid = None
                    record = _with_refusal(_conclude(job, seen, message), message, self._isolation)
                    return replace(record, seconds=time.monotonic() - started)
                case protocol.Started():
                    self._job_pid = message.pid
                case protocol.Phase() if not seen.stopped:
                    seen.phase = message.name
                case protocol.Result():
                    seen.result = message
                case protocol.Usage() if not seen.stopped:
                    seen.peak, seen.usage = max(seen.peak, message.resident), message
                    extra = min(message.denied, MOST_EXTRA_TIME * job.limits.timeout)
                    deadline = started + job.limits.timeout + extra
            if not seen.stopped and (message is None or seen.peak > job.limits.memory):
                seen.stopped = Outcome.TIMEOUT if message is None else Outcome.OUT_OF_MEMORY
                deadline = time.monotonic() + KILL_SECONDS
                self._send(protocol.Kill())

    def _send(self, message: Message) -> None:
        assert self._process is not None
        try:
            self._process.send(protocol.encode(message))
        except OSError:
            raise ServerLost("the fork server died") from None

    def _next(self, seconds: float) -> Message | None:
        """The next message, or None if the time runs out."""
        with contextlib.suppress(queue.Empty):
            if seconds > 0:
                if message := self._messages.get(timeout=min(seconds, threading.TIMEOUT_MAX)):
                    return message
                raise ServerLost("the fork server died")
        return None

    def _listen(self, process: Process) -> None:
        decoder = protocol.Decoder()
        try:
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                while data := process.receive():
                    for message in decoder.feed(data):
                        self._messages.put(message)
        finally:
            self._messages.put(None)


def _is_full(folder: Path) -> bool:
    disk = os.statvfs(folder)
    free = disk.f_bavail if os.geteuid() else disk.f_bfree
    return bool(disk.f_blocks) and free * disk.f_frsize < FULL_BYTES


def _conclude(job: Job, seen: _Seen, end: protocol.Exit) -> StepRecord:
    """Decide a job's outcome from what it said, how its process ended, and whose fault that was."""
    peak, result, fatal = max(seen.peak, end.peak), seen.result, fatal_line(end.log)
    number = result.signal if result else end.signal
    killed_for_memory = number == signal.SIGKILL and end.oom_killed and not seen.stopped
    over_limit = killed_for_memory and peak > job.limits.memory
    stopped, name = Outcome.OUT_OF_MEMORY if over_limit else seen.stopped, None
    if result and not number:
        outcome, message = Outcome(result.outcome), result.message
    elif stopped is Outcome.TIMEOUT:
        outcome, message = stopped, f"stopped at the time limit of {job.limits.timeout:g} s"
    elif stopped:
        outcome, message = stopped, f"stopped at the memory limit of {job.limits.memory >> 20} MB"
    elif killed_for_memory:
        outcome, message = Outcome.BROKEN, "the machine ran out of memory; try fewer --jobs"
    else:
        name = _signal_name(number) if number else None
        death = name or f"the process exited with status {end.status} before it had finished"
        outcome, message = Outcome.CRASH, f"{death}: {fatal}" if fatal else death
    if outcome.failed:
        starved = seen.usage.denied > (MOST_EXTRA_TIME + 1 - FAIR_SHARE) * job.limits.timeout
        circumstances = end.limits, starved, seen.usage.connected, job.device.gpu
        ending = blame.Ending(outcome, seen.phase, end.log, number, fatal, *circumstances)
        if excuse := blame.excuse_for_ending(ending):
            outcome, message = Outcome.BROKEN, f"{message} ({excuse})"
    said = result or protocol.Result()
    return StepRecord(
        outcome,
        seen.phase,
        message,
        name,
        peak_memory=peak,
        log=end.log,
        outputs=said.outputs,
        notes=(said.note,) if said.note else (),
        computed_on=None if said.computed_on is None else tuple(said.computed_on),
        raised=said.raised,
        found=said.found,
    )


def _with_refusal(record: StepRecord, end: protocol.Exit, isolation: Isolation) -> StepRecord:
    """A job that the sandbox held back says nothing about its subject, however it ended."""
    refusal, notes = end.refusal, (REFUSED,)
    if not refusal and isolation is Isolation.SANDBOX and not record.outcome.measured:
        died = record.signal or record.message.startswith("stopped at")
        refusal = blame.sandbox_refusal(record.message + (end.log[-2000:] if died else ""))
    if not refusal:
        return record
    message = f"{refusal} ({record.message})" if record.message else refusal
    return replace(
        record, outcome=Outcome.BROKEN, message=message, outputs={}, notes=notes, found=None
    )


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
