"""The image that an environment is built on: a Python, and for old GPU builds their CUDA."""

import io

from docker.errors import APIError
from docker.models.images import Image

from tfmatrix.envs.cache import Once
from tfmatrix.envs.docker.engine import IMAGE_LABEL, PLATFORM, Engine, engine_faults
from tfmatrix.envs.locks import BRINGS_CUDA
from tfmatrix.errors import Fault
from tfmatrix.files import digest
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import DockerSettings
from tfmatrix.model.release import EnvSpec, TensorFlowSpec
from tfmatrix.model.versions import branch
from tfmatrix.worker.blame import says_disk_full

OFFICIAL = "python:{python}-slim"
LOCAL = "tfmatrix-base:{python}"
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

    def for_spec(self, spec: EnvSpec, python: str) -> str:
        """The base image's id. Its name could come to mean another image."""
        base = self._found.get(python, lambda: self._python(python))
        if not (isinstance(spec, TensorFlowSpec) and spec.gpu):
            return base
        version = spec.release.version
        if branch(version) >= BRINGS_CUDA:
            return base
        names = [name for releases, name in self._settings.cuda_images if version in releases]
        if not names:
            raise Fault(f"no CUDA image is set for {version}", "Add one to `docker.cuda_images`.")
        return self._found.get((base, names[0]), lambda: self._add_cuda(base, names[0]))

    def _python(self, python: str) -> str:
        name = self._settings.base.replace("{python}", python)
        local = LOCAL.format(python=python)
        stand_in = self._settings.base == OFFICIAL and not self._engine.image(name)
        if stand_in and (image := self._engine.image(local)):
            self._progress.note(f"Base image: {local}, made on this machine")
            return str(image.id)
        hint = f"Make a base without a registry by `tfmatrix envs base {python}`"
        setting = "" if self._settings.base in (OFFICIAL, LOCAL) else ", and unset `docker.base`"
        return str(self._fetch(name, f"{hint}{setting}.").id)

    def _fetch(self, name: str, hint: str) -> Image:
        image = self._engine.image(name)
        if image and image.attrs.get("Architecture") == "amd64":
            return image
        missing = Fault(f"the base image {name} is not here and could not be pulled", hint)
        if name.startswith(LOCAL.partition(":")[0] + ":"):
            raise missing  # anyone could publish an image under this name
        self._progress.activity(name, "pulling")
        try:
            with engine_faults(f"pull {name}"):
                try:
                    return self._engine.client.images.pull(name, platform=PLATFORM)
                except APIError as error:
                    if says_disk_full(str(error)):
                        raise
                    raise missing from None
        finally:
            self._progress.activity(name, None)

    def _add_cuda(self, base: str, name: str) -> str:
        cuda = self._fetch(name, "Name another under `docker.cuda_images`.")
        recipe = _WITH_CUDA.format(cuda=cuda.id, base=base)
        tag = f"tfmatrix-cuda:{digest(recipe)[:16]}"
        if image := self._engine.image(tag):
            return str(image.id)
        with engine_faults(f"copy the CUDA libraries of {name}"):
            image, _ = self._engine.client.images.build(
                fileobj=io.BytesIO(recipe.encode()),
                tag=tag,
                labels={IMAGE_LABEL: "base"},
                network_mode="none",
                forcerm=True,
            )
        return str(image.id)
