"""Run jobs on one fork server. The host owns the clock and the memory limit."""

from __future__ import annotations

import contextlib
import itertools
import os
import queue
import signal
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.envs.backend import (
    START_SECONDS,
    Environment,
    Launch,
    Process,
    last_words,
    write_worker,
)
from harness.envs.cache import Cache, remove_tree
from harness.envs.environments import Environments
from harness.envs.tools import disk_full
from harness.errors import Fault
from harness.model.outcomes import Outcome
from harness.model.records import StepRecord
from harness.results.messages import fatal_line, tidy
from harness.run.job import Job
from harness.run.scrub import scrub
from harness.run.store import Store
from harness.worker import blame, protocol

#: How long a server may take to report the death of a job that we have told it to kill.
KILL_SECONDS = 10
#: A disk with less than this left counts as full.
FULL_BYTES = 1 << 20
#: A job that was denied the processor gets that time back, up to this many times its limit.
MOST_EXTRA_TIME = 2
#: A timeout accuses nobody if the job had less than this share of its time.
FAIR_SHARE = 0.9


class ServerLost(Fault):
    pass


@dataclass
class _Seen:
    """What a job has said and done so far."""

    phase: str | None = None
    result: dict[str, Any] | None = None
    stopped: Outcome | None = None
    peak: int = 0
    #: For how long it wanted the processor without having it.
    denied: float = 0.0
    connected: bool = False


class Server:
    def __init__(self, cache: Cache, store: Store) -> None:
        self._cache, self._store = cache, store
        self._stack = contextlib.ExitStack()
        self._messages: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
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
        launch = Launch(self._inbox, self._outbox, job.worker_variables, job.limits.memory, gpu)
        self._process = process = self._stack.enter_context(environments.running(env, launch))
        threading.Thread(target=self._listen, args=[process], daemon=True).start()
        try:
            self.facts = self._next(START_SECONDS)["facts"]
        except (ServerLost, queue.Empty):
            said = last_words(process.output()) or "it printed nothing"
            raise ServerLost(f"{env.spec} did not start: {said}") from None

    def kill(self) -> None:
        """May be called from any thread."""
        if self._process:
            self._process.kill(self._job_pid)

    def close(self) -> None:
        self.kill()
        self._stack.close()

    def run(self, job: Job) -> StepRecord:
        """The job sees its own inputs and nothing else, and they are gone when it ends."""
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
        message, log = (scrub(text, places) for text in (record.message, record.log))
        data = dict(record.data)
        if "refusal" in data:
            data["refusal"] = scrub(data["refusal"], places)
        data["outputs"] = _tidied(data.get("outputs", {}), places)
        return replace(record, message=message, log=log, data=data, products=products)

    def _collect(self, outbox: Path) -> dict[str, str]:
        output = outbox / "output"
        if outbox.is_symlink() or output.is_symlink():
            raise Fault("the job replaced its output folder with a link")
        return {path.name: self._store.take(path) for path in output.iterdir() if path.is_dir()}

    def _supervise(self, job: Job, inputs: dict[str, str], write: str) -> StepRecord:
        self._send(
            "job",
            name=job.name,
            args=job.args,
            device=job.worker_device,
            inputs=inputs,
            output=f"{write}/output",
            scratch=f"{write}/scratch",
        )
        seen, started = _Seen(), time.monotonic()
        deadline = started + job.limits.timeout
        while True:
            try:
                message = self._next(deadline - time.monotonic())
            except queue.Empty:
                if seen.stopped:
                    raise ServerLost("the fork server stopped answering") from None
                message = {"kind": "late"}
            kind = message["kind"]
            if kind == "exit":
                self._job_pid = None
                record = _conclude(job, seen, message)
                return replace(record, seconds=time.monotonic() - started)
            if kind == "started":
                self._job_pid = message["pid"]
            elif kind == "phase" and not seen.stopped:
                seen.phase = message["name"]
            elif kind == "result":
                seen.result = message
            elif kind == "usage" and not seen.stopped:
                seen.peak = max(seen.peak, message["bytes"])
                seen.denied, seen.connected = message["denied"], message["connected"]
                extra = min(seen.denied, MOST_EXTRA_TIME * job.limits.timeout)
                deadline = started + job.limits.timeout + extra
            if not seen.stopped and (kind == "late" or seen.peak > job.limits.memory):
                seen.stopped = Outcome.TIMEOUT if kind == "late" else Outcome.OUT_OF_MEMORY
                deadline = time.monotonic() + KILL_SECONDS
                self._send("kill")

    def _send(self, kind: str, **fields: Any) -> None:
        assert self._process is not None
        try:
            self._process.send(protocol.encode(kind, **fields))
        except OSError:
            raise ServerLost("the fork server died") from None

    def _next(self, seconds: float) -> dict[str, Any]:
        if seconds <= 0:
            raise queue.Empty
        message = self._messages.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        if message is None:
            raise ServerLost("the fork server died")
        return message

    def _listen(self, process: Process) -> None:
        decoder = protocol.Decoder()
        try:
            with contextlib.suppress(OSError, ValueError):
                while data := process.receive():
                    for message in decoder.feed(data):
                        self._messages.put(message)
        finally:
            self._messages.put(None)


def _tidied(data: Any, places: dict[str, str]) -> Any:
    """Nested data in which each text is fit to be published. An output may hold a path."""
    if isinstance(data, dict):
        return {key: _tidied(value, places) for key, value in data.items()}
    return tidy(scrub(data, places)) if isinstance(data, str) else data


def _is_full(folder: Path) -> bool:
    disk = os.statvfs(folder)
    free = disk.f_bavail if os.geteuid() else disk.f_bfree
    return bool(disk.f_blocks) and free * disk.f_frsize < FULL_BYTES


def _conclude(job: Job, seen: _Seen, end: dict[str, Any]) -> StepRecord:
    peak = max(seen.peak, end["peak"])
    result = seen.result or {}
    number = result.get("signal") if result else end["signal"]
    killed_for_memory = number == signal.SIGKILL and end["oom_killed"] and not seen.stopped
    stopped = (
        Outcome.OUT_OF_MEMORY if killed_for_memory and peak > job.limits.memory else seen.stopped
    )
    name = None
    if result and not number:
        outcome, message = Outcome(result["outcome"]), result.get("message", "")
    elif stopped is Outcome.TIMEOUT:
        outcome, message = stopped, f"stopped at the time limit of {job.limits.timeout:g} s"
    elif stopped:
        outcome, message = stopped, f"stopped at the memory limit of {job.limits.memory >> 20} MB"
    elif killed_for_memory:
        outcome, message = Outcome.BROKEN, "the machine ran out of memory; try fewer --jobs"
    else:
        name = _signal_name(number) if number else None
        death = name or f"the process exited with status {end['status']} before it had finished"
        outcome, message = Outcome.CRASH, ": ".join(filter(None, [death, fatal_line(end["log"])]))
    if outcome.failed:
        ending = blame.Ending(
            outcome,
            seen.phase,
            end["log"],
            number,
            fatal_line(end["log"]),
            end["limits"],
            starved=seen.denied > (MOST_EXTRA_TIME + 1 - FAIR_SHARE) * job.limits.timeout,
            connected=seen.connected,
            on_gpu=job.device.gpu,
        )
        if excuse := blame.excuse_for_ending(ending):
            outcome, message = Outcome.BROKEN, f"{message} ({excuse})"
    return StepRecord(
        outcome,
        seen.phase,
        message,
        signal=name,
        drift=result.get("data", {}).get("drift"),
        peak_memory=peak,
        log=end["log"],
        data=result.get("data", {}),
    )


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
