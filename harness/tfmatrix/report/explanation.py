"""`explain`, on the terminal."""

from pathlib import Path

from rich.console import Console

from tfmatrix.files import shown
from tfmatrix.report.text import columns, paragraph, unbroken
from tfmatrix.results.explanation import Explanation

_BAR = 30


def print_explanation(console: Console, found: Explanation, out: Path) -> None:
    paragraph(console, found.summary[0], style="bold")
    for text in found.summary[1:]:
        console.print()
        paragraph(console, text)
    if found.drift:
        console.print()
        most = max(one.drift for one in found.drift) or 1.0
        rows = [
            (d.layer, f"{d.drift:.2g}", "#" * round(_BAR * d.drift / most)) for d in found.drift
        ]
        columns(console, [("layer", "drift", ""), *rows], 2)
    console.print()
    if found.rerun:
        unbroken(console, f"rerun: {found.rerun}")
    unbroken(console, f"Wrote {shown(out)}. Start at its README.md.")
