"""Draw the inputs of an op row. Floats are held as float64, and integers as Python's own."""

from typing import NamedTuple

import numpy as np


class Domain(NamedTuple):
    """The open interval in which an op is defined for an input."""

    low: float = -np.inf
    high: float = np.inf
    #: Whether it also gets very large and very small values.
    extreme: bool = True
    whole: bool = False
    #: A dtype that it has in every row.
    dtype: str = ""


DOMAINS = {
    **dict.fromkeys("xyz", Domain()),
    "d": Domain(),  # a divisor, which is never 0
    "a": Domain(),  # sorted along the last axis
    "b": Domain(extreme=False),  # with no two values alike
    "m": Domain(),  # a matrix with a heavy diagonal
    "w": Domain(),  # a positive definite matrix
    **dict.fromkeys("pq", Domain(0)),
    "l": Domain(-1),
    "g": Domain(1),
    "u": Domain(0, 1),
    "s": Domain(-1, 1),
    "o": Domain(extreme=False),
    **dict.fromkeys("nv", Domain(0, extreme=False)),
    "e": Domain(-4, 4, extreme=False),  # an exponent, which is not negative for integers
    "k": Domain(-1, 8, extreme=False, whole=True),
    "i": Domain(-1, 3, extreme=False, dtype="int32"),
    "t": Domain(dtype="bool"),
    **dict.fromkeys("fh", Domain(0.5, extreme=False, dtype="float32")),
}
_POWERS = (-300, -160, -36, -30, -20, -10, -6, -4, -2, 0.5, 1, 1.5, 1.9, 2.4, 2.8, 4, 7, 10, 20, 30)


def kind(dtype):
    return "f" if dtype == "bfloat16" else np.dtype(dtype).kind.replace("u", "i")


def limits(dtype):
    """A float type's step above 1, its smallest normal value and its largest."""
    info = np.finfo("float32" if dtype == "bfloat16" else dtype)
    return 2.0**-7 if dtype == "bfloat16" else float(info.eps), float(info.tiny), float(info.max)


def rounded(values, dtype):
    """The nearest values that a dtype holds, still in the wide type."""
    values = np.asarray(values)
    if dtype == "bfloat16":
        bits = values.astype("float32").view("uint32").astype("int64")
        near = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16).astype("uint32")
        return np.asarray(near).view("float32").astype("float64")
    wide = {"f": "float64", "c": "complex128", "i": object, "b": bool}[kind(dtype)]
    return values.astype(dtype).astype(wide)


def ordinary(random, letter, shape, dtype):
    domain = DOMAINS[letter]
    if kind(dtype) == "b":
        return np.asarray(random.uniform(size=shape) < 0.5)
    if kind(dtype) == "i" or domain.whole:
        signed = not dtype.startswith("u") and letter != "e"
        low, high = max(domain.low + 1, -9 if signed else 0), min(domain.high, 10)
        values = np.asarray(random.randint(int(low), int(high), shape))
    else:
        low, high = max(domain.low, -3), min(domain.high, 3)
        margin = (high - low) / 50
        values = np.asarray(random.uniform(low + margin, high - margin, shape))
    if kind(dtype) == "c":
        values = values + 1j * random.uniform(-1, 1, shape)
    return rounded(_formed(random, letter, values), dtype)


def _formed(random, letter, values):
    if letter == "d":
        return np.where(values == 0, 1, values)
    if letter == "a":
        return np.sort(values)
    if letter == "b":
        return random.permutation(values.size).reshape(values.shape) / 8 - 3
    if letter == "w":
        values = (values + np.conj(np.swapaxes(values, -1, -2))) / 2
    return values + 10 * np.eye(values.shape[-1]) if letter in "mw" else values


def sizes(dtype):
    """The magnitudes of extreme inputs to an element-wise op."""
    if kind(dtype) == "i":
        most = np.iinfo(dtype).max
        return [most, most // 2 + 1, int(most**0.5)]
    _, tiny, most = limits(dtype)
    ladder = [10.0**power for power in (*_POWERS, 160, 300)]
    return [size for size in (*ladder, most / 2) if tiny * 1.5 < size <= most / 2]


def extreme(random, letter, count, dtype, size):
    """Values of about this size. In a narrow domain, they lie that near to its ends."""
    domain = DOMAINS[letter]
    if kind(dtype) == "i":
        signs = (1,) if dtype.startswith("u") or domain.low > -np.inf else (1, -1)
        steps = random.randint(0, 3, count).tolist()
        values = [signs[n % len(signs)] * (size - step) for n, step in enumerate(steps)]
        return np.array(values, object)[random.permutation(count)]
    values = size * random.uniform(1, 1.3, count) * random.choice([-1, 1], count)
    if kind(dtype) == "c":
        return rounded(values * np.exp(1j * random.uniform(0.1, 1.4, count)), dtype)
    if domain.high < np.inf:
        values = np.where(values > domain.low, values, domain.high + values)
    elif domain.low > -np.inf:
        values = np.where(values > domain.low, values, domain.low - values)
    return rounded(values, dtype)


def landmarks(dtype):
    """Whole numbers and ties, at which many ops change their formula."""
    if kind(dtype) == "i":
        ends = np.iinfo(dtype)
        return np.array([v for v in (ends.min, -1, 0, 1, 2, ends.max) if v >= ends.min], object)
    values = np.array([-2.5, -1, -0.5, 0, 0.5, 1, 1.5, 2.5, 6])
    return rounded(values * 1j if kind(dtype) == "c" else values, dtype)


def inside(letter, values, dtype):
    """Which values the op is defined for. Complex values must keep off the branch cuts."""
    domain = DOMAINS[letter]
    if kind(dtype) == "b":
        return np.ones(values.shape, bool)
    if kind(dtype) == "c":
        return (values != 0) & ((values.real != 0) | (abs(values.imag) < 1) | (letter in "pd"))
    fits = (values > domain.low) & (values < domain.high) & ((values != 0) | (letter != "d"))
    return fits.astype(bool)


def holds(values, dtype):
    """Which values a dtype can hold. Smaller ones than the normal may be flushed to zero."""
    if kind(dtype) == "b":
        return np.ones(values.shape, bool)
    if kind(dtype) == "i":
        ends = np.iinfo(dtype)
        return np.asarray((values >= ends.min) & (values <= ends.max), bool)
    _, tiny, most = limits(dtype)
    size = np.abs(values.astype("complex128"))
    # One part of a complex number may be flushed alone, which must stay within the tolerance.
    least = tiny * (1e5 if kind(dtype) == "c" else 4)
    return (size <= most * 0.99) & ((size >= least) | (size == 0))


def nudged(random, values, dtype):
    """The values, each moved up or down by one step of its dtype."""
    if kind(dtype) not in "fc":
        return values
    return np.asarray(values * (1 + limits(dtype)[0] * random.choice([-1, 1], values.shape)))
