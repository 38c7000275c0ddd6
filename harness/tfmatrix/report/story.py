"""A variant's results across releases, in a sentence. Pure."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from packaging.version import Version

from tfmatrix.envs.known import release_before
from tfmatrix.model.outcomes import Outcome
from tfmatrix.results.ledger import Entry
from tfmatrix.results.stored import CellResult
from tfmatrix.steps.registry import STEPS
from tfmatrix.words import listed

_VERBS = {Outcome.MISMATCH: "gives a wrong answer", Outcome.FLAKY: "fails at times"}
_NO_FAULT = {Outcome.MISMATCH: "differs", Outcome.ERROR: "refuses it on purpose"}


def sentences(cells: Sequence[CellResult], ledger: Iterable[Entry] = ()) -> list[str]:
    """Describe one cell for each reader, and any other releases that the ledger knows."""
    seen: dict[str, dict[Version, Outcome]] = {step: {} for step in STEPS}
    said: dict[tuple[str, Version], str] = {}
    for entry in ledger:
        for observation in entry.measured:
            for name in [observation.step] if observation.step else entry.steps:
                seen.setdefault(name, {})[Version(observation.release)] = observation.outcome
                if observation.intended and observation.outcome in _NO_FAULT:
                    said[name, Version(observation.release)] = _NO_FAULT[observation.outcome]
    for cell in cells:
        for step in cell.steps:
            if step.is_no_fault:
                said[step.step, Version(cell.reader)] = _NO_FAULT[step.outcome]
            known = seen.setdefault(step.step, {})
            lucky = step.outcome is Outcome.OK and known.get(Version(cell.reader)) is Outcome.FLAKY
            known[Version(cell.reader)] = Outcome.FLAKY if lucky else step.outcome
    measured = {
        name: {release: outcome for release, outcome in sorted(found.items()) if outcome.measured}
        for name, found in seen.items()
    }
    courses: dict[str, list[str]] = {}
    for name, found in measured.items():
        if any(outcome.failed for outcome in found.values()):
            own = {release: verb for (step, release), verb in said.items() if step == name}
            courses.setdefault(_course(found, own), []).append(name)
    told = [
        f"{listed(names)} {course}." if len(names) == 1 else f"Each of {listed(names)} {course}."
        for course, names in courses.items()
    ]
    releases = sorted({release for found in measured.values() for release in found})
    if told or not releases:
        return told or ["Nothing was measured."]
    return [f"Every step that was measured passes, on {_span(releases)}."]


def _course(found: Mapping[Version, Outcome], said: Mapping[Version, str]) -> str:
    """`said` has the words for the failures that are no faults, and so are never fixed."""

    def verb(release: Version) -> str | None:
        usual = _VERBS.get(found[release], "fails")
        return said.get(release, usual) if found[release].failed else None

    parts: list[str] = []
    for does, group in itertools.groupby(found, key=verb):
        run = list(group)
        if does:
            parts.append(f"{does} on {_span(run)}")
        elif parts:
            exact = (before := release_before(run[0])) in found and before not in said
            parts.append(f"fixed in {run[0]}" if exact else f"passes on {_span(run)}")
    return "; ".join(parts)


def _span(releases: Sequence[Version]) -> str:
    return f"{releases[0]}–{releases[-1]}" if len(releases) > 1 else str(releases[0])
