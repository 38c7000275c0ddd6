"""Give a job's result: from this run, from the cache, or by running it."""

from __future__ import annotations

import contextlib
import functools
import platform
import re
import subprocess
import threading
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from harness.envs.backend import Environment, library_path, machine_variables
from harness.envs.cache import Cache, Once
from harness.envs.environments import Environments
from harness.envs.locks import NoPackage
from harness.envs.tools import disk_full
from harness.errors import Fault, is_disk_full
from harness.files import digest
from harness.model.outcomes import Outcome
from harness.model.records import EnvironmentRecord, StepRecord
from harness.results.messages import tidy
from harness.run.job import Job
from harness.run.pool import Pool
from harness.run.rules import RULES
from harness.run.scrub import scrub
from harness.run.step_cache import StepCache
from harness.run.store import Store
from harness.run.supervisor import ServerLost

# Nothing under test sends itself these, so the first one is taken to have come from outside.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT")


@functools.cache
def cpu() -> tuple[str, str]:
    """The model's name and its features, by which TensorFlow picks its kernels."""
    with contextlib.suppress(OSError):
        info = dict(
            re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        )
        return info.get("model name", platform.machine()), info.get(
            "flags", info.get("Features", "")
        )
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip(), ""
    return platform.machine(), ""


def broken(error: Fault | OSError) -> StepRecord:
    text = str(disk_full() if is_disk_full(error) else error)
    message = tidy(scrub(re.sub(r"\.?\n  ", ". ", text)))
    return StepRecord(
        Outcome.BROKEN, message=message, data={"no_package": isinstance(error, NoPackage)}
    )


class Jobs(Protocol):
    """What measuring a cell needs."""

    environments: Environments
    store: Store

    def run(self, job: Job) -> StepRecord: ...


class Runner:
    def __init__(self, cache: Cache, environments: Environments, jobs: int, reuse: bool) -> None:
        self.environments = environments
        self.store = Store(cache)
        # For each thread: a reader and IREE, each under a first and a second parent.
        self.pool = Pool(cache, self.store, environments, size=4 * jobs)
        self.steps = StepCache(cache, self.store)
        self._reuse = reuse
        self._slots = threading.Semaphore(jobs)
        self._results: Once[StepRecord] = Once()

    def run(self, job: Job) -> StepRecord:
        """Equal jobs run once, even without the cache: so an identical artifact is read once."""
        try:
            env = self.environments.define(job.spec)
            key = self._key(job, env)
            return self._results.get(key, lambda: self._result(key, job, env))
        except (Fault, OSError) as error:
            return broken(error)

    def _key(self, job: Job, env: Environment) -> str:
        gpus = self.environments.gpus.models if job.device.gpu else None
        return digest(
            (env.id, RULES, cpu(), gpus, machine_variables(), library_path()),
            (job.name, job.args, job.inputs, job.worker_device, job.worker_variables),
            (job.limits.timeout, job.limits.memory),
        )

    def _result(self, key: str, job: Job, env: Environment) -> StepRecord:
        about = EnvironmentRecord(
            env.id, str(env.spec), env.backend, env.lock.text, image=env.image
        )
        record = self.steps.get(key, about) if self._reuse else None
        if record is None:
            try:
                record = self._measure(job, env, about)
            except ServerLost:
                record = None
            if record is None or record.signal in _OUTSIDE_SIGNALS:
                record = self._measure(job, env, about)
            self.steps.put(key, record)
        return replace(record, message=tidy(record.message))

    def _measure(self, job: Job, env: Environment, about: EnvironmentRecord) -> StepRecord:
        gpus = self.environments.gpus
        with (
            gpus.borrow() if job.device.gpu else contextlib.nullcontext() as gpu,
            self.pool.server(env, job, gpu) as server,
            self._slots,
        ):
            return replace(server.run(job), environments=(replace(about, facts=server.facts),))
