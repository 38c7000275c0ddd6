"""Judge each output of a step against its reference, and keep what was found as data."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, Sequence

from ..data import draws
from ..data.calls import Call, Rule
from ..messages import QUANTIZED, Compared, Comparing, OutputResult, Shaking
from .output import Answers, Noise, Output

#: So many runs usually find enough noise to excuse the errors of a healthy model.
_BRIEF_RUNS = 3
_PLAIN = Comparing(None)


class Comparison:
    """The result for each output that `rules` names, and the noise that could change it."""

    def __init__(
        self,
        calls: Sequence[Call],
        answers: Answers,
        rules: Mapping[str, Rule],
        args: Comparing = _PLAIN,
        noise: Noise | None = None,
    ) -> None:
        judged = [Output(key, calls, answers, rules, args, noise or {}) for key in sorted(rules)]
        # Another output may go with the labels too, as an amount does, and is no classifier.
        best = max((one.accuracy.baseline for one in judged if one.accuracy), default=0)
        for one in judged:
            one.accuracy = one.accuracy if one.accuracy and one.accuracy.baseline == best else None
        self.outputs = {one.key: one.judge() for one in judged}
        for number, answer in enumerate(answers, 1):
            keys = sorted(key for key in answer if not draws.is_key(key))
            for key in (key for key in keys if key not in self.outputs):
                message = f"call {number}: outputs {keys}, not {sorted(rules)}"
                self.outputs[key] = OutputResult(Compared.DIFFERS, message=message)
        open_ = [one for one in judged if one.wanted]
        wrong = (key for key, one in self.outputs.items() if one.result is Compared.DIFFERS)
        self.wanted = None
        if open_:
            self.wanted = Shaking(
                {one.key: one.wanted for one in open_},
                {one.key: one.bits for one in open_},
                weights=args.quantized,
                grave=not {one.key for one in open_ if not one.is_grave}.issuperset(wrong),
            )
        # A quantized output's noise is a mean, which fewer runs may overestimate.
        if self.wanted and not (
            noise or self.wanted.grave or QUANTIZED in self.wanted.bits.values()
        ):
            every = {one.key: one.wrong_calls for one in open_}
            self.wanted = replace(
                self.wanted, brief=replace(self.wanted, calls=every, runs=_BRIEF_RUNS)
            )
