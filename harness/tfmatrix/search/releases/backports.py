"""Find by measurement which branches got a fix."""

from collections.abc import Sequence

from packaging.version import Version

from tfmatrix.errors import Exit
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import REPEATS
from tfmatrix.model.release import Release
from tfmatrix.results.identity import case_digest
from tfmatrix.results.ledger import Entry, LostFix, Observation, Status
from tfmatrix.search.releases.lines import Lines, Probes, by_branch, joined, measured, probes_along
from tfmatrix.search.releases.probing import Search


def exit_code(found: Sequence[Entry]) -> Exit:
    if any(entry.contradicted for entry in found):
        return Exit.SURPRISE
    unmeasured = [entry for entry in found if entry.status is Status.NOT_MEASURED]
    faults = [o for entry in unmeasured for o in entry.measured if o.outcome is Outcome.BROKEN]
    own: dict[tuple[str, str], list[Outcome]] = {}
    for entry in found:
        for seen in (seen for seen in entry.measured if "+" in seen.release):
            own.setdefault((entry.name, seen.release), []).append(seen.outcome)
    lost = any(Outcome.BROKEN in all_ or not any(o.measured for o in all_) for all_ in own.values())
    return Exit.FAULT if faults or lost or len(unmeasured) == len(found) else Exit.OK


def _is_bad(observation: Observation) -> bool:
    return observation.outcome.failed and not observation.intended


def _state(observation: Observation) -> tuple[bool, ...]:
    return observation.outcome.measured, _is_bad(observation), bool(observation.intended)


def branch_lines(selected: Sequence[Release], published: Sequence[Release]) -> Lines:
    """The releases to search on each branch. A build of the user's own ends its branch."""
    everything = by_branch([release for release in published if not release.yanked])
    lines = by_branch(selected)
    for name, line in lines.items():
        own = [release for release in line if release.own]
        if own:
            before = [r for r in line if not r.own] or everything.get(name, [])
            lines[name] = sorted(r for r in [*before, *own] if r <= own[-1])
    return lines


def next_probes(search: Search) -> Probes:
    return joined(_probes(search, step, name) for step in search.steps for name in search.lines)


def _probes(search: Search, step: str, name: str) -> Probes:
    seen, line = search.seen_of(step), search.lines[name]
    left = search.usable(line, step)
    wanted = probes_along(left, seen, _state, search.confirmed)
    wanted |= {r: REPEATS for r in line if r.own and r not in search.confirmed}
    if wanted or not left:
        return wanted
    return {r: 1 for r in _also_to_measure(search, step, name, left) if r not in seen}


def _also_to_measure(
    search: Search, step: str, name: str, line: Sequence[Release]
) -> Sequence[Release]:
    """Releases that bisecting would skip, but that a status would make a statement about."""
    first, last = search.seen[line[0]][step], search.seen[line[-1]][step]
    steady = name != "nightly" and Outcome.FLAKY not in (first.outcome, last.outcome)
    # Equal ends would hide a fix that was lost again, or a claimed fix of a short-lived bug.
    if steady and _is_bad(first) == _is_bad(last) and (_is_bad(last) or _claim(search, step, name)):
        return line
    # The first final is where an upgrade lands.
    finals = [release for release in line if not release.version.is_prerelease]
    return finals[:1] if _is_bad(first) else []


def entries(search: Search) -> list[Entry]:
    """One for each step and branch, so that a step that always fails hides no other's fix."""
    return [entry for step in search.steps for entry in _entries_of(search, step)]


def _entries_of(search: Search, step: str) -> list[Entry]:
    seen = search.seen_of(step)
    found: list[Entry] = []
    affected = fixed_upstream = False
    for name, line in search.lines.items():
        known = [seen[release] for release in measured(line, seen)]
        # Only a branch's start shows the mainline. A fault that came with a patch was never in it.
        if known:
            fixed_upstream |= affected and not _is_bad(known[0])
            affected |= _is_bad(known[0])
        found.append(_entry(search, step, name, known, fixed_upstream))
    return [
        entry.model_copy(update={"lost_upgrades": _lost_upgrades(entry, found[i + 1 :])})
        for i, entry in enumerate(found)
    ]


def _claim(search: Search, step: str, branch: str) -> str | None:
    fix = search.case.fix
    return fix.pulls.get(branch) if fix and fix.step in (None, step) and not search.along else None


def _entry(
    search: Search,
    step: str,
    name: str,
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
    claim = _claim(search, step, name)
    failing = bool(known) and _is_bad(known[-1])
    if not known:
        status = Status.NOT_MEASURED
    elif known[-1].intended:
        status = Status.REFUSED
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
        case=search.case.id,
        variant=dict(search.variant.labels),
        device=search.device.name,
        steps=(step,),
        branch=name,
        status=status,
        first_bad=release(first_bad),
        last_bad=release(last_bad),
        first_fixed=release(first_fixed),
        broken_again=release(again),
        claim=claim,
        contradicted=bool(claim) and failing,
        measured=tuple(search.seen[r][step] for r in search.lines[name] if r in search.seen),
        case_digest=case_digest(search.case),
    )


def _lost_upgrades(entry: Entry, later: Sequence[Entry]) -> tuple[LostFix, ...]:
    if entry.first_fixed is None:
        return ()
    lost = []
    for other in later:
        bad = [seen.release for seen in other.measured if _is_bad(seen)]
        if bad:
            finals = [name for name in bad if not Version(name).is_prerelease]
            after = [s.release for s in other.measured if s.outcome is Outcome.OK or s.intended]
            safe = [name for name in after if Version(name) > Version(bad[-1])]
            fields = {"from": entry.first_fixed, "to": (finals or bad)[0]}
            lost.append(LostFix.model_validate({**fields, "first_safe": next(iter(safe), None)}))
    return tuple(lost)
