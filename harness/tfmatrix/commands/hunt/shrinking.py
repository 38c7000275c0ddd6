"""Shrink many failing graphs in step, so that their attempts can share models and cores. Pure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tfmatrix.commands.explain.reducing import fewest_ops
from tfmatrix.commands.hunt.trials import Trial
from tfmatrix.model.outcomes import Outcome

#: Runs some trials, each in a model of its own if the flag is set.
Run = Callable[[Iterable[Trial], bool], Mapping[Trial, Outcome]]


class _Untried(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


def shrink(failures: Mapping[Trial, Outcome], run: Run) -> dict[Trial, Trial]:
    """For each failure, the smallest part of its graph that ends in the same way."""
    known, smallest = dict(failures), {}
    while True:
        wanted: dict[bool, list[Trial]] = {}
        for failure in (failure for failure in failures if failure not in smallest):
            try:
                smallest[failure] = _smallest(failure, known)
            except _Untried as untried:
                wanted.setdefault(failures[failure] is Outcome.CRASH, []).append(untried.trial)
        if not wanted:
            return {failure: smallest[failure] for failure in failures}
        for apart, trials in wanted.items():
            known |= run(trials, apart)


def _smallest(failure: Trial, known: Mapping[Trial, Outcome]) -> Trial:
    """Search from the start with what is known, and raise at the first attempt that is not."""
    graph = failure.graph

    def fails(trial: Trial) -> bool:
        if trial not in known:
            raise _Untried(trial)
        return known[trial] is known[failure]

    def attempt(names: Sequence[str]) -> Sequence[str] | None:
        return names if fails(failure._replace(graph=graph.cut(list(map(int, names))))) else None

    cut = graph.cut(list(map(int, fewest_ops(list(map(str, graph.kept)), attempt))))
    static = failure._replace(graph=replace(cut, open_batch=False))
    return static if fails(static) else failure._replace(graph=cut)
