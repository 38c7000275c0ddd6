"""What `check` found, ending with the answer."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from packaging.version import Version
from rich.console import Console

from harness.files import shown
from harness.model.outcomes import Outcome, Verdict
from harness.report.causes import explain
from harness.report.text import columns, counted, paragraph, unbroken
from harness.results.stored import CellResult, StepResult

_NAMES = {"load": "Python", "session": "graph"}
_STAGES = ("load", "call", "compare")
_SUPPLY = (
    "Supply inputs with --inputs FILE (.npz, JSON or YAML), with recorded outputs if you have them."
)
Finding = tuple[CellResult, StepResult]


def print_check(console: Console, cells: Sequence[CellResult], out: Path) -> None:
    for name, group in itertools.groupby(cells, key=lambda cell: cell.case):
        own = list(group)
        console.print()
        paragraph(console, f"{name} (baseline {own[0].writer})", style="bold")
        heading = ("signature", "release", "loader", "load", "call", "match", "drift")
        columns(console, [heading, *_rows(own)], 2)
    console.print()
    paragraph(console, "FAIL works on the baseline; fail does not work there either.", style="dim")
    everything = [(cell, step) for cell in cells for step in cell.steps]
    for title, verdict in (
        ("FAILS ON THE BASELINE TOO", Verdict.KNOWN),
        ("UNRESOLVED", Verdict.UNRESOLVED),
        ("FAILS", Verdict.UNEXPECTED),
    ):
        for same in _by_cause(finding for finding in everything if finding[1].verdict is verdict):
            _print_cause(console, title, same, out)
    _print_unchecked(console, cells)
    console.print()
    paragraph(console, answer(cells), style="bold")


def _rows(cells: Sequence[CellResult]) -> Iterator[tuple[str, ...]]:
    """Loaders and releases that behave alike share a row."""
    for label, group in itertools.groupby(cells, key=lambda cell: " ".join(cell.variant.values())):
        alike: dict[tuple[str, ...], list[tuple[str, float | None]]] = {}
        for cell in group:
            by_result: dict[tuple[str, ...], list[StepResult]] = {}
            for step in cell.steps:
                by_result.setdefault(
                    (*_stages(step), "" if step.step in _NAMES else step.step), []
                ).append(step)
            for (*stages, _), steps in by_result.items():
                loader = "both" if len(steps) > 1 else _NAMES.get(steps[0].step, steps[0].step)
                drift = max((s.drift for s in steps if s.drift is not None), default=None)
                alike.setdefault((loader, *stages), []).append((cell.reader, drift))
        name = label or "(none)"
        for result, seen in alike.items():
            drifts = [drift for _, drift in seen if drift is not None]
            for start in range(0, len(seen), 3):
                releases = ", ".join(reader for reader, _ in seen[start : start + 3])
                yield name, releases, *result, f"{max(drifts):.1g}" if drifts else "-"
                name = ""


def _stages(step: StepResult) -> tuple[str, ...]:
    if step.outcome is Outcome.OK:
        return "ok", "ok", "ok"
    at = _STAGES.index(step.phase) if step.phase in _STAGES else int(step.phase is not None)
    if step.outcome.failed:
        word = "FAIL" if step.verdict is Verdict.UNEXPECTED else "fail"
    else:
        word = "not checked" if step.outcome is Outcome.BLOCKED and at else str(step.outcome)
    return *["ok"] * at, word, *["-"] * (2 - at)


def _by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for cell, step in findings:
        message = step.message or ""
        cause = "answers" if step.outcome is Outcome.MISMATCH else explain(message) or message[:60]
        groups.setdefault(cause, []).append((cell, step))
    return list(groups.values())


def _print_cause(console: Console, title: str, findings: Sequence[Finding], out: Path) -> None:
    cell, step = findings[0]
    console.print()
    style = "bold red" if step.verdict is Verdict.UNEXPECTED else "bold"
    paragraph(console, f"{title}: {(step.message or step.outcome)[:400]}", style=style)
    for name, group in itertools.groupby(findings, key=lambda finding: finding[0].case):
        found = list(group)
        steps = dict.fromkeys(
            f"{_NAMES[s.step]} loader" if s.step in _NAMES else s.step for _, s in found
        )
        paragraph(
            console, f"{name} on {_listed(_releases(c for c, _ in found))} ({', '.join(steps)})", 2
        )
    if words := explain(step.message or ""):
        paragraph(console, words, 2)
    if step.verdict is not Verdict.KNOWN:
        if step.log:
            unbroken(console, f"  log:   {shown(out / step.log)}")
        unbroken(console, f"  rerun: {cell.rerun}")


def _print_unchecked(console: Console, cells: Sequence[CellResult]) -> None:
    reasons = {cell.name: cell.not_checked for cell in cells if cell.not_checked}
    if reasons:
        console.print()
        paragraph(console, "NOT CHECKED", style="bold")
    for name, why in reasons.items():
        paragraph(console, f"{name}: {why[:400]}", 2)
        if words := explain(why):
            paragraph(console, words, 4)
    if any("no signature" in why for why in reasons.values()):
        paragraph(console, "Export it with `signatures=` to make it callable.", 2)
    if any("input" in why for why in reasons.values()):
        paragraph(console, _SUPPLY, 2)


def unchecked_models(cells: Sequence[CellResult]) -> list[str]:
    checked = {cell.case for cell in cells if not cell.not_checked}
    return [name for name in dict.fromkeys(cell.case for cell in cells) if name not in checked]


def answer(cells: Sequence[CellResult]) -> str:
    unchecked, models = unchecked_models(cells), list(dict.fromkeys(cell.case for cell in cells))
    bad = _releases(cell for cell in cells if cell.verdict is Verdict.UNEXPECTED)
    unsure = _releases(c for c in cells if c.verdict is Verdict.UNRESOLVED and c.reader not in bad)
    good = [name for name in _releases(cells) if name not in bad + unsure] * (unchecked != models)
    sentences = []
    if good:
        checked = [name for name in models if name not in unchecked]
        subject = (
            checked[0] if len(checked) == 1 else f"{'all ' * (not unchecked)}{len(checked)} models"
        )
        oldest = f" (the oldest is {good[0]})" if len(good) > 1 else ""
        partly = len({cell.name for cell in cells if cell.not_checked and cell.case in checked})
        limit = f", leaving aside {counted(partly, 'signature')} not checked" if partly else ""
        safe = "" if unchecked else f", so moving to {'them' if len(good) > 1 else 'it'} is safe"
        gives = "gives" if len(checked) == 1 else "give"
        sentences.append(
            f"On {_listed(good)}{oldest}, {subject} {gives} the same results "
            f"as on the baseline{safe}{limit}."
        )
    if bad:
        names = list(
            dict.fromkeys(cell.case for cell in cells if cell.verdict is Verdict.UNEXPECTED)
        )
        fail = "fails" if len(names) == 1 else "fail"
        sentences.append(
            f"Moving to {_listed(bad, 'or')} is not safe: {_listed(names)} {fail} there."
        )
    if unsure:
        sentences.append(f"A fault left {_listed(unsure)} unmeasured, in whole or in part.")
    if unchecked:
        sentences.append(
            f"Nothing was checked of {_listed(unchecked)}, so that is not known to be safe."
        )
    return " ".join(sentences)


def _releases(cells: Iterable[CellResult]) -> list[str]:
    return sorted({cell.reader for cell in cells}, key=Version)


def _listed(names: Sequence[str], word: str = "and") -> str:
    shown_names = [*names[:8], f"{len(names) - 8} more"] if len(names) > 9 else list(names)
    return f" {word} ".join(filter(None, [", ".join(shown_names[:-1]), shown_names[-1]]))
