"""Give an environment the lock of its time: versions and hashes, without addresses."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tfmatrix.envs import known
from tfmatrix.envs.cache import Cache
from tfmatrix.envs.catalogue import OLD_GPU
from tfmatrix.envs.index import Index
from tfmatrix.envs.pythons import Pythons
from tfmatrix.envs.tools import Tools, Undated, Unsolvable
from tfmatrix.errors import Fault
from tfmatrix.files import digest, file_digest, read_cached_json, write_cached_json
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import Build, EnvSpec, TensorFlowSpec, ToolSpec
from tfmatrix.model.versions import branch, branch_name

HEADER = "# tfmatrix lock, format 1"
#: Locks for both back ends are resolved for this, whatever the host's C library.
LINUX_X86 = "x86_64-manylinux_2_28"
GRACE = timedelta(weeks=1)
#: From here on, `tensorflow[and-cuda]` brings the CUDA libraries.
BRINGS_CUDA = (2, 14)
#: Before this, that extra names TensorRT packages which the index lacks. No step uses TensorRT.
_DROPS_TENSORRT = Version("2.15.0.post1")
_EXCLUDE = "--exclude-newer"


@dataclass(frozen=True)
class Lock:
    """The exact packages of an environment, as a requirements file with hashes."""

    text: str
    #: The user's own wheel, which the lock names by version and hash like any other.
    wheel: Path | None = None


class NoPackage(Fault):
    """A package that was asked for has no release that fits this TensorFlow."""


class Excluded(Fault):
    """A release that was to be laid over an environment does not fit its packages or Python."""


def today() -> date:
    return datetime.now(UTC).date()


def build_for(spec: TensorFlowSpec) -> Build | None:
    """The distribution to install, or None if none has what the spec asks for."""
    release = spec.release
    for build in release.builds:
        name = build.distribution
        if release.own and not release.requirements:
            fits = True
        elif spec.gpu:
            fits = name == OLD_GPU if branch(release.version) < (2, 1) else "cpu" not in name
        else:
            fits = name != OLD_GPU
        if fits and spec.extras.python in (None, *build.pythons):
            return build
    return None


@dataclass(frozen=True)
class LockRequest:
    """What uv is asked to resolve."""

    spec: EnvSpec
    requirements: tuple[str, ...]
    python: str
    #: Later uploads are passed over. None if nobody knows when the release was uploaded.
    day: date | None
    options: tuple[str, ...] = ()
    #: Files that the options name. uv keeps the versions of a `lock.txt` where it can.
    files: dict[str, str] | None = None
    wheel: Path | None = None
    #: `day` is the user's, and not the release's. The lock then does not name it, so that two days
    #: with the same packages have the same environment.
    moving: bool = False

    def with_file(self, option: str, text: str) -> "LockRequest":
        """Add to the file that an option such as `--excludes` names."""
        name, files = f"{option}.txt", self.files or {}
        options = tuple(dict.fromkeys((*self.options, f"--{option}={name}")))
        return replace(self, options=options, files=files | {name: files.get(name, "") + text})


class Locks:
    """Gives the locks that ship with tfmatrix, resolves the others with uv, and keeps them."""

    def __init__(
        self,
        cache: Cache,
        tools: Tools,
        pythons: Pythons,
        index: Index,
        progress: Progress,
        platform: str | None,
    ) -> None:
        self._cache, self._tools, self._pythons = cache, tools, pythons
        self._index, self._progress, self._platform = index, progress, platform

    def get(self, spec: EnvSpec, python: str, dependencies: bool = True) -> Lock:
        request = request_for(spec, python, dependencies)
        text = self._resolve(request)
        if isinstance(spec, TensorFlowSpec) and (packages := _packages(spec)):
            text = self._add_packages(spec, _on_top(spec, request, text, packages), packages)
        elif isinstance(spec, TensorFlowSpec) and spec.extras.day and not spec.release.own:
            usual = self._resolve(request_for(spec.with_extras(day=None), python))
            text = usual if locked_packages(usual) == locked_packages(text) else text
        return Lock(text, request.wheel)

    def with_pins(self, spec: TensorFlowSpec, python: str, under: Lock) -> Lock:
        """Resolve a spec's pins on top of its lock without them. Only what must move does."""
        pins = spec.extras.pins
        packages = [*_apart_from(pins, _packages(spec)), *pins]
        request = _on_top(spec, request_for(spec, python), under.text, packages)
        path = self._cache.root / "locks" / f"{digest(under.text, pins, 'pins')}.json"
        with self._cache.lock(f"lock-{path.stem}"):
            kept = read_cached_json(path) or {}
            if "lock" not in kept and kept.get("excluded_on") != str(today()):
                try:
                    kept = {"lock": self._resolve(replace(request, day=today(), moving=True))}
                except Unsolvable as error:
                    kept = {"excluded_on": str(today()), "cause": error.cause}
                write_cached_json(path, kept)
        if "lock" not in kept:
            cause = (
                f"{' and '.join(pins)} does not fit TensorFlow {spec.release} on Python {python}"
            )
            raise Excluded(cause, kept["cause"])
        return Lock(kept["lock"], under.wheel)

    def _add_packages(
        self, spec: TensorFlowSpec, request: LockRequest, packages: Sequence[str]
    ) -> str:
        """Resolve a case's packages on top of the release's own lock, keeping what fits."""
        as_of, base = spec.extras.as_of or request.day, (request.files or {})["lock.txt"]

        def resolve(until: date | None) -> str:
            if until is None or request.day is None:
                return self._resolve(request)
            dates = (f"{_EXCLUDE}-package={Requirement(p).name}={_end_of(until)}" for p in packages)
            options = (*dates, *request.options)
            return self._resolve(replace(request, day=max(request.day, until), options=options))

        # A lock's text names its environment, so a later resolution is made once and then kept.
        later = self._cache.root / "locks" / f"{digest(base, packages, 'later')}.json"
        try:
            if request.moving or not spec.extras.allow_later:
                return resolve(as_of)
            with self._cache.lock(f"lock-{later.stem}"):
                if cached := read_cached_json(later):
                    return str(cached)
                with contextlib.suppress(Unsolvable):
                    return resolve(as_of)
                write_cached_json(later, text := resolve(today()))
                return text
        except Unsolvable as error:
            cause = f"no release of {' and '.join(packages)} fits TensorFlow {spec.release}"
            raise NoPackage(cause, str(error)) from None

    def _resolve(self, request: LockRequest) -> str:
        python, day, wheel = request.python, request.day, request.wheel
        asked = request.requirements, python, day, request.options, request.files
        key = digest(*asked, self._platform, file_digest(wheel) if wheel else None)
        key += "-moving" * request.moving
        path = self._cache.root / "locks" / f"{key}.json"
        with self._cache.lock(f"lock-{key}"):
            if cached := read_cached_json(path):
                return str(cached)
            pins, how = None, f"as of {day}"
            if self._platform == LINUX_X86:
                pins = known.pins((*request.requirements, *request.options), python, day)
            if pins is None and day and self._index.has_upload_times:
                with contextlib.suppress(Undated):  # an extra index has none
                    pins = self._compile(request, f"{_EXCLUDE}={_end_of(day)}")
            if pins is None:
                pins = self._compile_undated(request)
                how = f"on {today()} from an index without upload times"
            note = f"# Python {python}" + f", resolved {how}" * (not request.moving)
            write_cached_json(path, text := f"{HEADER}\n{note}\n{pins}")
            return text

    def _compile_undated(self, request: LockRequest) -> str:
        """Keep the versions of a known lock of the same day where they fit, and take the newest."""
        files = request.files or {}
        kept = files.get("lock.txt") or known.pins_of_the_day(request.python, request.day)
        which = "the packages that are not in a known lock" if kept else "its dependencies"
        if not (request.moving and request.day == today()):
            self._progress.note(
                f"warning: the package index gives no true upload times, so {request.spec} gets "
                f"{which} as they are today. A later tfmatrix may know it; "
                "docs/releases.md has more."
            )
        options = tuple(option for option in request.options if not option.startswith(_EXCLUDE))
        return self._compile(replace(request, options=options, files=files | {"lock.txt": kept}))

    def _compile(self, request: LockRequest, *options: str) -> str:
        files = {"in.txt": "\n".join(request.requirements), **(request.files or {})}
        target = (
            f"--python={self._pythons.for_building(request.python)}",
            f"--python-version={request.python}",
            *([f"--python-platform={self._platform}"] if self._platform else []),
        )
        with self._cache.scratch() as folder:
            for name, content in files.items():
                (folder / name).write_text(content)
            self._tools.uv(
                *("pip", "compile", "in.txt", "--output-file=lock.txt"),
                *("--generate-hashes", "--no-header", "--no-annotate"),
                *target,
                *options,
                *request.options,
                folder=folder,
            )
            pins = self._with_all_hashes((folder / "lock.txt").read_text(), target, folder)
        if request.wheel:
            return re.sub(r" @ \S+", f"=={request.wheel.name.split('-')[1]}", pins)
        return pins

    def _with_all_hashes(self, pins: str, target: tuple[str, ...], folder: Path) -> str:
        """uv leaves out the hashes of some `find-links` files, except in its `pylock.toml`."""

        def hashed(pin: re.Match[str]) -> str:
            (folder / "pin.txt").write_text(pin[0])
            command = ("pip", "compile", "pin.txt", "--no-deps", "--format=pylock.toml")
            pylock = self._tools.uv(*command, *target, folder=folder)  # no file: it has addresses
            hashes = {":".join(found) for found in re.findall(r'\b(sha\d{3}) = "(\w+)"', pylock)}
            return " \\\n    --hash=".join([pin[0], *sorted(hashes)])

        return re.sub(r"(?m)^\S+==\S+$", hashed, pins)


def request_for(spec: EnvSpec, python: str, dependencies: bool = True) -> LockRequest:
    """What to resolve for an environment, less the packages that a case adds."""
    if isinstance(spec, ToolSpec):
        options = () if dependencies else ("--no-deps",)
        request = LockRequest(spec, spec.packages, python, spec.as_of, options)
        left_out = "".join(f"{name}\n" for name in spec.subject.left_out)
        return request.with_file("excludes", left_out) if left_out else request
    build, release = build_for(spec), spec.release
    assert build is not None
    moving = spec.extras.day or (today() if release.requirements else None)
    day = moving or ((build.uploaded + GRACE).date() if build.uploaded else None)
    cuda = "[and-cuda]" if spec.gpu and branch(release.version) >= BRINGS_CUDA else ""
    wheel = Path(release.own.location) if release.own and not release.requirements else None
    source = f" @ {wheel.as_uri()}" if wheel else f"=={release.version.public}"
    wanted = (f"{build.distribution}{cuda}{source}",)
    request = LockRequest(spec, wanted, python, day, wheel=wheel, moving=moving is not None)
    if release.requirements:
        lines = _apart_from(spec.extras.pins, release.requirements.constraints)
        request = request.with_file("constraints", "".join(f"{line}\n" for line in lines))
    if cuda and release.version < _DROPS_TENSORRT:
        return request.with_file("excludes", "tensorrt\ntensorrt-bindings\ntensorrt-libs\n")
    return request


def _packages(spec: TensorFlowSpec) -> list[str]:
    """A project that lists `tf_keras` has it installed, and TensorFlow's loaders may use it."""
    version, file = Version(spec.release.version.public), spec.release.requirements
    packages = [
        package.replace("{minor}", branch_name(version)).replace("{version}", str(version))
        for package in spec.extras.packages
    ]
    lines = file.constraints if file else ()
    return packages + _apart_from(packages, [one for one in lines if _name(one) == "tf-keras"])


def _on_top(
    spec: TensorFlowSpec, alone: LockRequest, base: str, packages: Sequence[str]
) -> LockRequest:
    version, files = Version(spec.release.version.public), {"lock.txt": base, **(alone.files or {})}
    request = replace(alone, requirements=(*alone.requirements, *packages), files=files)
    if _name(alone.requirements[0]) == "tensorflow":
        return request
    # Add-ons depend on `tensorflow` by that name, which must not land on top of our build.
    if alone.wheel or version.is_devrelease:
        return request.with_file("excludes", "tensorflow\n")
    request = request.with_file("constraints", f"tensorflow=={version}\n")
    return replace(request, options=(*request.options, "--no-emit-package=tensorflow"))


def _apart_from(others: Sequence[str], requirements: Sequence[str]) -> list[str]:
    names = set(map(_name, others))
    return [requirement for requirement in requirements if _name(requirement) not in names]


def _name(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def _end_of(day: date) -> str:
    return f"{day}T23:59:59Z"  # uv would read a bare date in the local time zone
