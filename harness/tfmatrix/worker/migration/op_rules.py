"""How each TensorFlow op that a model of Keras 2 holds as a layer is written with `keras.ops`.

A rule has the parameters of TensorFlow's function, so an argument that it lacks is refused. What
`tf.shape` gives is worked out here: it is an array, with None for each size that is open.

To add a rule, add a line to `RULES`, and a use of it to `tools/migrations/inside/ops.py`.
"""

from __future__ import annotations

import functools
import re
from typing import Any, Callable

import keras
import numpy as np
from keras import ops

from .values import Blocked, is_symbolic

Op = Callable[..., Any]
_OPEN_SIZE = "it computes with a size that is known only at run time, which Keras 3 cannot save"


def _whole(value: Any) -> Any:
    """An axis or some sizes, as plain integers."""
    if isinstance(value, (list, tuple, np.ndarray)) and np.ndim(value):
        return [_whole(item) for item in value]
    if is_symbolic(value):
        raise Blocked(_OPEN_SIZE)
    value = np.asarray(value).item()
    return None if value is None else int(value)


def _known(sizes: Any) -> Any:
    if None in keras.tree.flatten(_whole(sizes)):
        raise Blocked(_OPEN_SIZE)
    return _whole(sizes)


def _alike(*values: Any) -> list[Any]:
    """TensorFlow gives a constant the type of the tensor beside it, where Keras would promote."""
    dtype = next((one.dtype for one in values if is_symbolic(one)), None)

    def constant(value: Any) -> Any:
        if value is None or (np.asarray(value).dtype == object and _known(value) is None):
            raise Blocked(_OPEN_SIZE)
        array = np.asarray(_known(value) if np.asarray(value).dtype == object else value)
        array = array.astype("float32" if dtype == "bfloat16" else dtype or array.dtype)
        return array if array.ndim else array.item()

    return [one if is_symbolic(one) else constant(one) for one in values]


def _unary(op: Op) -> Op:
    return lambda x=None, features=None, input=None: op(
        next(one for one in (x, features, input) if one is not None)
    )


def _binary(op: Op) -> Op:
    return lambda x, y: op(*_alike(x, y))


def _reduction(op: Op) -> Op:
    def rule(input_tensor: Any, axis: Any = None, keepdims: Any = False) -> Any:
        return op(*_alike(input_tensor), axis=_whole(axis), keepdims=bool(keepdims))

    return rule


def _on_axes(op: Op) -> Op:
    return lambda logits, axis=None: op(logits, axis=-1 if axis is None else _whole(axis))


def _index_of(op: Op) -> Op:
    def rule(input: Any, axis: Any = None, output_type: str = "int64") -> Any:
        return ops.cast(op(input, axis=_whole(axis) or 0), output_type)

    return rule


def _joined(op: Op, plain: Op) -> Op:
    def rule(values: Any, axis: Any = 0) -> Any:
        if any(map(is_symbolic, values)):
            return op(_alike(*values), axis=_whole(axis))
        return plain([np.asarray(one, object) for one in values], _whole(axis))

    return rule


def _shape(input: Any, name: Any = None, out_type: Any = None) -> Any:
    return np.array(input.shape, object)


def _getitem(tensor: Any, slice_spec: Any, var: None = None) -> Any:
    def part(item: Any) -> Any:
        if isinstance(item, dict):
            item = slice(item["start"], item["stop"], item["step"])
        if isinstance(item, slice):
            ends = item.start, item.stop, item.step
            return slice(*(None if end is None else _known(end) for end in ends))
        return item if item is None or item is Ellipsis else _known(item)

    key = tuple(map(part, slice_spec if isinstance(slice_spec, (list, tuple)) else [slice_spec]))
    # An open size stays in an array, so that no slice takes it for an end that was left out.
    return tensor[key] if is_symbolic(tensor) else np.asarray(tensor[key], tensor.dtype)


def _reshape(tensor: Any, shape: Any) -> Any:
    sizes = _whole(shape)
    if None in sizes and -1 in sizes and sizes[0] is None and None not in tensor.shape[1:]:
        sizes[sizes.index(-1)] = int(np.prod(tensor.shape[1:]) // -np.prod(sizes[1:]))
    sizes = [-1 if size is None else size for size in sizes]
    if sizes.count(-1) > 1:
        raise Blocked(_OPEN_SIZE)
    return ops.reshape(tensor, tuple(sizes))


def _split(value: Any, num_or_size_splits: Any, axis: Any = 0, num: Any = None) -> Any:
    parts, axis = _known(num_or_size_splits), _whole(axis)
    if isinstance(parts, list):
        rest = value.shape[axis] - sum(parts) - 1 if -1 in parts else 0
        parts = np.cumsum([rest if size < 0 else size for size in parts])[:-1].tolist()
    return ops.split(value, parts, axis)


def _unstack(value: Any, num: Any = None, axis: Any = 0) -> Any:
    if is_symbolic(value):
        return ops.unstack(value, num, _whole(axis))
    return [np.asarray(size, object) for size in value]


def _matmul(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    sides = zip(_alike(a, b), (transpose_a, transpose_b))
    return ops.matmul(*(ops.swapaxes(one, -1, -2) if turn else one for one, turn in sides))


def _l2_normalize(x: Any, axis: Any = None, epsilon: float = 1e-12) -> Any:
    squares = ops.sum(ops.square(x), axis=_whole(axis), keepdims=True)
    return x * ops.rsqrt(ops.maximum(squares, epsilon))


def _norm(tensor: Any, ord: Any = "euclidean", axis: Any = None, keepdims: Any = None) -> Any:
    if ord not in ("euclidean", 1, 2) or (ord != "euclidean" and not np.isscalar(axis)):
        raise Blocked(f"no rule has its ord={ord!r}")
    sizes = ops.abs(tensor) if ord == 1 else ops.square(tensor)
    total = ops.sum(sizes, axis=_whole(axis), keepdims=bool(keepdims))
    return total if ord == 1 else ops.sqrt(total)


def _pad(tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0) -> Any:
    value = constant_values if mode.lower() == "constant" else None
    return ops.pad(tensor, _known(paddings), mode.lower(), value)


def _clip(t: Any, clip_value_min: Any, clip_value_max: Any) -> Any:
    t, low, high = _alike(t, clip_value_min, clip_value_max)
    return ops.maximum(ops.minimum(t, high), low)


def _resize(images: Any, size: Any, method: str = "bilinear", antialias: bool = False) -> Any:
    return ops.image.resize(images, tuple(_known(size)), method, antialias)


def _one_hot(indices: Any, depth: Any, axis: Any = None, dtype: str = "float32") -> Any:
    return ops.one_hot(indices, _known(depth), -1 if axis is None else axis, dtype)


def _cast(x: Any, dtype: str) -> Any:
    return ops.cast(x, dtype) if is_symbolic(x) else np.asarray(_alike(x)[0], dtype)


def _same_name(names: str, make: Callable[[Op], Op]) -> dict[str, Op]:
    """`ours:theirs` pairs names that differ."""
    pairs = (name.split(":") for name in names.split())
    return {pair[0]: make(functools.partial(_call, pair[-1])) for pair in pairs}


def _call(name: str, *args: Any, **options: Any) -> Any:
    return getattr(ops, name)(*args, **options)


#: By the last part of the name of TensorFlow's function.
RULES: dict[str, Op] = {
    **_same_name(
        """abs acos:arccos asin:arcsin atan:arctan ceil cos cosh erf exp expm1 floor log log1p
        log_sigmoid logical_not negative reciprocal relu relu6 round rsqrt selu elu sigmoid sign
        silu sin sinh softplus softsign sqrt square stop_gradient tan tanh""",
        _unary,
    ),
    **_same_name(
        """add divide_no_nan eq:equal equal
        floor_div:floor_divide floormod:mod greater greater_equal less less_equal logical_and
        logical_or maximum minimum multiply ne:not_equal not_equal pow:power subtract
        truediv:divide""",
        _binary,
    ),
    **_same_name(
        """reduce_all:all reduce_any:any reduce_logsumexp:logsumexp reduce_max:max reduce_mean:mean
        reduce_min:min reduce_prod:prod reduce_std:std reduce_sum:sum reduce_variance:var""",
        _reduction,
    ),
    **_same_name("softmax log_softmax", _on_axes),
    **_same_name("argmax argmin", _index_of),
    "add_n": lambda inputs: functools.reduce(ops.add, _alike(*inputs)),
    "atan2": lambda y, x: ops.arctan2(*_alike(y, x)),
    "bias_add": lambda value, bias: ops.add(*_alike(value, bias)),
    "cast": _cast,
    "clip_by_value": _clip,
    "concat": _joined(ops.concatenate, np.concatenate),
    "convert_to_tensor": lambda value, dtype=None: _cast(value, dtype) if dtype else value,
    "cumsum": lambda x, axis=0: ops.cumsum(x, axis=_whole(axis)),
    "einsum": lambda equation, *inputs: ops.einsum(equation, *_alike(*inputs)),
    "expand_dims": lambda input, axis: ops.expand_dims(input, _whole(axis)),
    "gather": lambda params, indices, axis=None: ops.take(
        params, indices if is_symbolic(indices) else np.asarray(indices), _whole(axis) or 0
    ),
    "gelu": lambda features, approximate=False: ops.gelu(features, approximate),
    "getitem": _getitem,
    "identity": _unary(ops.copy),
    "l2_normalize": _l2_normalize,
    "leaky_relu": lambda features, alpha=0.2: ops.leaky_relu(features, alpha),
    "matmul": _matmul,
    "norm": _norm,
    "one_hot": _one_hot,
    "ones_like": lambda input, dtype=None: ops.ones_like(input, dtype),
    "pad": _pad,
    "repeat": lambda input, repeats, axis=None: ops.repeat(input, _known(repeats), _whole(axis)),
    "reshape": _reshape,
    "resize": _resize,
    "reverse": lambda tensor, axis: functools.reduce(ops.flip, _whole(axis), tensor),
    "shape": _shape,
    "split": _split,
    "squared_difference": lambda x, y: ops.square(ops.subtract(*_alike(x, y))),
    "squeeze": lambda input, axis=None: ops.squeeze(input, _whole(axis)),
    "stack": _joined(ops.stack, np.stack),
    "tensordot": lambda a, b, axes: ops.tensordot(*_alike(a, b), _whole(axes)),
    "tile": lambda input, multiples: ops.tile(input, _known(multiples)),
    "transpose": lambda a, perm=None: ops.transpose(a, _whole(perm)),
    "unstack": _unstack,
    "where": lambda condition, x, y: ops.where(condition, *_alike(x, y)),
    "zeros_like": lambda input, dtype=None: ops.zeros_like(input, dtype),
}
_ALIASES = {"swish": "silu", "divide": "truediv", "floordiv": "floor_div"}
#: The namespaces in which a function has the meaning that `RULES` gives its name.
_SYMBOL = re.compile(r"(?:(?:__operators__|math|nn|linalg|image)\.)?(\w+)")
#: Keras 2 has saved these under their names in TensorFlow 1, with the same first parameters.
_OLD_NAMES = re.compile(r"compat\.v1\.(shape|transpose|squeeze|gather|pad|norm|floor_div|argm\w+)")
#: Before 2.4, Keras 2 held an op as a node of a graph. These take their inputs in the same order.
_NODES = {
    "AddV2": "add",
    "ConcatV2": "concat",
    "Mean": "reduce_mean",
    "Max": "reduce_max",
    "Mul": "multiply",
    "RealDiv": "divide",
    "Sub": "subtract",
    "Sum": "reduce_sum",
}


def name_of(config: dict[str, Any]) -> str:
    """The key in `RULES` for the config of an op's layer."""
    if "node_def" in config:
        op = config["node_def"]["op"]
        symbol = _NODES.get(op) or re.sub(r"(?<!^)([A-Z])", r"_\1", op).lower()
        unknown = set(config["node_def"].get("attr", ())) - {"N", "keep_dims"}
        if any(not key.startswith(("T", "_")) for key in unknown):
            raise Blocked(f"no rule has the op {op} with its attributes")
    else:
        symbol = config["function"]
    found = _OLD_NAMES.fullmatch(symbol) or _SYMBOL.fullmatch(symbol)
    name = _ALIASES.get(found.group(1), found.group(1)) if found else ""
    if name not in RULES:
        raise Blocked(f"no rule has the op tf.{symbol}")
    return name


def apply(config: dict[str, Any], args: list[Any], options: dict[str, Any]) -> list[Any]:
    """The outputs of an op's layer. What is computed from constants alone is an array."""
    name = name_of(config)
    if "node_def" in config:
        args, options = _node_arguments(config, name, args)
    options = {key: value for key, value in options.items() if key != "name"}
    try:
        outputs = RULES[name](*args, **options)
    except TypeError as error:
        unknown = re.search(r"unexpected keyword argument '(\w+)'", str(error))
        if not (unknown and unknown.group(1) in options):
            raise
        key = unknown.group(1)
        if options[key] not in (None, False):
            raise Blocked(f"no rule has its argument {key}={options[key]!r}") from None
        return apply(config, args, {k: value for k, value in options.items() if k != key})
    found = outputs if isinstance(outputs, (list, tuple)) else [outputs]
    return [one if is_symbolic(one) else np.asarray(one) for one in found]


def _node_arguments(config: dict[str, Any], name: str, args: list[Any]) -> tuple[Any, Any]:
    given = keras.tree.flatten(args)
    for place, value in sorted((int(key), one) for key, one in config["constants"].items()):
        given.insert(place, value)
    keeps = config["node_def"].get("attr", {}).get("keep_dims")
    options = {"keepdims": keeps["b"]} if keeps else {}
    return [given[:-1], given[-1]] if name == "concat" else given, options
