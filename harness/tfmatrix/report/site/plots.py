"""The plot of an output's errors by size, and the rows that moved most."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tfmatrix.report.words import label
from tfmatrix.results.stored import CellResult
from tfmatrix.steps.registry import LOADERS
from tfmatrix.worker.messages import ERROR_EDGES, Compared, OutputResult

#: In the units of the picture in models.html: each bar's room, and the tallest one's height.
PITCH, TALLEST = 40, 80


@dataclass(frozen=True)
class Bar:
    """The values whose relative error lies in one decade."""

    x: int
    height: int
    count: int
    tick: str
    words: str
    #: Its errors lie beyond the tolerance, in an output that differs.
    wrong: bool


@dataclass(frozen=True)
class Plot:
    """One output of a signature, through the steps that give it the same errors."""

    title: str
    bars: Sequence[Bar]
    #: Each row that moved most, and by how much.
    rows: Sequence[tuple[str, str]]


def plots(cell: CellResult) -> Iterator[Plot]:
    alike: dict[tuple[str, tuple[int, ...]], tuple[OutputResult, list[str]]] = {}
    for step in cell.steps:
        for key, output in (step.outputs or {}).items():
            if output.errors:
                steps = alike.setdefault((key, tuple(output.errors)), (output, []))[1]
                steps.append(LOADERS.get(step.step, step.step))
    for (key, counts), (output, steps) in alike.items():
        title = f"Where {key} changed ({label(cell)}, through {', '.join(steps)})"
        yield Plot(title, list(_bars(counts, output)), [*map(_row, output.moved_most or ())])


def _bars(counts: Sequence[int], output: OutputResult) -> Iterator[Bar]:
    """Heights are logarithmic, so that one wrong value shows beside a million right ones."""
    edges = [f"{edge:.0e}".replace("e-0", "e-") if edge < 1 else "1" for edge in ERROR_EDGES]
    ticks = ["0", *(f"<{edge}" for edge in edges), "≥1"]
    lows = [-1.0, 0.0, *ERROR_EDGES]
    for place, (count, tick, low) in enumerate(zip(counts, ticks, lows, strict=False)):
        height = round(TALLEST * math.log1p(count) / math.log1p(max(*counts, 1)))
        wrong = output.result is Compared.DIFFERS and low >= (output.tolerance or 0) * 0.999
        yield Bar(place * PITCH, height, count, tick, f"{count:,} with an error {tick}", wrong)


def _row(moved: dict[str, Any]) -> tuple[str, str]:
    source = moved.get("file") or f"call {moved.get('call')}"
    error = moved.get("error")
    return f"{source}, row {moved.get('row')}", "not finite" if error is None else f"{error:.2g}"
