"""What is printed under the table: each surprise and fault, and how to see it again."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from tfmatrix.files import shown
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.report.table import print_table
from tfmatrix.report.text import open_console, paragraph, unbroken
from tfmatrix.report.words import tally
from tfmatrix.results.folder import MATRIX
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.words import counted

FailedStep = tuple[CellResult, StepResult]


def print_results(cells: Sequence[CellResult], out: Path) -> None:
    console = open_console()
    console.print()
    if cells:
        print_table(console, cells)
        print_findings(console, cells, out)
    else:
        paragraph(console, "This shard has no cells: there are more shards than environments.")
    unbroken(console, f"Results: {shown(out / MATRIX)}")


def print_findings(console: Console, cells: Sequence[CellResult], out: Path) -> None:
    everything = [(cell, step) for cell in cells for step in cell.steps]
    for group in _surprises(everything):
        _print_surprise(console, group, out)
    for group in _by_message(everything, Outcome.BROKEN):
        title = "MISSING" if "missing" in group[0][0].notes else "UNRESOLVED"
        _print_group(console, title, group, "bold magenta")
        _print_trail(console, *group[0], out)
    for group in _by_message(everything, Outcome.UNAVAILABLE):
        _print_group(console, "NOT MEASURED", group, "bold")
    unproven = [(c, s) for c, s in everything if "nothing_compared" in (s.notes or ())]
    for group in _by_message(unproven, Outcome.BLOCKED):
        _print_group(console, "NOT COMPARED", group, "bold")
    counts = Counter(cell.verdict for cell in cells)
    console.print()
    paragraph(console, tally(cells), style="bold")
    if set(counts) == {Verdict.SKIPPED}:
        why = dict.fromkeys(step.message for _, step in everything if step.message)
        paragraph(console, f"Nothing could be measured: {'; '.join(list(why)[:3])}.")


def _surprises(everything: Sequence[FailedStep]) -> list[list[FailedStep]]:
    """A reader's own bug is one finding, however many writers' models show it."""
    groups: dict[object, list[FailedStep]] = {}
    for cell, step in everything:
        if step.verdict.surprising:
            release = cell.release_for(step.step)
            own = step.step == "save" or cell.writer == release or "inherited" in (step.notes or ())
            key = (cell.name, cell.device, step.step, step.verdict, release, own or cell.id)
            groups.setdefault(key, []).append((cell, step))
    return [
        sorted(group, key=lambda finding: finding[0].writer != finding[0].reader)
        for group in groups.values()
    ]


def _by_message(everything: Sequence[FailedStep], outcome: Outcome) -> list[list[FailedStep]]:
    groups: dict[str | None, list[FailedStep]] = {}
    for cell, step in everything:
        if step.outcome is outcome:
            groups.setdefault(step.message, []).append((cell, step))
    return list(groups.values())


def _print_surprise(console: Console, group: Sequence[FailedStep], out: Path) -> None:
    cell, step = group[0]
    console.print()
    style = "bold red" if step.verdict is Verdict.UNEXPECTED else "bold cyan"
    paragraph(console, f"{step.verdict.upper()} {cell.id}", style=style)
    phase = f" in phase {step.phase}" if step.phase else ""
    counts = ", ".join(f"{count} {name}" for name, count in (step.counts or {}).items())
    details = [*([counts] if step.outcome is Outcome.FLAKY else []), *(step.notes or ())]
    if step.cached:
        details.append("cached")
    paragraph(
        console, f"{step.step}: {step.outcome}{phase}" + "".join(f" ({d})" for d in details), 2
    )
    if step.message:
        paragraph(console, step.message, 2)
    if step.expected:
        paragraph(console, f"expected: {step.expected}", 2)
    if len(group) > 1:
        paragraph(console, f"The same in {counted(len(group) - 1, 'more cell')}.", 2)
    _print_trail(console, cell, step, out)


def _print_group(console: Console, title: str, group: Sequence[FailedStep], style: str) -> None:
    cell, step = group[0]
    others = len({cell.id for cell, _ in group}) - 1
    more = f" and {counted(others, 'more cell')}" if others else ""
    console.print()
    paragraph(console, f"{title} {cell.id}{more}", style=style)
    paragraph(console, f"{step.step}: {step.outcome}: {step.message}", 2)


def _print_trail(console: Console, cell: CellResult, step: StepResult, out: Path) -> None:
    if step.log:
        unbroken(console, f"  log:   {shown(out / step.log)}")
    unbroken(console, f"  rerun: {cell.rerun}")
