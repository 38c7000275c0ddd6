"""Follow a meta graph's edges, through its function calls."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable, Iterator, Mapping, Sequence

#: Stands for the main graph wherever a function's name is expected.
MAIN = ""
CALL_OPS = ("PartitionedCall", "StatefulPartitionedCall")
_PASS_THROUGH = ("Identity", "Cast", "Reshape", "ExpandDims", "Squeeze", "ReadVariableOp")
_MAX_DEPTH = 50


def node_name(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


def tensor_names(info: Any) -> list[str]:
    encoding = info.WhichOneof("encoding")  # before 2.1, a composite has no field to ask for
    if encoding == "composite_tensor":
        return [part.name for part in info.composite_tensor.components]
    if encoding == "coo_sparse":
        parts = ("indices", "values", "dense_shape")
        return [getattr(info.coo_sparse, f"{part}_tensor_name") for part in parts]
    return [info.name]


def functions_called(nodes: Iterable[Any], functions: Mapping[str, Any]) -> set[str]:
    """The names of the functions that these nodes can run, in loops and branches too."""
    queue = list(nodes)
    found: set[str] = set()
    while queue:
        node = queue.pop()
        called = [f.name for a in node.attr.values() for f in (a.func, *a.list.func)]
        for name in {node.op, *called} - found:
            if name in functions:
                found.add(name)
                queue += functions[name].node_def
    return found


def in_order(
    nodes: Mapping[str, Any],
    wanted: Iterable[str],
    given: Iterable[str] = (),
    control: bool = False,
) -> list[Any]:
    """The nodes that the wanted tensors are computed from, each after its inputs.

    With `control`, a node also comes after those that it only waits for.
    """
    order, seen = [], set(given)
    stack = [(node_name(tensor), False) for tensor in wanted][::-1]
    while stack:
        name, ready = stack.pop()
        if ready:
            order.append(nodes[name])
        elif name not in seen and name in nodes:
            seen.add(name)
            inputs = [t for t in nodes[name].input if control or not t.startswith("^")]
            stack += [(name, True), *((node_name(tensor), False) for tensor in inputs[::-1])]
    return order


def must_compile(owner: Any) -> bool:
    """Whether a function, or a node that calls one, was made with `jit_compile=True`."""
    return "_XlaMustCompile" in owner.attr and bool(owner.attr["_XlaMustCompile"].b)


@dataclass(frozen=True, eq=False)
class Scope:
    """The main graph, or a function's body as one call site sees it."""

    nodes: Mapping[str, Any]
    #: For each of a function's arguments, the caller's scope and tensor.
    arguments: Mapping[str, tuple[Scope, str]]
    depth: int = 0
    function: str = MAIN
    #: XLA compiles it, or a function that calls it.
    compiled: bool = False


class Graph:
    """A meta graph, with its nodes, functions and signatures by name."""

    def __init__(self, meta_graph: Any) -> None:
        self.proto = meta_graph
        self.tags = tuple(sorted(meta_graph.meta_info_def.tags))
        self.functions = {f.signature.name: f for f in meta_graph.graph_def.library.function}
        self.main = Scope({node.name: node for node in meta_graph.graph_def.node}, {})
        self.signatures = {
            name: signature
            for name, signature in sorted(meta_graph.signature_def.items())
            if not name.startswith("__saved_model_")
        }
        self._reached: tuple[set[str], set[str]] | None = None

    def all_nodes(self) -> Iterator[tuple[str, Any]]:
        """Each node, with its function's name."""
        yield from ((MAIN, node) for node in self.main.nodes.values())
        for name, function in self.functions.items():
            yield from ((name, node) for node in function.node_def)

    def upstream(self, signatures: Iterable[Any]) -> list[Any]:
        """The nodes of the main graph that these signatures run."""
        queue = [n for s in signatures for info in s.outputs.values() for n in tensor_names(info)]
        found: dict[str, Any] = {}
        while queue:
            name = node_name(queue.pop())
            if name not in found and name in self.main.nodes:
                found[name] = self.main.nodes[name]
                queue += found[name].input
        return list(found.values())

    def reaches(self, function: str, node: Any) -> bool:
        """Whether any signature can run the node."""
        if self._reached is None:
            self._reached = self._inference(self.signatures.values())
        nodes, functions = self._reached
        return node.name in nodes if function == MAIN else function in functions

    def ops_of(self, signature: Any) -> set[str]:
        """The kinds of op that a signature can run, in loops and branches too."""
        nodes, functions = self._inference([signature])
        inner = (node for name in functions for node in self.functions[name].node_def)
        return {node.op for node in (*map(self.main.nodes.__getitem__, nodes), *inner)}

    def _inference(self, signatures: Iterable[Any]) -> tuple[set[str], set[str]]:
        nodes = self.upstream(signatures)
        return {node.name for node in nodes}, functions_called(nodes, self.functions)

    def inlined(self, signature: Any) -> Iterator[tuple[Scope, Any]]:
        """A signature's nodes, and those of the functions that it calls outright."""
        queue = [(self.main, node) for node in self.upstream([signature])]
        while queue:
            scope, node = queue.pop()
            yield scope, node
            inner = self._enter(scope, node)
            if inner:
                queue += [(inner[0], child) for child in inner[0].nodes.values()]

    def source(
        self, scope: Scope, tensor: str, through: Sequence[str] = _PASS_THROUGH
    ) -> tuple[Scope, Any] | None:
        """The node whose value a tensor has, but for what the ops in `through` do to it."""
        for _ in range(1000):  # a damaged graph could go round in a circle
            name = node_name(tensor)
            if name in scope.arguments:
                scope, tensor = scope.arguments[name]
                continue
            node = scope.nodes.get(name)
            if node is None:
                return None
            inner = self._enter(scope, node)
            if inner:
                scope, function = inner
                index = tensor.rpartition(":")[2]
                outputs = function.signature.output_arg[int(index) if index.isdigit() else 0 :]
                tensor = function.ret.get(outputs[0].name, "") if outputs else ""
            elif node.op in through and node.input:
                tensor = node.input[0]
            else:
                return scope, node
        return None

    def _enter(self, scope: Scope, node: Any) -> tuple[Scope, Any] | None:
        name = node.attr["f"].func.name if node.op in CALL_OPS and "f" in node.attr else node.op
        function = self.functions.get(name)
        if function is None or scope.depth > _MAX_DEPTH:
            return None
        given = zip(function.signature.input_arg, node.input)
        arguments = {argument.name: (scope, tensor) for argument, tensor in given}
        nodes = {child.name: child for child in function.node_def}
        compiled = scope.compiled or must_compile(node) or must_compile(function)
        return Scope(nodes, arguments, scope.depth + 1, name, compiled), function
