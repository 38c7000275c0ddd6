"""Give a job's result: from this run, from the cache, or by running it."""

import contextlib
import functools
import os
import platform
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from tfmatrix.envs.backend import Environment, library_path, machine_variables
from tfmatrix.envs.cache import Cache, Once, cache_root
from tfmatrix.envs.environments import Environments
from tfmatrix.envs.overlays import OVERLAYS
from tfmatrix.errors import Fault
from tfmatrix.files import digest
from tfmatrix.jobs.job import Job, Jobs
from tfmatrix.logs import tidy
from tfmatrix.model.isolation import NO_ACCESS, Access, Isolation
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.records import OVERLAY, EnvironmentRecord, StepRecord
from tfmatrix.model.release import ToolSpec
from tfmatrix.run.cells import broken
from tfmatrix.run.pool import Pool
from tfmatrix.run.runtimes import Runtimes
from tfmatrix.run.step_cache import StepCache, trim_steps
from tfmatrix.run.store import Store
from tfmatrix.run.supervisor import ServerLost
from tfmatrix.worker.formats import PICKLES

#: Models and other artifacts may take this share of `cache_budget`, on top of it.
ARTIFACT_SHARE = 0.2
#: The results and logs of steps may take this share.
STEPS_SHARE = 0.1
#: The packages that are laid over environments may take this share.
OVERLAYS_SHARE = 0.1
#: What a slot takes with small models: three fork servers and a job.
SLOT_MEMORY = 2 << 30
# Nothing under test sends itself these, so the first one is taken to have come from outside.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT")


@functools.cache
def cpu() -> tuple[str, str]:
    """The CPU's model and its features, by which TensorFlow picks its kernels."""
    with contextlib.suppress(OSError):
        info = dict(
            re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        )
        features = info.get("flags", info.get("Features", ""))
        return info.get("model name", platform.machine()), features
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True).strip(), ""
    return platform.machine(), ""


@dataclass(frozen=True)
class Machine:
    """How to measure, as opposed to what."""

    backend: str | None = None
    jobs: int | None = None
    reuse: bool = True
    #: The address of a Dask scheduler, whose workers then measure in place of this machine.
    scheduler: str | None = None
    access: Access = NO_ACCESS
    #: The command runs someone's model file, which must be confined. Cases need not be.
    must_confine: bool = False


class Runner:
    """Runs jobs on this machine, a few at a time."""

    def __init__(
        self,
        cache: Cache,
        environments: Environments,
        runtimes: Runtimes,
        machine: Machine,
        progress: Progress,
    ) -> None:
        self.cache, self.environments, self._machine = cache, environments, machine
        self.runtimes, self._progress = runtimes, progress
        self.store = store = Store(cache)
        # Each slot keeps a reader and a converter warm, each shared and under two hash seeds.
        self.pool = Pool(cache, store, environments, size=lambda: 6 * self.slots)
        self.steps = StepCache(cache, store)
        self._free_slots: Once[threading.Semaphore] = Once()
        self._results: Once[StepRecord] = Once()
        #: A job whose server will be needed soon, unless the cache answers all the jobs before it.
        self.upcoming: Job | None = None
        self._warming = ThreadPoolExecutor(1)
        self.jobs = Jobs(
            self._run,
            store.copy,
            store.fetched,
            self._overlay,
            store.folder,
            self._has_gpu,
            runtimes.newest,
        )

    @functools.cached_property
    def slots(self) -> int:
        """How many jobs run at once. Only measuring asks, since planning needs no Docker engine."""
        return self._machine.jobs or _slots(self.environments)

    def hardware(self) -> tuple[str, str | None]:
        """The models of this machine's CPU and of any GPUs."""
        return cpu()[0], self.environments.gpus.models if self._has_gpu() else None

    def stop(self) -> None:
        self.environments.tools.cancel()
        self.pool.close()
        self._warming.shutdown()

    def run_alone(self, job: Job) -> StepRecord:
        """Run a job anew, while no other job of any run that shares this cache is running."""
        try:
            env = self.environments.define(job.spec)
            record = self._measure(job, env, self._about(env), alone=True)
        except (Fault, OSError) as error:
            return broken(error)
        return replace(record, message=tidy(record.message))

    def _warm_up(self, job: Job) -> None:
        """Build an environment and start a server in it. The job itself will report any fault."""
        with self.pool.server(self.environments.define(job.spec), job, None):
            pass

    def _has_gpu(self) -> bool:
        return self.environments.gpus.present

    def _overlay(self, spec: ToolSpec) -> tuple[str, EnvironmentRecord]:
        folder, lock = self.environments.overlay(spec)
        record = EnvironmentRecord(digest(lock.text)[:16], str(spec), OVERLAY, lock.text)
        return self.store.copy(folder), record

    def _run(self, job: Job) -> StepRecord:
        """Get a job's record. Equal jobs run once in a run, even without the cache."""
        try:
            env = self.environments.define(job.spec)
            key = self._key(job, env)
            return self._results.get(key, lambda: self._result(key, job, env))
        except (Fault, OSError) as error:
            return broken(error)

    def _key(self, job: Job, env: Environment) -> str:
        gpus = self.environments.gpus.models if job.device.gpu else None
        machine = cpu(), gpus, machine_variables(), library_path()
        return digest(env.id, machine, self.environments.access(env.backend), job.digest)

    def _about(self, env: Environment) -> EnvironmentRecord:
        how = self.environments.isolation(env.backend)
        return EnvironmentRecord(
            env.id, str(env.spec), env.backend, env.lock.text, {}, env.image, how
        )

    def _result(self, key: str, job: Job, env: Environment) -> StepRecord:
        about = self._about(env)
        if PICKLES in job.inputs and about.isolation is Isolation.NONE:
            cause = "its custom objects are pickled, and a pickle is loaded only in a confined job"
            raise Fault(cause, "Leave --no-sandbox out, or use --backend docker.")
        record = self.steps.get(key, about) if self._machine.reuse else None
        if record is None:
            if job.kind.needs_subject and (upcoming := self.upcoming):
                self.upcoming = None
                with contextlib.suppress(RuntimeError):  # the run has been stopped
                    self._warming.submit(self._warm_up, upcoming)
            try:
                record = self._measure(job, env, about)
            except ServerLost:
                record = None
            if record is None or record.signal in _OUTSIDE_SIGNALS:
                record = self._measure(job, env, about)
            self.steps.put(key, record)
        return replace(record, message=tidy(record.message))

    def _measure(
        self, job: Job, env: Environment, about: EnvironmentRecord, alone: bool = False
    ) -> StepRecord:
        with contextlib.ExitStack() as stack:
            self._progress.working(stack, f"starting {job.spec}")
            stack.callback(self._progress.working, stack, None)
            gpu = None
            if job.device.gpu:  # no GPU is idle while an environment is built
                stack.enter_context(self.environments.ready(env))
                gpu = stack.enter_context(self.environments.gpus.borrow())
            server = stack.enter_context(self.pool.server(env, job, gpu))
            stack.enter_context(self._free_slots.get(None, lambda: threading.Semaphore(self.slots)))
            # Whoever waits to be alone holds the queue, so that later jobs cannot overtake it.
            with self.cache.lock("job-queue", shared=not alone):
                stack.enter_context(self.cache.lock("jobs", shared=not alone))
            self._progress.working(stack, f"{job.kind.name} on {job.spec}")
            environments = (replace(about, facts=server.facts),)
            return replace(server.run(job), environments=environments, measured=time.time())


def _slots(environments: Environments) -> int:
    """As many as there are cores and memory for, here and in any virtual machine of Docker's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    room = [(cores or 1, psutil.virtual_memory().available)]
    if theirs := environments.backend(environments.backend_name).capacity():
        room.append(theirs)
    return max(1, min(min(count, memory // SLOT_MEMORY) for count, memory in room))


@contextlib.contextmanager
def open_runner(project: Project, machine: Machine, progress: Progress) -> Iterator[Runner]:
    """Open a runner. At the end its processes are stopped, and the cache is trimmed."""
    with contextlib.closing(Cache(cache_root())) as cache:
        backend = machine.backend or project.backend
        must_confine = machine.must_confine and not machine.scheduler  # each Dask worker decides
        environments = Environments(cache, project, backend, progress, machine.access, must_confine)
        with cache.lock("artifacts", shared=True), contextlib.closing(environments):
            runtimes = Runtimes(project, environments.catalogue, progress)
            runner = Runner(cache, environments, runtimes, machine, progress)
            try:
                yield runner
            finally:
                runner.stop()
        with cache.lock("artifacts", wait=False) as alone:
            if alone and runner.store.grew:
                runner.store.trim(int(project.cache_budget * ARTIFACT_SHARE))
            if alone and environments.overlays.grew:
                cache.trim(OVERLAYS, int(project.cache_budget * OVERLAYS_SHARE))
            if alone and runner.steps.grew:
                trim_steps(cache, int(project.cache_budget * STEPS_SHARE))
