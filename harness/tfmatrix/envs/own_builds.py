"""Give the user's own wheel, image, interpreter or requirements a name: VERSION+HASH."""

import zipfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from tfmatrix.envs.catalogue import Catalogue, pythons_of
from tfmatrix.envs.pythons import by_preference
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import digest, file_digest, shown
from tfmatrix.formats import guard
from tfmatrix.formats.requirements import TENSORFLOW, holds, read_listed
from tfmatrix.model.release import Build, Release
from tfmatrix.model.versions import OwnBuild, branch


def local_version(version: str, fingerprint: str) -> Version:
    return Version(f"{Version(version.partition('+')[0]).public}+{fingerprint[:10]}")


def wheel_release(own: OwnBuild, catalogue: Catalogue, linux_x86: bool) -> Release:
    path = Path(own.location).expanduser().resolve()
    if not path.is_file():
        raise BadInput(Problem("there is no such wheel", where=own.text))
    try:
        name, version, _, tags = parse_wheel_filename(path.name)
    except InvalidWheelFilename as error:
        hint = "Keep the name that the build gave it."
        raise BadInput(Problem(str(error), hint, own.text)) from None
    if not zipfile.is_zipfile(path):
        raise BadInput(Problem("this file is cut short, or is not a wheel", where=own.text))
    pythons = pythons_of(tags, linux_x86)
    if not pythons:
        raise BadInput(
            Problem("this wheel is not for this platform and Python 3.7+", where=own.text)
        )
    build = Build(name, tuple(pythons), _time_of(version, catalogue), path.stat().st_size)
    named = local_version(str(version), file_digest(path))
    return Release(named, (build,), replace(own, location=str(path)))


def requirements_release(own: OwnBuild, catalogue: Catalogue) -> Release:
    """The newest release that a file allows, on the Pythons for which that is its choice."""
    path = Path(own.location).expanduser().absolute()
    listed = guard.run(shown(path), lambda: read_listed(path))
    lines = sorted(set(map(_constraint, listed.requirements)))
    named = [one for one in listed.requirements if canonicalize_name(one.name) in TENSORFLOW]
    if not named:
        raise BadInput(Problem("this file does not list TensorFlow", where=shown(path)))
    published = catalogue.releases(nightlies=False)
    chosen = {
        python: release
        for python in by_preference({p for r in published for b in r.builds for p in b.pythons})
        if any(f"{python}.{patch}" in listed.pythons for patch in range(30))
        if (release := _newest_for(python, named, published))
    }
    if not chosen:
        wanted = " or ".join(dict.fromkeys(f"{one.name}{one.specifier}" for one in named))
        pythons = f" and Python {listed.pythons}" if listed.pythons else ""
        cause = f"the package index has no {wanted} for this platform{pythons}"
        raise BadInput(Problem(cause, where=shown(path)))
    release = max(chosen.values())
    builds = (
        replace(build, pythons=tuple(p for p in build.pythons if chosen.get(p) == release))
        for build in release.builds
    )
    version = local_version(str(release), digest(lines, str(listed.pythons)))
    described = replace(own, location=str(path), constraints=tuple(lines))
    return Release(version, tuple(build for build in builds if build.pythons), described)


def _constraint(requirement: Requirement) -> str:
    marker = f" ; {requirement.marker}" if requirement.marker else ""
    return f"{canonicalize_name(requirement.name)}{requirement.specifier}{marker}"


def _newest_for(
    python: str, named: Sequence[Requirement], published: Sequence[Release]
) -> Release | None:
    """With none for Linux, the pin for another system still tells what the project runs."""
    meant = [one for one in named if holds(one, python)]
    for_others = [one for one in named if "python" not in str(one.marker)]
    if not (meant or for_others):
        return None
    allowed = SpecifierSet(",".join(str(one.specifier) for one in meant or for_others[:1]))
    is_exact = any(one.operator == "==" and "*" not in one.version for one in allowed)
    fitting = [
        release
        for release in published
        if allowed.contains(release.version, prereleases=is_exact)
        if is_exact or not release.yanked
        if any(python in build.pythons for build in release.builds)
    ]
    return max(fitting, default=None)


def _time_of(version: Version, catalogue: Catalogue) -> datetime | None:
    """A cherry-pick onto an old branch needs that branch's dependencies, not today's."""
    published = catalogue.releases(nightlies=version.is_devrelease)
    earlier = [
        release
        for release in published
        if branch(release.version) == branch(version) and release.version <= version
    ]
    return earlier[-1].builds[0].uploaded if earlier else datetime.now(UTC)
