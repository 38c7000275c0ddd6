"""Resolve an environment as of its time into a lock: versions and hashes, without addresses."""

import contextlib
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from tfmatrix.envs.cache import Cache
from tfmatrix.envs.catalogue import OLD_GPU
from tfmatrix.envs.pythons import Pythons
from tfmatrix.envs.tools import Tools, Unsolvable
from tfmatrix.errors import Fault
from tfmatrix.files import digest, file_digest, read_cached_json, write_cached_json
from tfmatrix.model.release import Build, EnvSpec, TensorFlowSpec, ToolSpec
from tfmatrix.model.versions import branch, branch_name

HEADER = "# tfmatrix lock, format 1"
#: Locks for both back ends are resolved for this, whatever the host's C library.
LINUX_X86 = "x86_64-manylinux_2_28"
GRACE = timedelta(weeks=1)
#: From here on, `tensorflow[and-cuda]` brings the CUDA libraries.
BRINGS_CUDA = (2, 14)


@dataclass(frozen=True)
class Lock:
    """The exact packages of an environment, as a requirements file with hashes."""

    text: str
    #: The user's own wheel, which the lock names by version and hash like any other.
    wheel: Path | None = None


class NoPackage(Fault):
    """A package that was asked for has no release that fits this TensorFlow."""


def build_for(spec: TensorFlowSpec) -> Build | None:
    """The distribution to install, or None if none has what the spec asks for."""
    release = spec.release
    for build in release.builds:
        name = build.distribution
        if release.own:
            fits = True
        elif spec.gpu:
            fits = name == OLD_GPU if branch(release.version) < (2, 1) else "cpu" not in name
        else:
            fits = name != OLD_GPU
        if fits and spec.extras.python in (None, *build.pythons):
            return build
    return None


class Locks:
    """Resolves locks with uv, and keeps them in the cache."""

    def __init__(self, cache: Cache, tools: Tools, pythons: Pythons, platform: str | None) -> None:
        self._pythons = pythons
        self._cache, self._tools, self._platform = cache, tools, platform

    def get(self, spec: EnvSpec, python: str, dependencies: bool = True) -> Lock:
        if isinstance(spec, ToolSpec):
            options = () if dependencies else ("--no-deps",)
            return Lock(self._resolve(spec.packages, python, spec.as_of, options))
        build, release = build_for(spec), spec.release
        assert build is not None
        if build.uploaded is None:
            raise Fault(
                f"the package index gives no upload time for TensorFlow {release}, so its "
                "dependencies cannot be resolved as of that day",
                "Use an index that serves the JSON simple API with upload times (PEP 700).",
            )
        day = (build.uploaded + GRACE).date()
        cuda = "[and-cuda]" if spec.gpu and branch(release.version) >= BRINGS_CUDA else ""
        wheel = Path(release.own.location) if release.own else None
        source = f" @ {wheel.as_uri()}" if wheel else f"=={release.version}"
        subject = f"{build.distribution}{cuda}{source}"
        text = self._resolve((subject,), python, day, wheel=wheel)
        if spec.extras.packages:
            text = self._add_packages(spec, build, subject, python, day, text, wheel)
        return Lock(text, wheel)

    def _add_packages(
        self,
        spec: TensorFlowSpec,
        build: Build,
        subject: str,
        python: str,
        day: date,
        base: str,
        wheel: Path | None,
    ) -> str:
        """Resolve a case's packages on top of the release's own lock, keeping what fits."""
        version, as_of = Version(spec.release.version.public), spec.extras.as_of or day
        packages = [
            package.replace("{minor}", branch_name(version)).replace("{version}", str(version))
            for package in spec.extras.packages
        ]
        options: list[str] = []
        files = {"lock.txt": base}
        if build.distribution != "tensorflow":
            # Add-ons depend on `tensorflow` by that name, which must not land on top of our build.
            if wheel or version.is_devrelease:
                files["excludes.txt"] = "tensorflow\n"
                options.append("--excludes=excludes.txt")
            else:
                files["constraints.txt"] = f"tensorflow=={version}\n"
                options += ["--constraints=constraints.txt", "--no-emit-package=tensorflow"]

        def resolve(until: date) -> str:
            dates = (
                f"--exclude-newer-package={Requirement(p).name}={_end_of(until)}" for p in packages
            )
            asked = (subject, *packages)
            return self._resolve(asked, python, max(day, until), (*dates, *options), files, wheel)

        # A lock's text names its environment, so a later resolution is made once and then kept.
        later = self._cache.root / "locks" / f"{digest(base, packages, 'later')}.json"
        try:
            if not spec.extras.allow_later:
                return resolve(as_of)
            with self._cache.lock(f"lock-{later.stem}"):
                if cached := read_cached_json(later):
                    return str(cached)
                with contextlib.suppress(Unsolvable):
                    return resolve(as_of)
                write_cached_json(later, text := resolve(datetime.now(UTC).date()))
                return text
        except Unsolvable as error:
            cause = f"no release of {' and '.join(packages)} fits TensorFlow {spec.release}"
            raise NoPackage(cause, str(error)) from None

    def _resolve(
        self,
        requirements: tuple[str, ...],
        python: str,
        day: date,
        options: tuple[str, ...] = (),
        files: dict[str, str] | None = None,
        wheel: Path | None = None,
    ) -> str:
        wheel_hash = file_digest(wheel) if wheel else None
        key = digest(requirements, python, day, options, files, self._platform, wheel_hash)
        path = self._cache.root / "locks" / f"{key}.json"
        with self._cache.lock(f"lock-{key}"):
            if cached := read_cached_json(path):
                return str(cached)
            with self._cache.scratch() as folder:
                for name, content in {"in.txt": "\n".join(requirements), **(files or {})}.items():
                    (folder / name).write_text(content)
                self._tools.uv(
                    *("pip", "compile", "in.txt", "--output-file=lock.txt", "--quiet"),
                    *("--generate-hashes", "--no-header", "--no-annotate"),
                    *(
                        f"--python={self._pythons.for_building(python)}",
                        f"--python-version={python}",
                    ),
                    *([f"--python-platform={self._platform}"] if self._platform else []),
                    f"--exclude-newer={_end_of(day)}",
                    *options,
                    folder=folder,
                )
                pins = (folder / "lock.txt").read_text()
            if wheel:
                pins = re.sub(r" @ \S+", f"=={wheel.name.split('-')[1]}", pins)
            text = f"{HEADER}\n# Python {python}, resolved as of {day}\n{pins}"
            write_cached_json(path, text)
            return text


def _end_of(day: date) -> str:
    return f"{day}T23:59:59Z"  # uv would read a bare date in the local time zone
