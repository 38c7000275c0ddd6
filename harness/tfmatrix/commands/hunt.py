"""The job of `hunt`: try graphs, shrink those that fail, merge them and confirm what is left."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tfmatrix.config.discovery import load_cases
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import refuse_if_used, write_atomically
from tfmatrix.jobs.step import InCheck
from tfmatrix.model.outcomes import RESAVE, Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Profile
from tfmatrix.results.findings import FINDINGS, Findings
from tfmatrix.results.folder import check_writable
from tfmatrix.run.executor import open_run
from tfmatrix.run.selection import Request, find_axes
from tfmatrix.runtimes.registry import RUNTIMES
from tfmatrix.search.hunt.confirming import confirm
from tfmatrix.search.hunt.merging import merge
from tfmatrix.search.hunt.shrinking import shrink
from tfmatrix.search.hunt.support import failing_ops, without
from tfmatrix.search.hunt.trials import GRAPHS_IN_A_DRAWING, Ending, Trial, Trials

DEFAULT_STEPS = ("load", RESAVE, "jit_compile", "tflite")
#: Loaders beside `load` would only repeat it, and a graph has no function or gradients of its own.
_STEPS = [
    name
    for name, runtime in RUNTIMES.items()
    if name in DEFAULT_STEPS or not (runtime.loader or runtime.check is InCheck.NEVER)
]
#: An error is no finding, since a compiler may refuse a model. These are never right.
_FINDINGS = (Outcome.MISMATCH, Outcome.CRASH)
_MOST_IN_A_ROUND = 2048


@dataclass(frozen=True)
class Bounds:
    """Which graphs to try."""

    seed: int
    count: int
    #: No more are drawn after so long.
    seconds: float


class _NotesOnly(Progress):
    """Hides the cells, which are many and are nothing that the user has named."""

    def __init__(self, shown: Progress) -> None:
        self._shown = shown

    def note(self, text: str) -> None:
        self._shown.note(text)

    def activity(self, subject: str, doing: str | None) -> None:
        self._shown.activity(subject, doing)

    def working(self, job: object, doing: str | None) -> None:
        self._shown.working(job, doing)


def hunt(request: Request, bounds: Bounds, out: Path, progress: Progress) -> Findings:
    for step in (step for step in request.steps if step not in _STEPS):
        hint = f"Its steps are {', '.join(_STEPS)}."
        raise BadInput(Problem(f"hunt cannot run the step '{step}'", hint))
    refuse_if_used(out)
    project = request.project
    corpus = load_cases([path for one in project.profiles.values() for path in one.cases], project)
    with open_run(project, request.machine, _NotesOnly(progress)) as (planner, executor):
        executor.keep_warm = True
        axes = find_axes(request, Profile((), ()), planner)
        axes = replace(axes, steps=tuple(dict.fromkeys(axes.steps or DEFAULT_STEPS)))
        trials = Trials(planner, executor, axes)
        check_writable(out)
        out.mkdir(parents=True, exist_ok=True)
        counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        failures: dict[Trial, Ending] = {}
        failing = {
            (step, column): failing_ops(corpus, cell, step)
            for column, cell in enumerate(trials.columns)
            for step in axes.steps
        }
        for numbers in _rounds(bounds):
            wanted = [
                Trial(without(graph, ops), step, column)
                for graph in trials.draw(bounds.seed, numbers)
                for (step, column), ops in failing.items()
            ]
            found = dict.fromkeys(wanted, Ending(Outcome.UNSUPPORTED))
            found |= trials.run(trial for trial in wanted if trial.graph.kept)
            for trial, ending in found.items():
                counts[trial.step][ending.outcome] += 1
            failures |= _worth_shrinking(found)
            progress.note(f"Tried {numbers.stop:,} graphs. Failures so far: {len(failures):,}.")
        progress.activity("Failures", "shrinking")
        shrunk = [
            (subgraph, failures[whole]) for whole, subgraph in shrink(failures, trials.run).items()
        ]
        leads = merge(shrunk, trials.columns, corpus)
        progress.activity("Failures", "confirming")
        confirmed, unmeasured = confirm(leads, bounds.seed, out, axes, planner, executor)
        progress.activity("Failures", None)
    findings = Findings(
        seed=bounds.seed,
        tried=numbers.stop,
        releases=tuple(map(str, axes.readers)),
        outcomes={step: dict(sorted(counts[step].items())) for step in axes.steps},
        unconfirmed=len(leads) - len(confirmed) - len(unmeasured),
        unmeasured=tuple(unmeasured),
        findings=tuple(confirmed),
    )
    write_atomically(out / FINDINGS, findings.model_dump_json(indent=2) + "\n")
    return findings


def _rounds(bounds: Bounds) -> Iterator[range]:
    """Rounds grow, so that a cluster has enough to do, and shrink again as time runs out."""
    started, done, size = time.monotonic(), 0, GRAPHS_IN_A_DRAWING
    while size > 0:
        yield range(done, done := min(done + size, bounds.count))
        spent = time.monotonic() - started
        affordable = done * (bounds.seconds - spent) / spent
        size = int(min(4 * done, _MOST_IN_A_ROUND, affordable)) if done < bounds.count else 0
        size -= size % GRAPHS_IN_A_DRAWING


def _worth_shrinking(found: Mapping[Trial, Ending]) -> dict[Trial, Ending]:
    """A model that is wrong when it is loaded is wrong for the same reason in other steps."""
    return {
        trial: ending
        for trial, ending in sorted(found.items(), key=lambda item: _order(item[0]))
        if ending.outcome in _FINDINGS
        and not (trial.step != "load" and found.get(trial._replace(step="load")) == ending)
    }


def _order(trial: Trial) -> tuple[int, str, int]:
    return trial.graph.number, trial.step, trial.column
