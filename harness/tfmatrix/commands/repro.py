"""The job of `repro`."""

from pathlib import Path

from tfmatrix.files import refuse_if_used
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Project
from tfmatrix.reproducers.writing import write_draft, write_reproducer
from tfmatrix.run.runner import Machine
from tfmatrix.search.failing import Asked, open_failures


def reproduce(
    asked: Asked, out: Path, project: Project, machine: Machine, progress: Progress
) -> list[str]:
    """Reproduce the first surprising failure, or else the first known one.

    Returns the list of what the folder holds.
    """
    refuse_if_used(out)
    with open_failures(asked, project, machine, progress) as ((failing, *_), planner, executor):
        cell = failing.replanned(planner, executor)
        write = write_draft if cell.case.private and not asked.include_data else write_reproducer
        return write(failing.matrix, cell, failing.step, out, planner, executor)
