"""Judge one output against its reference, over all the calls."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, Mapping, Sequence

import numpy as np

from ..data import draws
from ..data.calls import FORMS, Call, Rule
from ..data.tensors import Tensor, Value, fits, parts_of
from ..job import UnfitCall
from ..messages import QUANTIZED, Compared, Comparing, OutputResult
from . import difference, distributions, proof, quantized, ties
from .accuracy import Predictions
from .difference import SIGNIFICANT_BITS, Difference
from .forms import form_fault
from .profile import Profile

Answers = Sequence[Mapping[str, Value]]
#: By the index of a call, the noise of the outputs for which that was measured.
Noise = Mapping[int, Mapping[str, Value]]

#: A message gives an example from this many calls of an output.
MOST_EXAMPLES = 3
#: The noise of so many of the worst calls is measured first. A real fault shows in those.
_FIRST_CALLS = 4
#: A quantized output's noise is measured on evenly spaced calls, and on the worst.
_SAMPLED_CALLS, _WORST_CALLS = 128, 32
#: If more of its values than this have jumped, noise could hide a fault.
_MOST_JUMPED = 0.01
#: If more of a converted model's indices than this trade places, it breaks ties in its own way.
_MOST_TRADED = 0.1
#: A random value in a call that was not repeated may be off by so many times the widest range.
_FAR_OUT = 20


class Output:
    """Adds up what differs in one output over all the calls."""

    def __init__(
        self,
        key: str,
        calls: Sequence[Call],
        answers: Answers,
        rules: Mapping[str, Rule],
        args: Comparing,
        noise: Noise,
    ) -> None:
        self.key, self._calls, self._answers, self._rules = key, calls, answers, rules
        self._rule, self._args = replace(rules[key], bits=min(rules[key].bits, args.bits)), args
        self._noise = {index: one for index, one in noise.items() if key in one}
        self._result = OutputResult(Compared.MATCHES)
        self._total, self._values = Difference(0), 0
        self._rows = self._rows_agreeing = self._traded = 0
        #: For each call that has wrong values, by its index: how wrong, and the first few in words.
        self._wrong: dict[int, float] = {}
        self._examples: list[str] = []
        self._worst_drift = -1.0
        self._malformed = self._unmeasured_tie = self._beyond_noise = self._is_quantized = False
        self._furthest_draw = 0.0
        self._profile = Profile()
        self._predictions = Predictions(self._rule.quantized)
        #: The calls whose noise must be measured, and the bits of the rounding to imitate.
        self.wanted: list[int] = []
        self.bits = SIGNIFICANT_BITS["float32"]
        if not self._rule.ignore:
            self._add_all()
        self.accuracy = None if self._malformed else self._predictions.accuracy()

    @property
    def is_grave(self) -> bool:
        return self._total.grave and not self._is_quantized

    @property
    def wrong_calls(self) -> list[int]:
        return sorted(self._wrong)

    def _add_all(self) -> None:
        for index, (call, answer) in enumerate(zip(self._calls, self._answers)):
            if self.key not in answer:
                self._malformed = True
                self._example(call, f"call {index + 1}: output '{self.key}' is missing")
            elif self.key in call.outputs:
                self._add(index, call, answer[self.key])

    def judge(self) -> OutputResult:
        if self._rule.ignore:
            return OutputResult(Compared.IGNORED)
        found = self._counted()
        if self._malformed:
            return self._differs()
        limit = self._args.max_accuracy_drop
        if (
            limit is not None
            and found.accuracy
            and not found.accuracy.by_chance
            and self._forms_agree()
        ):
            return self._by_accuracy(limit)
        if self._wrong and not self._beyond_noise:
            if self._is_quantized:
                return self._by_quantization_noise()
            if not self._wrong.keys() & self._noise.keys():
                self.wanted = self._worst_calls(len(self._wrong) if self._noise else _FIRST_CALLS)
        return self._differs() if self._wrong else self._without_errors()

    def _add(self, index: int, call: Call, got: Value) -> None:
        form = f" ({FORMS[call.form]})" if call.form else ""
        where, reference = f"call {index + 1}{form}, output '{self.key}'", call.outputs[self.key]
        random = self._rule.random and not call.asserts(self.key)
        fault = form_fault(got, reference, exact=not (random and self._rule.random_shape))
        if fault:
            self._refuse_unfit(where, call, got)
            self._malformed = True
            self._example(call, f"{where}: {fault}")
        elif random:
            self._add_random(got, reference)
        else:
            measured = self._noise.get(index, {}).get(self.key)
            for i, (part, right) in enumerate(zip(parts_of(got), parts_of(reference))):
                noise = parts_of(measured)[i].array if measured else None
                fault = self._add_part(index, call, part, right, noise, isinstance(got, Tensor))
                name = "" if isinstance(got, Tensor) else f"{got.kind} part {i}: "
                if fault:
                    self._example(call, f"{where}: {name}{fault}")
            self._predictions.add(call, got, reference)
            if self._args.detailed and isinstance(got, Tensor) and isinstance(reference, Tensor):
                self._profile.add(index + 1, call, got, reference)

    def _example(self, call: Call, words: str) -> None:
        self._examples += [words] * (len(self._examples) < MOST_EXAMPLES)
        self._result.stated = self._result.stated or self.key in call.stated or None

    def _refuse_unfit(self, where: str, call: Call, got: Value) -> None:
        """Reject an expected shape only if both the signature and the real output contradict it."""
        reference, wanted = call.outputs[self.key], self._rule.shape
        if self.key in call.stated and isinstance(reference, Tensor) and isinstance(got, Tensor):
            shape = list(reference.array.shape)
            if not fits(shape, wanted) and fits(list(got.array.shape), wanted):
                raise UnfitCall(f"{where}: shape {shape} does not fit the signature's {wanted}")

    def _add_random(self, got: Value, reference: Value) -> None:
        if self._rule.sampled and isinstance(got, Tensor) and isinstance(reference, Tensor):
            a, b = (draws.as_numbers(one.array) for one in (got, reference))
            rounding = self._draws_tolerance() * difference.largest(b)
            gap = float(difference.gaps_between(a, b).max(initial=0.0)) - rounding
            self._furthest_draw = max(self._furthest_draw, gap - self._rule.atol)
            self._values += reference.array.size

    def _add_part(
        self, index: int, call: Call, got: Tensor, right: Tensor, noise: Any, dense: bool
    ) -> str | None:
        a, b, asserted = got.array, right.array, call.asserts(self.key)
        self._is_quantized = (self._rule.quantized or self._args.quantized) and dense
        self._is_quantized &= a.dtype.kind in "fiub"
        if noise is not None and noise.shape != b.shape:  # the step's own answers may have any
            noise = np.zeros(b.shape, "float32")
        if got.dtype in SIGNIFICANT_BITS:
            allowed = difference.allowance_of(self._rule, got.dtype, jumps=not asserted)
            self._is_quantized &= allowed.tolerance >= allowed.usual
            self._result.tolerance, self.bits = allowed.tolerance, allowed.bits
            found = difference.float_difference(
                a, b, allowed, None if self._is_quantized else noise
            )
            hopeless = found.drift == np.inf or not allowed.tolerance
            if dense and a.dtype.kind == "f" and a.ndim > 1 and a.shape[-1] > 1:
                self._count_rows(a, b, found.wrong)
        else:
            self._is_quantized &= self._rule.tolerance != 0
            if dense and difference.exact_difference(a, b, self._rule.atol).wrong:
                a = self._without_trades(call, a, b)
            noise = None if asserted or self._is_quantized else noise
            found = difference.exact_difference(a, b, self._rule.atol, noise)
            hopeless = a.dtype.kind not in "iub" or self._rule.tolerance == 0
        self._total, self._values = difference.added(self._total, found), self._values + b.size
        if found.worst is None:
            return None
        self._beyond_noise |= hopeless or (asserted and found.grave and not self._is_quantized)
        drift = found.wrong / b.size if found.drift is None else found.drift
        self._wrong[index] = max(self._wrong.get(index, 0.0), drift)
        place = [int(n) for n in np.unravel_index(found.worst, a.shape)] if a.shape else []
        gave, wanted = (f"{array.reshape(-1)[found.worst]!s:.80}" for array in (a, b))
        if (found.drift or 0.0) > self._worst_drift:
            self._worst_drift = found.drift or 0.0
            self._result.worst = {
                "call": index + 1,
                "index": place,
                "got": gave,
                "expected": wanted,
            }
        shown = found.drift not in (None, np.inf) and not self._is_quantized
        limits = f" (drift {drift:.2g}, tolerance {self._result.tolerance:.2g})" if shown else ""
        return f"got {gave}{f' at {place}' if place else ''}, expected {wanted}{limits}"

    def _count_rows(self, got: Any, reference: Any, wrong: int) -> None:
        rows = reference.size // reference.shape[-1]
        self._rows += rows
        self._rows_agreeing += (
            int((got.argmax(-1) == reference.argmax(-1)).sum()) if wrong else rows
        )

    def _without_trades(self, call: Call, got: Any, reference: Any) -> Any:
        rule = scores_rule = self._rule
        dtype, ranking, scores = "float64", None, call.outputs.get(rule.ranked_by or "")
        if isinstance(scores, Tensor) and scores.dtype in SIGNIFICANT_BITS:
            scores_rule, dtype = self._rules[rule.ranked_by or ""], scores.dtype
            ranking = ties.from_scores(reference, scores.array)
            if ranking is None:
                shapes = f"{list(scores.array.shape)} cannot rank {list(reference.shape)}"
                raise UnfitCall(f"`ranked_by` of '{self.key}': scores of shape {shapes}")
        if self.key in call.candidates and (rule.ranked_by or not call.asserts(self.key)):
            measured = call.candidates[self.key], call.candidate_scores[self.key]
            ranking = ties.Ranking(*(parts_of(value)[0].array for value in measured))
        if ranking is None:
            return got
        tolerance = difference.coarse_tolerance(scores_rule, dtype)
        limits = ties.tie_limits(ranking.scores, tolerance, scores_rule.atol)
        restored, traded, unmeasured = ties.undo_trades(got, reference, ranking, limits)
        self._unmeasured_tie |= bool(unmeasured)
        self._traded += traded
        return restored

    def _counted(self) -> OutputResult:
        found, total = self._result, self._total
        found.values, found.traded = self._values or None, self._traded or None
        found.drift = None if self._malformed or total.drift == np.inf else total.drift
        found.within_noise = total.within_noise or None
        found.seeded = (self._rule.seeded and not self._rule.random) or None
        found.accuracy = self.accuracy
        found.errors, found.moved_most = self._profile.errors, self._profile.moved_most
        return found

    def _worst_calls(self, most: int) -> list[int]:
        return sorted(sorted(self._wrong, key=lambda index: -self._wrong[index])[:most])

    def _differs(self, why: str = "") -> OutputResult:
        found, total, parts = self._result, self._total, []
        found.result, found.differing = Compared.DIFFERS, total.wrong or None
        if total.wrong:
            ways = len({(call.form, call.pixels) for call in self._calls})
            counted = f", over {ways} ways of calling it" * (ways > 1)
            parts.append(f"{self.key}: {total.wrong:,} of {self._values:,} values differ{counted}")
        if total.wrong and self._rows:
            found.rows, found.rows_agreeing = self._rows, self._rows_agreeing
            parts.append(f"the largest agrees in {self._rows_agreeing:,} of {self._rows:,} rows")
        if found.drift is not None and total.wrong:
            found.least_atol = _rounded_up(total.least_atol)
            found.least_tolerance = _rounded_up(total.least_tolerance)
        parts += [why] if why else []
        parts += self._examples[:1]
        if found.least_tolerance and found.least_tolerance < 1:
            parts.append(f"a tolerance of {found.least_tolerance:g} would pass")
        elif found.least_atol:
            parts.append(f"no tolerance below 1 would pass, but an atol of {found.least_atol:g}")
        found.message = "; ".join([*parts, *self._examples[1:]])
        return found

    def _passes(self, result: Compared | None) -> OutputResult:
        self._result.result = result or Compared.MATCHES
        self._result.worst = self._result.stated = None
        return self._result

    def _forms_agree(self) -> bool:
        """Only the first way to call a Keras model has labels, so the others must answer alike."""
        by_form: dict[str, list[int]] = {}
        for index, call in enumerate(self._calls):
            by_form.setdefault(call.form, []).append(index)
        main, *others = by_form.values()

        def near(answers: Answers, pair: tuple[int, int]) -> bool:
            one, other = (answers[index].get(self.key) for index in pair)
            return bool(
                one and other and proof.alike(one, other, replace(self._rule, tolerance=0.01))
            )

        references = [call.outputs for call in self._calls] if others else []
        pairs = (pair for some in others for pair in zip(main, some))
        return all(near(self._answers, pair) or not near(references, pair) for pair in pairs)

    def _by_accuracy(self, limit: float) -> OutputResult:
        assert self._result.accuracy is not None
        self._result.accuracy = found = replace(self._result.accuracy, limit=limit)
        if found.baseline - found.target <= limit * found.rows * (1 + 1e-9):
            return self._passes(None)
        before, after = (f"{right / found.rows:.2%}" for right in (found.baseline, found.target))
        self._result.result = Compared.DIFFERS
        self._result.message = (
            f"{self.key}: the accuracy drops from {before} to {after} on {found.rows:,} rows, "
            f"and a drop of {limit:.2%} is allowed"
        )
        return self._result

    def _by_quantization_noise(self) -> OutputResult:
        known = [index for index, call in enumerate(self._calls) if self.key in call.outputs]
        sample = {known[i] for i in draws.evenly(len(known), _SAMPLED_CALLS)}
        if not self._noise:
            self.wanted, self.bits = sorted({*sample, *self._worst_calls(_WORST_CALLS)}), QUANTIZED
            return self._differs()
        errors = quantized.Errors()
        for index, measured in self._noise.items():
            sides = self._answers[index], self._calls[index].outputs, measured
            got, reference, noise = (parts_of(side[self.key])[0].array for side in sides)
            noise = noise if noise.shape == got.shape else np.zeros(got.shape)
            errors.add(got, reference, noise, index in sample)
        verdict = errors.verdict(against_floats=not self._rule.quantized)
        self._result.noise_ratio = verdict.ratio if verdict.ratio < np.inf else None
        self._result.drift = verdict.drift if self._result.tolerance is not None else None
        if verdict.result is Compared.DIFFERS:
            return self._differs(verdict.words)
        self._result.within_noise = self._total.wrong
        return self._without_errors(noisy=verdict.result is Compared.NOISY)

    def _without_errors(self, noisy: bool = False) -> OutputResult:
        """No value is wrong, which makes a match only if the reference could have shown one."""
        known = [call for call in self._calls if self.key in call.outputs]
        if not known:
            return self._passes(Compared.NO_REFERENCE)
        if self._unmeasured_tie:
            return self._passes(Compared.UNMEASURED_TIE)
        if any(call.asserts(self.key) for call in known):
            return self._passes(Compared.NOISY if noisy else None)
        if self._rule.random:
            return self._by_distribution()
        noisy |= self._total.jumped > _MOST_JUMPED * self._values
        noisy |= self._args.converted and self._traded > _MOST_TRADED * self._values
        return self._passes(
            Compared.NOISY if noisy else proof.why_no_proof(self.key, known, self._rule)
        )

    def _draws_tolerance(self) -> float:
        dtype = self._rule.dtype
        return difference.coarse_tolerance(self._rule, dtype) if dtype in SIGNIFICANT_BITS else 0.0

    def _by_distribution(self) -> OutputResult:
        key, limits = draws.key_of(self.key), (self._draws_tolerance(), self._rule.atol)
        sides = [
            (number, answer.get(key), call.outputs.get(key))
            for number, (call, answer) in enumerate(zip(self._calls, self._answers), 1)
            if self.key in call.drawn
        ]
        found = [
            distributions.Draws(number, got.array, reference.array, *limits)
            for number, got, reference in sides
            if isinstance(got, Tensor) and isinstance(reference, Tensor)
        ]
        if not found or len(found) < len(sides):
            return self._passes(Compared.RANDOM)
        self._result.draws = draws.COUNT * len(found)
        self._result.tolerance = limits[0] if self._rule.dtype in SIGNIFICANT_BITS else None
        fault = distributions.fault(found)
        if fault and self._args.quantized:  # the noise of a random output cannot be measured
            coarse = (quantized.SAFE_DISTANCE, self._rule.atol)
            found = [distributions.Draws(d.number, d.got, d.reference, *coarse) for d in found]
            if not distributions.fault(found):
                return self._passes(Compared.NOISY)
        if fault:
            return self._differs(f"{self.key} is random, and its distribution differs: {fault}")
        shows = not self._rule.fed or distributions.follows_its_inputs(found)
        far_out = self._furthest_draw > _FAR_OUT * distributions.widest(found)
        return self._passes(None if shows and not far_out else Compared.RANDOM)


def _rounded_up(number: float) -> float | None:
    """Two digits that are no smaller. None stands for infinity."""
    if not 1e-300 < number < 1e300:
        return None
    unit = 10.0 ** (math.floor(math.log10(number)) - 1)
    return float(f"{(math.floor(number / unit) + 1) * unit:.3g}")
