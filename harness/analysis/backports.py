"""Which branches got a fix, by measurement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from packaging.version import Version

from harness.analysis import search
from harness.analysis.probing import Subject
from harness.analysis.search import Probes
from harness.model.outcomes import Outcome
from harness.model.release import Release
from harness.results.identity import case_digest
from harness.results.ledger import Entry, LostFix, Observation, Status

Lines = Mapping[str, Sequence[Release]]


def _is_bad(observation: Observation) -> bool:
    return observation.outcome.failed


def branch_lines(selected: Sequence[Release], published: Sequence[Release]) -> Lines:
    """A build of the user's own ends its branch, which leads up to it."""
    everything = search.lines([release for release in published if not release.yanked])
    lines = search.lines(selected)
    for name, line in lines.items():
        own = [release for release in line if release.own]
        if own:
            before = [r for r in line if not r.own] or everything.get(name, [])
            lines[name] = sorted(r for r in [*before, *own] if r <= own[-1])
    return lines


def next_probes(subject: Subject, lines: Lines) -> Probes:
    seen = subject.seen
    probes: Probes = {}
    for name, line in lines.items():
        wanted = search.next_probes(line, seen, _is_bad, subject.confirmed)
        wanted |= {r: search.REPEATS for r in line if r.own and r not in subject.confirmed}
        left = search.usable(line, seen)
        if not wanted and left:
            wanted = {r: 1 for r in _worth_a_look(subject, name, left) if r not in seen}
        probes |= wanted
    return probes


def _worth_a_look(subject: Subject, name: str, line: Sequence[Release]) -> Sequence[Release]:
    """Releases that bisecting would skip, but that a status would make a statement about."""
    first, last = subject.seen[line[0]], subject.seen[line[-1]]
    steady = name != "nightly" and Outcome.FLAKY not in (first.outcome, last.outcome)
    # Equal ends would hide a fix that was lost again, or a claimed fix of a short-lived bug.
    if steady and _is_bad(first) == _is_bad(last) and (_is_bad(last) or _claim(subject, name)):
        return line
    # The first final is where an upgrade lands.
    return [release for release in line if not release.version.is_prerelease][:1] * _is_bad(first)


def entries(subject: Subject, lines: Lines) -> list[Entry]:
    found: list[Entry] = []
    affected = fixed_upstream = False
    for name, line in lines.items():
        known = [subject.seen[release] for release in search.measured(line, subject.seen)]
        # A branch that starts out sound after an affected one was cut from a mainline with the fix.
        fixed_upstream |= affected and bool(known) and not _is_bad(known[0])
        found.append(_entry(subject, name, line, known, fixed_upstream))
        affected |= any(map(_is_bad, known))
    return [
        entry.model_copy(update={"lost_upgrades": _lost_upgrades(entry, found[i + 1 :])})
        for i, entry in enumerate(found)
    ]


def _claim(subject: Subject, branch: str) -> str | None:
    fix = subject.case.fix
    about_these_steps = fix is not None and fix.step in (None, *subject.steps)
    return fix.pulls.get(branch) if fix and about_these_steps else None


def _entry(
    subject: Subject,
    name: str,
    line: Sequence[Release],
    known: Sequence[Observation],
    fixed_upstream: bool,
) -> Entry:
    def find(bad: bool, start: int | None) -> int | None:
        places = range(len(known) if start is None else start, len(known))
        return next((i for i in places if _is_bad(known[i]) == bad), None)

    def release(i: int | None) -> str | None:
        return None if i is None else known[i].release

    first_bad = find(True, 0)
    first_fixed = find(False, first_bad)
    again = find(True, first_fixed)
    claim = _claim(subject, name)
    failing = bool(known) and _is_bad(known[-1])
    if not known:
        status = Status.NOT_MEASURED
    elif not failing:
        status = Status.NEVER_AFFECTED if first_bad is None else Status.LANDED
    elif any(seen.outcome is Outcome.FLAKY for seen in known[again or first_bad :]):
        status = Status.FLAKY
    elif again is not None or (fixed_upstream and not claim):
        status = Status.REGRESSED
    else:
        status = Status.CLAIMED_BUT_FAILING if claim else Status.NEVER_FIXED
    last_bad = None if first_bad is None else (first_fixed or len(known)) - 1
    return Entry(
        case=subject.case.id,
        variant=dict(subject.variant.labels),
        device=subject.device.name,
        steps=subject.steps,
        branch=name,
        status=status,
        first_bad=release(first_bad),
        last_bad=release(last_bad),
        first_fixed=release(first_fixed),
        broken_again=release(again),
        claim=claim,
        contradicted=bool(claim) and failing,
        measured=tuple(subject.seen[r] for r in line if r in subject.seen),
        case_digest=case_digest(subject.case),
    )


def _lost_upgrades(entry: Entry, later: Sequence[Entry]) -> tuple[LostFix, ...]:
    if entry.first_fixed is None:
        return ()
    lost = []
    for other in later:
        bad = [seen.release for seen in other.measured if _is_bad(seen)]
        if bad:
            finals = [name for name in bad if not Version(name).is_prerelease]
            after = [s.release for s in other.measured if s.outcome is Outcome.OK]
            safe = [name for name in after if Version(name) > Version(bad[-1])]
            fields = {"from": entry.first_fixed, "to": (finals or bad)[0]}
            lost.append(LostFix.model_validate({**fields, "first_safe": next(iter(safe), None)}))
    return tuple(lost)
