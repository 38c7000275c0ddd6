"""What a span of the release grammar picks from a list of releases. Pure."""

import bisect
from collections.abc import Sequence

from packaging.version import Version

from tfmatrix.errors import BadInput, Fault, Problem
from tfmatrix.model.release import Release
from tfmatrix.model.versions import Bound, End, Span, branch


def wants_nightlies(span: Span) -> bool:
    return any(map(_is_nightly, (span.low, span.high)))


def select(
    span: Span, releases: Sequence[Release], everything: bool, title: str = "TensorFlow"
) -> list[Release]:
    """`releases` is sorted. `everything` takes each final and candidate, not a branch's newest."""
    if not releases:
        raise Fault(
            f"the package index has no {title} wheels for this platform",
            "Check the index in your pip or uv settings, or use --backend docker.",
        )
    low, high = _pin(span.low, releases), _pin(span.high, releases)
    ends = [end for end in (low, high) if end]
    inside = [r for r in releases if Span(span.text, low, high).covers(r.version)]
    named = [r for r in inside if any(not end.minor and end.version == r.version for end in ends)]
    offered = [r for r in inside if not r.yanked]
    nightly_ends = [end for end in ends if end.version.is_devrelease]

    if len(nightly_ends) == 2:
        chosen = [r for r in offered if r.version.is_devrelease]
    elif everything:
        lines = {branch(end.version) for end in nightly_ends}
        chosen = [r for r in offered if not r.version.is_devrelease or branch(r.version) in lines]
    elif any(isinstance(end, Bound) and not end.minor for end in (span.low, span.high)):
        series = {end.version.release for end in ends if end.version.pre}
        chosen = [
            r
            for r in offered
            if not r.version.is_prerelease or (r.version.pre and r.version.release in series)
        ]
    else:
        chosen = list({branch(r.version): r for r in offered if _is_final(r)}.values())
    if not chosen and not named:
        raise BadInput(_missing(span, ends[0].version, releases, title))
    return sorted({*chosen, *named})


def _is_final(release: Release) -> bool:
    return not release.version.is_prerelease


def _is_nightly(end: End) -> bool:
    return end == "nightly" or (isinstance(end, Bound) and end.version.is_devrelease)


def _pin(end: End, releases: Sequence[Release]) -> Bound | None:
    if not isinstance(end, str):
        return end
    fitting = [
        r.version
        for r in releases
        if not r.yanked and (r.version.is_devrelease if end == "nightly" else _is_final(r))
    ]
    if not fitting:
        raise BadInput(Problem(f"the package index has no release that is '{end}'"))
    return Bound(fitting[-1])


def _missing(span: Span, near: Version, releases: Sequence[Release], title: str) -> Problem:
    alike = [r.version for r in releases if r.version.is_devrelease == near.is_devrelease]
    at = bisect.bisect(alike, near)
    neighbours = ", ".join(map(str, alike[max(at - 2, 0) : at + 2]))
    of = "" if title == "TensorFlow" else f"{title} "
    cause = (
        f"there is no {of}release {'' if span.single else 'in '}{span.text} on the package index"
    )
    return Problem(cause, f"The nearest are {neighbours}." if neighbours else "")
