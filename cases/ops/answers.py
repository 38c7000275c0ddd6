"""What numpy's expressions in hints.txt may use, besides numpy."""

import colorsys
import math
import statistics

import numpy as np


def right_answer(expression, inputs):
    with np.errstate(all="ignore"):
        return eval(expression, {**_NAMES, **inputs})


def each(function, x):
    """Python raises where IEEE 754 gives infinity."""

    def one(value):
        try:
            return function(value)
        except (OverflowError, ValueError):
            return np.inf

    return np.array([one(value) for value in x])


def normal_quantile(p):
    inner = (p > 0) & (p < 1)
    found = each(statistics.NormalDist().inv_cdf, np.where(inner, p, 0.5))
    return np.where(inner, found, (p - 0.5) * np.inf)


def log_of_one_plus(x):
    """numpy's own loses the real part of a small complex number."""
    if not np.iscomplexobj(x):
        return np.log1p(x)
    return np.where(abs(x) < 1e-4, x - x * x / 2 + x**3 / 3, np.log(1 + x))


def sigmoid(x):
    return np.where(x.real > 0, 1 / (1 + np.exp(-x)), np.exp(x) / (1 + np.exp(x)))


def log_softmax(x):
    shifted = x - x.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def divide_to_zero(x, y):
    if x.dtype != object:
        return np.trunc(x / y)
    return np.sign(x) * np.sign(y) * (abs(x) // abs(y))


def adjoint(x):
    return np.swapaxes(np.conj(x) if np.iscomplexobj(x) else x, -1, -2)


def products(x, y):
    return (x[..., None] * y[:, None]).sum(-2)


def tridiagonal(above, main, below):
    return np.diag(above[:-1], 1) + np.diag(main) + np.diag(below[1:], -1)


def assign(target, place, values):
    copy = target.copy()
    copy[place] = values
    return copy


def scatter(combine, target, indices, values):
    copy = target.copy()
    for index, value in zip(indices, values):
        copy[index] = combine(copy[index], value)
    return copy


def first_seen(x):
    """The distinct values in the order in which they come, and each value's place among them."""
    seen = list(dict.fromkeys(x.tolist()))
    return np.array(seen, x.dtype), np.array([seen.index(value) for value in x.tolist()], int)


def pool(reduce, image):
    """Windows of 2 by 2 on an image of 5 by 5. `reduce` must skip the padding, which is NaN."""

    def windows(x, fill):
        padded = np.pad(x, [(0, 0), (0, 1), (0, 1), (0, 0)], "constant", constant_values=fill)
        return padded.reshape(-1, 3, 2, 3, 2, x.shape[-1])

    spoilt = windows(np.isnan(image), False).any((2, 4))
    return np.where(spoilt, np.nan, reduce(windows(image, np.nan), (2, 4)))


def recolour(image, change):
    pixels = (colorsys.hsv_to_rgb(*change(*colorsys.rgb_to_hsv(*p))) for p in image.reshape(-1, 3))
    return np.reshape(list(pixels), image.shape)


_NAMES = {**vars(np), "math": math, "fft": np.fft, "linalg": np.linalg, **globals()}
