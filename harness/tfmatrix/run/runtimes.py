"""Give a cell the releases of its runtimes: those that were asked for, or else the defaults."""

import itertools
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from packaging.version import Version

from tfmatrix.envs.catalogue import Catalogue
from tfmatrix.envs.locks import GRACE
from tfmatrix.errors import BadInput, Fault, Problem, closest
from tfmatrix.model.outcomes import SAVE
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.model.release import (
    KERAS,
    KERAS_3,
    WRITER_KERAS,
    Release,
    ReleaseLine,
    RuntimeRelease,
    ToolSpec,
)
from tfmatrix.model.versions import RuntimeTerms, Span, branch, release_order, version_named
from tfmatrix.runtimes.registry import LINES, parse_runtimes
from tfmatrix.steps.registry import STEPS

#: For each runtime that was asked for, its releases. Each makes cells of its own.
RuntimeAxes = Mapping[str, Sequence[RuntimeRelease]]
_USUAL_PYTHON = "3.11"


class Runtimes:
    """Finds the releases of runtimes, on the index and among the project's toolchains."""

    def __init__(self, project: Project, catalogue: Catalogue, progress: Progress) -> None:
        self._project, self._catalogue, self._progress = project, catalogue, progress
        self._lock = threading.Lock()
        self._newest: dict[str, Release | None] = {}
        self._made: dict[tuple[str, str, RuntimeRelease | None], RuntimeRelease] = {}

    def resolve(self, terms: RuntimeTerms, everything: bool = False) -> RuntimeAxes:
        axes = {}
        for name, some in terms.items():
            found = {
                r.name: r for term in some for r in self._select(LINES[name], term, everything)
            }
            axes[name] = [
                replace(found[key], asked=True) for key in sorted(found, key=release_order)
            ]
        return axes

    def named(self, texts: Iterable[str]) -> RuntimeAxes:
        """The releases that texts of the form NAME=RELEASES select."""
        return self.resolve(parse_runtimes(texts))

    def exactly(self, releases: Mapping[str, str]) -> RuntimeAxes:
        return self.named(f"{name}={text}" for name, text in releases.items())

    def finals(self, line: ReleaseLine, python: str) -> list[Version]:
        """The final releases that have a wheel for a Python."""
        releases = (
            r for r in self._catalogue.runtime_releases(line) if python in r.builds[0].pythons
        )
        return [r.version for r in releases if not (r.yanked or r.version.is_prerelease)]

    def newest(self, line: ReleaseLine) -> RuntimeRelease | None:
        release = self._latest(line)
        return self._from_index(line, release, self._pattern(line)) if release else None

    def cells(
        self, cell: Cell, asked: RuntimeAxes, frozen: Mapping[str, str] | None = None
    ) -> Iterator[Cell]:
        """A cell on each release asked for. `frozen` has what the newest were in an earlier run."""
        choices: dict[str, Sequence[RuntimeRelease]] = dict.fromkeys(asked, ())
        for step in cell.steps:
            if line := STEPS[step].line:
                choices[line.name] = self._choices(cell, step, line, asked, frozen)
        own_writer = not (cell.existing_model or cell.case.written_by)
        for line, release, free in (
            (KERAS, cell.reader, True),
            (WRITER_KERAS, cell.writer, own_writer),
        ):
            if line.name in asked and free and branch(release.version) >= KERAS_3:
                choices[line.name] = self._choices(cell, SAVE, line, asked, frozen)
        names = [name for name in choices if choices[name]]
        for releases in itertools.product(*(choices[name] for name in names)):
            yield replace(cell, runtimes=dict(zip(names, releases, strict=True))) if names else cell

    def shared_with(self, target: Cell) -> RuntimeAxes:
        """The releases that a baseline takes from its target, since none goes with its own."""
        return {
            name: [release]
            for name, release in target.runtimes.items()
            if release.asked and not (LINES[name].bundled or self._project.toolchains_of(name))
        }

    def _choices(
        self,
        cell: Cell,
        step: str,
        line: ReleaseLine,
        asked: RuntimeAxes,
        frozen: Mapping[str, str] | None,
    ) -> Sequence[RuntimeRelease]:
        if pinned := cell.variant.toolchain_named(step):
            return [self._project.toolchains[pinned]]
        if line.name in asked and line.name in cell.variant.labels:
            cause = f"{cell.case.id} sweeps over '{line.name}', which is also the name of a runtime"
            raise BadInput(Problem(cause, "Give that key another name."))
        if line.name in asked:
            return asked[line.name]
        table = self._project.toolchains_of(line.name).values()
        default = next((one for one in table if cell.reader.version in one.readers), None)
        # A runtime with no toolchains takes its newest release, unless TensorFlow comes with it.
        if default.or_newer if default else not (table or line.bundled):
            newest = self._latest(line) if frozen is None else self._frozen(line, frozen, default)
            if newest and not (default and (default.version or newest.version) >= newest.version):
                default = self._from_index(line, newest, default)
        return [default] if default else []

    def _frozen(
        self, line: ReleaseLine, frozen: Mapping[str, str], default: RuntimeRelease | None
    ) -> Release | None:
        version = version_named(frozen.get(line.name, ""))
        if version is None or (default and default.version == version):
            return None
        (span,) = parse_runtimes([f"{line.name}={version}"])[line.name]
        assert isinstance(span, Span)
        return self._catalogue.select_runtime(line, span, False)[0]

    def _select(
        self, line: ReleaseLine, term: Span | str, everything: bool
    ) -> Sequence[RuntimeRelease]:
        if isinstance(term, Span):
            found = self._catalogue.select_runtime(line, term, everything)
            return [self._from_index(line, release, self._pattern(line)) for release in found]
        table = self._project.toolchains_of(line.name)
        if term not in table:
            hint = closest(term, [*table, "latest"]) or "Name a version, a range or latest."
            raise BadInput(Problem(f"'{term}' is not a release of {line.title}", hint))
        return [table[term]]

    def _pattern(self, line: ReleaseLine) -> RuntimeRelease | None:
        """The toolchain whose importer and flags serve all the releases on the index."""
        published = (one for one in self._project.toolchains_of(line.name).values() if one.version)
        return max(published, key=lambda toolchain: toolchain.or_newer, default=None)

    def _latest(self, line: ReleaseLine) -> Release | None:
        with self._lock:
            if line.name not in self._newest:
                try:
                    releases = self._catalogue.runtime_releases(line)
                except Fault as fault:
                    self._progress.note(
                        f"warning: {fault.cause}, so no newer release of it is used"
                    )
                    releases = []
                finals = (r for r in releases if not (r.yanked or r.version.is_prerelease))
                self._newest[line.name] = max(finals, default=None)
            return self._newest[line.name]

    def _from_index(
        self, line: ReleaseLine, release: Release, pattern: RuntimeRelease | None
    ) -> RuntimeRelease:
        key = line.name, str(release), pattern
        if key not in self._made:
            self._made[key] = published_release(line, release, pattern)
        return self._made[key]


def published_release(
    line: ReleaseLine, release: Release, pattern: RuntimeRelease | None
) -> RuntimeRelease:
    """A release from the index, with the importer and the flags of `pattern`."""
    if pattern and pattern.name == str(release):
        return pattern
    days = [build.uploaded for build in release.builds if build.uploaded]
    day = (max(days) + GRACE).date() if len(days) == len(release.builds) else None
    pythons = set.intersection(*(set(build.pythons) for build in release.builds))
    usual = pattern.spec.python if pattern else _USUAL_PYTHON
    python = usual if usual in pythons else min(pythons, key=lambda p: int(p[2:]), default=usual)
    packages = tuple(f"{package}=={release}" for package in line.packages)
    packages += tuple(need for end, need in line.unstated if release.version < Version(end))
    spec = ToolSpec(str(release), packages, python, day, line)
    return replace(pattern, spec=spec) if pattern else RuntimeRelease(spec)
