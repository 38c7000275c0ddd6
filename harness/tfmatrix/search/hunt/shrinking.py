"""Shrink many failing graphs in step, so that their attempts can share models and cores. Pure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tfmatrix.model.outcomes import Outcome
from tfmatrix.search.hunt.trials import Ending, Trial
from tfmatrix.search.reducing import fewest_ops

#: Runs some trials, each in a model of its own if the flag is set.
Run = Callable[[Iterable[Trial], bool], Mapping[Trial, Ending]]


class _Untried(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


def shrink(failures: Mapping[Trial, Ending], run: Run) -> dict[Trial, Trial]:
    """For each failure, the smallest part of its graph that fails in the same way."""
    known, smallest = dict(failures), {}
    while True:
        wanted: dict[bool, list[Trial]] = {}
        for failure in (failure for failure in failures if failure not in smallest):
            try:
                smallest[failure] = _smallest(failure, known)
            except _Untried as untried:
                wanted.setdefault(failures[failure].outcome is Outcome.CRASH, []).append(
                    untried.trial
                )
        if not wanted:
            return {failure: smallest[failure] for failure in failures}
        for apart, trials in wanted.items():
            known |= run(trials, apart)


def _smallest(failure: Trial, known: Mapping[Trial, Ending]) -> Trial:
    """Replay the reduction from known results. Raise `_Untried` at a candidate that has none."""
    graph = failure.graph

    def fails(trial: Trial) -> bool:
        if trial not in known:
            raise _Untried(trial)
        return known[trial] == known[failure]

    def attempt(names: Sequence[str]) -> Sequence[str] | None:
        return (
            names if fails(failure._replace(graph=graph.subgraph(list(map(int, names))))) else None
        )

    subgraph = graph.subgraph(list(map(int, fewest_ops(list(map(str, graph.kept)), attempt))))
    static = failure._replace(graph=replace(subgraph, open_batch=False))
    return static if fails(static) else failure._replace(graph=subgraph)
