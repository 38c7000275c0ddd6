"""Give the user's own wheel, image or interpreter a name: VERSION+HASH."""

import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from tfmatrix.envs.catalogue import Catalogue, pythons_of
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import file_digest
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


def _time_of(version: Version, catalogue: Catalogue) -> datetime | None:
    """A cherry-pick onto an old branch needs that branch's dependencies, not today's."""
    published = catalogue.releases(nightlies=version.is_devrelease)
    earlier = [
        release
        for release in published
        if branch(release.version) == branch(version) and release.version <= version
    ]
    return earlier[-1].builds[0].uploaded if earlier else datetime.now(UTC)
