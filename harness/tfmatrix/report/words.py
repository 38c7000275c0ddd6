"""A cell and a run in a line of plain text, for the reports that are not the terminal's."""

from collections import Counter
from collections.abc import Sequence

from tfmatrix.model.outcomes import Verdict
from tfmatrix.results.stored import CellResult
from tfmatrix.words import counted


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
    return "; ".join(lines) or cell.not_checked or str(cell.verdict)


def tally(cells: Sequence[CellResult]) -> str:
    counts = Counter(cell.verdict for cell in cells)
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    return f"{counted(len(cells), 'cell')}: {parts or 'none'}."
