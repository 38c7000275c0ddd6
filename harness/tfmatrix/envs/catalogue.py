"""Which releases of TensorFlow and of the runtimes the index has for a platform."""

import contextlib
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from packaging.tags import Tag, platform_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from tfmatrix.envs import known
from tfmatrix.envs.index import FRESH_SECONDS, Index
from tfmatrix.envs.selection import select, wants_nightlies
from tfmatrix.envs.wheels import Wheel
from tfmatrix.errors import BadInput, Fault
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import Build, Release, ReleaseLine
from tfmatrix.model.versions import Span

OLDEST = Version("1.15.0.dev0")
# In order of preference. The CPU builds are a third of the size, but some were never published.
STABLE = ("tensorflow-cpu", "tensorflow")
NIGHTLY = ("tf-nightly-cpu", "tf-nightly")
#: Before 2.1, `tensorflow` had no GPU support.
OLD_GPU = "tensorflow-gpu"


class Catalogue:
    """Lists the published releases, and selects those that a span names."""

    def __init__(self, index: Index, progress: Progress, *, linux_x86: bool, gpu: bool) -> None:
        self._index, self._progress = index, progress
        self._linux_x86, self._gpu = linux_x86, gpu
        self._known: dict[bool, list[Release]] = {}
        self._said: set[str] = set()

    def releases(self, nightlies: bool, max_age: float = FRESH_SECONDS) -> list[Release]:
        if nightlies not in self._known or not max_age:
            builds: dict[Version, list[Build]] = defaultdict(list)
            for name in NIGHTLY if nightlies else (*STABLE, *([OLD_GPU] if self._gpu else [])):
                for version, build in self._builds(name, self._index.wheels(name, max_age)):
                    if version.is_devrelease == nightlies:
                        builds[version].append(build)
            self._known[nightlies] = sorted(
                Release(version, tuple(sorted(found, key=lambda build: build.yanked)))
                for version, found in builds.items()
            )
        return self._known[nightlies]

    def select(self, span: Span, everything: bool = False) -> list[Release]:
        def attempt(max_age: float) -> list[Release]:
            nightlies = self.releases(True, max_age) if wants_nightlies(span) else []
            return select(span, sorted(self.releases(False, max_age) + nightlies), everything)

        try:
            chosen = attempt(FRESH_SECONDS)
        except BadInput:
            chosen = attempt(0)  # it may have been published in the last few minutes
        for release in chosen:
            if release.yanked:
                self._say(f"warning: {release} was yanked from the index")
        if "nightly" in (span.low, span.high):
            uploaded = chosen[-1].builds[0].uploaded
            age = datetime.now(UTC) - uploaded if uploaded else timedelta()
            if age > timedelta(weeks=1):
                self._say(f"The newest nightly, {chosen[-1]}, is {age.days} days old.")
        return chosen

    def runtime_releases(
        self, runtime: ReleaseLine, max_age: float = FRESH_SECONDS
    ) -> list[Release]:
        """The versions that all of a runtime's packages have. Each package is one of the builds."""
        first, *others = (
            dict(self._builds(name, self._index.wheels(name, max_age), Version(runtime.oldest)))
            for name in runtime.packages
        )
        releases = []
        for version in sorted(set(first).intersection(*others)):
            builds = [found[version] for found in (first, *others)]
            yanked = any(build.yanked for build in builds)
            releases.append(Release(version, tuple(replace(b, yanked=yanked) for b in builds)))
        return releases

    def select_runtime(self, runtime: ReleaseLine, span: Span, everything: bool) -> list[Release]:
        with contextlib.suppress(BadInput, Fault):  # it may have just been published
            return select(span, self.runtime_releases(runtime), everything, runtime.title)
        return select(span, self.runtime_releases(runtime, 0), everything, runtime.title)

    def _say(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._progress.note(text)

    def _builds(
        self, name: str, wheels: Sequence[Wheel], oldest: Version = OLDEST
    ) -> Iterable[tuple[Version, Build]]:
        fitting: dict[Version, list[tuple[Wheel, list[str]]]] = defaultdict(list)
        for wheel in wheels:
            if self._linux_x86 and not re.search(r"linux|-any\.", wheel.filename):
                continue  # a shortcut past most of a long list
            try:
                _, version, _, tags = parse_wheel_filename(wheel.filename)
            except InvalidWheelFilename:
                continue
            pythons = pythons_of(tags, self._linux_x86)
            if pythons and version >= oldest and (name != OLD_GPU or version < Version("2.1.dev0")):
                fitting[version].append((wheel, pythons))
        for version, found in fitting.items():
            usable = [pair for pair in found if not pair[0].yanked] or found
            times = [datetime.fromisoformat(w.uploaded) for w, _ in usable if w.uploaded]
            listed, ours = max(times, default=None), known.upload_time(name, str(version))
            yield (
                version,
                Build(
                    distribution=name,
                    pythons=tuple(sorted({python for _, some in usable for python in some})),
                    uploaded=(ours or listed) if self._linux_x86 else (listed or ours),
                    size=usable[0][0].size,
                    yanked=usable[0][0].yanked,
                ),
            )


def pythons_of(tags: Iterable[Tag], linux_x86: bool) -> list[str]:
    """The Pythons that a wheel's tags allow. Old wheels have no `requires-python`."""
    minors: set[int] = set()
    for tag in tags:
        if linux_x86:
            fits = re.fullmatch(r"(many)?linux\w*_x86_64|any", tag.platform) is not None
        else:
            fits = tag.platform in _native_platforms()
        found = re.fullmatch(r"cp3(\d+)", tag.interpreter)
        if fits and found and not tag.abi.endswith("t"):
            minors.update(range(int(found[1]), 15) if tag.abi == "abi3" else [int(found[1])])
        elif fits and tag.interpreter == "py3":
            minors.update(range(7, 15))
    return [f"3.{minor}" for minor in sorted(minors) if minor >= 7]


@functools.cache
def _native_platforms() -> frozenset[str]:
    return frozenset([*platform_tags(), "any"])
