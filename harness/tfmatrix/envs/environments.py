"""Go from the names of releases to running fork servers, building only what is asked for."""

import contextlib
import functools
import pkgutil
import platform
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tfmatrix.envs import backend as backends
from tfmatrix.envs import confinement
from tfmatrix.envs.backend import Backend, Environment, Launch, Process
from tfmatrix.envs.cache import Cache, Once, link_tree
from tfmatrix.envs.catalogue import Catalogue
from tfmatrix.envs.gpus import Gpus
from tfmatrix.envs.index import Index
from tfmatrix.envs.installed import InstalledEnvironments
from tfmatrix.envs.locks import LINUX_X86, Excluded, Lock, Locks, build_for
from tfmatrix.envs.overlays import Overlays, difference
from tfmatrix.envs.own_builds import local_version, requirements_release, wheel_release
from tfmatrix.envs.pythons import Pythons, by_preference
from tfmatrix.envs.tools import Tools, Unsolvable, disk_full
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.files import digest
from tfmatrix.model.backends import BACKENDS, backend_for
from tfmatrix.model.isolation import NO_ACCESS, Access, Isolation
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import Build, EnvSpec, Release, TensorFlowSpec, ToolSpec
from tfmatrix.model.versions import OwnBuild, Term
from tfmatrix.worker.process.blame import says_disk_full
from tfmatrix.worker.process.cuda import PIP_CUDA

#: An installed environment takes about this many times its TensorFlow wheel.
_UNPACKED = 4


def on_linux_x86() -> bool:
    return sys.platform == "linux" and platform.machine() == "x86_64"


class Environments:
    """Defines, builds and starts environments on the chosen back end."""

    def __init__(
        self,
        cache: Cache,
        project: Project,
        backend: str,
        progress: Progress,
        access: Access = NO_ACCESS,
        must_confine: bool = False,
    ) -> None:
        """With `must_confine`, no job runs unconfined unless `access` asks for that."""
        self.cache, self._progress, self._chosen = cache, progress, backend
        able = (name for name, kind in BACKENDS.items() if kind.always_linux or on_linux_x86())
        self.backend_name = next(able) if backend == "auto" else backend
        self._access, self._must_confine = access, must_confine
        self._linux_x86 = BACKENDS[self.backend_name].always_linux or on_linux_x86()
        self.index = Index(cache, progress)
        self.tools = Tools(cache, self.index)
        self.pythons = Pythons(cache, self.tools, self.index)
        self.installed = InstalledEnvironments(cache, project.cache_budget, self.backend)
        self.gpus = Gpus()
        self.catalogue = Catalogue(
            self.index, progress, linux_x86=self._linux_x86, gpu=self.gpus.present
        )
        target = LINUX_X86 if self._linux_x86 else None
        self.locks = Locks(cache, self.tools, self.pythons, self.index, progress, target)
        self._services = backends.Services(cache, self.tools, self.pythons, project, progress)
        self._backends: Once[Backend] = Once()
        self._defined: Once[Environment] = Once()
        self.overlays = Overlays(cache, self.tools, self.pythons, target)
        self._identified: Once[Release] = Once()
        self._ready_made: dict[Release, Environment] = {}
        self._unbuildable: dict[str, Fault] = {}
        self._built: set[str] = set()
        self._checked: set[str] = set()
        self._building: dict[str, int] = {}
        self._builds = threading.Condition()
        self._evicting = threading.Lock()
        if must_confine and confinement.is_unconfined_unasked(self.backend_name, access):
            self.backend_name = confinement.confining_backend(backend == "auto", self.backend)
            progress.note(f"The model runs in a container, since {confinement.obstacle()}.")

    def backend(self, name: str) -> Backend:
        make = pkgutil.resolve_name(BACKENDS[name].factory)
        return self._backends.get(name, lambda: make(self._services))

    def announce(self) -> None:
        """Reach the back end now, so that a missing engine is one message and not one a cell."""
        self.backend(self.backend_name)
        why = f" (chosen for {platform.system()} {platform.machine()})"
        self._progress.note(f"Back end: {self.backend_name}{why if self._chosen == 'auto' else ''}")
        if confinement.is_unconfined_unasked(self.backend_name, self._access):
            self._progress.note(
                f"warning: the cases run with your rights, since {confinement.obstacle()}. "
                "To confine them, use --backend docker."
            )

    def isolation(self, backend: str) -> Isolation:
        return confinement.isolation_of(backend, self._access)

    def access(self, backend: str, wanted: Access = NO_ACCESS) -> Access:
        """What a job that wants some access of its own gets on a back end."""
        return replace(self._access | wanted, sandbox=self.isolation(backend) is Isolation.SANDBOX)

    def resolve(self, terms: Iterable[Term], everything: bool = False) -> list[Release]:
        releases: set[Release] = set()
        problems: list[Problem] = []
        for term in terms:
            try:
                if isinstance(term, OwnBuild):
                    releases.add(self._identified.get(term, functools.partial(self._own, term)))
                else:
                    releases.update(self.catalogue.select(term, everything))
            except BadInput as error:
                problems += error.problems
        if problems:
            raise BadInput(*problems)
        return sorted(releases)

    def define(self, spec: EnvSpec) -> Environment:
        if isinstance(spec, TensorFlowSpec) and spec.release.ready_made:
            if pins := spec.extras.pins:
                raise Excluded(f"{spec.release} is used as it is, so it cannot take {pins[0]}")
            return self._ready_made[spec.release]
        return self._defined.get(spec, functools.partial(self._define, spec))

    @contextlib.contextmanager
    def ready(self, env: Environment) -> Iterator[None]:
        """Build the environment if need be, and keep it from eviction meanwhile."""
        env = env.under or env
        with self.installed.lease(env.id):
            if not env.ready_made:
                self._ensure(env)
            yield

    @contextlib.contextmanager
    def running(self, env: Environment, launch: Launch) -> Iterator[Process]:
        if env.under and env.overlay:  # the inbox comes first on a worker's module path
            with self._activity(env.spec) as watch:
                link_tree(self.overlays.folder(env.overlay, env.python, watch), launch.inbox)
            env = env.under
        with self.ready(env):
            if launch.gpu:
                (kernels := self.installed.kernels(env.id)).mkdir(parents=True, exist_ok=True)
                ours = {} if env.ready_made else {PIP_CUDA: "1"}
                launch = replace(launch, kernels=kernels, variables={**ours, **launch.variables})
            launch = replace(launch, access=self.access(env.backend, launch.access))
            process = self.backend(env.backend).start(env, launch)
            try:
                yield process
            finally:
                process.kill(None)

    def distrust(self, env: Environment) -> None:
        """Have an environment built anew before its next use; once a run at most."""
        with self.cache.lock(f"build-{env.id}"):
            if env.id not in self._built and not env.under:
                self._mark_damaged(env)

    def overlay(self, spec: ToolSpec) -> tuple[Path, Lock]:
        """Install a package without its dependencies, for a job to put on its own module path."""
        lock = self.locks.get(spec, spec.python, dependencies=False)
        with self._activity(spec) as watch:
            return self.overlays.folder(lock, spec.python, watch), lock

    def close(self) -> None:
        for backend in self._backends.values():
            backend.close()

    @contextlib.contextmanager
    def _activity(self, subject: object, doing: str = "") -> Iterator[backends.Watch]:
        watch = functools.partial(self._progress.activity, str(subject))
        if doing:
            watch(doing)
        try:
            yield watch
        finally:
            watch(None)

    def _define(self, spec: EnvSpec) -> Environment:
        lock = functools.partial(self.locks.get, spec)
        if isinstance(spec, ToolSpec):
            return self.backend(self.backend_name).define(spec, (spec.python,), lock)
        if spec.extras.pins:
            return self._laid_over(spec)
        build = build_for(spec)
        assert build is not None, "the planner marks such cells unsupported"
        pythons = [spec.extras.python] if spec.extras.python else by_preference(build.pythons)
        # A lock file need not state its Python, and its pins may have no wheels for our usual one.
        while spec.release.requirements and len(pythons) > 1:
            with contextlib.suppress(Unsolvable):
                return self.backend(self.backend_name).define(spec, pythons, lock)
            pythons = pythons[1:]
        return self.backend(self.backend_name).define(spec, pythons, lock)

    def _laid_over(self, spec: TensorFlowSpec) -> Environment:
        under = self.define(spec.with_extras(pins=()))
        lock = self.locks.with_pins(spec, under.python, under.lock)
        if not (overlay := difference(lock, under.lock)).text:
            return under
        env_id = digest(under.id, overlay.text)[:16]
        return replace(under, id=env_id, spec=spec, lock=lock, under=under, overlay=overlay)

    def _ensure(self, env: Environment) -> None:
        backend = self.backend(env.backend)
        with self.cache.lock(f"build-{env.id}"):
            if env.id in self._unbuildable:
                raise self._unbuildable[env.id]
            if self.installed.touch(env.id):
                if env.id in self._checked or backend.exists(env):
                    self._checked.add(env.id)
                    return
                self._mark_damaged(env)
            build = build_for(env.spec) if isinstance(env.spec, TensorFlowSpec) else None
            usual = (300 if build else 100) << 20  # not every index gives sizes
            try:
                with (
                    self._room_to_build(env.id, _UNPACKED * ((build and build.size) or usual)),
                    self._activity(env.spec, "installing") as watch,
                ):
                    self.installed.stamp(env, backend.build(env, watch))
                self._built.add(env.id)
            except (Fault, OSError) as error:
                if says_disk_full(str(error)):
                    fault = disk_full()
                else:
                    fault = Fault.around(f"cannot build {env.spec}", error)
                self._unbuildable[env.id] = fault
                raise fault from None
        self._make_room()

    @contextlib.contextmanager
    def _room_to_build(self, env_id: str, size: int) -> Iterator[None]:
        """Wait until the builds under way fit the budget. Each holds two copies for a while."""

        def fits() -> bool:
            together = size + sum(self._building.values())
            return not self._building or 2 * together <= self.installed.budget

        with self._builds:
            self._builds.wait_for(fits)
            self._building[env_id] = size
        try:
            self._make_room()
            yield
        finally:
            with self._builds:
                del self._building[env_id]
                self._builds.notify_all()

    def _mark_damaged(self, env: Environment) -> None:
        self._progress.note(f"{env.spec} is damaged or gone, and is built anew")
        self.installed.unstamp(env.id)
        # A virtualenv's files are hard links into uv's cache, so the damage may be there too.
        self.installed.drop_downloads()

    def _make_room(self) -> None:
        with self._evicting:
            for stamp in self.installed.make_room(sum(list(self._building.values()))):
                self._progress.note(f"Evicted {stamp.name} to keep to the disk budget")

    def _own(self, own: OwnBuild) -> Release:
        if own.kind == "wheel":
            return wheel_release(own, self.catalogue, self._linux_x86)
        if own.kind == "requirements":
            return requirements_release(own, self.catalogue)
        name = backend_for(own.kind)
        if self._chosen not in ("auto", name):
            cause = f"'{own.text}' cannot run on the {self._chosen} back end"
            raise BadInput(Problem(cause, f"Use --backend {name}."))
        if self._must_confine and confinement.is_unconfined_unasked(name, self._access):
            raise confinement.cannot_confine()
        try:
            with self._activity(own.text, "smoke test"):
                base, facts = self.backend(name).identify(own)
        except Fault as fault:
            raise Fault.around(f"cannot use {own.text}", fault) from None
        env_id = digest(base, facts)[:16]
        python = ".".join(facts["python"].split(".")[:2])
        version = local_version(facts["tensorflow"], env_id)
        release = Release(version, (Build("tensorflow", (python,), None),), own)
        image = base if own.kind == "image" else None
        self._ready_made[release] = Environment(
            env_id, TensorFlowSpec(release), name, Lock(""), python, base, image, ready_made=True
        )
        return release
