"""Turn a case's calls, as written in YAML, into tensors that fit a signature."""

from __future__ import annotations

import base64
import io
import zlib
from typing import Any, Mapping, Sequence

import numpy as np

from ..job import Broken, UnfitCall
from ..messages import Signature, TensorSpec, WrittenCall
from . import quantization
from .calls import LABELS, Call
from .tensors import Composite, Tensor, Value, fits, held_as, make

UNKNOWN_SIZE = 3
MAX_ELEMENTS = 10**8
WORDS = (b"alpha", b"beta", b"gamma", b"delta", b"the quick fox")


def build_calls(
    written: Sequence[WrittenCall],
    signature: Signature,
    strings: Mapping[str, Sequence[bytes]] | None = None,
) -> list[Call]:
    """Build the calls. `strings` has, for some inputs, the values to draw strings from."""
    calls = []
    for number, call in enumerate(written, 1):
        try:
            inputs = _inputs(call.inputs, signature.inputs, number, strings or {})
            outputs = _outputs(call.outputs or {}, signature.outputs)
            labels = {} if call.labels is None else {LABELS: as_labels(_as_written(call.labels))}
        except Broken as error:
            raise UnfitCall(f"call {number}: {error}") from None
        calls.append(Call(inputs, outputs, sorted(outputs), call.recorded, labels=labels))
    return calls


def _inputs(
    given: Mapping[str, Any] | None,
    specs: Mapping[str, TensorSpec],
    number: int,
    strings: Mapping[str, Sequence[bytes]],
) -> dict[str, Value]:
    if given is None:
        given = {key: {"generate": "uniform"} for key in specs}
    values: dict[str, Value] = {}
    for key, written in given.items():
        if key not in specs:
            raise Broken(f"the signature has no input '{key}'; it takes {sorted(specs)}")
        seed = zlib.crc32(f"{number} {key}".encode())
        try:
            values.update(_input(key, written, specs, seed, strings.get(key, WORDS)))
        except Broken as error:
            raise Broken(f"input '{key}': {error}") from None
    if set(specs) - set(values):
        raise Broken(f"the signature also needs the inputs {sorted(set(specs) - set(values))}")
    return values


def _input(
    key: str, written: Any, specs: Mapping[str, TensorSpec], seed: int, words: Sequence[bytes]
) -> dict[str, Value]:
    spec = specs[key]
    kind = _composite_kind(written)
    if kind and not spec.kind:
        # TensorFlow 2 flattens a composite argument `x` into `x`, `x_1`, `x_2`...
        names = [key]
        while f"{key}_{len(names)}" in specs:
            names.append(f"{key}_{len(names)}")
        if len(names) < (3 if kind == "sparse" else 2):
            raise Broken(f"the signature takes a dense tensor, not a {kind} one")
        whole = _composite(written, TensorSpec(kind=kind, parts=[specs[name] for name in names]))
        for name, part in zip(names, whole.parts):
            check_shape(part, specs[name])
        return dict(zip(names, whole.parts))
    if spec.kind:
        return {key: _composite(written, spec)}
    unchecked = isinstance(written, dict) and written.get("unchecked")  # a signature can be wrong
    if unchecked:
        spec = TensorSpec(written["dtype"], spec.shape)
    if isinstance(written, dict) and "generate" in written:
        tensor = _generate(written, spec, seed, words)
    else:
        tensor = _in_the_type_of(written, spec)
    if not unchecked:
        check_shape(tensor, spec)
    return {key: tensor}


def _outputs(given: Mapping[str, Any], specs: Mapping[str, TensorSpec]) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for key, written in given.items():
        if key not in specs:
            raise Broken(f"the signature has no output '{key}'; it gives {sorted(specs)}")
        try:
            spec = specs[key]
            values[key] = _composite(written, spec) if spec.kind else _in_the_type_of(written, spec)
        except Broken as error:
            raise Broken(f"output '{key}': {error}") from None
    return values


def check_shape(tensor: Tensor, spec: TensorSpec) -> None:
    shape, wanted = list(tensor.array.shape), spec.shape
    if not fits(shape, wanted):
        raise Broken(f"shape {shape} does not fit the signature's {wanted}")


def _composite_kind(written: Any) -> str | None:
    kinds = {"sparse", "ragged"} & set(written) if isinstance(written, dict) else set()
    return kinds.pop() if kinds else None


def _composite(written: Any, spec: TensorSpec) -> Composite:
    kind, parts = spec.kind, spec.parts
    if kind is None or _composite_kind(written) != kind:
        raise Broken(f"the signature has a {kind} tensor here; write it as {{{kind}: ...}}")
    data = written[kind]
    if kind == "sparse":
        indices = _dense(data["indices"], "int64").array.reshape(-1, len(data["shape"]))
        values = _dense(data["values"], parts[1].dtype)
        if values.array.shape != indices.shape[:1] or (indices >= data["shape"]).any():
            raise Broken("the indices do not fit the values and the shape")
        return Composite(kind, [Tensor("int64", indices), values, _dense(data["shape"], "int64")])
    splits = []
    for part in parts[1:]:
        if not all(isinstance(row, list) for row in data):
            raise Broken(f"expected {len(parts)} levels of lists")
        splits.append(make(part.dtype, np.cumsum([0] + [len(row) for row in data])))
        data = [item for row in data for item in row]
    return Composite(kind, [_dense(data, parts[0].dtype), *splits])


def _in_the_type_of(written: Any, spec: TensorSpec) -> Tensor:
    """For a quantized tensor, floats are real values, and integers are already quantized."""
    if spec.scale:
        array = _as_written(written)
        if array.dtype.kind == "f" and np.isfinite(array).all():
            return Tensor(spec.dtype, quantization.quantize(array, spec))
    return _dense(written, spec.dtype)


def _as_written(written: Any) -> Any:
    try:
        if isinstance(written, dict) and "npy" in written:
            return np.load(io.BytesIO(base64.b64decode(written["npy"])), allow_pickle=False)
        if isinstance(written, dict) and "values" in written:
            return np.reshape(written["values"], written["shape"])
        return np.asarray(written)
    except ValueError as error:
        raise Broken(f"the array cannot be read: {error}") from None


def as_labels(array: Any) -> Tensor:
    """The name of each row's class, which may be a whole number, as a one-hot row's is."""
    table = np.atleast_1d(array)
    table = table.reshape(len(table), -1)
    if table.dtype.kind in "OSU" and table.shape[1] == 1:
        return from_array(table[:, 0], "string")
    if table.dtype.kind in "fiub" and (table == np.round(table.astype("float64"))).all():
        if table.shape[1] == 1:
            return _spelled(table[:, 0])
        if (table.sum(1) == 1).all() and (table >= 0).all():
            return _spelled(table.argmax(1))
    raise Broken("a label must be a class: a whole number, a name or a one-hot row")


def _spelled(numbers: Any) -> Tensor:
    return make("string", [b"%d" % number for number in numbers.tolist()])


def _dense(written: Any, dtype: str) -> Tensor:
    if isinstance(written, (np.ndarray, np.generic)):
        return from_array(np.asarray(written), dtype)
    if isinstance(written, dict) and "npy" in written:
        return from_array(_as_written(written), dtype)
    shape = None
    if isinstance(written, dict) and "values" in written:
        written, shape = written["values"], written["shape"]
    found: list[int] = []
    items = [written]
    while items and all(isinstance(item, list) for item in items):
        if len({len(item) for item in items}) > 1:
            raise Broken("the rows differ in length")
        found.append(len(items[0]))
        items = [inner for item in items for inner in item]
    flat = _make_in_range(dtype, [_scalar(item, dtype) for item in items])
    try:
        return Tensor(dtype, flat.array.reshape(found if shape is None else shape))
    except ValueError:
        raise Broken(f"{len(items)} values do not fill the shape {shape}") from None


def from_array(array: Any, dtype: str) -> Tensor:
    """Give an array the signature's dtype, unless that would change what its values mean."""
    if array.dtype.kind in "fiu" and _kind_of(dtype) == "f":
        return _make_in_range(dtype, array)
    if array.dtype.kind in "iu" and _kind_of(dtype) in "iu" and array.size:
        _scalar(int(array.min()), dtype)
        _scalar(int(array.max()), dtype)
        return make(dtype, array)
    flat = _make_in_range(dtype, [_scalar(item, dtype) for item in array.reshape(-1).tolist()])
    return Tensor(dtype, flat.array.reshape(array.shape))


def _make_in_range(dtype: str, data: Any) -> Tensor:
    """A number that is too large for its float type would become infinity, and match that."""
    try:
        tensor = make(dtype, data)
    except OverflowError:
        raise Broken(f"a value is too large for dtype {dtype}") from None
    if tensor.array.dtype.kind in "fc" and np.isinf(tensor.array).any():
        written = np.asarray(data, "complex128" if tensor.array.dtype.kind == "c" else "float64")
        lost = written[np.isinf(tensor.array) & ~np.isinf(written)]
        if lost.size:
            raise Broken(f"{lost[0]:g} is too large for dtype {dtype}")
    return tensor


def _scalar(item: Any, dtype: str) -> Any:
    kind = _kind_of(dtype)
    number = isinstance(item, (int, float)) and not isinstance(item, bool)
    if kind == "O" and isinstance(item, str):
        return item.encode("utf-8", "surrogatepass")
    if (kind == "O" and isinstance(item, bytes)) or (kind == "c" and isinstance(item, complex)):
        return item
    if kind == "O" and isinstance(item, dict) and "base64" in item:
        return base64.b64decode(item["base64"])
    if kind == "b" and (isinstance(item, bool) or item in (0, 1)):
        return bool(item)
    if kind in "iu" and number:
        limits = np.iinfo(held_as(dtype))
        if limits.min <= item <= limits.max and item == int(item):
            return int(item)
    if kind in "fc" and number:
        return item
    if kind in "fc" and isinstance(item, str):
        try:
            return float(item) if kind == "f" else complex(item.replace(" ", ""))
        except ValueError:
            pass
    advice = "; put it in quotes" if kind == "O" else ""
    raise Broken(f"{item!r:.60} is not a value of dtype {dtype}{advice}")


def _kind_of(dtype: str) -> str:
    try:
        return str(held_as(dtype).kind)
    except TypeError:
        raise Broken(f"a case cannot express a tensor of dtype {dtype}") from None


def _generate(
    recipe: dict[str, Any], spec: TensorSpec, seed: int, words: Sequence[bytes]
) -> Tensor:
    dtype, how = spec.dtype, recipe["generate"]
    kind = _kind_of(dtype)
    shape = recipe.get("shape")
    if shape is None:
        wanted = [None] if spec.shape is None else spec.shape
        shape = [UNKNOWN_SIZE if size is None else size for size in wanted]
    count = int(np.prod(shape, dtype="float64"))
    if count > MAX_ELEMENTS:
        raise Broken(f"shape {shape} has over {MAX_ELEMENTS} elements")
    # RandomState, unlike Generator, gives the same numbers in every numpy release.
    random = np.random.RandomState(recipe.get("seed", seed))
    low = recipe.get("low", -1 if kind in "fc" and how == "uniform" else 0)
    if kind == "O":
        data: Any = [words[i] for i in random.randint(len(words), size=count)]
    elif how == "range":
        data = low + np.arange(count)
    elif how == "normal":
        data = random.standard_normal(count)
    elif kind in "fc":
        high = recipe.get("high", low + 2)
        data = random.uniform(low, high, count)
        if kind == "c":
            data = data + 1j * random.uniform(low, high, count)
    else:
        # Small by default: integers are often ids into a table whose size no signature gives.
        data = random.randint(low, recipe.get("high", low + 2), count, dtype="int64")
    if kind in "iu" and count:
        for extreme in (data.min(), data.max()):
            _scalar(int(extreme), dtype)
    return Tensor(dtype, _make_in_range(dtype, data).array.reshape(shape))
