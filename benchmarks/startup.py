"""`--help` and `validate`, against importing the three libraries that they cannot do without."""

import statistics
import sys
from pathlib import Path

from benchmarks.common import TFMATRIX, Figure, timed

EXAMPLE = Path(__file__).parents[1] / "cases" / "signatures" / "input_order.yaml"
ROUNDS = 21


def measure(folder):
    (folder / "cases").mkdir()
    code = EXAMPLE.with_suffix(".py")
    for number in range(200):  # each with a Python file of its own
        path = folder / "cases" / f"case{number}"
        path.with_suffix(".py").write_text(code.read_text())
        path.with_suffix(".yaml").write_text(EXAMPLE.read_text().replace(code.stem, path.name))
    commands = (
        [sys.executable, "-c", "import yaml, click, rich"],
        [*TFMATRIX, "--help"],
        [*TFMATRIX, "validate"],
    )
    rounds = [[timed(folder, command) for command in commands] for _ in range(ROUNDS)]
    imports, *times = map(statistics.median, zip(*rounds, strict=True))
    for what, seconds, most in zip(("--help", "validate"), times, (3, 6), strict=True):
        detail = f"{seconds * 1000:.0f} ms against {imports * 1000:.0f} ms"
        yield Figure(f"{what} / imports", seconds / imports, detail, most=most)
