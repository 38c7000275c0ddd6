"""Vary the ranges, the sizes and single values of a generated call, as a case would write it."""

from __future__ import annotations

import base64
import functools
import io
import itertools
import random
from typing import Any, Callable, Dict, Iterator, Mapping, Sequence

import numpy as np

from ..data.tensors import held_as
from ..messages import TensorSpec

#: A call's inputs, each as YAML spells it.
Inputs = Dict[str, Any]
#: Makes a serialized `tf.Example` from a function that gives a value of any dtype.
Example = Callable[[Callable[[str], Any]], bytes]
#: The ranges that are tried, the gentlest first.
RANGES = (
    *((0, 1), (0, 255), (1, 2), (-1, 0), (-8, 8), (-0.01, 0.01), (0, 16), (-100, 100), (-255, 0)),
    *((128, 255), (-1e3, 1e3), (0, 1e4), (-1e4, 0), (-1e6, 1e6)),
)
#: Where an integer may be a size or a count, a larger one could take all the memory.
_LARGEST_SIZE = 1024
_WIDE = {"int32": [(-1000, 0), (2**28, 2**30)]}
_WIDE["int64"] = [*_WIDE["int32"], (2**40, 2**41)]


class Variations:
    """Makes calls like a generated one. `examples` has the inputs that are `tf.Example`s."""

    def __init__(
        self,
        pair: Sequence[Inputs],
        specs: Mapping[str, TensorSpec],
        examples: Mapping[str, Example],
        sized_by_values: bool,
        known_ids: Sequence[Sequence[int]] = (),
    ) -> None:
        self._known_ids = known_ids
        self.pair, self._specs, self._examples = pair, specs, examples
        #: The call that others are made from.
        self.base = pair[0]
        self._chance = random.Random(0)
        self._largest = _LARGEST_SIZE if sized_by_values else 2**30
        self._pools = {
            key: [value for inputs in pair for value in inputs[key]["values"]]
            for key, written in self.base.items()
            if "values" in written
        }
        drawn = {key: _kind(one) for key, one in self.base.items() if "generate" in one}
        self.floats = [key for key, kind in drawn.items() if kind == "f"] + sorted(examples)
        #: Ids that must stay within a table are not among these.
        self.integers = [
            key
            for key, kind in drawn.items()
            if kind in "iu" and ("high" not in self.base[key] or self.base[key]["dtype"][-1] == "8")
        ]
        self.words = [k for k in self._pools if _kind(self.base[k]) == "O" and k not in examples]

    def again(self, inputs: Inputs) -> Inputs:
        """Other values of the same kind. Values that were chosen one by one stay."""
        return {key: self._drawn(key, written) for key, written in inputs.items()}

    def with_wide_integers(self) -> Iterator[Inputs]:
        """Each integer input in turn negative, too large for float32, and too large for int32."""
        for key, written in self.base.items() if self._largest > _LARGEST_SIZE else ():
            for low, high in _WIDE.get(written.get("dtype"), ()) if "generate" in written else ():
                drawn = {"generate": "uniform", "low": low, "high": high}
                yield self.again({**self.base, key: {**written, **drawn}})

    def with_known_ids(self) -> Iterator[Inputs]:
        """A call for each table of integers, which takes nearly any other number as unknown."""
        for ids in self._known_ids if self.integers else ():
            inputs = self.again(self.base)
            for key in self.integers:
                recipe = {k: inputs[key][k] for k in ("shape", "dtype", "unchecked")}
                if max(map(abs, ids)) <= np.iinfo(held_as(recipe["dtype"])).max:
                    inputs[key] = self._drawn(key, {**recipe, "values": list(ids)})
            yield inputs

    def in_range(self, low: float, high: float, keys: Sequence[str], inputs: Inputs) -> Inputs:
        varied = self.again(inputs)
        for key in keys:
            if key in self._examples:
                varied[key] = self._parsed(
                    key, inputs[key], lambda: self._chance.uniform(low, high)
                )
            elif "shape" in inputs[key]:
                recipe = {k: inputs[key][k] for k in ("shape", "dtype", "unchecked")}
                varied[key] = self._drawn(
                    key, {**recipe, **_bounds(low, high, recipe["dtype"], self._largest)}
                )
        return varied

    def sized(self, inputs: Inputs, first: int | None, other: int | None = None) -> Inputs:
        """The same, with these sizes wherever the signature leaves one open."""
        resized = dict(inputs)
        for key, written in inputs.items():
            stated = self._specs[key].shape if key in self._specs else None
            shape = list(written.get("shape", ()))
            for axis in range(len(shape)):
                if stated is None or len(stated) != len(shape) or stated[axis] is None:
                    shape[axis] = (other if axis else first) or shape[axis]
            if shape:
                resized[key] = {**written, "shape": shape}
        return self.again(resized)

    def with_words(self, constants: Sequence[bytes]) -> Iterator[Inputs]:
        """Calls with the strings that the graph compares with, with sentences, and with numbers."""
        for word in constants:
            for key in self.words:
                yield self._with(self.again(self.base), [key], lambda _, word=word: word)
            for key in self._examples:
                made = self._parsed(key, self.base[key], self._chance.random, word)
                yield {**self.again(self.base), key: made}
        if self.words:
            yield from (self.sentences(lengths) for lengths in ((11, 7, 1), (3, 5, 2)))
            for make in (lambda _: b"%d" % self._chance.randrange(100), lambda _: b""):
                yield self._with(self.again(self.base), self.words, make)

    def sentences(self, lengths: Sequence[int] = (11, 2, 6)) -> Inputs:
        """A mask shows that it moves only in two calls whose longest sentences are equally long."""
        sentence = functools.partial(self._sentence, itertools.cycle(lengths))
        return self._with(self.again(self.base), self.words, sentence)

    def _with(self, inputs: Inputs, keys: Sequence[str], make: Callable[..., bytes]) -> Inputs:
        return {**inputs, **{k: _strings(inputs[k], lambda k=k: make(k)) for k in keys}}

    def _sentence(self, lengths: Iterator[int], key: str) -> bytes:
        words = self._chance.choices(self._pools[key], k=next(lengths))
        return b" ".join(base64.b64decode(word["base64"]) for word in words)

    def _parsed(
        self, key: str, written: Any, number: Callable[[], float], word: bytes | None = None
    ) -> Any:
        def draw(dtype: str) -> Any:
            if dtype == "string":
                return word or self._chance.choice((b"the", b"quick", b"fox"))
            return number() if dtype == "float32" else int(min(abs(number()), self._largest))

        return _strings(written, lambda: self._examples[key](draw))

    def _drawn(self, key: str, written: Any) -> Any:
        if "generate" in written:
            return {**written, "seed": self._chance.randrange(2**32)}
        if "limit" in written:  # ids that come as floats
            ids = range(written["limit"])
            return {
                **written,
                "values": self._chance.choices(ids, k=int(np.prod(written["shape"]))),
            }
        if written.get("values"):
            own = written["values"]
            pool = self._pools.get(key, [])
            pool = pool if all(one in pool for one in own[:3]) else own
            count = int(np.prod(written["shape"]))
            return {**written, "values": self._chance.choices(pool, k=count)}
        return written


def around(constants: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Ranges above, below, across and between the numbers that a graph compares with."""
    ordered = sorted(set(constants))
    yield from zip(ordered, ordered[1:])
    for constant in ordered:
        width = max(abs(constant), 1)
        yield constant - width, constant + width
        yield constant, constant + width
        yield constant - width, constant


def shapes_of(inputs: Inputs) -> list[Any]:
    return [written.get("shape") for written in inputs.values()]


def with_arrays(inputs: Inputs, arrays: Mapping[str, Any]) -> Inputs:
    """A call in which some inputs have exactly these values."""
    exact = dict(inputs)
    for key in arrays:
        array, dtype, content = arrays[key], inputs[key]["dtype"], io.BytesIO()
        if _kind(inputs[key]) in "iu":
            limits = np.iinfo(held_as(dtype))
            array = np.clip(np.round(array), max(limits.min, -(2**16)), min(limits.max, 2**16))
        with np.errstate(all="ignore"):
            np.save(content, np.asarray(array).astype(held_as(dtype)))
        encoded = base64.b64encode(content.getvalue()).decode()
        exact[key] = {"npy": encoded, "dtype": dtype, "unchecked": True}
    return exact


def with_first_row(inputs: Inputs, key: str, word: bytes) -> Inputs:
    """A call in which the first row of an input of strings has only this word."""
    width, values = int(np.prod(inputs[key]["shape"][1:])), inputs[key]["values"]
    row = [{"base64": base64.b64encode(word).decode()} for _ in values[:width]]
    return {**inputs, key: {**inputs[key], "values": [*row, *values[width:]]}}


def padded(array: Any, value: float) -> Iterator[Any]:
    """Copies with a value where data has its padding and its gaps: at the end, anywhere, or all."""
    places = [np.random.RandomState(0).rand(*array.shape) < 0.3, np.ones(array.shape, bool)]
    if array.ndim > 1:
        ends = np.zeros(array.shape, bool)
        for row, length in zip(ends, itertools.cycle((2, 3, 4))):
            row[max(1, len(row) * length // 5) :] = True
        places.insert(0, ends)
    return (np.where(place, value, array) for place in places)


def _bounds(low: float, high: float, dtype: str, largest: int) -> dict[str, Any]:
    if held_as(dtype).kind == "f":
        return {"generate": "uniform", "low": float(low), "high": float(high)}
    limits = np.iinfo(held_as(dtype))
    least, most = max(limits.min, -largest), min(limits.max, largest)
    first, last = (int(min(max(end, least), most)) for end in (np.ceil(low), high))
    return {"generate": "uniform", "low": first, "high": max(first, last) + 1}


def _strings(written: Any, make: Callable[..., bytes]) -> Any:
    values = [{"base64": base64.b64encode(make()).decode()} for _ in written["values"]]
    return {**written, "values": values}


def _kind(written: Any) -> str:
    try:
        return str(held_as(written["dtype"]).kind)
    except TypeError:
        return "?"
