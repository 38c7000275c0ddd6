"""The job of `run`."""

from collections.abc import Sequence
from pathlib import Path

from tfmatrix.model.plan import Cell
from tfmatrix.model.progress import Progress
from tfmatrix.results.folder import Collected, check_writable, write_results
from tfmatrix.results.plans import PLAN, write_plan
from tfmatrix.results.resume import StoredRun
from tfmatrix.results.stored import Matrix, ShardInfo
from tfmatrix.run.executor import Executor
from tfmatrix.run.selection import Request, planned
from tfmatrix.steps.registry import is_outdated


def run_matrix(request: Request, out: Path, progress: Progress) -> Matrix:
    with planned(request, progress) as (executor, cells, plan):
        check_writable(out)
        collected = _measure(executor, cells, request.resume, progress)
        if plan:
            index = request.shard[0] if request.shard else None
            shard = ShardInfo(plan=plan.id, index=index, count=plan.shards)
            collected = collected.amended(shard=shard)
            write_plan(out / PLAN, plan)
        write_results(out, collected)
    return collected.matrix


def _measure(
    executor: Executor, cells: Sequence[Cell], resume: Path | None, progress: Progress
) -> Collected:
    """Measure the cells, except those that can be reused from the results in `resume`."""
    if resume is None:
        return executor.collect(cells, executor.execute(cells))
    earlier = StoredRun(resume)
    why = earlier.why_unusable(executor.backend, executor.isolation, executor.access.flags)
    kept = {} if why else earlier.records(cells, executor.identities)
    count = f"{len(kept)} of {len(cells)} cells are reused"
    if outdated := sum(is_outdated(record.versions) for record in kept.values()):
        why = f"{outdated} of them are marked as outdated, since their jobs have changed"
    progress.note(f"{count}: {why}." if why else f"{count}.")
    measured = executor.execute([cell for cell in cells if cell.id not in kept])
    collected = executor.collect(cells, kept | measured)
    return earlier.with_origins(collected) if kept else collected
