"""Prove that a rewritten model gives its original's answers. `downgrade` and `migrate` do so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tfmatrix.judge.claims import Pair
from tfmatrix.model.plan import Cell
from tfmatrix.results.answers import Answer, ModelAnswer
from tfmatrix.run.executor import Executor
from tfmatrix.run.planner import Planner
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.comparison import Comparison, TargetKey, answers_for, by_target


@dataclass(frozen=True)
class Proof:
    """The judge's answer for a rewritten model, and what it rests on."""

    answer: ModelAnswer
    pairs: Sequence[Pair]

    def holds_for(self, use: str) -> bool:
        return (self.answer.uses or {}).get(use) is Answer.SAFE


def prove(
    found: Sequence[Baseline],
    cell_of: Callable[[Baseline], Cell],
    planner: Planner,
    executor: Executor,
) -> dict[TargetKey, Proof]:
    """`cell_of` gives the cell of a signature in the rewritten model, which new processes run."""
    measured = Comparison(planner, executor).measure(found, cell_of)
    if executor.interrupted:
        raise KeyboardInterrupt
    answers = answers_for(measured, same_model=False)
    return {
        key: Proof(answers[key], [pair for _, pair in group])
        for key, group in by_target(measured).items()
    }
