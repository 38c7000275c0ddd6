"""Make inputs that a signature accepts, from what its graph does with them."""

import functools
import math
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfmatrix.formats import protos
from tfmatrix.formats.outline import Outline
from tfmatrix.usermodels.literals import dense
from tfmatrix.worker.data import examples
from tfmatrix.worker.data.examples import strings_of
from tfmatrix.worker.graphs.graph import Graph, Scope, node_name
from tfmatrix.worker.messages import WrittenCall


class Sizes(NamedTuple):
    """What stands for an unknown first dimension, for the other unknown ones, and for a rank."""

    first: int
    other: int
    rank: int


#: Tried in turn.
SIZES = (Sizes(3, 8, 1), Sizes(1, 1, 0), Sizes(2, 64, 2))
#: Two calls, so that outputs which ignore the inputs can be told.
CALLS = 2
_WORDS = (b"the", b"quick", b"brown", b"fox", b"Hello", b"world", b"good", b"bad")
_MOST_WORDS = 200
_RAGGED_SPEC, _SPARSE_SPEC = 3, 1

Shape = Sequence[int | None] | None


class Guesser:
    """Makes calls for one signature, with sizes, ids and words that its graph is likely to take."""

    def __init__(self, graph: Graph, name: str, folder: Path, outline: Outline) -> None:
        self._graph, self._signature = graph, graph.signatures[name]
        self._rows = dict(outline.id_limits)
        self._decodes = bool(examples.DECODERS.keys() & graph.ops_of(self._signature))
        self._features = examples.parsed_features(graph, self._signature)
        for scope, node in graph.inlined(self._signature):
            self._learn(scope, node)
        self._words = _vocabulary(graph, folder)
        if known := [word for word in outline.words if not word.startswith(b"[")]:
            self._words = [
                *known,
                *_WORDS[: 1 + len(known) // 4],
            ]  # unknown words take another path

    def candidates(self) -> Iterator[tuple[WrittenCall, ...]]:
        """Lists of calls, the likeliest to run first."""
        for number, sizes in enumerate(SIZES if self._signature.inputs else SIZES[:1]):
            chance = random.Random(number)
            yield tuple(WrittenCall(self._inputs(sizes, chance)) for _ in range(CALLS))

    def _learn(self, scope: Scope, node: Any) -> None:
        if node.op in ("ResourceGather", "GatherV2", "Gather") and len(node.input) > 1:
            table, ids = (self._graph.source(scope, name) for name in node.input[:2])
            if table and ids and ids[0] is self._graph.main and (rows := _rows(table[1])):
                self._rows[ids[1].name] = min(rows, self._rows.get(ids[1].name, rows))

    def _inputs(self, sizes: Sizes, chance: random.Random) -> dict[str, Any]:
        infos, inputs = dict(sorted(self._signature.inputs.items())), {}
        while infos:
            key = next(iter(infos))
            kind, parts = self._composite(key, infos)
            if kind:
                inputs[key] = self._compose(kind, parts, sizes, chance)
            else:
                inputs[key] = self._dense(parts[0], sizes, chance)
        return inputs

    def _composite(self, key: str, infos: dict[str, Any]) -> tuple[str | None, list[Any]]:
        """Take the key out of `infos`, with the keys that a composite input was flattened into."""
        info = infos.pop(key)
        if info.HasField("coo_sparse"):
            return "sparse", [None, info, info]
        if len(info.composite_tensor.components) > 1:
            sparse = info.composite_tensor.type_spec.type_spec_class == _SPARSE_SPEC
            sparse &= len(info.composite_tensor.components) > 2
            return "sparse" if sparse else "ragged", list(info.composite_tensor.components)
        names: list[str] = []
        while f"{key}_{len(names) + 1}" in infos:
            names.append(f"{key}_{len(names) + 1}")
        parts = [info, *(infos[name] for name in names)]
        forms = [(protos.dtype_name(p.dtype), len(p.tensor_shape.dim)) for p in parts]
        classes = {spec.type_spec_class for spec in _type_specs(self._graph)} if names else set()
        if _SPARSE_SPEC in classes and forms[::2] == [("int64", 2), ("int64", 1)]:
            kind = "sparse"
        elif _RAGGED_SPEC in classes and set(forms[1:]) <= {("int64", 1), ("int32", 1)}:
            kind = "ragged"
        else:
            return None, [info]
        for name in names:
            del infos[name]
        return kind, parts

    def _compose(
        self, kind: str, parts: list[Any], sizes: Sizes, chance: random.Random
    ) -> dict[str, Any]:
        if kind == "sparse":
            shape = _filled(self._sparse_shape(parts), sizes)
            indices = [
                [row, *(chance.randrange(size or 1) for size in shape[1:])]
                for row in range(shape[0])
            ]
            values = self._values(parts[1], len(indices), chance)
            return {
                "sparse": {
                    "indices": indices,
                    "values": dense(values, [])["values"],
                    "shape": shape,
                }
            }
        splits = protos.shape_of(parts[1].tensor_shape) or [None]
        inner = _filled(protos.shape_of(parts[0].tensor_shape), sizes)[1:]

        def nest(lengths: Sequence[int]) -> Any:
            if not lengths:
                return dense(self._values(parts[0], 1, chance), [])["values"][0]
            return [nest(lengths[1:]) for _ in range(lengths[0])]

        rows = splits[0] - 1 if splits[0] else sizes[0]
        return {"ragged": [nest([1 + row % 3] * (len(parts) - 1) + inner) for row in range(rows)]}

    def _sparse_shape(self, parts: list[Any]) -> Shape:
        if parts[0] is None:
            return protos.shape_of(parts[1].tensor_shape) or [None, None]
        rank = (protos.shape_of(parts[2].tensor_shape) or [2])[0] or 2
        for spec in _type_specs(self._graph):
            state = spec.type_state.tuple_value.values
            if (
                spec.type_spec_class == _SPARSE_SPEC
                and state
                and len(state[0].tensor_shape_value.dim) == rank
            ):
                return protos.shape_of(state[0].tensor_shape_value)
        return [None] * rank

    def _dense(self, info: Any, sizes: Sizes, chance: random.Random) -> dict[str, Any]:
        name, dtype = node_name(info.name), self._true_dtype(info)
        honest = dtype == protos.dtype_name(info.dtype)
        shape = _filled(self._true_shape(info) if honest else None, sizes)
        if dtype == "string" and not self._decodes:  # the worker makes images and sounds
            made = dense(self._values(info, math.prod(shape), chance), shape)
        elif name in self._rows and "float" in dtype:  # Keras casts ids that come as floats
            ids = [chance.randrange(self._rows[name]) for _ in range(math.prod(shape))]
            made = dense(ids, shape) | {"limit": self._rows[name]}
        else:
            made = {"generate": "uniform", "shape": shape, "seed": chance.randrange(2**32)}
            if name in self._rows and "int" in dtype:
                made["high"] = min(self._rows[name], 127 if dtype.endswith("8") else 2**15 - 1)
            elif dtype == "uint8":
                made["high"] = 256
            elif dtype == "int8":
                made |= {"low": -128, "high": 128}
        return made | {"unchecked": True, "dtype": dtype}

    def _true_dtype(self, info: Any) -> str:
        node = self._graph.main.nodes.get(node_name(info.name))
        fed = node is not None and node.op == "Placeholder" and "dtype" in node.attr
        return protos.dtype_name(node.attr["dtype"].type if node and fed else info.dtype)

    def _true_shape(self, info: Any) -> Shape:
        """The shape of the node that is fed, since a signature can misstate it."""
        node = self._graph.main.nodes.get(node_name(info.name))
        stated = protos.shape_of(info.tensor_shape)
        if node is None or ("_output_shapes" not in node.attr and "shape" not in node.attr):
            return stated
        suffix = info.name.partition(":")[2]
        port = int(suffix[:9]) if suffix.isdecimal() else 0
        inferred = (
            list(node.attr["_output_shapes"].list.shape)[port:]
            if "_output_shapes" in node.attr
            else []
        )
        real = protos.shape_of(inferred[0] if inferred else node.attr["shape"].shape)
        # In graphs older than TensorFlow 1.2, a placeholder's empty shape means an unknown one.
        return real if real and (stated is None or len(stated) != len(real)) else stated

    def _values(self, info: Any, count: int, chance: random.Random) -> list[Any]:
        name, dtype = node_name(info.name), self._true_dtype(info)
        if name in self._features:
            draw, features = functools.partial(self._scalar, chance=chance), self._features[name]
            return [examples.serialize(protos.new("Example"), features, draw) for _ in range(count)]
        return [self._scalar(dtype, chance, self._rows.get(name, 2)) for _ in range(count)]

    def _scalar(self, dtype: str, chance: random.Random, high: int = 2) -> Any:
        if dtype == "string":
            return chance.choice(self._words)
        return (
            chance.randrange(high) if "int" in dtype or dtype == "bool" else chance.uniform(-1, 1)
        )


def _filled(shape: Shape, sizes: Sizes) -> list[int]:
    known = [None] * sizes.rank if shape is None else shape
    return [sizes[i > 0] if size is None else size for i, size in enumerate(known)]


def _rows(table: Any) -> int | None:
    if "shape" in table.attr:
        shape = table.attr["shape"].shape
    elif table.op == "Const":
        shape = table.attr["value"].tensor.tensor_shape
    else:
        return None
    return max(shape.dim[0].size, 0) if shape.dim else None


def _type_specs(graph: Graph) -> Iterator[Any]:
    """The specs of the composite arguments of the model's functions, from its object graph."""
    functions = graph.proto.object_graph_def.concrete_functions
    queue = [functions[name].canonicalized_input_signature for name in sorted(functions)]
    while queue:
        value = queue.pop()
        if value.HasField("type_spec_value"):
            yield value.type_spec_value
        named = value.dict_value.fields
        queue += [
            *value.list_value.values,
            *value.tuple_value.values,
            *map(named.get, sorted(named)),
        ]


def _vocabulary(graph: Graph, folder: Path) -> list[bytes]:
    """The words that a model's tables know. Unknown words would all take one path."""
    words: list[bytes] = []
    readers = (n for _, n in graph.all_nodes() if n.op.startswith("InitializeTableFromTextFile"))
    by_columns = (n for n in readers if "delimiter" in n.attr and n.attr["key_index"].i == 0)
    delimiter = next((node.attr["delimiter"].s for node in by_columns), b"") or b"\t"
    for file in sorted(filter(Path.is_file, folder.glob("assets/*"))):
        with file.open("rb") as raw:
            start = raw.read(1 << 16)
        if b"\0" not in start:
            lines = start.splitlines()[: -1 if len(start) == 1 << 16 else None]
            words += [line.split(delimiter)[0] for line in lines if line.strip()]
    tables = any(
        node.op.startswith(("LookupTable", "InitializeTable")) for _, node in graph.all_nodes()
    )
    if tables and graph.proto.object_graph_def.nodes:  # TF2 keeps a table's keys in the main graph
        words += [
            w for n in graph.main.nodes.values() if len(known := strings_of(n)) > 1 for w in known
        ]
    elif tables:
        imports = (
            n
            for n in graph.main.nodes.values()
            if n.op.startswith(("LookupTableImport", "InitializeTableV2"))
        )
        keys = [name for node in imports for name in node.input[1:2]]
        sources = filter(None, (graph.source(graph.main, name) for name in keys))
        words += [word for _, node in sources for word in strings_of(node)]
    plain = [word for word in words if not word.startswith((b"[", b"<", b"##"))] if tables else []
    return plain[:: max(1, len(plain) // _MOST_WORDS)] or list(_WORDS)
