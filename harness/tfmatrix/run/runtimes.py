"""Give cells their toolchains: those that were asked for by release, and otherwise the newest."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from packaging.version import Version

from tfmatrix.envs.catalogue import Catalogue
from tfmatrix.envs.locks import GRACE
from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project, Toolchain
from tfmatrix.model.release import Release, ToolSpec
from tfmatrix.model.versions import RuntimeTerms, VersionSet, parse_runtimes
from tfmatrix.steps.registry import STEPS
from tfmatrix.worker.subjects import RUNTIMES, Subject

#: For each runtime that was asked for, its releases. Each makes cells of its own.
RuntimeAxes = Mapping[str, Sequence[Release]]
_USUAL_PYTHON = "3.11"


class Runtimes:
    """Finds the releases of runtimes on the index, and makes toolchains of them."""

    def __init__(self, project: Project, catalogue: Catalogue, progress: Progress) -> None:
        self._project, self._catalogue, self._progress = project, catalogue, progress
        self._newest: dict[str, Release | None] = {}
        self._made: dict[tuple[str, Release, Toolchain | None], Toolchain] = {}

    def resolve(self, terms: RuntimeTerms, everything: bool = False) -> dict[str, list[Release]]:
        select = self._catalogue.select_runtime
        return {
            name: sorted({r for span in spans for r in select(RUNTIMES[name], span, everything)})
            for name, spans in terms.items()
        }

    def named(self, texts: Iterable[str]) -> dict[str, list[Release]]:
        """The releases that texts of the form NAME=RELEASES stand for."""
        return self.resolve(parse_runtimes(texts))

    def exactly(self, versions: Mapping[str, str]) -> dict[str, list[Release]]:
        return self.named(f"{name}={text}" for name, text in versions.items())

    def cells(
        self, cell: Cell, asked: RuntimeAxes, newest: RuntimeAxes | None = None
    ) -> Iterator[Cell]:
        """A cell on each release asked for, with that as a label. `newest` is a frozen plan's."""
        free = _free_runtimes(cell)
        toolchains = dict(cell.toolchains)
        for name in free - asked.keys():
            own = toolchains.get(name)
            if own.or_newer if own else not _is_paired(name):
                found = (
                    self._latest(name)
                    if newest is None
                    else max(newest.get(name, ()), default=None)
                )
                if found and not (own and (own.version is None or found.version <= own.version)):
                    toolchains[name] = self._toolchain(name, found, own, standby=own is None)
        names = [name for name in asked if name in free]
        for name in cell.variant.labels.keys() & names:
            cause = f"{cell.case.id} sweeps over '{name}', which is also the name of a runtime"
            raise BadInput(Problem(cause, "Give that key another name."))
        for releases in itertools.product(*(asked[name] for name in names)):
            chosen = dict(zip(names, releases, strict=True))
            labels = {**cell.variant.labels, **{name: str(r) for name, r in chosen.items()}}
            made = {n: self._toolchain(n, r, self._pattern(n)) for n, r in chosen.items()}
            variant = replace(cell.variant, labels=labels) if chosen else cell.variant
            yield replace(cell, variant=variant, toolchains=toolchains | made)

    def _latest(self, name: str) -> Release | None:
        if name not in self._newest:
            try:
                releases = self._catalogue.runtime_releases(RUNTIMES[name])
            except Fault as fault:
                self._progress.note(f"warning: {fault.cause}, so no newer release of it is used")
                releases = []
            finals = (r for r in releases if not (r.yanked or r.version.is_prerelease))
            self._newest[name] = max(finals, default=None)
        return self._newest[name]

    def _pattern(self, name: str) -> Toolchain | None:
        """The toolchain whose importer and flags serve all the releases of a line."""
        on_line = (t for t in self._project.toolchains.values() if t.version)
        own = [toolchain for toolchain in on_line if toolchain.spec.subject.name == name]
        return max(own, key=lambda toolchain: toolchain.or_newer, default=None)

    def _toolchain(
        self, name: str, release: Release, pattern: Toolchain | None, standby: bool = False
    ) -> Toolchain:
        key = f"{name} {standby}", release, pattern
        if key not in self._made:
            made = toolchain_for(RUNTIMES[name], release, pattern)
            self._made[key] = replace(made, standby=standby)
        return self._made[key]


def _is_paired(name: str) -> bool:
    return any(step.paired and step.runtime == RUNTIMES[name] for step in STEPS.values())


def _free_runtimes(cell: Cell) -> set[str]:
    """The runtimes that a cell's steps use, unless its case names their toolchain."""
    return {
        runtime.name
        for name in cell.steps
        if (runtime := STEPS[name].runtime)
        if not cell.variant.toolchain_named(name)
    }


def toolchain_for(runtime: Subject, release: Release, pattern: Toolchain | None) -> Toolchain:
    if pattern and pattern.version == release.version:
        return pattern
    days = [build.uploaded for build in release.builds if build.uploaded]
    day = (max(days) + GRACE).date() if len(days) == len(release.builds) else None
    pythons = set.intersection(*(set(build.pythons) for build in release.builds))
    usual = pattern.spec.python if pattern else _USUAL_PYTHON
    python = usual if usual in pythons else min(pythons, key=lambda p: int(p[2:]), default=usual)
    packages = tuple(f"{package}=={release}" for package in runtime.packages)
    packages += tuple(need for end, need in runtime.unstated if release.version < Version(end))
    spec = ToolSpec(str(release), packages, python, day, runtime)
    return replace(pattern, spec=spec) if pattern else Toolchain(spec, VersionSet(), None)
