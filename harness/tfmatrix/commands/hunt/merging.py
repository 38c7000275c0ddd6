"""Merge shrunk failures with their duplicates, and with what the corpus knows. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tfmatrix.commands.hunt.trials import Trial
from tfmatrix.model.case import Case
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.plan import Cell
from tfmatrix.results.verdicts import applies, place_of


@dataclass
class Lead:
    """Shrunk failures that seem to have one cause, the smallest first."""

    outcome: Outcome
    trials: list[Trial]
    #: The case that already shows it.
    known_as: str | None

    @property
    def smallest(self) -> Trial:
        return self.trials[0]


def merge(
    failures: Iterable[tuple[Trial, Outcome]], places: Sequence[Cell], corpus: Sequence[Case]
) -> list[Lead]:
    """A failure joins one in the same step whose ops it has, or that the same case knows."""
    leads: list[Lead] = []
    for trial, outcome in sorted(failures, key=lambda failure: failure[0].graph.size):
        cell = places[trial.place]
        known_as = next((case.id for case in corpus if _knows(case, trial, outcome, cell)), None)
        for lead in leads:
            first = lead.smallest
            alike = (first.step, lead.outcome, lead.known_as) == (trial.step, outcome, known_as)
            if alike and (known_as or set(first.graph.ops) <= set(trial.graph.ops)):
                lead.trials.append(trial)
                break
        else:
            leads.append(Lead(outcome, [trial], known_as))
    return leads


def _knows(case: Case, trial: Trial, outcome: Outcome, cell: Cell) -> bool:
    """A case knows nothing on a release where it is expected to pass, so a relapse is new."""
    if not case.ops or not all(set(either) & set(trial.graph.ops) for either in case.ops):
        return False
    here = place_of(cell, trial.step, cell.runtimes)
    return any(
        expected.outcome is outcome and applies(replace(expected, variant={}), here)
        for expected in case.expectations
    )
