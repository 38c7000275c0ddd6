"""A cell and a run in a line of plain text, for the reports that are not the terminal's."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tfmatrix.model.outcomes import Verdict
from tfmatrix.results.stored import CellResult, Ratio
from tfmatrix.runtimes.registry import RUNTIMES, line_title
from tfmatrix.words import counted, listed

COSTS = {
    "load": "load",
    "first_call": "first call",
    "steady_call": "steady call",
    "peak_memory": "peak memory",
}


def _signature(cell: CellResult) -> str:
    return " ".join(cell.labels.values()) or "(none)"


def label(cell: CellResult) -> str:
    """The tags and the signature that a cell of `check` stands for."""
    runtimes = listed([f"{line_title(name)} {release}" for name, release in cell.asked.items()])
    return _signature(cell) + (runtimes and f" on {runtimes}")


def runtime_title(cell: CellResult, step: str) -> str:
    """The runtime of a conversion, with its release if it has one of its own."""
    line = RUNTIMES[step].line
    release = line and (cell.runtimes or {}).get(line.name)
    return f"{line_title(line.name)} {release}" if line and release else "TFLite"


def cost_rows(cell: CellResult) -> Iterator[tuple[str, ...]]:
    """For each cost, the signature, what ran it, the cost's name, and then its figures."""
    for timing in cell.timings:
        own = timing.step in RUNTIMES and RUNTIMES[timing.step].line
        runtime = runtime_title(cell, timing.step) if own else "TensorFlow"
        step = cell.step(timing.step)
        runtime += " (differs)" * bool(step and step.outcome.failed)
        for key, ratio in timing.ratios.items():
            yield _signature(cell), runtime, COSTS.get(key, key), *_figures(key, ratio)


def _figures(key: str, found: Ratio) -> tuple[str, str, str, str]:
    """The cost on the baseline and on the release, their ratio, and its spread."""
    scale, unit = (2**-20, "MB") if key == "peak_memory" else (1000, "ms")
    values = (value * scale for value in (found.baseline, found.release))
    before, after = (
        f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}" for value in values
    )
    return before, after, _times(found.ratio), f"{_times(found.low)} to {_times(found.high)}"


def _times(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"


def explained(cell: CellResult) -> str:
    """What gave the cell its verdict."""
    lines = []
    for step in (step for step in cell.steps if step.verdict is cell.verdict):
        if step.verdict is Verdict.FIXED:
            lines.append(f"{step.step} passes, but {step.expected} was expected")
        else:
            phase = f" in {step.phase}" if step.phase else ""
            said = step.reason if step.verdict is Verdict.KNOWN and step.reason else step.message
            cached = " (cached)" if step.cached and step.outcome.failed else ""
            lines.append(
                f"{step.step}: {step.outcome}{phase}{cached}" + (f": {said}" if said else "")
            )
    return "; ".join(lines) or cell.not_checked or ", ".join([cell.verdict, *cell.notes])


def tally(cells: Sequence[CellResult]) -> str:
    counts = Counter(cell.verdict for cell in cells)
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    return f"{counted(len(cells), 'cell')}: {parts or 'none'}."
