"""Judge each output of a step against its reference, and keep what was found as data."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..data.calls import FORMS, Call, Rule
from ..data.tensors import Tensor, Value, parts_of
from ..job import UnfitCall
from ..messages import Compared, OutputResult
from . import difference, ties
from .difference import SIGNIFICANT_BITS

#: A message gives an example from this many calls of an output.
MOST_EXAMPLES = 3


def compare(
    calls: list[Call], answers: list[dict[str, Value]], rules: dict[str, Rule]
) -> dict[str, OutputResult]:
    """Judge each output. `rules` names those that the model should give."""
    found = {key: _Output(key, calls, rules).judge(answers) for key in sorted(rules)}
    for number, answer in enumerate(answers, 1):
        for key in sorted(set(answer) - set(found)):
            message = f"call {number}: outputs {sorted(answer)}, not {sorted(rules)}"
            found[key] = OutputResult(Compared.DIFFERS, message=message)
    return found


class _Output:
    """Adds up what differs in one output over all the calls."""

    def __init__(self, key: str, calls: list[Call], rules: dict[str, Rule]) -> None:
        self.key, self.calls, self.rules, self.rule = key, calls, rules, rules[key]
        self.references = [call.outputs[key] for call in calls if key in call.outputs]
        self.counts = dict.fromkeys(("values", "differing", "traded", "rows", "rows_agreeing"), 0)
        self.examples: list[str] = []
        self.drift: float | None = None
        self.tolerance: float | None = None
        self.worst: tuple[float, dict[str, Any]] | None = None
        self.malformed = self.stated_differs = self.unmeasured_tie = False
        self._tops: dict[int, Any] = {}

    def judge(self, answers: list[dict[str, Value]]) -> OutputResult:
        if self.rule.ignore:
            return OutputResult(Compared.IGNORED)
        for number, (call, answer) in enumerate(zip(self.calls, answers), 1):
            before = len(self.examples)
            if self.key not in answer:
                self.malformed = True
                self.examples.append(f"call {number}: output '{self.key}' is missing")
            elif self.key in call.outputs:
                self._add(number, call, answer[self.key])
            self.stated_differs |= len(self.examples) > before and self.key in call.stated
        counts = self.counts
        found = OutputResult(
            Compared.DIFFERS if self.examples else self._why_no_proof() or Compared.MATCHES,
            values=counts["values"] or None,
            differing=counts["differing"] or None,
            traded=counts["traded"] or None,
            drift=None if self.malformed or self.drift == np.inf else self.drift,
            tolerance=self.tolerance,
            worst=self.worst[1] if self.worst else None,
            seeded=(self.rule.seeded and not self.rule.random) or None,
            stated=self.stated_differs or None,
            message=self._message() or None,
        )
        if self.examples and counts["rows"]:
            found.rows, found.rows_agreeing = counts["rows"], counts["rows_agreeing"]
        return found

    def _asserted(self, call: Call) -> bool:
        """Whether a case says what the answer must be, which is then taken at its word."""
        return self.key in call.stated and not call.recorded

    def _add(self, number: int, call: Call, got: Value) -> None:
        form = f" ({FORMS[call.form]})" if call.form else ""
        where, reference = f"call {number}{form}, output '{self.key}'", call.outputs[self.key]
        random = self.rule.random and not self._asserted(call)
        fault = _form_fault(got, reference, exact=not (random and self.rule.random_shape))
        if fault:
            self._refuse_unfit(where, call, got)
            self.malformed = True
            self.examples.append(f"{where}: {fault}")
        elif not random:
            for i, (part, right) in enumerate(zip(parts_of(got), parts_of(reference))):
                fault = self._add_part(number, call, i, part, right)
                name = "" if isinstance(got, Tensor) else f"{got.kind} part {i}: "
                if fault:
                    self.examples.append(f"{where}: {name}{fault}")

    def _refuse_unfit(self, where: str, call: Call, got: Value) -> None:
        """Reject an expected shape only if both the signature and the real output contradict it."""
        reference, wanted = call.outputs[self.key], self.rule.shape
        if self.key in call.stated and isinstance(reference, Tensor) and isinstance(got, Tensor):
            shape = list(reference.array.shape)
            if not fits(shape, wanted) and fits(list(got.array.shape), wanted):
                raise UnfitCall(f"{where}: shape {shape} does not fit the signature's {wanted}")

    def _add_part(self, number: int, call: Call, i: int, got: Tensor, right: Tensor) -> str | None:
        a, b, limits = got.array, right.array, ""
        if got.dtype in SIGNIFICANT_BITS:
            if i not in self._tops:
                arrays = (parts_of(value)[i].array for value in self.references)
                self._tops[i] = difference.band_tops(arrays)
            self.tolerance = tolerance_of(self.rule, got.dtype)
            found = difference.float_difference(a, b, self._tops[i], self.tolerance, self.rule.atol)
            self.drift = max(self.drift or 0.0, found.drift or 0.0)
            if found.drift != np.inf:
                limits = f" (drift {found.drift:.2g}, tolerance {self.tolerance:.2g})"
            dense = isinstance(call.outputs[self.key], Tensor)
            if dense and a.dtype.kind == "f" and a.ndim > 1 and a.shape[-1] > 1:
                self._count_rows(a, b, found.wrong)
        else:
            found = difference.exact_difference(a, b, self.rule.atol)
            if found.wrong and isinstance(call.outputs[self.key], Tensor):
                a = self._without_trades(call, a, b)
                found = difference.exact_difference(a, b, self.rule.atol)
        self.counts["values"] += b.size
        self.counts["differing"] += found.wrong
        if found.worst is None:
            return None
        index = [int(n) for n in np.unravel_index(found.worst, a.shape)] if a.shape else []
        gave, wanted = (f"{array.reshape(-1)[found.worst]!s:.80}" for array in (a, b))
        if self.worst is None or (found.drift or 0.0) > self.worst[0]:
            worst = {"call": number, "index": index, "got": gave, "expected": wanted}
            self.worst = found.drift or 0.0, worst
        return f"got {gave}{f' at {index}' if index else ''}, expected {wanted}{limits}"

    def _count_rows(self, got: Any, reference: Any, wrong: int) -> None:
        rows = reference.size // reference.shape[-1]
        self.counts["rows"] += rows
        agreeing = int((got.argmax(-1) == reference.argmax(-1)).sum()) if wrong else rows
        self.counts["rows_agreeing"] += agreeing

    def _without_trades(self, call: Call, got: Any, reference: Any) -> Any:
        scores_rule, dtype, ranking = self.rule, "float64", None
        scores = call.outputs.get(self.rule.ranked_by or "")
        if isinstance(scores, Tensor) and scores.dtype in SIGNIFICANT_BITS:
            scores_rule, dtype = self.rules[self.rule.ranked_by or ""], scores.dtype
            ranking = ties.from_scores(reference, scores.array)
            if ranking is None:
                shapes = f"{list(scores.array.shape)} cannot rank {list(reference.shape)}"
                raise UnfitCall(f"`ranked_by` of '{self.key}': scores of shape {shapes}")
        if self.key in call.candidates and (self.rule.ranked_by or not self._asserted(call)):
            measured = call.candidates[self.key], call.candidate_scores[self.key]
            ranking = ties.Ranking(*(parts_of(value)[0].array for value in measured))
        if ranking is None:
            return got
        limits = ties.tie_limits(ranking.scores, tolerance_of(scores_rule, dtype), scores_rule.atol)
        restored, traded, unmeasured = ties.undo_trades(got, reference, ranking, limits)
        self.unmeasured_tie |= bool(unmeasured)
        self.counts["traded"] += traded
        return restored

    def _message(self) -> str:
        counts, parts = self.counts, []
        if counts["differing"]:
            parts.append(
                f"{self.key}: {counts['differing']:,} of {counts['values']:,} values differ"
            )
        if counts["differing"] and counts["rows"]:
            parts.append(
                f"the largest agrees in {counts['rows_agreeing']:,} of {counts['rows']:,} rows"
            )
        return "; ".join([*parts, *self.examples[:MOST_EXAMPLES]])

    def _why_no_proof(self) -> Compared | None:
        """Why agreeing with this reference says nothing about the model, if it does not."""
        if not self.references:
            return Compared.NO_REFERENCE
        if self.unmeasured_tie:
            return Compared.UNMEASURED_TIE
        if any(map(self._asserted, self.calls)):
            return None
        if self.rule.random:
            return Compared.RANDOM
        if self.rule.moves:
            return None
        values = [_values_of(reference) for reference in self.references]
        if not any(value.array.size for value in values):
            return Compared.EMPTY
        if values[0].dtype in SIGNIFICANT_BITS and all(
            np.isnan(piece).all() for value in values for piece in difference.pieces(value.array)
        ):
            return Compared.ALL_NAN
        return Compared.CONSTANT if self.rule.moves is False or self._ignores_its_inputs() else None

    def _ignores_its_inputs(self) -> bool:
        """Whether different inputs, as calls or as the rows of a batch, all got one answer."""
        calls = [call for call in self.calls if self.key in call.outputs]
        first, batched = calls[0], (self.rule.shape or [0])[0] is None
        if batched and all(_rows(call, self.key) for call in calls):
            answers = [parts_of(call.outputs[self.key])[0] for call in calls]
            row = Tensor(answers[0].dtype, answers[0].array[0])
            if all(self._repeats(answer, row) for answer in answers) and any(
                not _equal(value.array[1:], value.array[:-1])
                for call in calls
                for value in _rows(call, self.key)
            ):
                return True
        return all(
            self._alike(call.outputs[self.key], first.outputs[self.key]) for call in calls[1:]
        ) and any(
            not _equal(one.array, other.array)
            for call in calls[1:]
            for key, value in call.inputs.items()
            for one, other in zip(parts_of(value), parts_of(first.inputs[key]))
        )

    def _repeats(self, batch: Tensor, row: Tensor) -> bool:
        if batch.array.shape[1:] != np.shape(row.array):
            return False
        step = max(1, difference.PIECE // max(np.size(row.array), 1))
        some = (batch.array[start : start + step] for start in range(0, len(batch.array), step))
        one = np.array(row.array, batch.array.dtype)
        return all(
            self._alike(
                Tensor(row.dtype, rows), Tensor(row.dtype, np.broadcast_to(one, rows.shape))
            )
            for rows in some
        )

    def _alike(self, one: Value, other: Value) -> bool:
        if _form_fault(one, other, exact=True):
            return False
        for a, b in zip(parts_of(one), parts_of(other)):
            if a.dtype in SIGNIFICANT_BITS:
                tops, tolerance = difference.band_tops([b.array]), tolerance_of(self.rule, a.dtype)
                found = difference.float_difference(
                    a.array, b.array, tops, tolerance, self.rule.atol
                )
            else:
                found = difference.exact_difference(a.array, b.array, self.rule.atol)
            if found.wrong:
                return False
        return True


def tolerance_of(rule: Rule, dtype: str) -> float:
    if rule.tolerance is not None:
        return rule.tolerance
    return difference.default_tolerance(min(rule.bits, SIGNIFICANT_BITS[dtype]))


def fits(shape: list[int], wanted: list[int | None] | None) -> bool:
    return wanted is None or (
        len(shape) == len(wanted) and all(w in (None, size) for size, w in zip(shape, wanted))
    )


def _form_fault(got: Value, reference: Value, exact: bool) -> str | None:
    """What differs in kind, dtype or shape. Unless `exact`, the sizes may differ."""
    if _kind(got) != _kind(reference):
        return f"{_kind(got)}, expected {_kind(reference)}"
    for i, (a, b) in enumerate(zip(parts_of(got), parts_of(reference))):
        name = "" if isinstance(got, Tensor) else f"{got.kind} part {i}: "
        if a.dtype != b.dtype:
            return f"{name}dtype {a.dtype}, expected {b.dtype}"
        if a.array.ndim != b.array.ndim or (exact and a.array.shape != b.array.shape):
            return f"{name}shape {list(a.array.shape)}, expected {list(b.array.shape)}"
    return None


def _kind(value: Value) -> str:
    return "dense" if isinstance(value, Tensor) else f"{value.kind} in {len(value.parts)} parts"


def _values_of(value: Value) -> Tensor:
    """The part that holds a composite's values, and not their places."""
    return value if isinstance(value, Tensor) else value.parts[value.kind == "sparse"]


def _rows(call: Call, key: str) -> list[Tensor]:
    """The inputs that have one row for each row of an output."""
    output = call.outputs[key]
    if not isinstance(output, Tensor) or not output.array.ndim or not len(output.array):
        return []
    dense = (value for value in call.inputs.values() if isinstance(value, Tensor))
    return [value for value in dense if value.array.shape[:1] == output.array.shape[:1]]


def _equal(one: Any, other: Any) -> bool:
    return bool(one.shape == other.shape) and not difference.exact_difference(one, other).wrong
