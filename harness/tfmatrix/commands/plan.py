"""The job of `plan`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.results.audit import due
from tfmatrix.results.folder import check_writable, write_results
from tfmatrix.results.plans import PLAN, REUSED, REUSED_SHARD, Plan, freeze, write_plan
from tfmatrix.results.resume import StoredRun
from tfmatrix.results.stored import ShardInfo
from tfmatrix.run.cells import skipped
from tfmatrix.run.executor import Executor
from tfmatrix.run.selection import Request, read_costs, selected
from tfmatrix.run.shards import Costs, split
from tfmatrix.steps.registry import is_outdated


def make_plan(request: Request, shards: int, out: Path, progress: Progress) -> Plan:
    """Write a plan, and beside it the results of the cells that need not be measured again."""
    earlier = StoredRun(request.resume) if request.resume else None
    with selected(request, progress) as (executor, cells):
        check_writable(out)
        reused = _reused(earlier, cells, executor, progress) if earlier else {}
        rest = [cell for cell in cells if cell.id not in reused]
        costs = (
            Costs(earlier.cells)
            if earlier and request.costs == request.resume
            else read_costs(request)
        )
        assigned = iter(split(rest, shards, costs))
        each = [REUSED_SHARD if cell.id in reused else next(assigned) for cell in cells]
        plan = freeze(cells, each, shards, executor.backend, executor.identities)
        if earlier and reused:
            collected = executor.collect([c for c in cells if c.id in reused], reused)
            shard = ShardInfo(plan=plan.id, index=REUSED_SHARD, count=shards)
            kept = earlier.with_origins(collected, alone=True).amended(shard=shard)
            write_results(out / REUSED, kept)
        write_plan(out / PLAN, plan)
    return plan


def _reused(
    earlier: StoredRun, cells: Sequence[Cell], executor: Executor, progress: Progress
) -> dict[str, CellRecord]:
    if why := earlier.why_unusable(executor.backend, executor.isolation, executor.access.flags):
        progress.note(f"All {len(cells)} cells are to be measured again: {why}.")
        return {}
    unchanged = earlier.records(cells, executor.identities)
    audited = due(cells, unchanged, datetime.now(UTC).date())
    reused = {name: record for name, record in unchanged.items() if name not in audited}
    for cell in cells:
        # These need no machine, and would each cost a shard. What a GPU can run is for its shard.
        if not cell.device.gpu and (record := skipped(cell, has_gpu=False)):
            reused[cell.id] = record
    new = len(cells) - len(reused.keys() | audited)
    progress.note(
        f"{len(reused)} of {len(cells)} cells are reused. {new} are new, changed or unresolved, "
        f"and {len(audited)} are due for their audit."
    )
    if outdated := sum(is_outdated(record.versions) for record in reused.values()):
        progress.note(f"{outdated} of the reused are outdated, and are audited before any others.")
    return reused
