"""List the releases that may serve as a model's baseline, and say what each can prove. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.version import Version

from tfmatrix.formats.keras import version_of
from tfmatrix.formats.outline import USUAL_WRITER, Outline
from tfmatrix.model.release import KERAS_3, Release
from tfmatrix.model.versions import branch
from tfmatrix.results.answers import BaselineOrigin
from tfmatrix.usermodels.setups import Setup


@dataclass(frozen=True)
class Candidate:
    """One environment that may serve as a baseline."""

    release: Release
    origin: BaselineOrigin
    #: The Keras that the file names, as a requirement.
    pins: tuple[str, ...] = ()
    #: It goes without the packages and imports that the user asked for.
    bare: bool = False
    #: None for the release's usual one.
    python: str | None = None

    def __str__(self) -> str:
        python = f" on Python {self.python}" if self.python else ""
        return " with ".join([str(self.release), *self.pins]) + python

    @property
    def setup(self) -> Setup:
        return Setup(python=self.python, pins=self.pins)


def stated(outline: Outline, release: Release) -> list[Candidate]:
    """A release that the user names has the file's Keras, unless it is a build with its own."""
    pins = () if release.own else keras_pin(outline, release)
    return [Candidate(release, BaselineOrigin.STATED, one) for one in dict.fromkeys([pins, ()])]


def candidates(
    outline: Outline, reader: Release | None, published: Sequence[Release]
) -> list[Candidate]:
    """The right baseline, and then its stand-ins. Only the file can make the reader its own."""
    said = outline.pinned_tf or outline.written_by
    finals = sorted(r for r in published if not (r.yanked or r.version.is_prerelease))
    newest = {branch(r.version): r for r in finals if r != reader}
    named = _named(said, published, finals)
    first = named or _assumed(outline, said, reader, finals)
    if first is None:
        return []
    found = [
        Candidate(
            first,
            BaselineOrigin.STATED if named else BaselineOrigin.ASSUMED,
            keras_pin(outline, first),
        )
    ]
    line = branch(first.version)
    later = [one for one in newest if one > line]
    if reader and reader > first:  # a release after the target says nothing of the way there
        later = [one for one in later if newest[one] < reader]
    usual = [one for one in later if one == branch(Version(USUAL_WRITER))]
    others = [newest[one] for one in (line, *later[:1], *usual, *later[-1:]) if one in newest]
    unpinned = [first] if found[0].pins and first != reader else []
    others = [*unpinned, *(release for release in others if release != first)]
    return found + [
        Candidate(release, BaselineOrigin.STAND_IN) for release in dict.fromkeys(others)
    ]


def keras_pin(outline: Outline, release: Release) -> tuple[str, ...]:
    """A folder's own pin of Keras 3, or else the release of it that wrote the file."""
    version = outline.pinned_keras
    if not (version or outline.pinned_tf) and outline.keras and branch(release.version) >= KERAS_3:
        version = outline.keras.keras_version
    return (f"keras=={version}",) if re.fullmatch(r"3\.\d+\.\d+", str(version)) else ()


def _named(
    said: str | None, published: Sequence[Release], finals: Sequence[Release]
) -> Release | None:
    """The release that a file names, if the index has it. A branch means its newest patch."""
    if said is None:
        return None
    version = Version(Version(said).public)
    if len(version.release) == 2:
        return max((r for r in finals if branch(r.version) == branch(version)), default=None)
    return next((release for release in published if release.version == version), None)


def _assumed(
    outline: Outline, said: str | None, reader: Release | None, finals: Sequence[Release]
) -> Release | None:
    """The newest patch of the likeliest branch, or else the nearest release before the reader."""
    wanted = branch(Version(said or outline.likely_writer))
    line = next((b for r in finals if (b := branch(r.version)) >= wanted), None)
    likely = max((r for r in finals if line in (None, branch(r.version))), default=None)
    if likely is None or reader is None:
        return likely
    keras = version_of(outline.keras) if outline.keras else (0, 0)
    has_evidence = bool(said) or keras >= (2, 5) or outline.likely_writer != USUAL_WRITER
    if likely < reader and branch(likely.version) != branch(reader.version):
        return likely
    if has_evidence and branch(likely.version) > branch(reader.version):
        return likely  # the move is to an older release
    # Keras 3 runs on any TensorFlow from 2.16, so its file says little about the branch.
    same_branch = has_evidence and (keras < (3, 0) or branch(reader.version) == KERAS_3)
    return next(_before(reader, finals, same_branch), None)


def _before(reader: Release, finals: Sequence[Release], same_branch: bool) -> Iterator[Release]:
    earlier = [release for release in reversed(finals) if release < reader]
    if not same_branch:
        yield from (r for r in earlier if branch(r.version) != branch(reader.version))
    yield from earlier
    yield from (release for release in finals if release != reader)  # the reader is the oldest
