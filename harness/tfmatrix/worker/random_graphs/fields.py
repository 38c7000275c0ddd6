"""Fill in a template's fields with values that suit the tensor that it works on."""

from __future__ import annotations

import math
from ast import literal_eval
from random import Random
from typing import Any, Callable, Sequence

import numpy as np

from .templates import BOOL, FLOAT, INT

#: Optimisers have rules for these numbers.
_NOTABLE = (0, 1, -1, 2, 0.5, 3, 6, -2)
#: Gives the name of a node of this dtype and shape, which may be a new input.
Find = Callable[[str, Sequence[int]], str]


def numbers(random: Random, dtype: str, shape: Sequence[int], nonzero: bool = False) -> Any:
    """Nested lists of small values that are short to write."""
    if shape:
        return [numbers(random, dtype, shape[1:], nonzero) for _ in range(shape[0])]
    if dtype == BOOL:
        return random.random() < 0.5
    value = random.randint(-6, 6) if dtype == INT else random.randint(-300, 300) / 100
    return numbers(random, dtype, (), nonzero) if nonzero and not value else value


class Fields:
    """Each public method is a field. It may raise if the tensor does not suit it."""

    def __init__(
        self, random: Random, x: str, dtype: str, shape: Sequence[int], find: Find
    ) -> None:
        self._random, self._dtype, self._shape, self._find = random, dtype, list(shape), find
        self._rank, self._filled = len(shape), {"x": x}
        #: The expression that makes the statement's variable, if a field has asked for one.
        self.made = ""

    def __getitem__(self, name: str) -> str:
        if name not in self._filled:
            self._filled[name] = str(getattr(self, name)())
        return self._filled[name]

    def _one(self, *choices: Any) -> Any:
        return self._random.choice(choices)

    def _broadcastable(self) -> list[int]:
        some = [self._one(1, size) for size in self._shape]
        tail = some[self._random.randint(0, self._rank) :]
        larger = [self._one(1, 2), *(self._one(size, 2) if size == 1 else size for size in some)]
        shape: list[int] = self._one([], [], self._shape[-1:], self._shape, some, tail, larger)
        return shape

    def _numbers(self, shape: Sequence[int], nonzero: bool = False) -> Any:
        if self._dtype == BOOL or self._random.random() < (0.85 if shape else 0.5):
            return numbers(self._random, self._dtype, shape, nonzero)
        value = self._one(*_NOTABLE[nonzero:])
        return np.full(shape, math.ceil(value) if self._dtype == INT else float(value)).tolist()

    def _weights(self, *shape: int) -> str:
        """A constant, or sometimes a variable."""
        values = self._numbers(shape)
        if self.made or self._dtype != FLOAT or self._random.random() < 0.8:
            return str(values)
        self.made = f"tf.Variable({values})"
        return "$w"

    # Operands

    def dtype(self) -> str:
        return f"tf.{self._dtype}"

    def y(self) -> str:
        return self._find(self._dtype, self._shape)

    def other(self) -> str:
        if self._random.random() < 0.7:
            return self._weights(*self._broadcastable())
        return self._find(self._dtype, self._one(self._shape, self._broadcastable()))

    def constant(self) -> Any:
        return self._numbers(self._one([], self._shape[-1:]))

    def scalar(self) -> Any:
        return self._numbers([])

    def nonzero(self) -> Any:
        return self._numbers(self._broadcastable(), nonzero=True)

    def floats(self) -> str:
        return self._find(FLOAT, self._shape)

    def mask(self) -> Any:
        shape = self._broadcastable()
        return numbers(self._random, BOOL, shape) if self.flag() else self._find(BOOL, shape)

    def variable(self) -> str:
        self.made = f"tf.Variable({self._numbers(self._shape)})"
        return "$w"

    def limits(self) -> str:
        low, high = self._one((0, 1), (-1, 1), (0, 6), (-2, 3), (1, 2))
        return f"{low}, {high}"

    def exponent(self) -> Any:
        return self._one(0.0, 1.0, 2.0, 3.0, 0.5, -0.5, -1.0, -2.0)

    def base(self) -> Any:
        return self._one(0.5, 2.0)

    def slope(self) -> Any:
        return self._one(0.2, -0.5, 1.5)

    def flag(self) -> bool:
        return self._random.random() < 0.5

    keep = flag

    # Weights

    def matrix(self) -> str:
        batch = self._one([], [], self._shape[:-2][-1:])
        return self._weights(*batch, self._shape[1:][-1], self._random.randint(1, 4))

    def left_matrix(self) -> str:
        return self._weights(self._random.randint(1, 4), self._shape[-2])

    def bias(self) -> str:
        return self._weights(self._shape[1:][-1])

    def filters(self) -> str:
        return self._weights(self._one(1, 2, 3), self._one(1, 2), self._shape[3], self._one(1, 2))

    def stride(self) -> Any:
        return self._one(1, 2)

    def padding(self) -> Any:
        return self._one('"SAME"', '"VALID"')

    def any_padding(self) -> Any:
        sides = [[self._one(0, 1, 2), self._one(0, 1)] for _ in range(2)]
        return self._one(self.padding(), self.padding(), [[0, 0], *sides, [0, 0]])

    def strides(self) -> list[int]:
        return [self._one(1, 1, 2, 3), self._one(1, 2)]

    def equal_strides(self) -> list[int]:
        return [1, *[self.stride()] * 2, 1]

    def dilations(self) -> list[int]:
        return [self._one(1, 2, 2), self._one(1, 2)]

    def window(self) -> list[int]:
        return [self._one(1, 2, 3), self._one(2, 3)]

    def image_size(self) -> list[int]:
        return [self._one(size * 2, self._random.randint(1, 7)) for size in self._shape[1:3]]

    def back_filters(self) -> str:
        self._kernel = [self._one(1, 2, 3), self._one(1, 2), self._one(1, 2)]
        return self._weights(*self._kernel, self._shape[3])

    def before(self) -> list[int]:
        """A shape that the convolution, which is transposed, would turn into this one."""
        same, strides = self["padding"] == '"SAME"', literal_eval(self["strides"])
        sizes = [
            (size - 1) * stride + (1 if same else kernel) + self._random.randrange(stride)
            for size, stride, kernel in zip(self._shape[1:3], strides, self._kernel)
        ]
        return [self._shape[0], *sizes, self._kernel[2]]

    # Axes and shapes

    def axis(self) -> int:
        return self._random.randrange(-self._rank, self._rank)

    def length(self) -> int:
        return self._shape[int(self["axis"])]

    def new_axis(self) -> int:
        return self._random.randint(-self._rank - 1, self._rank)

    def inner_axis(self) -> int:
        return self._random.randrange(self._rank - 1)

    def single_axis(self) -> Any:
        return self._one(*(axis for axis, size in enumerate(self._shape) if size == 1))

    def axes(self) -> list[int]:
        return sorted(self._random.sample(range(self._rank), self._random.randint(1, self._rank)))

    def order(self) -> list[int]:
        order = self._random.sample(range(self._rank), self._random.randint(2, self._rank))
        return [*order, *sorted(set(range(self._rank)) - set(order))]

    def shape(self) -> list[int]:
        """Often the same sizes in another order, or with axes merged, added or dropped."""
        at, old = self._random.randint(0, self._rank), self._shape
        left, factors = int(np.prod(old)), []
        for _ in range(self._random.randint(0, 3)):
            factors.append(self._one(*(n for n in range(1, left + 1) if left % n == 0)))
            left //= factors[-1]
        shape: list[int] = self._one(
            [*factors, left],
            [*factors, -1],
            self._random.sample(old, self._rank),
            [*old[:at], -1],
            [-1, *old[at:]],
            [*old[:at], 1, *old[at:]],
        )
        return shape

    def wider(self) -> list[int]:
        grown = [self._one(1, 2, 3) if size == 1 else size for size in self._shape]
        return [*self._one([], [1], [2], [3]), *grown] or [2]

    def multiples(self) -> list[int]:
        return [self._one(1, 1, 2) for _ in self._shape]

    def paddings(self) -> list[list[int]]:
        inner = self._rank == 4 and self.flag()  # as before a convolution
        return [
            [0, 0] if inner and axis in (0, 3) else [self._one(0, 0, 1), self._one(0, 0, 1)]
            for axis in range(self._rank)
        ]

    def pieces(self) -> str:
        return f"tf.split({self['x']}, 2, {self.axis()})[::{self._one(1, -1)}]"

    def indices(self) -> Any:
        size = self.length()
        some = [self._random.randrange(size) for _ in range(self._random.randint(1, size + 1))]
        return self._one(some[0], some, [some], sorted(set(some)), list(range(size)))

    def places(self) -> list[list[int]]:
        sizes = self._shape[: self._random.randint(1, self._rank)]
        return [[self._random.randrange(size) for size in sizes] for _ in range(self._one(1, 2, 3))]

    def box(self) -> str:
        starts = [self._one(0, self._random.randrange(size)) for size in self._shape]
        left = (size - start for size, start in zip(self._shape, starts))
        return f"{starts}, {[self._one(-1, self._random.randint(1, most)) for most in left]}"

    def slices(self) -> str:
        ways = (":", ":", "1:", ":-1", "::2", "::-1", "0", "-1", ":1", "None", "-1:0:-1")
        parts = [self._one(*ways) for _ in range(self._random.randint(1, self._rank))]
        return ", ".join(self._one(parts, ["...", *parts]))

    # What is decided at run time

    def test(self) -> str:
        return f"{self._find(FLOAT, [])} > 0"

    def going(self) -> Any:
        return self._one("i < 3", "i <= 2", "i < 1", f"i < {self._find(INT, [])}")

    def step(self) -> Any:
        return self._one(1, 1, 2, 4)

    def body(self) -> Any:
        x, constant = self["x"], self["constant"]
        counted = f"v + tf.cast(i, {self.dtype()})"
        return self._one(f"v * {constant}", f"{constant} - v", f"v + {x} * {constant}", counted)

    def chosen_rows(self) -> str:
        return self._find(BOOL, [self._shape[0]])

    def row_count(self) -> str:
        return f"{self._find(INT, [])} % {self._shape[0]} + 1"
