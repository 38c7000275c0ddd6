"""The job of `accept`: work out the edits to case files that a run's failures call for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tfmatrix.config.case import read_case
from tfmatrix.config.editing import as_block, with_expectations
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown, write_atomically
from tfmatrix.judge.other_runs import Evidence
from tfmatrix.judge.proposals import SeenStep, propose, seen_steps
from tfmatrix.model.outcomes import Verdict
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.results.describe import ships_with_tfmatrix
from tfmatrix.results.stored import CellResult, Matrix
from tfmatrix.results.upgrade import digests_of
from tfmatrix.run.executor import open_run
from tfmatrix.run.recall import find_case, stored_machine
from tfmatrix.run.runner import Machine
from tfmatrix.usermodels.as_case import case_path, case_text, keep_unpacked
from tfmatrix.usermodels.recall import replan_check


@dataclass(frozen=True)
class Edit:
    """The expectations to add to one case file."""

    path: Path
    entries: Sequence[dict[str, Any]]
    #: The whole file, with the entries in it.
    content: bytes
    #: The failures that no expectation could tell from a pass.
    left: Sequence[SeenStep]

    def apply(self) -> None:
        target = self.path.resolve()
        mode = target.stat().st_mode if target.exists() else None
        write_atomically(target, self.content)
        if mode:
            target.chmod(mode)


def edits_for_run(matrix: Matrix, folder: Path, project: Project) -> Iterator[Edit]:
    evidence = Evidence(folder, project.root / "results")
    for name in dict.fromkeys(c.case for c in matrix.cells if c.verdict is Verdict.UNEXPECTED):
        case, stored = find_case(matrix, name, project), matrix.cases.get(name)
        if ships_with_tfmatrix(case.path):
            raise BadInput(Problem(f"{name} ships with tfmatrix", "Accept it in a checkout."))
        if stored and stored.digest not in (None, *digests_of(case)):
            cause = "the model or the calls have changed since this run"
            raise BadInput(Problem(cause, "Run the case again first.", shown(case.path)))
        measured = seen_steps(cell for cell in matrix.cells if cell.case == name)
        entries, left = propose(case, measured, evidence.passes(name, digests_of(case)))
        content = with_expectations(case.path, entries) if entries else b""
        yield Edit(case.path, entries, content, left)


def edits_for_check(
    matrix: Matrix, project: Project, machine: Machine, progress: Progress, dry_run: bool
) -> Iterator[Edit]:
    """Write a case below `cases` for each unsafe signature, since `check` has no case files."""
    failing = {cell.name: cell for cell in matrix.cells if cell.verdict is Verdict.UNEXPECTED}
    for name, stored in failing.items():
        with open_run(project, stored_machine(matrix, stored, machine), progress) as (
            planner,
            executor,
        ):
            cell = replan_check(matrix, stored, planner, executor)
            path = case_path(cell, project.root / "cases")
            text = case_text(cell, path)
            if path.exists() and not path.read_bytes().startswith(text.encode()):
                raise BadInput(
                    Problem("this exists, and is another case", "Move it away.", shown(path))
                )
            if not dry_run:
                keep_unpacked(cell, path)
        cells: list[CellResult] = [*(matrix.baselines or ()), *matrix.cells]
        measured = seen_steps(replace(c, variant={}) for c in cells if c.name == name)
        entries, left = propose(read_case(path, project) if path.exists() else cell.case, measured)
        if path.exists():
            content = with_expectations(path, entries) if entries else b""
        else:
            content = f"{text}expect:\n{as_block(entries, 2)}".encode()
        yield Edit(path, entries, content, left)
