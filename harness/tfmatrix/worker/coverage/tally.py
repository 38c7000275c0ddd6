"""Add up what a signature's calls have reached: the branches taken, and the tensors that moved."""

from __future__ import annotations

import copy
import zlib
from collections import Counter, defaultdict
from typing import Any, Container, Hashable, Iterable, Mapping

import numpy as np

from ..compare import difference
from ..data.calls import Call, Rule
from ..data.tensors import Tensor, Value, parts_of
from ..messages import Tap
from .parts import Chooser, chosen
from .sites import Branch, Sites, Step, Threshold, place_of

#: How far a float tensor has moved. A fault in what hardly moves it would stay in the tolerance.
STILL, MOVED, MOVED_FAR = range(3)
#: An input that we made up may not keep a loop going for longer than this.
MOST_TURNS = 20_000
#: Stands for a change of shape, or of a value that is compared exactly.
_ANY_DRIFT = 1e300
_MOST_CONSTANTS, _MOST_CHOICES = 16, 64


class Seen:
    """What one call showed. It is told of each watched tensor while the model runs."""

    def __init__(self, tally: Tally, call: Call, guarded: bool) -> None:
        self.call, self._tally, self._guarded = call, tally, guarded
        self.outputs: dict[str, Value] = {}
        self.taken: set[Branch] = set()
        #: For the result of a clamp: its shape, and a checksum of its values.
        self.checksums: dict[Tap, tuple[Hashable, int]] = {}
        self.extremes: dict[Tap, tuple[float, float]] = {}
        self.constants: dict[Tap, list[Any]] = {}
        self.last: dict[Tap, Any] = {}
        self.normalized: dict[Tap, Any] = {}
        #: The values of the tensors that choose among parts, and the shapes that they choose from.
        self.choices: dict[Tap, list[Any]] = defaultdict(list)
        self.shapes: dict[Tap | None, tuple[int, ...]] = {None: ()}
        self.turns: Counter[Tap] = Counter()
        #: For each mask, how many places of its first row were true and false, over all turns.
        self._first_rows: dict[Tap, tuple[int, int]] = {}

    @property
    def wide_masks(self) -> dict[Tap, tuple[int, int]]:
        """Those counts, for the masks that have several places in a row."""
        return {tap: counts for tap, counts in self._first_rows.items() if sum(counts) > 1}

    def report(self, tap: Tap, value: Any) -> None:
        tally, value = self._tally, np.asarray(value, object if isinstance(value, bytes) else None)
        self.turns[tap] += 1
        if self._guarded and self.turns[tap] > MOST_TURNS:
            raise RuntimeError("this input keeps a loop going")
        for branch in tally.by_tap.get(tap, ()):
            if branch.choice is not None:
                self.taken.update([branch] if _takes(value, branch) else [])
            elif value.dtype.kind == "f" and np.isnan(value).any():  # NaN passes through any clamp
                self.taken.update([branch] * _numbers_differ(value))
            else:
                now = value.shape, zlib.crc32((value + 0).tobytes())  # minus zero is zero
                shape, checksum = self.checksums.setdefault(tap, now)
                in_a_loop = shape == value.shape and checksum != now[1]
                self.taken.update([branch] * (in_a_loop or (tally.by_rows and _rows_differ(value))))
        if tap in tally.choosing_taps and len(self.choices[tap]) < _MOST_CHOICES:
            self.choices[tap].append(value.copy())
            self.shapes[tap] = value.shape
        if tap in tally.sites.normalized:
            self.normalized[tap] = value.copy()
        if tap in tally.sites.masks and value.ndim and value.size:
            (true, false), more = self._first_rows.get(tap, (0, 0)), int(value[0].sum())
            self._first_rows[tap] = true + more, false + value[0].size - more
        if tap in tally.last_taps:
            self.last[tap] = value.copy()
        if tap in tally.constant_taps and value.size <= _MOST_CONSTANTS:
            self.constants[tap] = value.reshape(-1).tolist()
        if tap in tally.compared_taps and value.size and value.dtype.kind not in "OS":
            self.extremes[tap] = float(value.min()), float(value.max())

    def margin(self, threshold: Threshold) -> float | None:
        """How far a comparison is from flipping: 0 if it went both ways, None if it never ran."""
        left = self.extremes.get(threshold.left)
        right = self.extremes.get(threshold.right) if threshold.right else (0.0, 0.0)
        if left is None or right is None or not np.isfinite([*left, *right]).all():
            return None
        low, high = left[0] - right[1], left[1] - right[0]
        return low if low > 0 else high if high < 0 else 0.0


class Tally:
    """The coverage of some calls.

    Generated calls come in pairs of one size, and are compared pair by pair. With `by_rows`, as for
    the user's data, the rows of one batch are compared too.
    """

    def __init__(self, sites: Sites, rules: Mapping[str, Rule], by_rows: bool = False) -> None:
        self.sites, self._rules, self.by_rows = sites, rules, by_rows
        self.by_tap: dict[Tap | None, list[Branch]] = defaultdict(list)
        for branch in sites.branches:
            self.by_tap[branch.tap].append(branch)
        #: The outputs that are compared, and that something can move.
        self.keys = sorted(k for k in sites.varying if not (rules[k].ignore or rules[k].random))
        self.last_taps = {s.tap: key for key in self.keys for s in sites.last_steps.get(key, ())}
        self.compared_taps = {tap for one in sites.thresholds for tap in one[:2]}
        self.constant_taps = {one.constant for one in sites.thresholds}
        self.choosing_taps = {tap for one in sites.choosers for tap in (one.tap, one.whole)}
        #: The branches that were taken, and for each chooser the parts that have shown.
        self.taken: set[Branch | tuple[Chooser, int]] = set()
        self.part_counts: dict[Chooser, int] = {}
        self.moved: dict[str | Tap, int] = dict.fromkeys([*self.keys, *self.last_taps], STILL)
        #: The drift by which each had moved when it first moved far.
        self._drifts: dict[str | Tap, float] = {}
        #: Whether there were two different inputs to compare.
        self.varied = False
        #: The outputs that hold classes, flags or words, and not measurements.
        self.decisions = set(self.keys)
        self._first: dict[Hashable, Any] = {}
        self._reported: frozenset[Tap] = frozenset()

    def with_call(self, seen: Seen) -> Tally:
        """This tally and one more call. The tally itself stays as it is."""
        new = copy.copy(self)
        new.taken, new.moved = self.taken | seen.taken, dict(self.moved)
        new.decisions = {key for key in self.decisions if _decides(seen.outputs.get(key))}
        new._drifts, new._reported = dict(self._drifts), self._reported.union(seen.turns)
        new._first = first = dict(self._first)
        for tap, (shapes, checksum) in seen.checksums.items():
            if first.setdefault((tap, shapes), checksum) != checksum:
                new.taken.update(branch for branch in self.by_tap[tap] if branch.choice is None)
        new.part_counts = dict(self.part_counts)
        for chooser in (one for one in self.sites.choosers if one.whole in seen.shapes):
            for choice in seen.choices[chooser.tap]:
                count, parts = chosen(chooser, choice, seen.shapes[chooser.whole])
                if count and new.part_counts.setdefault(chooser, count) == count:
                    new.taken.update((chooser, part) for part in parts)
        inputs = [
            part.array
            for key in sorted(seen.call.inputs)
            for part in parts_of(seen.call.inputs[key])
        ]
        if not self.varied:
            earlier = first.setdefault("inputs", inputs)
            new.varied = not all(map(np.array_equal, earlier, inputs)) or (
                self.by_rows and any(map(_rows_differ, inputs))
            )
        values: dict[str | Tap, Value] = {
            k: seen.outputs[k] for k in self.keys if k in seen.outputs
        }
        values.update({tap: Tensor(one.dtype.name, one) for tap, one in seen.last.items()})
        size = None if self.by_rows else tuple(array.shape for array in inputs)
        for key, value in values.items():
            if key in self.sites.tiled and _first_row(value, inputs):
                # A constant for each row, such as an estimator's class names, cannot move.
                new.moved[key], new._drifts[key] = MOVED_FAR, _ANY_DRIFT
            elif self.moved[key] < MOVED_FAR:
                rule = self._rules[key] if isinstance(key, str) else self._rule_of(key)
                others = [first.setdefault((key, size), value)]
                others += _first_row(value, inputs) if self.by_rows else []
                level, new._drifts[key] = max(_move(value, other, rule) for other in others)
                new.moved[key] = max(self.moved[key], level)
        return new

    def _rule_of(self, tap: Tap) -> Rule:
        output = self._rules[self.last_taps[tap]]
        return Rule(output.tolerance, bits=output.bits)

    @property
    def score(self) -> int:
        return len(self.taken) + sum(self.moved[key] for key in self.keys)

    @property
    def unmoved(self) -> list[str]:
        return [key for key in self.keys if key in self.sites.fed and self.moved[key] == STILL]

    def serves_up_to(self, taps: Iterable[Tap]) -> float:
        """The tolerance below which the outputs and these taps would all have moved far."""
        keys: list[str | Tap] = [*(key for key in self.keys if key in self.sites.fed), *taps]
        drifts = (self._drifts[key] if self.moved[key] == MOVED_FAR else 0.0 for key in keys)
        return min(drifts, default=_ANY_DRIFT) / 2

    def last_moving(self, keys: Iterable[str]) -> dict[str, Step]:
        """For each of these outputs that has one, the last tensor before it that moved."""
        steps = ((key, step) for key in keys for step in self.sites.last_steps.get(key, [])[::-1])
        return {key: step for key, step in steps if self.moved[step.tap] != STILL}

    def branches(self, but: Container[tuple[str, str]] = ()) -> dict[Branch, bool]:
        """Each branch, and whether it was taken. A gate counts only while it holds all back."""
        reported = {branch.node for branch in self.sites.branches if branch.tap in self._reported}
        running = {scope for scope, _ in reported & self.sites.selects}
        unused = {node for node in self.sites.selects - reported if node[0] in running}
        found = {
            branch: branch in self.taken
            for branch in self.sites.branches
            if branch.node not in unused or branch.tap is None
            if not branch.is_a_gate or not (branch in self.taken or branch.node in but)
        }
        for chooser, part in self._parts():
            words = f"part {part} of what {place_of(chooser.node)} chooses from"
            found[Branch(chooser.tap, part, 2, chooser.node, words)] = (chooser, part) in self.taken
        return found

    def _parts(self) -> list[tuple[Chooser, int]]:
        return [(one, part) for one, count in self.part_counts.items() for part in range(count)]

    def lacks(self, branches: bool) -> bool:
        """Whether more inputs could help. Without `branches`, only what never moved counts."""
        wanted = (b for b in self.sites.branches if b.tap and (branches or b.is_a_gate))
        still = any(self.moved[key] < MOVED_FAR for key in self.keys if key in self.sites.fed)
        return still or not self.taken.issuperset((*wanted, *self._parts() * branches))


def _takes(value: Any, branch: Branch) -> bool:
    if branch.is_a_gate:  # a factor of NaN hides what it multiplies, as zero does
        return bool(((value != 0) & (value == value)).any())
    if isinstance(branch.choice, bool):
        return bool((value.astype(bool) == branch.choice).any())
    return (int(value) if 0 <= value < branch.among else branch.among - 1) == branch.choice


def _numbers_differ(array: Any) -> bool:
    """Whether two rows differ where neither is NaN."""
    return bool(array.ndim and (np.fmax.reduce(array) > np.fmin.reduce(array)).any())


def _rows_differ(array: Any) -> bool:
    return bool(array.ndim and len(array) > 1 and (array != array[:1]).any())


def _decides(output: Value | None) -> bool:
    """Narrow integers are quantized measurements, and whole floats are decisions in disguise."""
    array = parts_of(output)[0].array if output else np.zeros(0, "int8")
    if array.dtype.kind == "f":
        return bool((array == np.round(array)).all())
    return bool(array.dtype.kind in "bO" or (array.dtype.kind in "iu" and array.itemsize > 2))


def _first_row(value: Value, inputs: list[Any]) -> list[Value]:
    """A batch in which each row is the first, if the output has one row for each of an input's."""
    if not isinstance(value, Tensor) or not value.array.ndim or not value.array.size:
        return []
    if not any(array.shape[:1] == value.array.shape[:1] for array in inputs):
        return []
    return [Tensor(value.dtype, np.broadcast_to(value.array[:1], value.array.shape))]


def _move(one: Value, other: Value, rule: Rule) -> tuple[int, float]:
    """How far a value has moved, as a level and as a drift."""
    found = STILL, 0.0
    for a, b in zip(parts_of(one), parts_of(other)):
        if a.array.shape != b.array.shape:
            return MOVED_FAR, _ANY_DRIFT
        if a.dtype not in difference.SIGNIFICANT_BITS:
            if difference.exact_difference(a.array, b.array, rule.atol).wrong:
                return MOVED_FAR, _ANY_DRIFT
            continue
        finite = np.isfinite(a.array) & np.isfinite(b.array)
        x, y = a.array[finite], b.array[finite]
        tolerance = difference.coarse_tolerance(rule, a.dtype)
        far, drift = max(1e-2, 2 * tolerance), difference.coarse_drift(x, y, rule.atol)
        for level, least in ((MOVED_FAR, far), (MOVED, min(far, 10 * tolerance))):
            if drift > least:
                found = max(found, (level, drift))
    return found
