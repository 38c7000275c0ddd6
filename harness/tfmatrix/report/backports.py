"""The backport ledger and a bisection, on the terminal."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from packaging.version import Version
from rich.console import Console

from tfmatrix.model.outcomes import Outcome
from tfmatrix.report.text import columns, paragraph
from tfmatrix.results.changes import Boundary
from tfmatrix.results.ledger import Entry, Observation, Status
from tfmatrix.words import counted, shortened

STATUS_WORDS = {
    Status.LANDED: "landed",
    Status.CLAIMED_BUT_FAILING: "claimed but still failing",
    Status.NEVER_FIXED: "affected and never fixed",
    Status.NEVER_AFFECTED: "never affected",
    Status.FLAKY: "flaky",
    Status.REGRESSED: "fixed and broken again",
    Status.REFUSED: "refused on purpose",
    Status.NOT_MEASURED: "not measured",
}


def print_ledger(console: Console, entries: Sequence[Entry]) -> None:
    for (name, steps), group in itertools.groupby(entries, key=lambda e: (e.name, e.steps)):
        branches = list(group)
        console.print()
        paragraph(console, f"{name}: {', '.join(steps)}", style="bold")
        heading = ("branch", "first bad", "first fixed", "status", "claim")
        columns(console, [heading, *map(_row, branches)], 2)
        _print_lost(console, branches)
        seen = [observation for entry in branches for observation in entry.measured]
        for entry in branches:
            if entry.contradicted:
                last = [o for o in entry.measured if o.outcome.measured][-1]
                text = f"CONTRADICTED: a fix is claimed for {entry.branch}, but {_said(last)}"
                paragraph(console, text, 2, "bold red")
        for observation in seen:
            if Version(observation.release).local or observation.outcome is Outcome.FLAKY:
                own = "Your build " if Version(observation.release).local else ""
                paragraph(console, own + _said(observation), 2)
        _print_stepped_over(console, seen)
    console.print()
    paragraph(console, "Assumed: releases between two that agree, agree with them.", style="dim")


def print_bisection(
    console: Console,
    name: str,
    boundaries: Sequence[Boundary],
    seen: Mapping[str, Sequence[Observation]],
    total: int,
) -> None:
    console.print()
    paragraph(console, name, style="bold")
    for boundary in boundaries:
        change = f"{boundary.step}: {boundary.source} -> {boundary.to}"
        paragraph(console, f"{boundary.before} -> {boundary.after}  {change}", 2, "bold")
        if boundary.kind == "late_change":
            text = "Not a new change: the earlier branch changed after this one was cut."
            paragraph(console, text, 4)
        if boundary.stepped_over:
            paragraph(console, f"It may lie at {', '.join(boundary.stepped_over)} instead.", 4)
        if boundary.message:
            paragraph(console, shortened(boundary.message, 300), 4)
    for step, observations in seen.items():
        known = [observation for observation in observations if observation.outcome.measured]
        if known and not any(boundary.step == step for boundary in boundaries):
            course = f"{known[0].outcome} from {known[0].release} to {known[-1].release}"
            paragraph(console, f"No change in {step}: {course}.", 2)
        _print_stepped_over(console, observations, f" for {step}" if len(seen) > 1 else "")
    tried = max(map(len, seen.values()))
    paragraph(console, f"Tried {tried} of {counted(total, 'release')}.", 2, "dim")


def _row(entry: Entry) -> tuple[str, ...]:
    status = STATUS_WORDS[entry.status] + (
        f" at {entry.broken_again}" if entry.broken_again else ""
    )
    claim = "/".join((entry.claim or "-").rstrip("/").split("/")[-2:])
    return entry.branch, entry.first_bad or "-", entry.first_fixed or "-", status, claim


def _said(observation: Observation) -> str:
    if not observation.outcome.measured:
        return f"{observation.release} was not measured."
    runs = sum(observation.counts.values())
    failed = runs - observation.counts.get("ok", 0)
    verb = f"fails in {failed}" if failed else f"passes in {runs}"
    return f"{observation.release} {verb} of {counted(runs, 'run')}."


def _print_lost(console: Console, branches: Sequence[Entry]) -> None:
    lost = [upgrade for entry in branches for upgrade in entry.lost_upgrades]
    if lost:
        console.print()
        paragraph(console, "Upgrades that lose the fix:", 2, "bold")
        rows = [(u.source, u.to, u.first_safe or "none yet") for u in lost]
        columns(console, [("from", "to", "first safe on that branch"), *rows], 2)
        console.print()


def _print_stepped_over(console: Console, seen: Iterable[Observation], suffix: str = "") -> None:
    causes: dict[str, list[str]] = {}
    for observation in seen:
        if not observation.outcome.measured:
            cause = f"{observation.outcome}: {observation.message}"
            causes.setdefault(cause, []).append(observation.release)
    for cause, releases in causes.items():
        paragraph(console, f"Stepped over {', '.join(releases)}{suffix} ({cause})", 2)
