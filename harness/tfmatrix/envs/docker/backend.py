"""Build an environment's image from its lock, with no network inside, and run servers in it."""

import os
import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path

from docker.models.containers import Container

from tfmatrix.envs import backend
from tfmatrix.envs.backend import WORKER_PACKAGE, Environment, Launch, Services, Watch
from tfmatrix.envs.cache import remove_tree
from tfmatrix.envs.docker.bases import Bases
from tfmatrix.envs.docker.container import ContainerServer, confined
from tfmatrix.envs.docker.engine import IMAGE_LABEL, PLATFORM, Engine, engine_faults, run_to_end
from tfmatrix.envs.docker.layers import add_parents, neutral, started_by
from tfmatrix.envs.docker.volumes import Volumes
from tfmatrix.envs.locks import LINUX_X86, Lock
from tfmatrix.envs.pythons import by_preference
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import digest
from tfmatrix.model.release import TENSORFLOW, EnvSpec
from tfmatrix.model.versions import OwnBuild

#: Raise this when images are built differently, so that old ones are not reused.
RECIPE = 2
PREFIX = "/opt/tfmatrix"
_PYTHON = f"{PREFIX}/bin/python"
# The smoke test runs in the build, where it can still write the bytecode of what it imports.
_BUILD = """\
import os, subprocess, sys, venv
assert "%d.%d" % sys.version_info[:2] == "{python}", "the base image has Python " + sys.version
venv.create("{prefix}", symlinks=True)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.update({variables!r})
sys.exit(subprocess.call(["{prefix}/bin/python", "-m", "{worker}", "smoke", "{subject}"]))
"""


class DockerBackend:
    """Keeps each environment in an image, and each fork server in a container."""

    name = "docker"

    def __init__(self, services: Services) -> None:
        self._cache, self._tools, self._pythons = services.cache, services.tools, services.pythons
        self._engine = Engine()
        self._volumes = Volumes(self._engine, services.cache, PREFIX)
        self._bases = Bases(self._engine, services.project.docker, services.progress)

    def define(
        self, spec: EnvSpec, pythons: Sequence[str], lock: Callable[[str], Lock]
    ) -> Environment:
        python = by_preference(pythons)[0]
        base, cuda = self._bases.for_python(python), self._bases.cuda_image(spec)
        locked = lock(python)
        env_id = digest(self.name, RECIPE, locked.text, base, *([cuda] if cuda else []))[:16]
        return Environment(env_id, spec, self.name, locked, python, base, _tag(env_id))

    def exists(self, env: Environment) -> bool:
        return self._engine.image(_tag(env.id)) is not None and self._volumes.ready(env.id)

    def build(self, env: Environment, watch: Watch) -> int:
        # One that another cache has built is the same, since the tag names the content.
        if self._engine.image(_tag(env.id)) is None:
            with self._cache.scratch() as scratch, self._bases.with_cuda(env.base, env.spec) as on:
                self._build(env, on, self._pack(env, scratch, watch), watch)
        self._volumes.fill(env.id, _tag(env.id))
        image, base = self._engine.image(_tag(env.id)), self._engine.image(env.base)
        on_disk = self._engine.bytes_on_disk
        size = on_disk(image) - on_disk(base) if image and base else 0
        return size * (2 if self._volumes.needed else 1)

    def remove(self, env_id: str) -> None:
        self._volumes.remove(env_id)
        image = self._engine.image(_tag(env_id))
        if image and image.labels.get(IMAGE_LABEL) == env_id:
            # By tag and without force: an image that the user has tagged or built on stays.
            with engine_faults(f"remove {_tag(env_id)}"):
                self._engine.client.images.remove(_tag(env_id), noprune=True)
            self._bases.remove_unused_cuda()

    def start(self, env: Environment, launch: Launch) -> ContainerServer:
        assert env.image is not None
        python = "python3" if env.ready_made else _PYTHON
        mounts = [] if env.ready_made else self._volumes.mounts(env.id)
        return ContainerServer(self._engine, env.image, python, launch, mounts)

    def identify(self, own: OwnBuild) -> tuple[str, dict[str, str]]:
        image = self._engine.image(own.location)
        if image is None:
            hint = f"Build it, or run `docker pull {own.location}`."
            raise BadInput(Problem(f"the Docker engine has no image '{own.location}'", hint))
        with self._cache.scratch() as folder, engine_faults("run the image"):
            launch = Launch(folder / "in", folder / "out", {}, memory=8 << 30)
            backend.write_worker(launch.inbox)
            launch.outbox.mkdir()
            command = ["python3", "-m", WORKER_PACKAGE, "smoke", TENSORFLOW.module]
            container = confined(self._engine, str(image.id), command, launch)
            try:
                return str(image.id), _smoke(container)
            finally:
                self._engine.remove(str(container.id))

    def capacity(self) -> tuple[int, int] | None:
        cores, memory = (self._engine.info.get(key) for key in ("NCPU", "MemTotal"))
        return (cores, memory) if cores and memory else None

    def close(self) -> None:
        self._engine.close()
        self._bases.close()

    def _pack(self, env: Environment, scratch: Path, watch: Watch) -> Path:
        """The host fetches the packages, so no address or credential comes near the image."""
        site, worker = scratch / "site", scratch / "worker"
        backend.install(
            self._tools,
            env.lock,
            scratch,
            watch,
            f"--target={site}",
            f"--python={self._pythons.for_building(env.python)}",
            f"--python-version={env.python}",
            f"--python-platform={LINUX_X86}",
            f"--cache-dir={scratch / 'downloads'}",  # the image will be the only copy on disk
        )
        backend.write_worker(worker)
        watch("building the image")
        inside = f"{PREFIX}/lib/python{env.python}/site-packages"
        # C++ headers are most of TensorFlow's files.
        unused = {f"{inside}/{name}/include" for name in ("tensorflow", "tensorflow_core")}
        # TFLite's converter starts one of the scripts, up to TensorFlow 2.2.
        (site / "bin").mkdir(exist_ok=True)
        scripts = (site / "bin").rename(scratch / "bin")
        for script in filter(Path.is_file, scripts.iterdir()):
            script.write_bytes(started_by(_PYTHON, script.read_bytes()))

        def entry(info: tarfile.TarInfo) -> tarfile.TarInfo | None:
            if f"/{info.name}" in unused or info.name.endswith("/direct_url.json"):
                return None
            return neutral(info)

        with tarfile.open(scratch / "layer.tar", "w") as archive:
            add_parents(archive, [inside])
            archive.add(site, inside, filter=entry)
            archive.add(scripts, f"{PREFIX}/bin", filter=entry)
            archive.add(worker, f"{PREFIX}/smoke", filter=entry)
        for copy in (site, scratch / "downloads"):
            remove_tree(copy)
        return scratch / "layer.tar"

    def _build(self, env: Environment, base: str, layer: Path, watch: Watch) -> None:
        script = _BUILD.format(
            python=env.python,
            prefix=PREFIX,
            worker=WORKER_PACKAGE,
            subject=env.spec.subject.module,
            variables=backend.worker_variables(f"{PREFIX}/smoke", f"{PREFIX}/smoke"),
        )
        # With the containerd store, one id can name an image for several platforms.
        command = ["python3", "-c", script]
        with engine_faults("build the image"):
            container = self._engine.create(base, command, user="0:0", platform=PLATFORM)
            try:
                with layer.open("rb") as file:
                    container.put_archive("/", file)
                layer.unlink()
                watch("smoke test")
                _smoke(container)
                watch("committing the image")
                repository, tag = _tag(env.id).split(":")
                # An image inherits its container's labels, and these would mark the user's own
                # containers of it as our leftovers.
                labels = {**dict.fromkeys(container.labels, ""), IMAGE_LABEL: env.id}
                variables = dict(
                    one.split("=", 1) for one in container.attrs["Config"]["Env"] or ()
                )
                path = f"PATH={PREFIX}/bin:{variables.get('PATH', os.defpath)}"
                settings = {"Labels": labels, "Entrypoint": [_PYTHON], "Env": [path]}
                container.commit(repository, tag, pause=False, conf=settings)
            finally:
                self._engine.remove(str(container.id))


def _tag(env_id: str) -> str:
    return f"tfmatrix:{env_id}"


def _smoke(container: Container) -> dict[str, str]:
    return backend.smoke_facts(*run_to_end(container, "the smoke test", backend.START_SECONDS))
