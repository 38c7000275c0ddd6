"""Try generated calls on a watched model, within a budget, and keep those that are worth making."""

from __future__ import annotations

import time
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple

import numpy as np

from ..compare import difference, noise
from ..compare.difference import SIGNIFICANT_BITS
from ..compare.forms import form_fault
from ..data.calls import Call, Rule
from ..data.tensors import Tensor, Value, parts_of
from .sites import Threshold
from .tally import Seen, Tally
from .variations import Inputs

#: A budget ends after so many calls, input values or seconds.
MOST_TRIALS, MOST_VALUES, MOST_SECONDS = 600, 1 << 25, 120
#: A renewed budget has at least so long.
_LEAST_SECONDS = 30
#: A model with huge inputs still gets this many calls.
_LEAST_TRIALS = 24
#: A larger input is varied only by its range, since its values would have to be written out.
_MOST_WRITTEN_VALUES = 1 << 20


class Spent(Exception):
    """The budget is used up."""


class Trial(NamedTuple):
    """A call that the model took."""

    inputs: Inputs
    seen: Seen

    @property
    def size(self) -> int:
        return _count(self.seen.call)

    @property
    def _floats(self) -> Iterator[Any]:
        return (a for a in _arrays(self.seen.outputs.values()) if a.dtype.kind in "fc")

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self._floats)

    @property
    def has_nan(self) -> bool:
        return any(np.isnan(array).any() for array in self._floats)

    @property
    def arrays(self) -> dict[str, Any]:
        """Its dense numeric inputs, in types that are wide enough to compute with."""
        return {
            key: value.array.astype("float64" if value.array.dtype.kind == "f" else "int64")
            for key, value in self.seen.call.inputs.items()
            if isinstance(value, Tensor) and "dtype" in self.inputs.get(key, ())
            if value.array.dtype.kind in "fiu" and value.array.size < _MOST_WRITTEN_VALUES
        }


class Trials:
    """The calls that have been kept for one signature, and what the others have taught.

    `run` makes a call, and raises if the model refuses it. `tally` has what the user's own calls
    have reached. With `stateful`, no two calls can be expected to agree.
    """

    def __init__(
        self,
        build: Callable[[Inputs], Call],
        run: Callable[[Tally, Call], Seen],
        tally: Tally,
        rules: Mapping[str, Rule],
        stateful: bool,
    ) -> None:
        self._build, self._run, self._rules = build, run, rules
        self.tally, self.stateful = tally, stateful
        self.kept: list[Trial] = []
        #: Calls that add coverage, but on which the model amplifies rounding or overflows.
        self.reserve: list[Trial] = []
        #: The values that each comparison was seen to compare with.
        self.constants: dict[Threshold, list[Any]] = {}
        #: The search ended before it had tried rows that are all padding.
        self.lacks_padding = False
        self.first_error = ""
        self.count = self._values = 0
        self._deadline = time.monotonic() + MOST_SECONDS

    def renew(self) -> None:
        """Start a new budget of calls and values, in the time that is left."""
        self.count = self._values = 0
        self._deadline = max(self._deadline, time.monotonic() + _LEAST_SECONDS)

    def attempt(self, inputs: Inputs) -> Trial | None:
        try:
            call = self._build(inputs)
        except Exception:  # the values do not fit their dtype, or are too many
            return None
        seen = self._call(call)
        return Trial(inputs, seen) if seen else None

    def adds(self, trial: Trial) -> bool:
        return self.tally.with_call(trial.seen).score > self.tally.score

    def offer(self, trial: Trial | None, always: bool = False) -> bool:
        """Keep a call if it adds coverage, or with `always` if it merely runs well."""
        if trial is None or not (always or self.adds(trial)):
            return False
        if (trial.is_finite or not self.kept[0].is_finite) and self._is_steady(trial.seen):
            self.keep(trial)
            return True
        # NaN on both sides matches, whatever the branch that it took computes.
        self.reserve += [trial] * (self.adds(trial) and (self.kept[0].has_nan or not trial.has_nan))
        return False

    def keep(self, trial: Trial) -> None:
        self.tally = self.tally.with_call(trial.seen)
        self.kept.append(trial)

    def _is_steady(self, seen: Seen) -> bool:
        """Whether rounding leaves this call's branches and answers as they are."""
        if self.stateful:
            return True
        again = self._call(noise.Shake(SIGNIFICANT_BITS["float32"], 0).call(seen.call))
        if again is None or not again.taken >= {b for b in seen.taken if not b.is_a_gate}:
            return False
        return all(
            _is_near(again.outputs[key], seen.outputs[key], rule)
            for key, rule in self._rules.items()
            if key in seen.outputs and not (rule.ignore or rule.random or rule.quantized)
        )

    def _call(self, call: Call) -> Seen | None:
        self.count, self._values = self.count + 1, self._values + _count(call)
        too_much = self._values > MOST_VALUES and self.count > _LEAST_TRIALS
        if too_much or self.count > MOST_TRIALS or time.monotonic() > self._deadline:
            raise Spent
        try:
            seen = self._run(self.tally, call)
        except Exception as error:
            self.first_error = self.first_error or f"{type(error).__name__}: {error}"
            return None
        for threshold in self.tally.sites.thresholds:
            if threshold.constant and threshold.constant in seen.constants:
                self.constants[threshold] = seen.constants[threshold.constant]
        return seen


def _is_near(got: Value, reference: Value, rule: Rule) -> bool:
    """Whether no float has moved by a tenth of the tolerance, in units of the largest."""
    for a, b in [] if form_fault(got, reference) else zip(parts_of(got), parts_of(reference)):
        if a.dtype in SIGNIFICANT_BITS:
            gaps = difference.gaps_between(a.array, b.array)
            allowed = difference.coarse_tolerance(rule, a.dtype) * difference.largest(b.array)
            if allowed and np.where(np.isfinite(gaps), gaps, 0.0).max(initial=0.0) > allowed / 10:
                return False
    return True


def _arrays(values: Iterable[Any]) -> Iterator[Any]:
    return (part.array for value in values for part in parts_of(value))


def _count(call: Call) -> int:
    return sum(array.size for array in _arrays(call.inputs.values()))
