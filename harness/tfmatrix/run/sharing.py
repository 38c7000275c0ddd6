"""Let the cells of a stateless case share processes, and believe only their passes."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from tfmatrix.files import digest
from tfmatrix.jobs.job import Jobs
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell, Sharing
from tfmatrix.model.records import CellRecord
from tfmatrix.model.release import Release

#: One pass in so many is measured again alone.
AUDIT_EVERY = 150
#: For fewer cells than this, starting the shared processes costs more than it saves.
FEWEST_SHARING = 8


def with_sharing(plan: Sequence[Cell], disabled: Collection[Release] = ()) -> list[Cell]:
    """Mark the cells that may share, and a seeded sample of them for the audit."""
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for cell in plan:
        if _may_share(cell) and cell.reader not in disabled:
            groups[cell.case.id, cell.reader, cell.device.name].append(cell.id)
    marks: dict[str, Sharing] = {}
    for ids in (ids for ids in groups.values() if len(ids) >= FEWEST_SHARING):
        # The last has met the most of what the others left behind.
        sample = {*sorted(ids, key=digest)[: math.ceil(len(ids) / AUDIT_EVERY)], ids[-1]}
        marks |= {one: Sharing.AUDITED if one in sample else Sharing.SHARED for one in ids}
    return [replace(cell, sharing=marks[cell.id]) if cell.id in marks else cell for cell in plan]


def _may_share(cell: Cell) -> bool:
    """Replicas and GPUs are set up once in a process. Repeats and `cpu-fresh` ask for new ones."""
    device = cell.device
    plain = not device.gpu and device.replicas == 1 and "TFMATRIX_FORK" not in device.variables
    return (
        cell.case.stateless
        and plain
        and cell.repeats == 1
        and cell.reader.version in cell.variant.tf
    )


def shared_jobs(cell: Cell, jobs: Jobs) -> Jobs:
    """Jobs for a cell. No process is shared by two cases, runtimes or kinds of job."""
    if cell.sharing is Sharing.ALONE:
        return jobs
    key = digest(cell.case.id, sorted(str(one.spec) for one in cell.runtimes.values()))[:16]
    # With one seed, a step that would repeat its failure gets the same record at no cost.
    return replace(
        jobs, run=lambda job: jobs.run(replace(job, shared=f"{key} {job.kind.name}", seed=0))
    )


def disagree(shared: CellRecord, alone: CellRecord) -> bool:
    """Whether some step passed in one way, and was measured to fail in the other.

    A shared process that dies or meets a limit may only have grown too large, which proves nothing.
    """
    for name, step in shared.steps.items():
        other = alone.steps[name].outcome
        if step.outcome is Outcome.OK and other.failed:
            return True
        if other is Outcome.OK and step.outcome in (Outcome.MISMATCH, Outcome.ERROR):
            return True
    return False
