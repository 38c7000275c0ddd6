"""Merge shrunk failures with their duplicates, and with what the corpus knows. Pure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tfmatrix.judge.expectations import applies, point_of
from tfmatrix.model.case import Case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.search.hunt.trials import Ending, Trial


@dataclass
class Lead:
    """Shrunk failures that seem to have one cause, the smallest first."""

    ending: Ending
    trials: list[Trial]
    #: The case that already shows it.
    known_as: str | None

    @property
    def smallest(self) -> Trial:
        return self.trials[0]


def merge(
    failures: Iterable[tuple[Trial, Ending]], columns: Sequence[Cell], corpus: Sequence[Case]
) -> list[Lead]:
    """A failure joins one in the same step whose ops it has, or that the same case knows."""
    leads: list[Lead] = []
    for trial, ending in sorted(failures, key=lambda failure: failure[0].graph.size):
        cell, outcome = columns[trial.column], ending.outcome
        known_as = next((case.id for case in corpus if _knows(case, trial, outcome, cell)), None)
        for lead in leads:
            first = lead.smallest
            same = lead.ending == ending and set(first.graph.ops) <= set(trial.graph.ops)
            alike = (first.step, lead.ending.outcome, lead.known_as) == (
                trial.step,
                outcome,
                known_as,
            )
            if alike and (known_as or same):
                lead.trials.append(trial)
                break
        else:
            leads.append(Lead(ending, [trial], known_as))
    return leads


def _knows(case: Case, trial: Trial, outcome: Outcome, cell: Cell) -> bool:
    """Whether a case expects this failure on this release. A regression counts as new.

    The graph has been shrunk, so it needs each of its ops. One that needs an op which the case does
    without, or other operands, has another cause as far as anyone knows.
    """
    own, listed = set(trial.graph.ops), {op for either in case.ops for op in either}
    if not (own <= listed and all(own.intersection(either) for either in case.ops)):
        return False
    if not re.search(case.like, trial.graph.text):
        return False
    here = point_of(cell, trial.step)
    return any(
        expected.outcome is outcome and applies(replace(expected, variant={}), here)
        for expected in case.expectations
    )
