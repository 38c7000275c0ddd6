"""One trial of an inquiry: how its release is installed, and which steps it got wrong."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.version import Version

from tfmatrix.judge.claims import UNSAFE_CHANGES, Pair
from tfmatrix.judge.steps import Change, passed
from tfmatrix.model.release import KERAS, Release, ReleaseLine
from tfmatrix.results.answers import ModelAnswer
from tfmatrix.results.stored import StepResult
from tfmatrix.steps.registry import STEPS
from tfmatrix.usermodels.baselines import Baseline
from tfmatrix.usermodels.comparison import Measured
from tfmatrix.usermodels.setups import Setup

#: A step of one signature, on any runtimes that were asked for.
Place = tuple[Hashable, str]


class Side(NamedTuple):
    """A release, as it is installed for a trial."""

    release: Release
    setup: Setup

    def but(self, trial: str, **changes: object) -> "Side":
        return Side(self.release, replace(self.setup, trial=trial, **changes))  # type: ignore[arg-type]

    def pinning(self, line: ReleaseLine, version: Version) -> "Side":
        pin = f"{line.name}=={version}"
        others = tuple(one for one in self.setup.pins if not one.startswith(f"{line.name}=="))
        if line is KERAS:
            return self.but(pin, pins=others, keras=str(version))
        return self.but(pin, pins=(*others, pin))


class Tried(NamedTuple):
    """All the signatures of a model on one side, and the judge's answer."""

    answer: ModelAnswer
    measured: Sequence[Measured]

    @property
    def wrong(self) -> dict[Place, StepResult]:
        return {place: step for place, step, change in self._steps() if change in UNSAFE_CHANGES}

    @property
    def passing(self) -> set[Place]:
        return {
            place
            for place, step, change in self._steps()
            if change is Change.PASSES and passed(step)
        }

    @property
    def of_runtimes(self) -> set[Place]:
        """The steps whose failure need not come from the move, so that no package is blamed.

        Their runtime fails on the baseline too, or the baseline ran another release of it.
        """
        return {
            _place(one, pair, step)
            for one, pair in self.measured
            for step, change in pair.changes()
            if (line := STEPS[step.step].line) and line.name in pair.target.asked
            if change is Change.RUNTIME_FAILS
            or (pair.baseline.runtimes or {}).get(line.name) != pair.target.asked[line.name]
        }

    def _steps(self) -> list[tuple[Place, StepResult, Change]]:
        return [
            (_place(one, pair, step), step, change)
            for one, pair in self.measured
            for step, change in pair.changes()
        ]


def _place(one: Baseline, pair: Pair, step: StepResult) -> Place:
    runtimes = sorted(item for item in pair.target.asked.items() if item[0] != KERAS.name)
    return (id(one.entry_point), *runtimes), step.step
