"""The image that an environment is built on: a Python, and for old GPU builds their CUDA."""

import contextlib
import io
import uuid
from collections.abc import Iterator

from docker.models.images import Image

from tfmatrix.envs.cache import Once
from tfmatrix.envs.docker.emulation import require_avx
from tfmatrix.envs.docker.engine import ENGINE_ERRORS, IMAGE_LABEL, PLATFORM, Engine, engine_faults
from tfmatrix.envs.docker.pulling import pull
from tfmatrix.envs.locks import BRINGS_CUDA
from tfmatrix.errors import Fault
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import DockerSettings
from tfmatrix.model.release import EnvSpec, TensorFlowSpec
from tfmatrix.model.versions import branch

OFFICIAL = "python:{python}-slim"
_LOCAL_PREFIX = "tfmatrix-base:"
LOCAL = _LOCAL_PREFIX + "{python}"
#: Labels an image of CUDA layers, in the place of an environment's id.
_CUDA_LAYERS = "cuda"
# CUDA's images have no Python, and a build has no network to install one. So the libraries move.
_WITH_CUDA = """\
FROM {cuda} AS cuda
FROM {base}
COPY --from=cuda /usr/local/cuda/ /usr/local/cuda/
COPY --from=cuda /usr/lib/x86_64-linux-gnu/libcu* /usr/local/cuda/extra/
ENV LD_LIBRARY_PATH=/usr/local/cuda/targets/x86_64-linux/lib:/usr/local/cuda/extra
ENV PATH=/usr/local/cuda/bin:$PATH
"""


class Bases:
    """Finds, and pulls if need be, the base image for each environment."""

    def __init__(self, engine: Engine, settings: DockerSettings, progress: Progress) -> None:
        self._engine, self._settings, self._progress = engine, settings, progress
        self._found: Once[str] = Once()
        self._avx_checked: Once[None] = Once()
        self._pulled_cuda: set[str] = set()

    def for_python(self, python: str) -> str:
        """The base image's id. Its name could come to mean another image."""
        base = self._found.get(python, lambda: self._python(python))
        self._avx_checked.get(None, lambda: require_avx(self._engine, base))
        return base

    def cuda_image(self, spec: EnvSpec) -> str | None:
        """The image that has the CUDA libraries for an old release on a GPU."""
        if not (isinstance(spec, TensorFlowSpec) and spec.gpu):
            return None
        version = spec.release.version
        if branch(version) >= BRINGS_CUDA:
            return None
        names = [name for releases, name in self._settings.cuda_images if version in releases]
        if not names:
            raise Fault(f"no CUDA image is set for {version}", "Add one to `docker.cuda_images`.")
        return names[0]

    @contextlib.contextmanager
    def with_cuda(self, base: str, spec: EnvSpec) -> Iterator[str]:
        """Give the image to build on. Any CUDA layers last as long as what is built on them."""
        name = self.cuda_image(spec)
        if name is None:
            yield base
            return
        cuda = self._found.get(name, lambda: self._fetch_cuda(name))
        tag = f"tfmatrix-cuda:{uuid.uuid4().hex[:16]}"
        with engine_faults(f"copy the CUDA libraries of {name}"):
            self._engine.client.images.build(
                fileobj=io.BytesIO(_WITH_CUDA.format(cuda=cuda, base=base).encode()),
                tag=tag,
                labels={IMAGE_LABEL: _CUDA_LAYERS},
                network_mode="none",
                platform=PLATFORM,
                forcerm=True,
            )
        try:
            yield tag
        finally:
            with contextlib.suppress(*ENGINE_ERRORS):
                self._engine.client.images.remove(tag)

    def remove_unused_cuda(self) -> None:
        with contextlib.suppress(*ENGINE_ERRORS):
            ours = {"label": f"{IMAGE_LABEL}={_CUDA_LAYERS}", "dangling": True}
            for image in self._engine.client.images.list(filters=ours):
                self._engine.client.images.remove(str(image.id))

    def close(self) -> None:
        """Remove the CUDA images that this run pulled. They take gigabytes outside the budget."""
        for name in self._pulled_cuda:
            with contextlib.suppress(*ENGINE_ERRORS):
                self._engine.client.images.remove(name)

    def _python(self, python: str) -> str:
        name = self._settings.base.replace("{python}", python)
        local = LOCAL.format(python=python)
        stand_in = self._settings.base == OFFICIAL and not self._engine.image(name)
        if stand_in and (image := self._engine.image(local)) and _is_x86(image):
            self._progress.note(f"Base image: {local}, made on this machine")
            return str(image.id)
        hint = f"Make a base without a registry by `tfmatrix envs base {python}`"
        setting = "" if self._settings.base in (OFFICIAL, LOCAL) else ", and unset `docker.base`"
        return self._fetch(name, f"{hint}{setting}.")

    def _fetch_cuda(self, name: str) -> str:
        if self._engine.image(name) is None:
            self._pulled_cuda.add(name)
        return self._fetch(name, "Name another under `docker.cuda_images`.")

    def _fetch(self, name: str, hint: str) -> str:
        image = self._engine.image(name)
        if not (image and _is_x86(image)):
            # Anyone could publish an image under the name of our local bases.
            if not name.startswith(_LOCAL_PREFIX):
                self._progress.activity(name, "pulling")
                try:
                    pull(self._engine, name, hint)
                finally:
                    self._progress.activity(name, None)
            image = self._engine.image(name)
        if image is None:
            raise Fault(f"the base image {name} is not here", hint)
        if name.startswith(_LOCAL_PREFIX) and not _is_x86(image):
            raise Fault(f"the base image {name} is not for x86-64", hint)
        return str(image.id)


def _is_x86(image: Image) -> bool:
    return image.attrs.get("Architecture") == "amd64"
