"""The job of `report`: gather what a site shows."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import SITE_LISTING, shown
from tfmatrix.model.case import Case, Export
from tfmatrix.model.project import Project
from tfmatrix.report.redaction import redacted, redacted_history
from tfmatrix.report.site import write_site
from tfmatrix.report.site.contents import quotes_private_data
from tfmatrix.report.site.publication import Publication
from tfmatrix.results.diff import diff
from tfmatrix.results.folder import check_writable, matrix_file, read_matrix
from tfmatrix.results.history import HISTORY, read_history
from tfmatrix.results.ledger import LEDGER, read_ledger
from tfmatrix.results.merge import beside
from tfmatrix.results.stored import Matrix
from tfmatrix.results.upgrade import digests_of
from tfmatrix.run.recall import find_case

MOST_SOURCE_BYTES = 200_000


def publish(
    results: Path,
    previous: Path | None,
    out: Path,
    project: Project,
    also: Sequence[Path] = (),
    include_data: bool = False,
) -> list[str]:
    """Write the site, and return the list of what its folder holds."""

    def read(path: Path) -> Matrix:
        return read_matrix(path) if include_data else redacted(read_matrix(path))

    matrix, folder = read(results), matrix_file(results).parent
    if also and out.resolve() == folder.resolve():
        raise BadInput(Problem("with --also, --out must be another folder than the results"))
    for other in also:
        matrix = beside(matrix, read(other), shown(other))
    earlier = _earlier(previous, out)
    before = read(earlier) if earlier else None
    history = read_history((earlier.parent if earlier else out) / HISTORY)
    hidden = set() if include_data else matrix.private_cases
    if hidden:
        _refuse_site_with_data(out, folder)
        changed = {change.case for run in history.runs for change in run.changes}
        history = redacted_history(history, changed if matrix.is_check else hidden)
    changes = diff(before, matrix) if before and before.run != matrix.run else None
    ledger = folder / LEDGER if (folder / LEDGER).exists() else project.root / "results" / LEDGER
    shown_cases = () if matrix.is_check else matrix.cases.keys() - hidden
    unchanged = {name: _unchanged(matrix, name, project) for name in shown_cases}
    measured = {(name, case.digest) for name, case in matrix.cases.items() if name not in hidden}
    measured |= {(name, one) for name, (_, digests) in unchanged.items() for one in digests}
    site = Publication(
        matrix,
        [folder, *(matrix_file(other).parent for other in also)],
        changes,
        history.with_run(matrix, before if changes else None, changes),
        [e for e in read_ledger(ledger).entries if (e.case, e.case_digest) in measured],
        {name: _source(case) if case else {} for name, (case, _) in unchanged.items()},
        matrix.check,
    )
    check_writable(out)
    return write_site(site, out)


def _refuse_site_with_data(out: Path, results: Path) -> None:
    """An earlier site's logs and results stay in its folder, and would be published with it."""
    is_a_site = (out / SITE_LISTING).exists() and matrix_file(out).exists()
    if is_a_site and out.resolve() != results.resolve() and quotes_private_data(read_matrix(out)):
        hint = "Name another folder with --out, and this one with --previous to keep its history."
        raise BadInput(Problem("the site in this folder quotes private data", hint, shown(out)))


def _earlier(previous: Path | None, out: Path) -> Path | None:
    """The run to compare with: the one that was named, else the one that this site shows now."""
    if previous:
        return matrix_file(previous)
    return matrix_file(out) if (out / HISTORY).exists() and matrix_file(out).exists() else None


def _unchanged(matrix: Matrix, name: str, project: Project) -> tuple[Case | None, set[str]]:
    """A case and its digests, or nothing if its files have changed since the run."""
    with contextlib.suppress(BadInput, OSError):
        case = find_case(matrix, name, project)
        if matrix.cases[name].digest in (digests := digests_of(case)):
            return case, digests
    return None, set()


def _source(case: Case) -> dict[str, str]:
    functions = [code for code in (case.model, case.custom) if isinstance(code, Export)]
    code = [file for f in functions for file in f.named if file.suffix == ".py"]
    return {
        file.name: file.read_bytes()[:MOST_SOURCE_BYTES].decode("utf-8-sig", "replace")
        for file in (case.path, *code)
    }
