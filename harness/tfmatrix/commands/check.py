"""The job of `check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import refuse_if_used, shown
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.results.folder import MATRIX, write_results
from tfmatrix.results.stored import Matrix
from tfmatrix.run.executor import open_run
from tfmatrix.run.runner import Machine
from tfmatrix.usermodels.checking import measure
from tfmatrix.usermodels.request import Selection


def check(
    wanted: Sequence[Selection],
    out: Path,
    project: Project,
    machine: Machine,
    progress: Progress,
    keep_in: Path | None = None,
) -> Matrix:
    if machine.scheduler and any(selection.options.perf for selection in wanted):
        raise BadInput(Problem("times are measured on one machine", "Leave --scheduler out."))
    if keep_in:
        refuse_if_used(keep_in, "--keep")
        if machine.scheduler:
            raise BadInput(Problem("a cluster sends no files back", "Leave --scheduler out."))
    with open_run(project, replace(machine, must_confine=True), progress) as (planner, executor):
        collected = measure(wanted, planner, executor, progress, out, keep_in=keep_in)
        write_results(out, collected)
    progress.note(f"Results: {shown(out / MATRIX)}")
    return collected.matrix
