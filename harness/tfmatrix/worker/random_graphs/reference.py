"""The part of TensorFlow's API that the templates use, written with numpy, in 64 bits."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Callable

import numpy as np


class Variable:
    """Stands in for tf.Variable."""

    def __init__(self, value: Any) -> None:
        self._value = np.array(value)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self._value

    def read_value(self) -> Any:
        return self._value

    def assign(self, value: Any) -> Variable:
        self._value = value
        return self

    def assign_add(self, value: Any) -> Variable:
        return self.assign(self._value + value)


def _need(condition: Any) -> None:
    """Refuse what numpy would take, and TensorFlow would not."""
    if not condition:
        raise ValueError


def _reduce(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes, keep: function(x, tuple(np.atleast_1d(axes)), keepdims=keep)


def _log_softmax(x: Any, axis: int) -> Any:
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _cumsum(x: Any, axis: int, exclusive: bool, reverse: bool) -> Any:
    sums = np.flip(np.flip(x, axis).cumsum(axis), axis) if reverse else x.cumsum(axis)
    return sums - x if exclusive else sums


def _matmul(a: Any, b: Any, _: bool = False, transpose_b: bool = False) -> Any:
    _need(np.ndim(a) > 1)
    return np.matmul(a, np.swapaxes(b, -1, -2) if transpose_b else b)


def _both(value: Any) -> list[int]:
    """For the height and the width, from any of the ways in which TensorFlow takes them."""
    sizes = np.atleast_1d(value).tolist()
    return list(sizes * 2 if len(sizes) == 1 else sizes[1:3] if len(sizes) == 4 else sizes)


def _windows(x: Any, size: Any, stride: Any, padding: Any, fill: float, rate: Any = 1) -> Any:
    """An array whose axes are the row and column in a window, and then the output's own."""
    _need(x.ndim == 4)
    (down, across), rates = _both(stride), _both(rate)
    spans = [(k - 1) * step + 1 for k, step in zip(size, rates)]
    if padding == "SAME":
        sides = zip(x.shape[1:3], (down, across), spans)
        extra = [max((n - 1) // step * step + k - n, 0) for n, step, k in sides]
        padding = [(0, 0), *((n // 2, n - n // 2) for n in extra), (0, 0)]
    if padding != "VALID":
        x = _pad(x, padding, constant_values=fill)
    high, wide = (n - k + 1 for n, k in zip(x.shape[1:3], spans))
    _need(high > 0 and wide > 0)
    rows = [x[:, row : row + high : down] for row in range(0, spans[0], rates[0])]
    columns = range(0, spans[1], rates[1])
    return np.array([[r[:, :, c : c + wide : across] for c in columns] for r in rows])


def _conv2d(x: Any, filters: Any, stride: Any, padding: Any, _: str = "", rate: Any = 1) -> Any:
    windows = _windows(x, np.shape(filters)[:2], stride, padding, 0, rate)
    return np.einsum("rcnhwi,rcio->nhwo", windows, np.asarray(filters))


def _depthwise_conv2d(
    x: Any, filters: Any, stride: Any, padding: str, _: str = "", rate: Any = 1
) -> Any:
    windows = _windows(x, np.shape(filters)[:2], stride, padding, 0, rate)
    found = np.einsum("rcnhwi,rcim->nhwim", windows, np.asarray(filters))
    return found.reshape(*found.shape[:3], -1)


def _conv2d_transpose(x: Any, filters: Any, shape: list[int], stride: Any, padding: str) -> Any:
    """Each value is spread over the places that a convolution would have read it from."""
    count = int(np.prod(shape))
    places = np.arange(count).reshape(shape)
    windows = _windows(places, np.shape(filters)[:2], stride, padding, count)
    shares = np.einsum("nhwo,rcio->rcnhwi", x, np.asarray(filters))
    return np.bincount(windows.ravel(), shares.ravel(), count + 1)[:count].reshape(shape)


def _pool(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, size, *how: function(_windows(x, _both(size), how[0], how[1], np.nan), (0, 1))


def _resize(x: Any, size: list[int]) -> Any:
    """Bilinear, with half-pixel centres."""
    _need(x.ndim == 4)
    for axis, new in enumerate(size, 1):
        old = x.shape[axis]
        at = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        weights = np.maximum(1 - abs(at[:, None] - np.arange(old)), 0)
        x = np.moveaxis(np.tensordot(weights, x, (1, axis)), 0, axis)
    return x


def gradient(function: Callable[[Any], Any], x: Any) -> Any:
    """That of the sum of the sines of a function's values, by central differences.

    The step is far smaller than the disturbances of `growing.py`, which so find any kink.
    """
    cosines, step = np.cos(function(x)), 1e-9 * max(abs(x).max(), 1)
    _need(cosines.size)
    moves = np.eye(x.size).reshape(-1, *x.shape) * step
    slopes = [np.sum((function(x + move) - function(x - move)) * cosines) for move in moves]
    return np.reshape(slopes, x.shape) / (2 * step)


def _pad(x: Any, paddings: Any, mode: Any = "CONSTANT", **fill: Any) -> Any:
    _need(x.ndim and (mode != "REFLECT" or all(max(p) < n for p, n in zip(paddings, x.shape))))
    return np.pad(x, paddings, mode.lower(), **fill)


def _slice(x: Any, starts: list[int], sizes: list[int]) -> Any:
    _need(x.ndim)
    return x[tuple(slice(at, None if n < 0 else at + n) for at, n in zip(starts, sizes))]


def _tile(x: Any, multiples: list[int]) -> Any:
    _need(x.ndim)
    return np.tile(x, multiples)


def _top_k(x: Any, k: int) -> tuple[Any]:
    _need(x.shape[-1] >= k)
    return (-np.sort(-x)[..., :k],)


def _space_to_depth(x: Any, block: int) -> Any:
    n, high, wide, depth = x.shape
    blocks = x.reshape(n, high // block, block, wide // block, block, depth).swapaxes(2, 3)
    return blocks.reshape(n, high // block, wide // block, -1)


def _depth_to_space(x: Any, block: int) -> Any:
    n, high, wide, _ = x.shape
    blocks = x.reshape(n, high, wide, block, block, -1).swapaxes(2, 3)
    return blocks.reshape(n, high * block, wide * block, -1)


def _while_loop(going: Callable[..., Any], body: Callable[..., Any], values: Any) -> Any:
    while going(*values):
        values = body(*values)
    return values


_NAMED_ALIKE = """add subtract multiply maximum minimum less less_equal greater greater_equal equal
    not_equal negative abs square exp tanh sin cos floor ceil round sign reciprocal sqrt log where
    logical_not logical_and logical_or transpose reshape expand_dims squeeze broadcast_to stack
    split shape"""

TF = SimpleNamespace(
    **{name: getattr(np, name) for name in _NAMED_ALIKE.split()},
    **{f"reduce_{n}": _reduce(getattr(np, n)) for n in "sum max min mean prod any all".split()},
    float32=np.float64,
    int32=np.int64,
    Variable=Variable,
    cast=lambda x, dtype: np.asarray(x).astype(dtype),
    squared_difference=lambda x, y: np.subtract(x, y) ** 2,
    realdiv=np.divide,
    floordiv=np.floor_divide,
    floormod=np.mod,
    pow=np.power,
    clip_by_value=np.clip,
    add_n=sum,
    rsqrt=lambda x: x**-0.5,
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
    silu=lambda x: x / (1 + np.exp(-x)),
    relu=lambda x: np.maximum(x, 0),
    relu6=lambda x: np.clip(x, 0, 6),
    leaky_relu=lambda x, slope: np.where(x > 0, x, x * slope),
    elu=lambda x: np.where(x > 0, x, np.expm1(x)),
    softplus=lambda x: np.logaddexp(x, 0),
    softmax=lambda x, axis: np.exp(_log_softmax(x, axis)),
    log_softmax=_log_softmax,
    l2_normalize=lambda x, axis: x / np.sqrt(np.maximum((x * x).sum(axis, keepdims=True), 1e-12)),
    argmax=lambda x, axis, _: x.argmax(axis),
    argmin=lambda x, axis, _: x.argmin(axis),
    cumsum=_cumsum,
    top_k=_top_k,
    matmul=_matmul,
    bias_add=np.add,
    conv2d=_conv2d,
    conv2d_transpose=_conv2d_transpose,
    batch_normalization=lambda x, mean, variance, offset, scale, epsilon: (
        (x - mean) * np.divide(scale, np.sqrt(variance + epsilon)) + offset
    ),
    resize=_resize,
    depthwise_conv2d=_depthwise_conv2d,
    max_pool2d=_pool(np.nanmax),
    avg_pool2d=_pool(np.nanmean),
    tile=_tile,
    reverse=np.flip,
    pad=_pad,
    concat=np.concatenate,
    unstack=lambda x, _, axis: list(np.moveaxis(x, axis, 0)),
    gather=np.take,
    gather_nd=lambda x, places: x[tuple(np.transpose(places))],
    slice=_slice,
    space_to_depth=_space_to_depth,
    depth_to_space=_depth_to_space,
    boolean_mask=lambda x, mask: x[mask],
    cond=lambda test, then, otherwise: then() if test else otherwise(),
    while_loop=_while_loop,
)
TF.nn = TF.math = TF.image = TF
