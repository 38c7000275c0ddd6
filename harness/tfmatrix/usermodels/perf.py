"""Compare a signature's times and memory on a release with those on its baseline."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from tfmatrix.jobs.job import JobKind
from tfmatrix.jobs.step import CannotStart
from tfmatrix.judge.claims import Pair
from tfmatrix.judge.steps import passed
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.results.stored import Performance, Ratio
from tfmatrix.run.executor import Executor
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.registry import LOADERS
from tfmatrix.worker.messages import Probing, Timing

#: Each release is timed in this many new processes.
ROUNDS = 9
_TIMING = JobKind("timing", 1, "jobs.timing.run")


def measure(pair: Pair, cells: tuple[Cell, Cell], executor: Executor) -> Performance:
    """The two releases take turns, so that a change in the machine's speed meets both alike."""
    passing = ({s.step for s in cell.steps if passed(s)} for cell in (pair.baseline, pair.target))
    both = set.intersection(*passing)
    step = next((name for name in LOADERS if name in both), None)
    if step is None:
        return Performance(step="", ratios={}, message="no loader works on both releases")
    if pair.target.asked:
        return Performance(step=step, ratios={}, message="only TensorFlow's own loaders are timed")
    module = str(RUNTIMES[step].loading.runtime)
    tasks = [
        replace(Attempt(cell, executor.jobs).task(step), jobs=executor.jobs_alone) for cell in cells
    ]
    seen: list[list[dict[str, float]]] = [[], []]
    for number in range(ROUNDS + 1):  # the first round only warms the disk's cache
        for side in (0, 1) if number % 2 else (1, 0):
            task = tasks[side]
            try:
                record = task.run(
                    _TIMING, Probing(task.reading.tags, task.reading.signature, module)
                )
            except CannotStart as stop:
                record = stop.record
            if record.outcome is not Outcome.OK:
                message = f"timing it on {task.cell.reader} failed: {record.message}"
                return Performance(step=step, ratios={}, message=message)
            if number:
                seen[side].append(
                    {**vars(record.finding(Timing)), "peak_memory": record.peak_memory}
                )
    ratios = {key: ratio(*([one[key] for one in side] for side in seen)) for key in seen[0][0]}
    return Performance(step=step, ratios=ratios)


def ratio(baseline: Sequence[float], release: Sequence[float]) -> Ratio:
    """The spread runs between the extreme ratios, once each side's best and worst are left out.

    If the two are equally fast, its low end is above 1 in about two measurements of a thousand.
    """
    before, after = sorted(baseline)[1:-1], sorted(release)[1:-1]
    usual, now = statistics.median(before), statistics.median(after)
    return Ratio(
        baseline=usual,
        release=now,
        ratio=now / usual,
        low=after[0] / before[-1],
        high=after[-1] / before[0],
    )
