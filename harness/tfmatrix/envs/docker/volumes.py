"""A second copy of an image's packages, in a volume, on engines whose layers are read through FUSE.

There each container reads every library anew, which adds seconds to importing TensorFlow. A volume
is a plain folder, so all containers share its pages.
"""

import contextlib

from docker.errors import NotFound
from docker.types import Mount

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.docker.engine import IMAGE_LABEL, Engine, engine_faults
from tfmatrix.files import digest


class Volumes:
    """Makes, checks and removes the volume of each environment."""

    def __init__(self, engine: Engine, cache: Cache, folder: str) -> None:
        self._engine, self._cache, self._folder = engine, cache, folder

    @property
    def needed(self) -> bool:
        return "fuse" in str(self._engine.info.get("Driver"))

    def mounts(self, env_id: str, read_only: bool = True) -> list[Mount]:
        return [Mount(self._folder, self._name(env_id), read_only=read_only)] if self.needed else []

    def ready(self, env_id: str) -> bool:
        with engine_faults("look for a volume"), contextlib.suppress(NotFound):
            return not self.needed or bool(self._engine.client.volumes.get(self._name(env_id)))
        return False

    def fill(self, env_id: str, image: str) -> None:
        """The engine copies the image's folder into an empty volume when it creates a container."""
        if self.needed:
            self.remove(env_id)  # a killed run may have left half of it
            with engine_faults("fill a volume"):
                self._engine.client.volumes.create(self._name(env_id), labels={IMAGE_LABEL: env_id})
                filler = self._engine.create(image, ["true"], mounts=self.mounts(env_id, False))
            self._engine.remove(str(filler.id))

    def remove(self, env_id: str) -> None:
        with engine_faults("remove a volume"), contextlib.suppress(NotFound):
            self._engine.client.api.remove_volume(self._name(env_id))

    def _name(self, env_id: str) -> str:
        # One for each cache, since only a cache's own locks keep it whole.
        return f"tfmatrix-{env_id}-{digest(self._cache.root)[:8]}"
