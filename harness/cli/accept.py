from __future__ import annotations

from pathlib import Path

import click

from harness.cli import options
from harness.errors import BadInput, Exit, Problem


@click.command("accept")
@click.argument("results", required=False, type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show the entries; change no file.")
def command(results: Path | None, dry_run: bool) -> Exit:
    """Write a run's unexpected failures into their cases' `expect` blocks.

    RESULTS is a results folder or a matrix.json. [results/latest]
    """
    from harness.analysis.accept import propose, sightings
    from harness.analysis.evidence import Evidence
    from harness.analysis.recall import find_case
    from harness.config.editing import as_block, with_expectations
    from harness.files import shown, write_atomically
    from harness.model.outcomes import Verdict
    from harness.report.text import counted, open_console, unbroken
    from harness.results.describe import case_digest, ships_with_tfmatrix
    from harness.results.folder import matrix_file, read_matrix

    project, console = options.current_project(), open_console()
    file = matrix_file(options.out_folder(results, project))
    matrix = read_matrix(file)
    evidence = Evidence(file.parent, project.root / "results")
    edits, status = [], Exit.OK
    for name in dict.fromkeys(c.case for c in matrix.cells if c.verdict is Verdict.UNEXPECTED):
        case, digest = find_case(matrix, name, project), matrix.cases.get(name)
        if ships_with_tfmatrix(case.path):
            raise BadInput(Problem(f"{name} ships with tfmatrix", "Accept it in a checkout."))
        if digest and digest.digest not in (None, case_digest(case)):
            cause = "the model or the calls have changed since this run"
            raise BadInput(Problem(cause, "Run the case again first.", shown(case.path)))
        measured = sightings(cell for cell in matrix.cells if cell.case == name)
        entries, left = propose(case, measured, evidence.passes(name, case_digest(case)))
        if entries:
            edits.append((case.path, entries, with_expectations(case.path, entries)))
        for step in dict.fromkeys(f"{seen.place.step} on {seen.place.runner}" for seen in left):
            unbroken(console, f"Left {name}, {step}: no expectation could tell it from a pass.")
            status = Exit.SURPRISE

    for path, entries, content in edits:  # only once every file is known to take its entries
        unbroken(console, f"{shown(path)}:\n{as_block(entries, 2)}")
        if not dry_run:
            target = path.resolve()
            mode = target.stat().st_mode
            write_atomically(target, content)
            target.chmod(mode)
    for verdict, advice in (
        (Verdict.FIXED, "fixed: narrow their expectations by hand"),
        (Verdict.UNRESOLVED, "unresolved: `broken` is never accepted"),
    ):
        if count := sum(step.verdict is verdict for cell in matrix.cells for step in cell.steps):
            unbroken(console, f"Left {counted(count, 'step')}, {advice}.")
    added = counted(sum(len(entries) for _, entries, _ in edits), "expectation")
    if dry_run or not edits:
        unbroken(console, f"Would add {added}." if edits else "Nothing to accept.")
    else:
        unbroken(console, f"Added {added}. `tfmatrix validate` fails until each has a reason.")
    return status
