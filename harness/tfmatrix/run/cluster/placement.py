"""Where and in what order each environment's tasks run. Pure; Dask may still even out the end."""

from collections.abc import Collection, Mapping

from tfmatrix.model.outcomes import RESAVE, SAVE
from tfmatrix.model.plan import READ
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.run.shards import balance


def place(
    work: Mapping[TensorFlowSpec, float], held: Mapping[str, Collection[str]]
) -> dict[TensorFlowSpec, list[str]]:
    """Give each environment to some workers. `held` names those that each has on disk."""
    workers = sorted(held)
    homes = {spec: [w for w in workers if str(spec) in held[w]] for spec in work}
    loads = dict.fromkeys(workers, 0.0)
    for spec, holders in homes.items():
        for worker in holders:
            loads[worker] += work[spec] / len(holders)
    # An environment with more than one worker's share of the work is built on several.
    share = sum(work.values()) / len(workers)
    parts: dict[tuple[TensorFlowSpec, int], float] = {}
    for spec in (spec for spec in work if not homes[spec]):
        count = max(1, round(work[spec] / share))
        parts |= {(spec, number): work[spec] / count for number in range(count)}
    for (spec, _), index in balance(parts, list(loads.values())).items():
        homes[spec].append(workers[index])
    return homes


def priorities(work: Mapping[TensorFlowSpec, float]) -> dict[tuple[str, TensorFlowSpec], int]:
    """Dask's priority for each stage in each environment. The highest starts first.

    Saving comes before all reading. If a model's readers could overtake the next save, a worker
    would go through every release for each model, and start TensorFlow each time. Within a stage
    the environment with most work comes first, and one follows another, so that few are on disk.
    """
    least_first = sorted(work, key=work.__getitem__)
    last_first = [(stage, spec) for stage in (READ, RESAVE, SAVE) for spec in least_first]
    return {task: priority for priority, task in enumerate(last_first)}
