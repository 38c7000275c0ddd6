"""The job of `report`: gather what a site shows."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from tfmatrix.commands.recall import find_case
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.judge.answer import stored_answer
from tfmatrix.model.case import Export
from tfmatrix.model.project import Project
from tfmatrix.report.site import write_site
from tfmatrix.report.site.publication import Publication
from tfmatrix.results.diff import diff
from tfmatrix.results.folder import MATRIX, check_writable, matrix_file, read_matrix
from tfmatrix.results.history import HISTORY, read_history
from tfmatrix.results.identity import case_digest
from tfmatrix.results.ledger import LEDGER, read_ledger
from tfmatrix.results.merge import beside
from tfmatrix.results.stored import Matrix

MOST_SOURCE_BYTES = 200_000


def publish(
    results: Path, previous: Path | None, out: Path, project: Project, also: Sequence[Path] = ()
) -> None:
    matrix, folder = read_matrix(results), matrix_file(results).parent
    if also and out.resolve() == folder.resolve():
        raise BadInput(Problem("with --also, --out must be another folder than the results"))
    for other in also:
        matrix = beside(matrix, read_matrix(other), shown(other))
    earlier = _earlier(previous, out)
    before = read_matrix(earlier) if earlier else None
    history = read_history((earlier.parent if earlier else out) / HISTORY)
    changes = diff(before, matrix) if before and before.run != matrix.run else None
    ledger = folder / LEDGER if (folder / LEDGER).exists() else project.root / "results" / LEDGER
    measured = {(name, case.digest) for name, case in matrix.cases.items()}
    site = Publication(
        matrix,
        [folder, *(matrix_file(other).parent for other in also)],
        changes,
        history.with_run(matrix, before if changes else None, changes),
        [e for e in read_ledger(ledger).entries if (e.case, e.case_digest) in measured],
        {} if matrix.is_check else {name: _source(matrix, name, project) for name in matrix.cases},
        stored_answer(matrix),
    )
    check_writable(out)
    write_site(site, out)


def _earlier(previous: Path | None, out: Path) -> Path | None:
    """The run to compare with: the one that was named, else the one that this site shows now."""
    if previous:
        return matrix_file(previous)
    return out / MATRIX if (out / HISTORY).exists() and (out / MATRIX).exists() else None


def _source(matrix: Matrix, name: str, project: Project) -> dict[str, str]:
    """The text of a case's files, or nothing if they have changed since the run."""
    with contextlib.suppress(BadInput, OSError):
        case = find_case(matrix, name, project)
        if case_digest(case) == matrix.cases[name].digest:
            functions = [code for code in (case.model, case.custom) if isinstance(code, Export)]
            code = [file for f in functions for file in f.named if file.suffix == ".py"]
            return {
                file.name: file.read_bytes()[:MOST_SOURCE_BYTES].decode("utf-8-sig", "replace")
                for file in (case.path, *code)
            }
    return {}
