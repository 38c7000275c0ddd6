"""The job of `plan`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from tfmatrix.commands.run import Request, read_costs, selected
from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord
from tfmatrix.results.audit import due
from tfmatrix.results.folder import check_writable, write_results
from tfmatrix.results.plans import PLAN, STANDING, STANDING_SHARD, Plan, freeze, write_plan
from tfmatrix.results.resume import StoredRun
from tfmatrix.results.stored import ShardInfo
from tfmatrix.run.cells import skipped
from tfmatrix.run.executor import Executor
from tfmatrix.run.rules import RULES
from tfmatrix.run.shards import Costs, split


def make_plan(request: Request, shards: int, out: Path, progress: Progress) -> Plan:
    """Write a plan, and beside it the results of the cells that need not be measured again."""
    earlier = StoredRun(request.resume) if request.resume else None
    with selected(request, progress) as (executor, cells):
        check_writable(out)
        standing = _standing(earlier, cells, executor, progress) if earlier else {}
        rest = [cell for cell in cells if cell.id not in standing]
        costs = (
            Costs(earlier.cells)
            if earlier and request.costs == request.resume
            else read_costs(request)
        )
        places = iter(split(rest, shards, costs))
        each = [STANDING_SHARD if cell.id in standing else next(places) for cell in cells]
        plan = freeze(cells, each, shards, executor.backend, executor.identities)
        if earlier and standing:
            collected = executor.collect([c for c in cells if c.id in standing], standing)
            shard = ShardInfo(plan=plan.id, index=STANDING_SHARD, count=shards)
            kept = earlier.with_origins(collected, alone=True).amended(shard=shard)
            write_results(out / STANDING, kept)
        write_plan(out / PLAN, plan)
    return plan


def _standing(
    earlier: StoredRun, cells: Sequence[Cell], executor: Executor, progress: Progress
) -> dict[str, CellRecord]:
    if why := earlier.why_unusable(
        RULES, executor.backend, executor.isolation, executor.access.flags
    ):
        progress.note(f"All {len(cells)} cells are to be measured again: {why}.")
        return {}
    unchanged = earlier.records(cells, executor.identities)
    audited = due(cells, unchanged, datetime.now(UTC).date())
    standing = {name: record for name, record in unchanged.items() if name not in audited}
    for cell in cells:
        # These need no machine, and would each cost a shard. What a GPU can run is for its shard.
        if not cell.device.gpu and (record := skipped(cell, has_gpu=False)):
            standing[cell.id] = record
    new = len(cells) - len(standing.keys() | audited)
    progress.note(
        f"{len(standing)} of {len(cells)} cells stand. {new} are new, changed or unresolved, "
        f"and {len(audited)} are due for their audit."
    )
    return standing
