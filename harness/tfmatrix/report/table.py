"""The version × case table. Letters carry the meaning; colour only repeats it."""

import re
from collections.abc import Iterator, Sequence

from packaging.version import Version
from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.text import Text

from tfmatrix.model.outcomes import Outcome, Verdict
from tfmatrix.report.text import one_line, paragraph
from tfmatrix.results.stored import CellResult, StepResult
from tfmatrix.steps.registry import STEPS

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
}


def print_table(console: Console, cells: Sequence[CellResult]) -> None:
    steps = [name for name in STEPS if any(cell.step(name) for cell in cells)]
    paired = any(cell.writer != cell.reader or cell.via for cell in cells)
    devices = {cell.device for cell in cells} != {"cpu"}
    rows: dict[tuple[str, str], dict[str, Text]] = {}
    order = {name: i for i, name in enumerate(dict.fromkeys(cell.name for cell in cells))}
    for cell in sorted(cells, key=lambda c: (order[c.name], c.device, Version(c.writer))):
        name = cell.name + (f" on {cell.device}" if devices else "")
        via = f" via {cell.via}" if cell.via else ""
        key = (name, f"  from {cell.writer}{via}") if paired else ("", name)
        rows.setdefault(key, {})[cell.reader] = _strip(cell, steps)

    readers = sorted({cell.reader for cell in cells}, key=Version)
    widths = {
        reader: max(
            *map(len, release_heading(reader)), *(len(row.get(reader, "")) for row in rows.values())
        )
        for reader in readers
    }
    longest = max(cell_len(label) for _, label in rows)
    spare = console.width - sum(width + GAP for width in widths.values())
    label_width = max(
        min(longest, spare if spare >= 30 else min(LABEL_WIDTH, console.width // 2)), 4
    )
    for block in _blocks(widths, console.width - label_width):
        for line in (0, 1):
            parts = {reader: Text(release_heading(reader)[line], "bold") for reader in block}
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


def release_heading(release: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.*?)\.?(dev\d+.*|post\d+.*|\+.*)?", release)
    assert found is not None
    return found[1], found[2] or ""


def _blocks(widths: dict[str, int], room: int) -> Iterator[dict[str, int]]:
    block: dict[str, int] = {}
    for reader, width in widths.items():
        if block and sum(block.values()) + width + GAP * (len(block) + 1) > room:
            yield block
            block = {}
        block[reader] = width
    yield block


def _line(
    console: Console, label: str, label_width: int, row: dict[str, Text], block: dict[str, int]
) -> None:
    *above, last = chop_cells(label, label_width) or [""]
    for part in above:
        console.print(part)
    line = Text(last + " " * (label_width - cell_len(last)))
    for reader, width in block.items():
        strip = row.get(reader, Text())
        line.append(" " * GAP).append(strip).append(" " * (width - len(strip)))
    line.rstrip()
    console.print(line)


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
        (f" {_MARKS[key][0]}" for key in ("breach", Verdict.UNPROMISED, "inherited") if key in has),
        "",
    )


def _legend(console: Console, cells: Sequence[CellResult], steps: Sequence[str]) -> None:
    seen = {step.outcome for cell in cells for step in cell.steps}
    verdicts = {step.verdict for cell in cells for step in cell.steps}
    marks = {_mark(cell).strip() for cell in cells}
    keys = [f"{symbol} {outcome}" for outcome, symbol in SYMBOLS.items() if outcome in seen]
    keys += ["+ fixed"] if Verdict.FIXED in verdicts else []
    paragraph(console, f"One character a step: {', '.join(steps)}.", style="dim")
    paragraph(console, "   ".join(keys), 2, "dim")
    if any(verdict.surprising for verdict in verdicts):
        paragraph(
            console, "! a surprise; a capital letter is a failure that was not expected", 2, "dim"
        )
    for mark, meaning in _MARKS.values():
        if mark in marks:
            paragraph(console, f"{mark} {meaning}", 2, "dim")
