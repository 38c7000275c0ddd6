"""The version × case table. Letters carry the meaning; colour only repeats it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packaging.version import Version
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from tfmatrix.model.case import variant_name
from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.model.versions import release_order
from tfmatrix.report.text import one_line, paragraph
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.runtimes.registry import line_title
from tfmatrix.steps.registry import STEPS
from tfmatrix.words import listed

LABEL_WIDTH = 46
GAP = 2
SYMBOLS = {
    Outcome.OK: ".",
    Outcome.MISMATCH: "m",
    Outcome.ERROR: "e",
    Outcome.CRASH: "c",
    Outcome.TIMEOUT: "t",
    Outcome.OUT_OF_MEMORY: "o",
    Outcome.FLAKY: "f",
    Outcome.UNSUPPORTED: "-",
    Outcome.BLOCKED: "_",
    Outcome.UNAVAILABLE: "~",
    Outcome.BROKEN: "?",
}
_STYLES = {
    Verdict.UNEXPECTED: "bold red",
    Verdict.FIXED: "bold cyan",
    Verdict.UNRESOLVED: "bold magenta",
    Verdict.KNOWN: "yellow",
    Verdict.UNPROMISED: "blue",
    Verdict.PASS: "green",
    Verdict.SKIPPED: "dim",
}
#: After a cell's steps: the first of these that applies to it.
_MARKS = {
    "inherited": ("i", "the reader fails in the same way with a model of its own"),
    "breach": ("B", "a breach of TensorFlow's promise"),
    Verdict.UNPROMISED: ("u", "unpromised: an older release reading a newer one's model"),
    "outdated": ("*", "outdated: reused from a run whose jobs have changed since"),
}


class Column(NamedTuple):
    """One release of TensorFlow or of a runtime. Columns are shown in the order of these fields."""

    runtime: str
    version: Version
    heading: tuple[str, str]


def print_table(console: Console, cells: Sequence[CellResult]) -> None:
    steps = [name for name in STEPS if any(cell.step(name) for cell in cells)]
    paired = any(cell.writer != cell.reader or cell.via for cell in cells)
    devices = {cell.device for cell in cells} != {"cpu"}
    by_runtime = len({cell.reader for cell in cells}) == 1
    places = {cell.id: _place(cell, by_runtime) for cell in cells}
    rows: dict[tuple[str, str], dict[Column, Text]] = {}
    order = {name: i for i, name in enumerate(dict.fromkeys(name for name, _ in places.values()))}
    for cell in sorted(cells, key=lambda c: (order[places[c.id][0]], c.device, Version(c.writer))):
        name, column = places[cell.id]
        name += f" on {cell.device}" if devices else ""
        via = f" via {cell.via}" if cell.via else ""
        key = (name, f"  from {cell.writer}{via}") if paired else ("", name)
        rows.setdefault(key, {})[column] = _strip(cell, steps)

    widths = {
        column: max(*map(len, column.heading), *(len(row.get(column, "")) for row in rows.values()))
        for column in sorted({column for _, column in places.values()})
    }
    longest = max(cell_len(label) for _, label in rows)
    spare = console.width - sum(width + GAP for width in widths.values())
    label_width = max(
        min(longest, spare if spare >= 30 else min(LABEL_WIDTH, console.width // 2)), 4
    )
    for block in _blocks(widths, console.width - label_width):
        for line in (0, 1):
            parts = {column: Text(column.heading[line], "bold") for column in block}
            if any(parts.values()):
                _line(console, "" if line else "case", label_width, parts, block)
        group = ""
        for (heading, label), row in rows.items():
            if row.keys() & block.keys():
                if heading != group:
                    paragraph(console, one_line(group := heading))
                _line(console, one_line(label), label_width, row, block)
        console.print()
    _legend(console, cells, steps)


def _place(cell: CellResult, by_runtime: bool) -> tuple[str, Column]:
    """A cell's row and column. With only one reader, the columns are a runtime's releases."""
    asked = cell.asked
    if not (by_runtime and asked):
        return cell.name, Column("", Version(cell.reader), release_heading(cell.reader))
    runtime, version = next(iter(asked.items()))
    name = variant_name(cell.case, {k: v for k, v in cell.variant.items() if k != runtime})
    return name, Column(runtime, release_order(version)[0], (line_title(runtime), version))


def release_heading(release: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.*?)\.?(dev\d+.*|post\d+.*|\+.*)?", release)
    assert found is not None
    return found[1], found[2] or ""


def _blocks(widths: dict[Column, int], room: int) -> Iterator[dict[Column, int]]:
    block: dict[Column, int] = {}
    for column, width in widths.items():
        if block and sum(block.values()) + width + GAP * (len(block) + 1) > room:
            yield block
            block = {}
        block[column] = width
    yield block


def _line(
    console: Console,
    label: str,
    label_width: int,
    row: dict[Column, Text],
    block: dict[Column, int],
) -> None:
    *above, last = _folded(label, label_width)
    for part in above:
        console.print(part)
    line = Text(last + " " * (label_width - cell_len(last)))
    for column, width in block.items():
        strip = row.get(column, Text())
        line.append(" " * GAP).append(strip).append(" " * (width - len(strip)))
    line.rstrip()
    console.print(line)


def _folded(label: str, width: int) -> list[str]:
    """Break a label between its words, and inside one only if that alone is too long."""
    lines = [""]
    for word in re.findall(r"[^/\[, ]*[/, ]|[^/\[, ]+|\[[^/\[, ]*[/, ]?", label):
        for piece in chop_cells(word, width):
            lines += [""] * (cell_len(lines[-1] + piece.rstrip()) > width)
            lines[-1] += piece
    return [line.rstrip() for line in lines]


def _strip(cell: CellResult, steps: Sequence[str]) -> Text:
    strip = Text()
    for step in map(cell.step, steps):
        strip.append(_symbol(step) if step else " ", _STYLES[step.verdict] if step else "")
    return strip.append(
        _mark(cell) + ("!" if cell.verdict.surprising else ""), _STYLES[cell.verdict]
    )


def _symbol(step: StepResult) -> str:
    if step.verdict is Verdict.FIXED:
        return "+"
    symbol = SYMBOLS[step.outcome]
    return symbol.upper() if step.verdict is Verdict.UNEXPECTED else symbol


def _mark(cell: CellResult) -> str:
    has = {*cell.notes, *(step.verdict for step in cell.steps)}
    return next(
        (
            f" {_MARKS[key][0]}"
            for key in ("breach", Verdict.UNPROMISED, "inherited", "outdated")
            if key in has
        ),
        "",
    )


def _runtime_devices(cells: Sequence[CellResult]) -> Iterator[str]:
    """Name the driver's device, since one that computes in software must not pass for a GPU."""
    found: dict[tuple[str, str], list[str]] = {}
    for cell, step in ((one, step) for one in cells for step in one.steps):
        if step.computed_on and step.step in STEPS and STEPS[step.step].line:
            device = one_line(", ".join(step.computed_on))
            found.setdefault((step.step, device), []).append(cell.name)
    for (name, device), rows in found.items():
        alone = [other for other, _ in found].count(name) == 1
        yield f"{name} ran on {device}{'' if alone else ' in ' + listed([*dict.fromkeys(rows)])}."


def _legend(console: Console, cells: Sequence[CellResult], steps: Sequence[str]) -> None:
    seen = {step.outcome for cell in cells for step in cell.steps}
    verdicts = {step.verdict for cell in cells for step in cell.steps}
    marks = {_mark(cell).strip() for cell in cells}
    keys = [f"{symbol} {outcome}" for outcome, symbol in SYMBOLS.items() if outcome in seen]
    keys += ["+ fixed"] if Verdict.FIXED in verdicts else []
    readers = {cell.reader for cell in cells}
    if len(readers) == 1 and any(cell.asked for cell in cells):
        paragraph(console, f"The reader is TensorFlow {readers.pop()}.", style="dim")
    paragraph(console, f"One character a step: {', '.join(steps)}.", style="dim")
    paragraph(console, "   ".join(keys), 2, "dim")
    if any(verdict.surprising for verdict in verdicts):
        paragraph(
            console, "! a surprise; a capital letter is a failure that was not expected", 2, "dim"
        )
    for name in _runtime_devices(cells):
        paragraph(console, name, style="dim")
    for mark, meaning in _MARKS.values():
        if mark in marks:
            paragraph(console, f"{mark} {meaning}", 2, "dim")
