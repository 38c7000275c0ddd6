"""The environments on disk: their stamps, who is using them, and the disk budget."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tfmatrix.envs.backend import Backend, Environment
from tfmatrix.envs.cache import Cache
from tfmatrix.errors import Fault
from tfmatrix.files import read_cached_json, write_cached_json
from tfmatrix.model.backends import BACKENDS


@dataclass(frozen=True)
class Stamp:
    """The record of a built environment. It is written last, so it marks the build as whole."""

    id: str
    name: str
    backend: str
    python: str
    size: int
    last_used: float


class InstalledEnvironments:
    """Keeps track of the environments on disk, and evicts them to keep to a budget."""

    def __init__(self, cache: Cache, budget: int, backend: Callable[[str], Backend]) -> None:
        self._cache, self.budget, self._backend = cache, budget, backend

    def lease(self, env_id: str) -> contextlib.AbstractContextManager[bool]:
        """While this is held, no run evicts the environment."""
        return self._cache.lock(f"env-{env_id}", shared=True)

    def touch(self, env_id: str) -> bool:
        """Mark as just used. False if it has no sound stamp."""
        if _read(self._path(env_id)) is None:
            return False
        os.utime(self._path(env_id))
        return True

    def stamp(self, env: Environment, size: int) -> None:
        fields = {"name": str(env.spec), "backend": env.backend, "python": env.python, "size": size}
        write_cached_json(self._path(env.id), fields)

    def unstamp(self, env_id: str) -> None:
        self._path(env_id).unlink(missing_ok=True)

    def kernels(self, env_id: str) -> Path:
        """The folder for the GPU kernels that the driver compiles for an environment."""
        return self._cache.root / "kernels" / env_id

    def stamps(self) -> list[Stamp]:
        return stamps_in(self._cache)

    def remove(self, env_id: str, backend: str) -> bool:
        """Remove an environment. Returns False if a run is using it."""
        with self._cache.lock(f"env-{env_id}", wait=False) as free:
            if free:
                self._backend(backend).remove(env_id)
                self.unstamp(env_id)
                self._cache.discard(self.kernels(env_id))
            return free

    def make_room(self, needed: int = 0) -> list[Stamp]:
        """Evict until `needed` more bytes fit the budget, as far as what is in use allows."""
        stamps = self.stamps()
        excess = sum(stamp.size for stamp in stamps) + needed - self.budget
        evicted = []
        for stamp in stamps:
            if excess <= 0:
                break
            with contextlib.suppress(Fault):  # an image, and no engine to remove it from
                if self.remove(stamp.id, stamp.backend):
                    excess -= stamp.size
                    evicted.append(stamp)
        if any(BACKENDS[stamp.backend].links_downloads for stamp in evicted):
            self.drop_downloads()
        return evicted

    def drop_downloads(self) -> None:
        """Virtualenvs are hard links into uv's cache, so removing one frees nothing until this."""
        with self._cache.lock("downloads"):
            self._cache.discard(self._cache.root / "downloads")

    def _path(self, env_id: str) -> Path:
        return self._cache.root / "stamps" / f"{env_id}.json"


def stamps_in(cache: Cache) -> list[Stamp]:
    """The stamps of a cache's environments, the least recently used first."""
    found = map(_read, (cache.root / "stamps").glob("*.json"))
    return sorted(filter(None, found), key=lambda stamp: stamp.last_used)


def _read(path: Path) -> Stamp | None:
    try:
        return Stamp(id=path.stem, last_used=path.stat().st_mtime, **read_cached_json(path))
    except (OSError, TypeError):
        return None
