"""Make the serialized `tf.Example`s that a signature parses."""

from __future__ import annotations

from typing import Any, Callable, Iterator, NamedTuple, Sequence

from ..graphs.graph import Graph, Scope

#: The three types that a feature can have, by their number in TensorFlow's DataType.
_DTYPES = {1: "float32", 7: "string", 9: "int64"}
LISTS = {"float32": "float_list", "string": "bytes_list", "int64": "int64_list"}


#: The ops that decode a file's bytes, each with the kind of file to make for it.
DECODERS = {"DecodeJpeg": "jpeg", "DecodeAndCropJpeg": "jpeg", "DecodeImage": "jpeg"}
DECODERS.update(DecodePng="png", DecodeWav="wav")


class Feature(NamedTuple):
    """One feature that a parsing op reads."""

    key: bytes
    dtype: str
    length: int


def parsed_features(graph: Graph, signature: Any) -> dict[str, list[Feature]]:
    """By the name of the node that is fed, the features that are read from it."""
    found: dict[str, list[Feature]] = {}
    for scope, node in graph.inlined(signature):
        if node.op in ("ParseExample", "ParseExampleV2", "ParseSingleExample") and node.input:
            serialized = graph.source(scope, node.input[0])
            if serialized:
                found.setdefault(serialized[1].name, []).extend(_features(graph, scope, node))
    return found


def serialize(example: Any, features: Sequence[Feature], draw: Callable[[str], Any]) -> bytes:
    """Fill an empty `tf.Example` with the values that `draw` gives for each dtype."""
    for key, dtype, length in features:
        feature = example.features.feature[key.decode("utf-8", "replace")]
        getattr(feature, LISTS[dtype]).value[:] = [draw(dtype) for _ in range(length)]
    return bytes(example.SerializeToString(deterministic=True))


def strings_of(node: Any) -> list[bytes]:
    return list(node.attr["value"].tensor.string_val) if node.op == "Const" else []


def _features(graph: Graph, scope: Scope, node: Any) -> Iterator[Feature]:
    def listed(name: str, kind: str) -> list[Any]:
        return list(getattr(node.attr[name].list, kind)) if name in node.attr else []

    sparse, fixed, ragged = (
        listed(name, "type") for name in ("sparse_types", "Tdense", "ragged_value_types")
    )
    if node.op == "ParseSingleExample":
        keys = [*listed("sparse_keys", "s"), *listed("dense_keys", "s")]
    else:  # the keys are constants, in the order sparse, dense, ragged
        count = 3 if node.op == "ParseExampleV2" else len(sparse) + len(fixed)
        sources = filter(None, (graph.source(scope, name) for name in node.input[2:][:count]))
        keys = [key for _, const in sources for key in strings_of(const)]
    lengths = [2] * len(sparse)
    for shape in listed("dense_shapes", "shape"):
        lengths.append(1)
        for dim in shape.dim:
            lengths[-1] *= abs(dim.size)
    for key, number, length in zip(keys, [*sparse, *fixed, *ragged], lengths + [2] * len(ragged)):
        yield Feature(key, _DTYPES.get(number, "float32"), length)
