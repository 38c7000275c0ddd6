"""What changed between two runs, on the terminal and in Markdown."""

import itertools
from collections.abc import Iterator, Sequence

from rich.console import Console

from tfmatrix.report.markdown import escaped
from tfmatrix.report.text import paragraph
from tfmatrix.results.changes import Change, Diff, Kind, OtherChange, Side
from tfmatrix.words import counted

_TITLES = {
    Kind.NEW_FAILURE: "New failures",
    Kind.CHANGED_OUTCOME: "Failures of another kind",
    Kind.FIX: "Fixes",
    Kind.CHANGED_MESSAGE: "Changed messages",
    Kind.NEW_DRIFT: "New drift",
    Kind.UNRESOLVED: "Now broken, which says nothing about TensorFlow",
    Kind.NO_LONGER_MEASURED: "No longer measured",
    Kind.NOW_MEASURED: "Now measured",
}
_MOST_NAMED = 8

#: A section's title, and its items, each with its details.
Section = tuple[str, list[tuple[str, list[str]]]]


def print_diff(console: Console, diff: Diff) -> None:
    for title, items in _sections(diff):
        paragraph(console, title, style="bold")
        for item, details in items:
            paragraph(console, item, 2)
            for detail in details:
                paragraph(console, detail, 4)
        console.print()
    paragraph(console, _tally(diff), style="bold")


def markdown(diff: Diff) -> str:
    lines = [f"**{escaped(_tally(diff))}**"]
    for title, items in _sections(diff):
        lines += ["", f"### {title}", ""]
        for item, details in items:
            lines += [f"- {escaped(item)}", *(f"  - {escaped(detail)}" for detail in details)]
    return "\n".join(lines)


def _tally(diff: Diff) -> str:
    changed = f"{counted(len(diff.changes), 'step')} changed" if diff.changes else "No step changed"
    return f"{changed}; {counted(len(diff.added), 'cell')} added, {len(diff.removed)} removed."


def _sections(diff: Diff) -> Iterator[Section]:
    for kind, changes in itertools.groupby(diff.changes, key=lambda change: change.kind):
        yield _TITLES[kind], [_item(change) for change in changes]
    if diff.releases:
        pairs = diff.releases.items()
        yield "Releases compared", [(f"{before} -> {after}", []) for before, after in pairs]
    if diff.environment:
        places: dict[str, list[OtherChange]] = {}
        for difference in diff.environment:
            places.setdefault(difference.where, []).append(difference)
        items = [(where, [_listed(found, len(found))]) for where, found in places.items()]
        yield "Changes that are not TensorFlow's", items
    for title, cells in (("Cells added", diff.added), ("Cells removed", diff.removed)):
        if cells:
            more = [f"and {len(cells) - _MOST_NAMED} more"] if len(cells) > _MOST_NAMED else []
            yield title, [(name, []) for name in [*cells[:_MOST_NAMED], *more]]


def _item(change: Change) -> tuple[str, list[str]]:
    def state(side: Side | None) -> str:
        if side is None:
            return "not run"
        return f"drift {side.drift or 0:.2g}" if change.kind is Kind.NEW_DRIFT else side.outcome

    before, after = change.before, change.after
    details = [
        f"{when}: {side.message}"
        for when, side in (("was", before), ("now", after))
        if side and side.message
    ]
    if change.also_changed:
        same = before is not None and before.release == after.release
        lead = "TensorFlow is the same, but these changed" if same else "These changed too"
        details.append(f"{lead}: {_listed(change.also_changed, _MOST_NAMED)}")
    return f"{change.cell} {change.step}: {state(before)} -> {state(after)}", details


def _listed(differences: Sequence[OtherChange], most: int) -> str:
    named = [f"{d.what} {d.before or 'none'} -> {d.after or 'none'}" for d in differences[:most]]
    more = f", and {len(differences) - most} more" if len(differences) > most else ""
    return ", ".join(named) + more
