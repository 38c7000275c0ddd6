"""Find where a step's state changes along a line of releases, building as few as possible. Pure."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence

from harness.model.release import Release
from harness.model.versions import branch_name
from harness.results.ledger import Observation

#: Runs at a branch's ends and on both sides of a boundary. A step that fails half the time gives
#: one outcome in all of them with a chance of 2 * 0.5**8, under 1%.
REPEATS = 8

Seen = Mapping[Release, Observation]
#: For each release to measure next, how many times.
Probes = dict[Release, int]
State = Callable[[Observation], Hashable]


def lines(releases: Sequence[Release]) -> dict[str, list[Release]]:
    """Each branch is a line in time, and so are the nightlies. Together they are not one."""
    found: dict[str, list[Release]] = {}
    for release in sorted(releases):
        name = "nightly" if release.version.is_devrelease else branch_name(release.version)
        found.setdefault(name, []).append(release)
    return found


def usable(line: Sequence[Release], seen: Seen) -> list[Release]:
    """Without the builds that turned out to say nothing, such as `broken` ones."""
    return [release for release in line if release not in seen or seen[release].outcome.measured]


def measured(line: Sequence[Release], seen: Seen) -> list[Release]:
    return [release for release in usable(line, seen) if release in seen]


def boundaries(line: Sequence[Release], seen: Seen, state: State) -> list[tuple[Release, Release]]:
    pairs = itertools.pairwise(measured(line, seen))
    return [(a, b) for a, b in pairs if state(seen[a]) != state(seen[b])]


def next_probes(
    line: Sequence[Release], seen: Seen, state: State, confirmed: set[Release]
) -> Probes:
    """Empty when every change between unequal neighbours is pinned down and confirmed."""
    left = usable(line, seen)
    probes = {end: REPEATS for end in left[:1] + left[-1:] if end not in confirmed}
    if probes:
        return probes
    for before, after in boundaries(left, seen, state):
        between = left[left.index(before) + 1 : left.index(after)]
        if between:
            probes.setdefault(between[len(between) // 2], 1)
        else:
            probes |= {side: REPEATS for side in (before, after) if side not in confirmed}
    return probes
