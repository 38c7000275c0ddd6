"""List what a site's folder holds, by reading it, for whoever is about to publish it."""

from collections.abc import Iterator
from pathlib import Path

from tfmatrix.report.redaction import redacted
from tfmatrix.results.stored import Matrix
from tfmatrix.words import counted

CONTENTS = "contents.txt"
_EMPTY_SOURCE = len('receive(["source-0123456789ab", {}]);\n')


def quotes_private_data(matrix: Matrix) -> bool:
    return redacted(matrix) != matrix


def contents(out: Path, stored: Matrix) -> Iterator[str]:
    """`stored` is the `matrix.json` that lies in the folder."""
    yield (
        "The names of the models or cases, and of their files, columns, signatures, outputs and "
        "nodes; outcomes, counts, drifts, accuracies and row numbers; releases, packages and the "
        "processor."
    )
    if quotes_private_data(stored):
        yield "matrix.json, with values and messages that quote your own models and data."
    if {cell.case for cell in stored.cells} - stored.private_cases:
        yield "The messages of the cases, with values that they got and expected."
    if count := sum(f.stat().st_size > _EMPTY_SOURCE for f in out.glob("data/source-*.js")):
        yield f"The source of {counted(count, 'case')}, with the inputs that are written there."
    if count := len(list(out.glob("logs/*"))):
        yield f"{counted(count, 'file')} in logs/, with whatever the models and cases printed."
    if count := len(list(out.glob("previous/*"))):
        yield f"{counted(count, 'file')} in previous/, with the earlier results of this folder."
