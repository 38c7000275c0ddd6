"""Compare a signature's times and memory on a release with those on its baseline."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tfmatrix.jobs.job import Job
from tfmatrix.judge.claims import Pair
from tfmatrix.judge.steps import passed, ran
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.results.stored import CellResult, Performance, Ratio
from tfmatrix.run.executor import Executor
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.steps.attempt import Attempt
from tfmatrix.steps.registry import LOADERS, STEPS
from tfmatrix.worker.messages import Timing

#: Each way to run the model is timed in this many new processes.
ROUNDS = 9
_BASELINE = ""


def timed(pair: Pair, cells: tuple[Cell, Cell], executor: Executor) -> CellResult:
    """The target, with the costs of one loader and of each conversion that runs there."""
    before, after = ([s.step for s in c.steps if passed(s)] for c in (pair.baseline, pair.target))
    loader = next((name for name in LOADERS if name in before and name in after), None)
    if loader is None:
        message = "no loader works on both releases"
        return replace(pair.target, perf=Performance(step="", ratios={}, message=message))
    conversions = [s.step for s in pair.target.steps if ran(s) and STEPS[s.step].is_a_conversion]
    jobs = {name: _job(cells[1], name, executor) for name in (loader, *conversions)}
    own, *others = _compared({_BASELINE: _job(cells[0], loader, executor), **jobs}, executor)
    return replace(pair.target, perf=own, converted_perf=tuple(others) or None)


def _job(cell: Cell, step: str, executor: Executor) -> Job:
    attempt, runtime = Attempt(cell, executor.jobs), RUNTIMES[step]
    task, line = attempt.task(step), runtime.line
    if line and line.name in attempt.step(step).fallback:
        task = replace(task, fallback=executor.jobs.newest(line))
    return runtime.timing(task)


def _compared(jobs: Mapping[str, Job], executor: Executor) -> list[Performance]:
    """The jobs take turns, so that a change in the machine's speed meets all alike."""
    seen: dict[str, list[dict[str, float]]] = {name: [] for name in jobs}
    failed: dict[str, str] = {}
    for number in range(ROUNDS + 1):  # the first round only warms the disk's cache
        for name in jobs if number % 2 else reversed([*jobs]):
            if failed.keys() & {name, _BASELINE}:
                continue
            record = executor.jobs_alone.run(jobs[name])
            if record.outcome is not Outcome.OK:
                failed[name] = f"timing {name or 'the baseline'} failed: {record.message}"
            elif number:
                costs = {**vars(record.finding(Timing)), "peak_memory": record.peak_memory}
                seen[name].append(costs)

    def performance(name: str) -> Performance:
        if message := failed.get(name) or failed.get(_BASELINE):
            return Performance(step=name, ratios={}, message=message)
        sides = seen[_BASELINE], seen[name]
        ratios = {k: ratio(*([one[k] for one in side] for side in sides)) for k in seen[name][0]}
        return Performance(step=name, ratios=ratios)

    return [performance(name) for name in jobs if name != _BASELINE]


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
