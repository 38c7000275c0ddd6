"""Measure how far rounding alone moves each element of an output, by shaking what goes into it."""

from __future__ import annotations

import json
import os
import traceback
from collections import defaultdict
from dataclasses import replace
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, Optional, Sequence

import numpy as np

from ..data import quantization
from ..data.calls import Answer, Call, Caller, merged, read_answers, write_answers
from ..data.tensors import Composite, Tensor, Value, make, parts_of
from ..messages import QUANTIZED, Shaking
from . import difference
from .difference import SIGNIFICANT_BITS
from .forms import form_fault

#: The answers of no more calls than take this much are held at once.
_MOST_BYTES = 32 << 20
#: Drawing a number for each of a model's weights would take longer than calling it.
_MOST_DRAWS = 1_000_003
#: Changing this share of integer weights by one step is as much noise as rounding them was.
_REROUNDED = 1 / 12
#: Gives a model whose weights have been changed by a function, or else are as they were saved.
Load = Callable[[Optional[Callable[[Any], Any]]], Caller]


def shake_size(bits: int) -> float:
    """The share by which a float is changed: 2**-20 for float32, and one step of a half type."""
    return 2.0 ** -(8 if bits == QUANTIZED else bits - (4 if bits >= 24 else 1))


class Steps(NamedTuple):
    """How a quantized model is shaken, apart from its float weights."""

    #: For each float input that the model quantizes as it comes: the scale, or 0 if each call
    #: finds its own. Any other input may be normalized first, so each column has its own step.
    scales: Mapping[str, float]
    #: By input and by its number of columns, the range of each column over all the calls.
    ranges: Mapping[tuple[str, int], Any]
    #: Its integer weights are rounded anew.
    weights: bool


class Shake:
    """One run's changes to inputs and weights.

    An exact value, such as an id, a count or a half, often lies on a threshold that no rounding
    would take it over. So only every second run shakes those, and counts only its smooth changes.
    """

    def __init__(self, bits: int, run: int, steps: Steps | None = None) -> None:
        self._steps = steps or Steps({}, {}, False)
        # Two runs mirror earlier ones, so that a value beside a threshold is moved towards it.
        self._sign = -1 if run in (4, 6) else 1
        self._bits, self._random = bits, np.random.RandomState(run - 4 * (self._sign < 0))
        self.spares_exact_values = run % 2 == 0

    def call(self, call: Call) -> Call:
        return replace(
            call, inputs={key: self._input(key, one) for key, one in call.inputs.items()}
        )

    def weight(self, array: Any) -> Any:
        if array.dtype.kind in "iu":
            return self._stepped(array, _REROUNDED) if self._steps.weights else array
        return self._scaled(array, array.dtype.name, True)

    def _input(self, key: str, value: Value) -> Value:
        if isinstance(value, Composite):
            return Composite(value.kind, [self._tensor(part) for part in value.parts])
        return self._tensor(value, key)

    def _tensor(self, value: Tensor, key: str = "") -> Tensor:
        array = value.array
        if self._bits == QUANTIZED and value.dtype in quantization.DTYPES:
            return Tensor(value.dtype, self._stepped(array, 2 / 3))
        if value.dtype not in SIGNIFICANT_BITS or not array.size:
            return value
        if self._bits != QUANTIZED or array.dtype.kind == "c":
            return make(value.dtype, self._scaled(array, value.dtype, self.spares_exact_values))
        finite, moves = array[np.isfinite(array)], self._uniform(array.shape)
        step: Any = (
            (float(np.ptp(finite)) or difference.largest(finite)) / 255 if finite.size else 0.0
        )
        scale, columns = self._steps.scales.get(key), self._steps.ranges.get((key, _width(array)))
        if scale is None and columns is not None:
            step = np.minimum(step, columns / 255)
        if scale:
            step = scale
        elif (finite == np.round(finite)).all():  # they may be ids, which a cast must give back
            step, moves = np.minimum(step, 0.99), np.abs(moves)
        return make(value.dtype, array + step * moves)

    def _scaled(self, array: Any, dtype: str, spare: bool) -> Any:
        size = max(shake_size(self._bits), 2.0**-23 if SIGNIFICANT_BITS[dtype] == 24 else 0.0)
        changed, flat = np.empty(array.size, array.dtype), array.reshape(-1)
        moves = size * self._uniform((min(array.size, _MOST_DRAWS),))
        with np.errstate(all="ignore"):
            for start in range(0, array.size, _MOST_DRAWS):
                some = flat[start : start + _MOST_DRAWS]
                shaken = some + some * moves[: len(some)].astype(some.real.dtype)
                kept = ~np.isfinite(shaken) | (spare and _is_exact(some, dtype))
                changed[start : start + len(some)] = np.where(kept, some, shaken)
        return changed.reshape(array.shape)

    def _stepped(self, array: Any, share: float) -> Any:
        moves, limits = self._uniform(array.shape), np.iinfo(array.dtype)
        steps = np.sign(moves).astype("int32") * (np.abs(moves) < share)
        # A symmetric int8 weight never takes the lowest value, and kernels rely on that.
        least = np.minimum(array, limits.min + (limits.min < 0))
        return np.asarray(np.clip(array + steps, least, limits.max)).astype(array.dtype)

    def _uniform(self, shape: Sequence[int]) -> Any:
        return self._sign * self._random.uniform(-1, 1, shape)


def _is_exact(values: Any, dtype: str) -> Any:
    """Whole numbers, and those that use at most half of their type's digits."""
    digits = np.ldexp(np.frexp(values.real)[0], SIGNIFICANT_BITS[dtype] // 2)
    return ((digits == np.rint(digits)) | (values.real == np.rint(values.real))) & (
        values.imag == 0
    )


def _width(array: Any) -> int:
    return int(array.shape[-1]) if array.ndim > 1 else 1


def _ranges(calls: Iterable[Call]) -> dict[tuple[str, int], Any]:
    """A column that never changes goes by its magnitude."""
    ends: dict[tuple[str, int], Any] = {}
    for key, value in (item for call in calls for item in call.inputs.items()):
        if isinstance(value, Tensor) and value.array.dtype.kind == "f" and value.array.size:
            place = key, _width(value.array)
            rows = np.where(np.isfinite(value.array), value.array, 0).reshape(-1, place[1])
            seen = np.stack([rows.min(0), rows.max(0), *ends.get(place, ())]).astype("float64")
            ends[place] = seen.min(0), seen.max(0)
    return {k: np.where(high > low, high - low, np.abs(low)) for k, (low, high) in ends.items()}


def _has_steps(call: Call) -> bool:
    dtypes = {parts_of(value)[0].dtype for value in call.inputs.values()}
    return not dtypes.isdisjoint((*SIGNIFICANT_BITS, *quantization.DTYPES))


def always_moves(call: Call) -> bool:
    """Whether every input will be shaken in every run, so that the weights need not be."""
    parts = [parts_of(value)[0] for value in call.inputs.values()]
    return bool(parts) and all(
        one.dtype in SIGNIFICANT_BITS and not _is_exact(one.array, one.dtype).all() for one in parts
    )


def measure(
    folder: str,
    calls: Sequence[Call],
    wanted: Shaking,
    load: Load,
    replay: bool,
    scales: Mapping[str, float] | None = None,
) -> None:
    """Write the noise to a folder. With `replay`, a call follows all those that come before it."""
    for bits in sorted(set(wanted.bits.values())):
        keys: dict[int, list[str]] = defaultdict(list)
        for key in (key for key in wanted.calls if wanted.bits[key] == bits):
            for index in wanted.calls[key]:
                keys[index].append(key)
        waiting = sorted(keys)
        ranges = _ranges(calls[index] for index in waiting) if bits == QUANTIZED else {}
        steps = Steps(scales or {}, ranges, wanted.weights or not _has_steps(calls[0]))
        while waiting:
            group, size = {}, 0
            for index, answer in _answers(calls, waiting, load(None), replay):
                group[index] = {k: _Changes(answer[k], bits) for k in keys[index] if k in answer}
                size += sum(one.size for one in group[index].values())
                if size > _MOST_BYTES:
                    break
            for run in range(wanted.runs):
                shake = Shake(bits, run, steps if bits == QUANTIZED else None)
                caller = _shaken(load(shake.weight), shake)
                for index, answer in _answers(calls, sorted(group), caller, replay):
                    for key in group[index].keys() & answer.keys():
                        group[index][key].add(answer[key], shake.spares_exact_values)
            _write(os.path.join(folder, f"{bits}-{waiting[0]}"), group)
            waiting = waiting[len(group) :]


def _shaken(caller: Caller, shake: Shake) -> Caller:
    def call(call: Call) -> Answer:
        try:
            return caller(shake.call(call))
        except Exception:  # the model may assert what shaking has made untrue
            traceback.print_exc(limit=0)
            return {}

    return call


def _answers(
    calls: Sequence[Call], indices: Sequence[int], caller: Caller, replay: bool
) -> Iterator[tuple[int, Answer]]:
    wanted = set(indices)
    for index in range(indices[-1] + 1) if replay else indices:
        answer = [caller(one) for one in (*calls[index].before, calls[index])][-1]
        if index in wanted:
            yield index, answer


class _Changes:
    """How one output of one call has changed over the runs."""

    def __init__(self, plain: Value, bits: int) -> None:
        self._plain, self._bits, self._runs = plain, bits, 0
        self._parts = [np.zeros(part.array.shape) for part in parts_of(plain)]
        self.size = sum(part.nbytes for part in self._parts)

    def add(self, value: Value, with_jumps: bool) -> None:
        if form_fault(value, self._plain):
            return
        self._runs += 1
        for total, got, plain in zip(self._parts, parts_of(value), parts_of(self._plain)):
            if plain.array.dtype.kind not in "fciub":
                continue
            gaps = difference.gaps_between(got.array, plain.array)
            gaps = np.where(np.isfinite(gaps), gaps, 0.0)
            if self._bits == QUANTIZED:
                np.add(total, np.square(gaps), out=total)
            elif with_jumps:
                np.maximum(total, gaps, out=total)
            elif plain.dtype in SIGNIFICANT_BITS:
                sizes, top = difference.magnitudes(plain.array), difference.largest(plain.array)
                smooth = gaps < difference.jump_sizes(sizes, top, self._bits)
                np.maximum(total, np.where(smooth, gaps, 0.0), out=total)

    def noise(self) -> Value:
        """The largest change of each element, or for a quantized output the root mean square."""
        parts = []
        for total, plain in zip(self._parts, parts_of(self._plain)):
            found = np.sqrt(total / max(self._runs, 1)) if self._bits == QUANTIZED else total
            if QUANTIZED < self._bits < min(24, SIGNIFICANT_BITS.get(plain.dtype, 0)):
                # The last op in a half type rounds its result, even where shaking does not move it.
                sizes = np.where(np.isfinite(plain.array), difference.magnitudes(plain.array), 0.0)
                found = np.maximum(found, sizes * shake_size(self._bits) / 3)
            parts.append(Tensor("float64", np.asarray(found)))
        return parts[0] if isinstance(self._plain, Tensor) else Composite("composite", parts)


def _write(folder: str, group: Mapping[int, Mapping[str, _Changes]]) -> None:
    write_answers(
        folder, ({key: one.noise() for key, one in own.items()} for own in group.values())
    )
    with open(os.path.join(folder, "indices.json"), "w") as file:
        json.dump(list(group), file)


def read(folders: Sequence[str]) -> dict[int, Mapping[str, Value]]:
    """What `measure` has written to these folders, by the index of the call."""
    found: dict[int, Mapping[str, Value]] = {}
    for group in (os.path.join(top, name) for top in folders for name in sorted(os.listdir(top))):
        with open(os.path.join(group, "indices.json")) as file:
            for index, answer in zip(json.load(file), read_answers(group)):
                found[index] = merged(answer, found.get(index, {}))
    return found
