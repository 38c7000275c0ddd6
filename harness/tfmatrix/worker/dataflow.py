"""Read from a graph what reaches each output: random ops, narrow floats, a top-k or an argmax.

Two runs of a random model can agree by chance, so this is never learnt by running it.
"""

from __future__ import annotations

from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from .graph import CALL_OPS, MAIN, Graph, node_name, tensor_names

_RANDOM = frozenset(
    """
    RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal
    RandomGamma RandomPoisson RandomPoissonV2 RandomShuffle RandomCrop Multinomial
    SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 UniformCandidateSampler
    LogUniformCandidateSampler LearnedUnigramCandidateSampler FixedUnigramCandidateSampler
    ThreadUnsafeUnigramCandidateSampler FractionalAvgPool FractionalMaxPool Timestamp
    """.split()
)
#: These give a tensor's shape, or a tensor of that shape, whatever its values are.
_SHAPE_ONLY = frozenset(("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"))
#: For each of these ops, the first input whose values decide the shape of the result.
_SIZED_BY_VALUES = {
    **dict.fromkeys(("Where", "Unique", "UniqueV2", "UniqueWithCounts", "Range", "Fill"), 0),
    **dict.fromkeys(("NonMaxSuppressionV3", "NonMaxSuppressionV4", "NonMaxSuppressionV5"), 0),
    **dict.fromkeys(("Reshape", "Tile", "Pad", "PadV2", "StridedSlice", "TopKV2"), 1),
    **dict.fromkeys(("DynamicPartition", "ResizeBilinear", "ResizeNearestNeighbor"), 1),
    "Slice": 2,
}
#: These move floats without rounding them, so their type costs no precision.
_MOVES = frozenset(
    """
    Identity StopGradient Snapshot Reshape ExpandDims Squeeze Transpose Pack Unpack ConcatV2 Slice
    StridedSlice Split SplitV Tile Enter Exit NextIteration
    """.split()
)
#: These turn floats into decisions, after which the floats' precision no longer matters.
_DECISIONS = frozenset(
    "Equal NotEqual Less LessEqual Greater GreaterEqual IsNan IsInf IsFinite Bucketize".split()
)
#: These give one value for each index that they are given, in order. The number is that input.
_RELABELS = {
    **dict.fromkeys(("Identity", "Cast", "Reshape", "Squeeze", "ExpandDims", "AsString"), 0),
    **dict.fromkeys(("Add", "AddV2", "Sub", "StopGradient", "EnsureShape"), 0),
    **dict.fromkeys(("Gather", "GatherV2", "ResourceGather", "LookupTableFindV2"), 1),
}
#: The significant bits of each float type, by its number in TensorFlow's DataType.
_BITS = {14: 8, 19: 11, 1: 24, 8: 24, 2: 53, 18: 53}
_BOOL = 10
#: A function's body names the outputs of an op. These are the second outputs that matter here.
_SECOND_OUTPUTS = {("TopKV2", "indices"), ("Switch", "output_true")}
_MOST_DEPTH = 100


class Trace(NamedTuple):
    """What is known of a tensor from the ops on the way to it."""

    random: bool = False
    random_shape: bool = False
    #: The significant bits of the narrowest float type that was computed in.
    bits: int = 53
    #: If it holds a ranking's indices: the function, the node, and the bits of its scores.
    ranking: tuple[str, str, int] | None = None
    #: The value of a constant truth value, such as a `training` flag.
    truth: bool | None = None
    #: It lies in a branch that a constant has switched off.
    dead: bool = False
    #: A random op with a seed reaches it. Each fresh load then draws the same numbers.
    seeded: bool = False


def trace_outputs(graph: Graph, signature: Any) -> dict[str, Trace]:
    fed = {name for info in signature.inputs.values() for name in tensor_names(info)}
    given = {node_name(name): Trace() for name in fed}
    names = {key: tensor_names(info) for key, info in signature.outputs.items()}
    wanted = [name for some in names.values() for name in some]
    found = dict(zip(wanted, _Tracer(graph).scope(MAIN, graph.main.nodes, given, wanted)))
    return {
        key: found[some[0]] if len(some) == 1 else _join(found[name] for name in some)
        for key, some in names.items()
    }


def _join(traces: Iterable[Trace]) -> Trace:
    all_ = list(traces)
    return Trace(
        random=any(trace.random for trace in all_),
        random_shape=any(trace.random_shape for trace in all_),
        bits=min((trace.bits for trace in all_), default=53),
        seeded=any(trace.seeded for trace in all_),
    )


class _Tracer:
    def __init__(self, graph: Graph) -> None:
        self._functions = graph.functions
        self._called: dict[tuple[str, tuple[Trace, ...]], list[Trace]] = {}
        self._depth = 0

    def scope(
        self, name: str, nodes: Mapping[str, Any], given: Mapping[str, Trace], wanted: Sequence[str]
    ) -> list[Trace]:
        """Trace the main graph or a function's body, whose arguments are `given`."""
        found = {key: [trace] for key, trace in given.items()}

        def read(tensor: str) -> Trace:
            source = node_name(tensor)
            outputs = found.get(source) or [Trace()]
            return outputs[min(self._port(nodes.get(source), tensor), len(outputs) - 1)]

        order = _in_order(nodes, given, wanted)
        loops = any(node.op == "NextIteration" for node in order)
        for _ in range(len(order) if loops else 1):  # a TF1 loop is a cycle, so go round it again
            before = dict(found)
            for node in order:
                inputs = [read(tensor) for tensor in node.input if not tensor.startswith("^")]
                found[node.name] = self._node(name, node, inputs)
            if found == before:
                break
        return [read(tensor) for tensor in wanted]

    def _port(self, node: Any, tensor: str) -> int:
        _, *rest = tensor.split(":")
        port = int(rest[-1]) if rest and rest[-1].isdigit() else 0
        if node is None or len(rest) < 2:
            return port
        if node.op in self._functions:
            names = [output.name for output in self._functions[node.op].signature.output_arg]
            return names.index(rest[0]) if rest[0] in names else 0
        return 1 if (node.op, rest[0]) in _SECOND_OUTPUTS else port

    def _call(self, name: str, arguments: Sequence[Trace]) -> list[Trace]:
        key = name, tuple(arguments)
        if key not in self._called:
            self._called[key] = [_join(arguments)]  # what a recursive or unknown function gives
            if name in self._functions and self._depth < _MOST_DEPTH:
                function = self._functions[name]
                given = dict(zip((a.name for a in function.signature.input_arg), arguments))
                wanted = [function.ret.get(o.name, "") for o in function.signature.output_arg]
                nodes = {node.name: node for node in function.node_def}
                self._depth += 1
                self._called[key] = self.scope(name, nodes, given, wanted)
                self._depth -= 1
        return self._called[key]

    def _node(self, scope: str, node: Any, inputs: list[Trace]) -> list[Trace]:
        """A trace for each of the node's outputs. The last stands for any that follow it."""
        op = node.op
        if op in ("Merge", "RefMerge"):
            alive = [trace for trace in inputs if not trace.dead]
            return [_join(alive) if alive else Trace(dead=True)]
        if any(trace.dead for trace in inputs):
            return [Trace(dead=True)]
        if op in ("Switch", "RefSwitch") and len(inputs) == 2:
            data, truth = _join(inputs), inputs[1].truth
            return [Trace(dead=True) if truth is (not side) else data for side in (False, True)]
        if op in self._functions:
            return self._call(op, inputs)
        called = {
            key: [f.name for f in (value.func, *value.list.func) if f.name]
            for key, value in node.attr.items()
            if value.HasField("func") or value.list.func
        }
        if op in CALL_OPS and "f" in called:
            return self._call(called["f"][0], inputs)
        if op in ("If", "StatelessIf", "Case", "StatelessCase") and inputs:
            return self._branches(called, inputs[0], inputs[1:])
        if op in ("While", "StatelessWhile") and {"cond", "body"} <= set(called):
            return self._loop(called["cond"][0], called["body"][0], inputs)
        if op in ("IdentityN", "ShapeN"):
            return [_simple(scope, node, [trace]) if op == "ShapeN" else trace for trace in inputs]
        if op == "TopKV2":
            return [_join([_simple(scope, node, inputs)]), _ranked(scope, node, inputs)]
        inner = [t for names in called.values() for name in names for t in self._call(name, [])]
        return [_simple(scope, node, [*inputs, *inner])]

    def _branches(
        self, called: Mapping[str, list[str]], choice: Trace, inputs: list[Trace]
    ) -> list[Trace]:
        taken = "then_branch" if choice.truth else "else_branch"
        if choice.truth is not None and taken in called:
            return self._call(called[taken][0], inputs)
        results = [self._call(name, inputs) for names in called.values() for name in names]
        return [_join([Trace(random=choice.random), *outputs]) for outputs in zip(*results)]

    def _loop(self, cond: str, body: str, inputs: list[Trace]) -> list[Trace]:
        state = inputs
        while True:
            after = self._call(body, state)
            joined = [a if a == b else _join([a, b]) for a, b in zip(state, after)]
            if joined == state or len(joined) != len(state):
                break
            state = joined
        if any(trace.random for trace in self._call(cond, state)):  # so is the number of turns
            return [_join([trace, Trace(True, True)]) for trace in state]
        return state


def _simple(scope: str, node: Any, inputs: list[Trace]) -> Trace:
    """The trace of an op that calls no function."""
    op, joined = node.op, _join(inputs)
    if op == "Const":
        return Trace(truth=_truth(node))
    if op in _SHAPE_ONLY:
        return Trace(joined.random_shape, joined.random_shape and op.endswith("Like"))
    if op in ("ArgMax", "ArgMin"):
        return _ranked(scope, node, inputs)
    if op in _SIZED_BY_VALUES and any(t.random for t in inputs[_SIZED_BY_VALUES[op] :]):
        joined = joined._replace(random_shape=True)
    if op in _RANDOM:
        seeded = any(key in node.attr and node.attr[key].i for key in ("seed", "seed2"))
        joined = joined._replace(seeded=True) if seeded else joined._replace(random=True)
    if op in _DECISIONS or (op == "Cast" and _type(node, "DstT") not in _BITS):
        joined = joined._replace(bits=53)
    elif op not in _MOVES:
        own = _BITS.get(_type(node, "DstT" if op == "Cast" else "T"), 53)
        joined = joined._replace(bits=min(joined.bits, own))
    if len(inputs) > _RELABELS.get(op, len(inputs)):
        joined = joined._replace(ranking=inputs[_RELABELS[op]].ranking)
    truth = inputs[0].truth if inputs else None
    if op in ("Identity", "Squeeze", "PlaceholderWithDefault", "LogicalNot") and truth is not None:
        joined = joined._replace(truth=truth != (op == "LogicalNot"))
    return joined


def _ranked(scope: str, node: Any, inputs: list[Trace]) -> Trace:
    joined, own = _join(inputs), _BITS.get(_type(node, "T"))
    unsorted = "sorted" in node.attr and not node.attr["sorted"].b
    ranking = (scope, node.name, min(joined.bits, own)) if own and not unsorted else None
    return Trace(joined.random, joined.random_shape, ranking=ranking, seeded=joined.seeded)


def _type(node: Any, key: str) -> int:
    return int(node.attr[key].type) if key in node.attr else 0


def _truth(node: Any) -> bool | None:
    if _type(node, "dtype") != _BOOL or "value" not in node.attr:
        return None
    tensor = node.attr["value"].tensor
    if tensor.tensor_shape.dim:
        return None
    return any(tensor.bool_val) or any(tensor.tensor_content)


def _in_order(nodes: Mapping[str, Any], given: Iterable[str], wanted: Sequence[str]) -> list[Any]:
    """The nodes that the wanted tensors are computed from, each after its inputs."""
    order, seen = [], set(given)
    stack = [(node_name(tensor), False) for tensor in wanted]
    while stack:
        name, ready = stack.pop()
        if ready:
            order.append(nodes[name])
        elif name not in seen and name in nodes:
            seen.add(name)
            stack.append((name, True))
            stack += [(node_name(t), False) for t in nodes[name].input if not t.startswith("^")]
    return order
