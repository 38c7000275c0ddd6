"""Find where a step's state changes along a line of releases, building as few as possible. Pure."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from tfmatrix.model.plan import REPEATS
from tfmatrix.model.release import Release
from tfmatrix.model.versions import branch_name
from tfmatrix.results.ledger import Observation

Lines = Mapping[str, Sequence[Release]]
#: What one step did on each release that was tried.
Seen = Mapping[Release, Observation]
#: For each release to measure next, how many times.
Probes = dict[Release, int]
State = Callable[[Observation], Hashable]


def by_branch(releases: Sequence[Release]) -> dict[str, list[Release]]:
    """Group releases into lines that are ordered in time: each branch, and the nightlies."""
    found: dict[str, list[Release]] = {}
    for release in sorted(releases):
        name = "nightly" if release.version.is_devrelease else branch_name(release.version)
        found.setdefault(name, []).append(release)
    return found


def measured(line: Sequence[Release], seen: Seen) -> list[Release]:
    return [release for release in line if release in seen and seen[release].outcome.measured]


def changes(line: Sequence[Release], seen: Seen, state: State) -> list[tuple[Release, Release]]:
    pairs = itertools.pairwise(release for release in line if release in seen)
    return [(a, b) for a, b in pairs if state(seen[a]) != state(seen[b])]


def joined(wanted: Iterable[Probes]) -> Probes:
    """Each release that any of them asks for, as often as the most that is asked."""
    probes: Probes = {}
    for one in wanted:
        probes |= {release: max(times, probes.get(release, 0)) for release, times in one.items()}
    return probes


def probes_along(
    line: Sequence[Release], seen: Seen, state: State, confirmed: set[Release]
) -> Probes:
    """What to measure next. Nothing, once every change is pinned down and confirmed."""
    probes = {end: REPEATS for end in (*line[:1], *line[-1:]) if end not in confirmed}
    if probes:
        return probes
    for before, after in changes(line, seen, state):
        between = line[line.index(before) + 1 : line.index(after)]
        if between:
            probes.setdefault(between[len(between) // 2], 1)
        else:
            probes |= {side: REPEATS for side in (before, after) if side not in confirmed}
    return probes
