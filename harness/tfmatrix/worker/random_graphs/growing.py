"""Grow a random graph, keeping only statements whose answer no rounding could change.

Each statement is computed several times: exactly, and with every earlier value disturbed by a few
times what float32 rounds away. That leaves out the usual false alarms: a value next to a jump of
floor or a cast, a near tie, a sum that cancels, and anything near overflow.
"""

from __future__ import annotations

import contextlib
from random import Random
from typing import Any, Sequence

import numpy as np

from .fields import Fields, numbers
from .messages import MOST_DRIFT, Node
from .reference import TF, gradient
from .templates import BOOL, FLOAT, IMAGE_TEMPLATES, INT, TEMPLATES

FEWEST_OPS, MOST_OPS = 5, 10
MOST_VALUES, MOST_RANK = 150, 5
#: The largest magnitude in a float tensor lies between these. Integers have only the upper limit.
SMALLEST, LARGEST = 1e-2, 1e4
#: Values are disturbed by this share of themselves.
_DISTURBANCE = 1e-6
#: The disturbed runs come in pairs, which move each value in opposite directions.
_PAIRS = 2
_DTYPES = {"f": FLOAT, "i": INT, "b": BOOL}
#: One graph in so many starts from an image, and has more convolutions, pools and gradients.
_IMAGE_EVERY = 4


def grow(seed: int, number: int) -> list[Node]:
    graph = _Graph(Random(f"{seed}/{number}"), number % _IMAGE_EVERY == 0)
    wanted = graph.random.randint(FEWEST_OPS, MOST_OPS)
    with np.errstate(all="ignore"):
        while sum(bool(node.op) for node in graph.nodes) < wanted:
            graph.try_statement()
    return graph.nodes


class _Graph:
    """The nodes so far, and their values in the exact run and in each disturbed one."""

    def __init__(self, random: Random, image: bool = False) -> None:
        self.random, self._noise = random, np.random.RandomState(random.getrandbits(32))
        self.nodes: list[Node] = []
        self._runs: list[dict[str, Any]] = [
            {"tf": TF, "gradient": gradient} for _ in range(1 + 2 * _PAIRS)
        ]
        self._templates = [*TEMPLATES, *(IMAGE_TEMPLATES if image else ())]
        if image:
            sizes = (1, 1, 2), (3, 4, 5), (2, 3, 4), (1, 2, 3)
            self._input(FLOAT, [random.choice(choices) for choices in sizes])
            return
        shape = [
            random.choice((1, 2, 2, 3, 4)) for _ in range(random.choice((1, 2, 2, 3, 3, 4, 4)))
        ]
        self._input(FLOAT if random.random() < 0.85 else INT, shape)

    def try_statement(self) -> None:
        """Add a statement, most often on the last value, since rewrites match chains of ops."""
        count = len(self.nodes)
        at = count - 1 if self.random.random() < 0.85 else self.random.randrange(count)
        x = self.nodes[at]
        suited = [one for one in self._templates if x.dtype in one.dtypes]
        for template in self.random.choices(suited, [one.weight for one in suited], k=4):
            fields = Fields(self.random, f"${at}", x.dtype, x.shape, self._find)
            with contextlib.suppress(ValueError, IndexError):  # the shape does not suit the op
                code = self.random.choice(template.forms).format_map(fields)
                values = [_evaluate(code, fields.made, run) for run in self._runs]
                if _beyond_doubt(values[0], values[1:]):
                    self._add(values, op=template.op, code=code, variable=fields.made)
                    return
            del self.nodes[count:]  # the inputs that were made for it

    def _find(self, dtype: str, shape: Sequence[int]) -> str:
        alike = [n for n, one in enumerate(self.nodes) if (one.dtype, one.shape) == (dtype, shape)]
        if alike and self.random.random() < 0.6:
            return f"${self.random.choice(alike)}"
        return self._input(dtype, shape)

    def _input(self, dtype: str, shape: Sequence[int]) -> str:
        self._add([np.array(numbers(self.random, dtype, shape))] * len(self._runs))
        return f"${len(self.nodes) - 1}"

    def _add(self, values: list[Any], **statement: str) -> None:
        exact, name = values[0], f"v{len(self.nodes)}"
        dtype = _DTYPES[exact.dtype.kind]
        if dtype == FLOAT:
            size = _DISTURBANCE * (abs(exact) + abs(exact).max() / 10)
            moves = [size * self._noise.uniform(-1, 1, exact.shape) for _ in range(_PAIRS)]
            values = [v + move for v, move in zip(values, [0, *moves, *(-m for m in moves)])]
        for run, value in zip(self._runs, values):
            run[name] = np.asarray(value)
        self.nodes.append(Node(dtype, list(exact.shape), _written(exact), **statement))


def _evaluate(code: str, variable: str, run: dict[str, Any]) -> Any:
    if variable:
        run["vw"] = eval(variable, run)
    return np.asarray(eval(code.replace("$", "v"), run))


def _beyond_doubt(exact: Any, disturbed: list[Any]) -> bool:
    if not 0 < exact.size <= MOST_VALUES or exact.ndim > MOST_RANK:
        return False
    if exact.dtype.kind != "f":
        return abs(exact).max() <= LARGEST and all(np.array_equal(exact, d) for d in disturbed)
    top = abs(exact).max()
    return SMALLEST <= top <= LARGEST and all(
        d.shape == exact.shape and abs(d - exact).max() <= MOST_DRIFT * top for d in disturbed
    )


def _written(array: Any) -> Any:
    """Floats keep eight digits, which is about what float32 holds."""
    if array.dtype.kind == "f":
        array = np.reshape([float(f"{value:.8g}") for value in array.flat], array.shape)
    return array.tolist()
