"""Split a plan into shards by measured cost, keeping each environment's cells together."""

import heapq
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from tfmatrix.model.case import variant_name
from tfmatrix.model.plan import Cell
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.results.stored import CellResult

K = TypeVar("K", bound=Hashable)

#: Seconds to install, smoke-test and start an environment, and for a step that nobody has timed.
ENVIRONMENT_SECONDS = 30.0
STEP_SECONDS = 0.5


class Costs:
    """Estimates a step's time from an earlier run: its own, or that of the most similar steps."""

    def __init__(self, earlier: Iterable[CellResult] = ()) -> None:
        self._own: dict[tuple[str, str], float] = {}
        alike: dict[tuple[str, str], list[float]] = defaultdict(list)
        for cell in earlier:
            for step in cell.steps:
                if step.seconds is not None:
                    self._own[cell.id, step.step] = step.seconds
                    alike[cell.name, step.step].append(step.seconds)
                    alike["", step.step].append(step.seconds)
        self._alike = {key: statistics.fmean(times) for key, times in alike.items()}

    def of(self, cell: Cell) -> float:
        own, name = cell.id, variant_name(cell.case.id, cell.labels)
        return cell.repeats * sum(
            self._own.get((own, step))
            or self._alike.get((name, step))
            or self._alike.get(("", step), STEP_SECONDS)
            for step in cell.steps
        )

    def by_environment(self, cells: Iterable[Cell]) -> dict[TensorFlowSpec, float]:
        """The seconds for each reader's cells, including the setting up of their writers."""
        totals: dict[TensorFlowSpec, float] = defaultdict(float)
        needed = set()
        for cell in cells:
            spec = cell.spec()
            totals[spec] += self.of(cell)
            needed |= {(spec, other) for other in cell.specs}
        for spec, _ in needed:
            totals[spec] += ENVIRONMENT_SECONDS
        return dict(totals)


def split(cells: Sequence[Cell], count: int, costs: Costs) -> list[int]:
    """Give each cell a shard, from 1. In a mixed plan, the last shard has only the GPU cells."""
    work = costs.by_environment(cells)
    plain = {spec: seconds for spec, seconds in work.items() if not spec.gpu}
    if 0 < len(plain) < len(work) and count > 1:
        assigned = dict.fromkeys(work, count - 1) | balance(plain, [0.0] * (count - 1))
    else:
        assigned = balance(work, [0.0] * count)
    return [assigned[cell.spec()] + 1 for cell in cells]


def balance(work: Mapping[K, float], loads: Sequence[float]) -> dict[K, int]:
    """Give each piece of work, the longest first, to the shard that has the least so far."""
    heap = [(load, shard) for shard, load in enumerate(loads)]
    heapq.heapify(heap)
    assigned = {}
    for key in sorted(work, key=lambda key: -work[key]):
        load, assigned[key] = heap[0]
        heapq.heapreplace(heap, (load + work[key], assigned[key]))
    return assigned
