"""Keep fork servers warm. Each runs one job at a time, so killing one harms no other cell."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfmatrix.envs.backend import Environment
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.environments import Environments
from tfmatrix.errors import Cancelled, Fault
from tfmatrix.jobs.job import Job
from tfmatrix.model.isolation import Access
from tfmatrix.model.release import TENSORFLOW, EnvSpec
from tfmatrix.run.store import Store
from tfmatrix.run.supervisor import Server, ServerLost
from tfmatrix.worker.process.blame import limits_in_force

#: So many idle servers without TensorFlow are kept for each that has it.
_SMALL_FOR_ONE = 2


class _Kind(NamedTuple):
    """What is fixed when a server starts."""

    env_id: str
    variables: tuple[tuple[str, str], ...]
    memory: int
    gpu: str | None
    shared: bool
    access: Access
    subject: str


def _limits_hint() -> str:
    limits = " and ".join(limits_in_force())
    return f"It ran under {limits}; try without that limit." if limits else ""


class Pool:
    """Lends fork servers to jobs, and starts a new one when none fits."""

    def __init__(
        self, cache: Cache, store: Store, environments: Environments, size: Callable[[], int]
    ) -> None:
        self._cache, self._store, self._environments = cache, store, environments
        self._size = size
        self._lock = threading.Lock()
        self._idle: list[tuple[_Kind, EnvSpec, Server]] = []  # the longest idle first
        self._busy: set[Server] = set()
        self._unstartable: dict[_Kind, Fault] = {}
        self._closed = False

    @contextlib.contextmanager
    def server(self, env: Environment, job: Job, gpu: str | None) -> Iterator[Server]:
        variables = tuple(sorted(job.worker_variables.items()))
        kind = _Kind(
            env.id, variables, job.limits.memory, gpu, bool(job.shared), job.access, job.preloads
        )
        server = self._take(kind) or self._start(kind, env, job)
        try:
            yield server
        except BaseException:
            self._drop(server)
            if self._closed:
                raise Cancelled from None
            raise
        with self._lock:
            self._busy.discard(server)
            self._idle.append((kind, env.spec, server))
            surplus = self._idle if self._closed else self._surplus()
            self._idle = [entry for entry in self._idle if entry not in surplus]
        for *_, old in surplus:
            old.close()

    def _surplus(self) -> list[tuple[_Kind, EnvSpec, Server]]:
        """A server without TensorFlow is small, and must not evict one that is slow to start."""
        large = [entry for entry in self._idle if entry[0].subject == TENSORFLOW.module]
        small = [entry for entry in self._idle if entry[0].subject != TENSORFLOW.module]
        return [*large[: -self._size()], *small[: -self._size() * _SMALL_FOR_ONE]]

    def retire(self, spec: EnvSpec | None = None) -> None:
        """End the idle servers of an environment, or of all. They would keep it from eviction."""
        with self._lock:
            leaving = [entry for entry in self._idle if spec in (None, entry[1])]
            self._idle = [entry for entry in self._idle if entry not in leaving]
        for *_, server in leaving:
            server.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            busy = list(self._busy)
        for server in busy:
            server.kill()
        self.retire()

    def _take(self, kind: _Kind) -> Server | None:
        with self._lock:
            for entry in reversed(self._idle):
                if entry[0] == kind:
                    self._idle.remove(entry)
                    self._busy.add(entry[2])
                    return entry[2]
        return None

    def _start(self, kind: _Kind, env: Environment, job: Job, tries: int = 3) -> Server:
        if kind in self._unstartable:
            raise self._unstartable[kind]
        server = Server(self._cache, self._store)
        with self._lock:
            if self._closed:
                raise Cancelled
            self._busy.add(server)
        try:
            server.start(self._environments, env, job, kind.gpu)
        except BaseException as error:
            self._drop(server)
            if self._closed:
                raise Cancelled from None
            if not isinstance(error, ServerLost):
                raise
            if tries == 1:
                self._unstartable[kind] = Fault(str(error), _limits_hint())
                raise self._unstartable[kind] from None
            # Twice is no accident: it has been damaged since its smoke test, or it met a limit.
            if tries == 2 and not limits_in_force():
                self._environments.distrust(env)
            return self._start(kind, env, job, tries - 1)
        return server

    def _drop(self, server: Server) -> None:
        server.close()
        with self._lock:
            self._busy.discard(server)
