"""The release grammar: one parser for selections and expectations."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final, Literal

from packaging.version import InvalidVersion, Version

from tfmatrix.errors import Invalid, closest

_EXAMPLES = "Write 2.15, 2.8.0rc0, 2.7..2.10, 2.17.., latest or nightly."
_MOVING = ("latest", "nightly")
_PREFIXES: Final = ("image", "python", "requirements")


def branch(version: Version) -> tuple[int, int]:
    return version.major, version.minor


def branch_name(version: Version) -> str:
    return f"{version.major}.{version.minor}"


@dataclass(frozen=True)
class Bound:
    """A version, or with `minor` its whole branch."""

    version: Version
    minor: bool = False

    def compare(self, other: Version) -> int:
        """Negative if `other` lies before this, zero if within it, positive if after."""
        if self.minor:
            return (branch(other) > branch(self.version)) - (branch(other) < branch(self.version))
        if not self.version.local:
            other = Version(other.public)  # a local build of a release sorts where it does
        return (other > self.version) - (other < self.version)


End = Bound | Literal["latest", "nightly"] | None


@dataclass(frozen=True)
class Span:
    """One release or branch when both ends are the same, else an inclusive range."""

    text: str
    low: End
    high: End
    single: bool = False

    def covers(self, version: Version) -> bool:
        assert not isinstance(self.low, str) and not isinstance(self.high, str)
        return (self.low is None or self.low.compare(version) >= 0) and (
            self.high is None or self.high.compare(version) <= 0
        )


@dataclass(frozen=True)
class OwnBuild:
    """A build that the user has: a wheel, an image, an interpreter or a list of requirements."""

    text: str
    kind: Literal["wheel", "image", "python", "requirements"]
    location: str
    #: What a file of requirements says, once it has been read.
    constraints: tuple[str, ...] = ()


Term = Span | OwnBuild
#: For each runtime that is named, its releases. Text is the name of a toolchain.
RuntimeTerms = Mapping[str, tuple[Span | str, ...]]


@dataclass(frozen=True)
class VersionSet:
    """Fixed spans, as an expectation or a requirement gives them. With none, every release."""

    spans: tuple[Span, ...] = ()

    def __contains__(self, version: Version) -> bool:
        return not self.spans or any(span.covers(version) for span in self.spans)

    def __str__(self) -> str:
        return ", ".join(span.text for span in self.spans) or "any"


@dataclass(frozen=True)
class RuntimeSet:
    """Some releases of a runtime: toolchains by their names, and others by their versions."""

    names: frozenset[str] = frozenset()
    spans: tuple[Span, ...] = ()

    def __contains__(self, name: str) -> bool:
        version = version_named(name)
        return name in self.names or bool(version and any(s.covers(version) for s in self.spans))


@functools.cache
def version_named(name: str) -> Version | None:
    """The version that a runtime's release is called by. None for a toolchain's own name."""
    try:
        return Version(name) if re.match(r"\d+\.\d+\.\d", name) else None
    except InvalidVersion:
        return None


def release_order(name: str) -> tuple[Version, str]:
    """Sorts the names of a runtime's releases. Toolchains with names of their own come first."""
    return version_named(name) or Version("0"), name


def parse_terms(texts: Iterable[str]) -> tuple[Term, ...]:
    pieces = [piece.strip() for text in texts for piece in text.split(",")]
    if not any(pieces):
        raise Invalid("no release is named", _EXAMPLES)
    return tuple(_parse_term(piece) for piece in pieces if piece)


def parse_set(texts: Iterable[str]) -> VersionSet:
    spans = []
    for term in parse_terms(texts):
        if isinstance(term, OwnBuild):
            raise Invalid(f"'{term.text}' is not allowed here", "Name its version instead.")
        if isinstance(term.low, str) or isinstance(term.high, str):
            raise Invalid(
                f"'{term.text}' moves with every release, so it is not allowed here",
                "Use an open range such as 2.17.., which covers nightlies too.",
            )
        spans.append(term)
    return VersionSet(tuple(spans))


@functools.cache
def _parse_term(text: str) -> Term:
    kind, _, location = text.partition(":")
    for known in _PREFIXES:
        if kind == known and location:
            return OwnBuild(text, known, location)
    if text.endswith(".whl"):
        return OwnBuild(text, "wheel", text)
    first, dots, second = text.partition("..")
    if not dots:
        end = _parse_end(text)
        return Span(text, end, end, single=True)
    low, high = _parse_end(first.strip()), _parse_end(second.strip())
    if low is None and high is None:
        raise Invalid("a range needs at least one end", _EXAMPLES)
    if isinstance(low, Bound) and isinstance(high, Bound):
        whole = low if low.minor else Bound(low.version, high.minor)
        if whole.compare(high.version) < 0:
            raise Invalid(f"the range '{text}' runs backwards", f"Write {second}..{first}.")
    return Span(text, low, high)


def _parse_end(text: str) -> End:
    word = text.lower()
    if not word:
        return None
    if word in _MOVING:
        return "latest" if word == "latest" else "nightly"
    try:
        version = Version(word)
    except InvalidVersion:
        hint = closest(word, _MOVING) or _EXAMPLES
        raise Invalid(f"'{text}' is not a release", hint) from None
    minor = bool(re.fullmatch(r"v?\d+\.\d+", word))
    if not minor and (len(version.release) != 3 or version.epoch):
        raise Invalid(f"'{text}' is not a release", _EXAMPLES)
    return Bound(version, minor)
