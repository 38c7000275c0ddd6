"""For `explain`: make a subgraph's values up, and find which are still the user's."""

from __future__ import annotations

import hashlib
from collections import Counter
from typing import Any, Iterable, Iterator

import numpy as np
import tensorflow as tf

from ..data import tensors
from ..data.tensors import Tensor
from .messages import Contents

#: A list of so many small integers is a shape, an axis or a padding, and not a table.
_MOST_SETTINGS, _LARGEST_SETTING = 16, 1 << 16
_EXTREMES = [0.0, -1.5, float("nan"), float("inf"), 1e30, -0.0, -float("inf"), 1e-30, 0.5, -1e30]
#: Attributes whose text is a name or a setting, although the op does not list its choices.
_PLAIN_TEXTS = frozenset(
    """
    config config_proto container debug_name dimension_numbers equation executor_type fused_ops
    input_encoding kernel_type method mode output_encoding precision_config shared_name
    """.split()
)
_FREE_TEXTS = ("message", "pattern", "prefix", "rewrite", "separator")


class Maker:
    """Makes values up, and remembers each, so that it can tell them from the user's later."""

    def __init__(self) -> None:
        self._made: set[str] = set()
        self._random = np.random.RandomState(0)

    def remember(self, value: Tensor) -> Tensor:
        self._made.add(_digest(value.array))
        return value

    def value(self, like: Tensor, style: int) -> Tensor:
        """Of the original, a style keeps the shape and at most the order of magnitude."""
        array = like.array
        count = np.arange(array.size)
        if array.dtype.kind in "OS":
            words = [b"a", b"bb", b"c d"] if style % 2 == 0 else [b"1", b"2", b"3"]
            made = np.array([words[i % 3] for i in count], object)
        elif array.dtype.kind == "b":
            made = (count + style) % 2 == 0
        elif style == 0:
            made = count % 7 + 1
        else:
            made = self._numbers(array, style)
        with np.errstate(all="ignore"):
            return self.remember(tensors.make(like.dtype, made.reshape(array.shape)))

    def _numbers(self, array: Any, style: int) -> Any:
        whole = array.dtype.kind in "iu"
        if style == 4:
            ends = [0, np.iinfo(array.dtype).max, np.iinfo(array.dtype).min] if whole else _EXTREMES
            return np.resize(np.array(ends, array.dtype if whole else float), array.size)
        largest = float(np.abs(array[np.isfinite(array)].astype(complex)).max(initial=0)) or 1.0
        scale = 1.0 if style == 1 else 10.0 ** (np.floor if whole else np.ceil)(np.log10(largest))
        signed = (style == 2 and array.dtype.kind != "u") or (style == 1 and not whole)
        made = np.round(self._random.uniform(-1 if signed else 0, 1, array.size), 2) * scale
        return np.round(made) if whole else made

    def replace_constants(self, nodes: Iterable[Any], style: int) -> None:
        for node, key, value in _payloads(nodes):
            attribute = node.attr[key]
            if attribute.HasField("tensor") and not holds_a_setting(value.array):
                made = self.value(value, style).array
                attribute.tensor.CopyFrom(tf.make_tensor_proto(made, attribute.tensor.dtype))
            elif attribute.list.f:  # such as the boundaries of buckets
                attribute.list.f[:] = range(len(attribute.list.f))
                self.remember(Tensor("float32", np.array(attribute.list.f, "float32")))
            elif key in _FREE_TEXTS:
                attribute.s = b"a"

    def contents(self, model: str, meta: Any, inputs: Iterable[Tensor], sizes: int) -> Contents:
        """Read a saved subgraph back, and count its values. `sizes` are inputs that hold shapes."""
        reader = tf.train.load_checkpoint(f"{model}/variables/variables")
        types = reader.get_variable_to_dtype_map()
        stored = (reader.get_tensor(name) for name in types if name.endswith("/VARIABLE_VALUE"))
        functions = meta.graph_def.library.function
        nodes = (n for f in functions if "__traced_" not in f.signature.name for n in f.node_def)
        made, settings = 0, sizes
        own: Counter[str] = Counter()
        for kind, arrays in (
            ("input", (value.array for value in inputs)),
            ("variable", map(np.asarray, stored)),
            ("constant", (value.array for _, _, value in _payloads(nodes))),
        ):
            for array in arrays:
                if _digest(array) in self._made:
                    made += array.size
                elif kind == "constant" and holds_a_setting(array):
                    settings += array.size
                elif array.size:
                    own[kind] += array.size
        return Contents(int(made), int(settings), {kind: int(n) for kind, n in own.items()})


def _payloads(nodes: Iterable[Any]) -> Iterator[tuple[Any, str, Tensor]]:
    """Each attribute that can hold data: a tensor, a list of floats, or a free text."""
    from tensorflow.python.framework import op_def_registry

    for node in nodes:
        definition = op_def_registry.get(node.op)
        choices = {a.name for a in getattr(definition, "attr", ()) if a.HasField("allowed_values")}
        for key in sorted(key for key in node.attr if not key.startswith("_")):
            attribute = node.attr[key]
            texts = [text for text in (attribute.s, *attribute.list.s) if len(text) > 1]
            for proto in [attribute.tensor] * attribute.HasField("tensor") + [
                *attribute.list.tensor
            ]:
                yield node, key, tensors.make(tf.as_dtype(proto.dtype).name, tf.make_ndarray(proto))
            if attribute.list.f:
                yield node, key, Tensor("float32", np.array(attribute.list.f, "float32"))
            if texts and key not in choices and key not in _PLAIN_TEXTS:
                yield node, key, Tensor("string", np.array(texts, object))


def is_a_setting(node: Any) -> bool:
    return node.op == "Const" and all(holds_a_setting(one.array) for _, _, one in _payloads([node]))


def holds_a_setting(array: Any) -> bool:
    """Whether a constant is part of the graph's structure, as an epsilon or an axis is."""
    flat = array.reshape(-1)
    if array.dtype.kind in "OS":
        return all(len(text) <= 1 for text in flat)
    if flat.size <= 1 or (flat == flat[0]).all():
        return True
    small = array.dtype.name in ("int32", "int64") and flat.size <= _MOST_SETTINGS
    return bool(small and all(abs(int(n)) < _LARGEST_SETTING or n == 2**31 - 1 for n in flat))


def _digest(array: Any) -> str:
    array = np.asarray(array)
    if array.dtype.kind in "OS":
        data = repr([bytes(text) for text in array.reshape(-1)]).encode()
    else:  # bfloat16 is held as float32, and stored as itself
        data = (array.astype("float32") if array.dtype.name == "bfloat16" else array).tobytes()
    return hashlib.sha256(data).hexdigest()
