"""Read from a graph what reaches each tensor: inputs, state, random ops, narrow floats, a ranking.

Two runs of a random model can agree by chance, so this is never learnt by running it.
"""

from __future__ import annotations

from typing import Any, Collection, Mapping, Sequence

from . import ops
from .graph import CALL_OPS, MAIN, Graph, functions_called, in_order, node_name, tensor_names
from .traces import Trace, chosen_by, join, merged, ranked, simple, type_of

#: A function's body names the outputs of an op. These are the second outputs that matter here.
_SECOND_OUTPUTS = {("TopKV2", "indices"), ("Switch", "output_true")}
_MOST_DEPTH = 100
#: Stands for state that the graph does not name, which may be any.
ANY_STATE = "*"


class Flow:
    """The traces of one signature. `mutable` names the state that any signature writes."""

    def __init__(self, graph: Graph, signature: Any, mutable: Collection[str] = ()) -> None:
        self._functions, self._mutable = graph.functions, mutable
        self._called: dict[tuple[str, tuple[Trace, ...]], list[Trace]] = {}
        self._depth = 0
        self._writers = {
            name
            for name, function in graph.functions.items()
            if any(ops.WRITES.match(node.op) for node in function.node_def)
        }
        #: By function and node, the node and its inputs, over all the places that can run it.
        self.nodes: dict[tuple[str, str], tuple[Any, list[Trace]]] = {}
        #: By function, its results over all the places that call it.
        self.results: dict[str, list[Trace]] = {}
        #: The state that the signature writes, and all that it is given.
        self.written: set[str] = set()
        self.touched: set[str] = set()
        given = {
            node_name(name): Trace(fed=True, affine=True, open_shape=_is_open(info))
            for info in signature.inputs.values()
            for name in tensor_names(info)
        }
        names = {key: tensor_names(info) for key, info in signature.outputs.items()}
        wanted = [name for some in names.values() for name in some]
        run = {node.name: node for node in graph.upstream([signature])}
        found = dict(zip(wanted, self.scope(MAIN, run, given, wanted)))
        self.outputs = {
            key: found[some[0]] if len(some) == 1 else join(found[name] for name in some)
            for key, some in names.items()
        }

    def scope(
        self, name: str, nodes: Mapping[str, Any], given: Mapping[str, Trace], wanted: Sequence[str]
    ) -> list[Trace]:
        """Trace the main graph or a function's body, whose arguments are `given`."""
        found = {key: [trace] for key, trace in given.items()}

        def read(tensor: str) -> Trace:
            source = node_name(tensor)
            outputs = found.get(source) or [Trace()]
            return outputs[min(self._port(nodes.get(source), tensor), len(outputs) - 1)]

        order = in_order(nodes, [*wanted, *filter(None, map(self._writer, nodes.values()))], given)
        loops = any(node.op == "NextIteration" for node in order)
        for _ in range(len(order) if loops else 1):  # a TF1 loop is a cycle, so go round it again
            before = dict(found)
            for node in order:
                inputs = [read(tensor) for tensor in node.input if not tensor.startswith("^")]
                found[node.name] = self._node(name, node, inputs)
                self._keep(name, node, inputs)
            if found == before:
                break
        return [read(tensor) for tensor in wanted]

    def _writer(self, node: Any) -> str | None:
        """The node's name if it writes state, since it then runs whether or not it is read."""
        calls = self._writers and self._writers & functions_called([node], self._functions)
        return node.name if calls or ops.WRITES.match(node.op) else None

    def _keep(self, scope: str, node: Any, inputs: list[Trace]) -> None:
        if any(trace.dead for trace in inputs):
            return
        if ops.WRITES.match(node.op) and inputs:
            self.written.add(inputs[0].handle or ANY_STATE)
            self.written.update(t.handle for t in inputs if t.handle and "Apply" in node.op)
        if ops.READS.match(node.op) and inputs and not inputs[0].handle:
            self.touched.add(ANY_STATE)
        if not (node.op in CALL_OPS or node.op in self._functions):  # a call is given all there is
            self.touched.update(trace.handle for trace in inputs if trace.handle)
        earlier = self.nodes.get((scope, node.name))
        self.nodes[scope, node.name] = node, merged(earlier[1], inputs) if earlier else inputs

    def _is_mutable(self, handle: str) -> bool:
        return bool(self._mutable) and (
            handle == ANY_STATE or handle in self._mutable or ANY_STATE in self._mutable
        )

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
            self._called[key] = [join(arguments)]  # what a recursive or unknown function gives
            if name in self._functions and self._depth < _MOST_DEPTH:
                function = self._functions[name]
                given = dict(zip((a.name for a in function.signature.input_arg), arguments))
                wanted = [function.ret.get(o.name, "") for o in function.signature.output_arg]
                nodes = {node.name: node for node in function.node_def}
                self._depth += 1
                self._called[key] = self.scope(name, nodes, given, wanted)
                self._depth -= 1
                results = self._called[key]
                self.results[name] = merged(self.results.get(name, results), results)
        return self._called[key]

    def _node(self, scope: str, node: Any, inputs: list[Trace]) -> list[Trace]:
        """A trace for each of the node's outputs. The last stands for any that follow it."""
        op = node.op
        if op in ("Merge", "RefMerge"):
            alive = [trace for trace in inputs if not trace.dead]
            return [join(alive) if alive else Trace(dead=True)]
        if any(trace.dead for trace in inputs):
            return [Trace(dead=True)]
        if op in ("Switch", "RefSwitch") and len(inputs) == 2:
            data, truth = join(inputs)._replace(handle=inputs[0].handle), inputs[1].truth
            return [Trace(dead=True) if truth is (not side) else data for side in (False, True)]
        if op in self._functions:
            return self._call(op, inputs)
        if _is_a_handle(node):
            shared = node.attr["shared_name"].s if "shared_name" in node.attr else b""
            name = shared.decode("utf-8", "replace") or node.name
            return [Trace(stateful=self._is_mutable(name), handle=name)]
        if ops.READS.match(op) and inputs and not inputs[0].handle:
            inputs = [inputs[0]._replace(stateful=self._is_mutable(ANY_STATE)), *inputs[1:]]
        called = {
            key: [f.name for f in (value.func, *value.list.func) if f.name]
            for key, value in node.attr.items()
            if value.HasField("func") or value.list.func
        }
        if op in CALL_OPS and "f" in called:
            return self._call(called["f"][0], inputs)
        if op in ops.CHOICES and inputs:
            return self._branches(called, inputs[0], inputs[1:])
        if op in ops.LOOPS and {"cond", "body"} <= set(called):
            return self._loop(called["cond"][0], called["body"][0], inputs)
        if op in ("IdentityN", "ShapeN"):
            return [simple(scope, node, [trace]) if op == "ShapeN" else trace for trace in inputs]
        if op == "TopKV2":
            return [join([simple(scope, node, inputs)]), ranked(scope, node, inputs)]
        inner = [t for names in called.values() for f in names for t in self._mapped(f, inputs)]
        return [simple(scope, node, [*inputs, *inner])]

    def _mapped(self, name: str, inputs: list[Trace]) -> list[Trace]:
        """Trace a function that an op such as MapDataset calls with parts of its inputs."""
        count = len(self._functions[name].signature.input_arg) if name in self._functions else 0
        return self._call(name, [Trace(fed=any(trace.fed for trace in inputs))] * count)

    def _branches(
        self, called: Mapping[str, list[str]], choice: Trace, inputs: list[Trace]
    ) -> list[Trace]:
        taken = "then_branch" if choice.truth else "else_branch"
        if choice.truth is not None and taken in called:
            return self._call(called[taken][0], inputs)
        results = [self._call(name, inputs) for names in called.values() for name in names]
        return [join([chosen_by(choice), *outputs]) for outputs in zip(*results)]

    def _loop(self, cond: str, body: str, inputs: list[Trace]) -> list[Trace]:
        state = inputs
        while True:
            after = self._call(body, state)
            joined = merged(state, after)
            if joined == state or len(joined) != len(state):
                break
            state = joined
        turns = join(self._call(cond, state))
        if turns.random or turns.varies or turns.sized:
            counted = chosen_by(turns)._replace(random_shape=turns.random)
            kept = _invariants(self._functions.get(body))
            state = [
                t if t.handle or i in kept else join([t, counted]) for i, t in enumerate(state)
            ]
            if turns.varies:  # the caller then decides which values the loop's counter takes
                self._call(body, state)
        return state


def _invariants(body: Any) -> set[int]:
    """The places of the loop variables that a body hands on as they are."""
    if body is None:
        return set()
    copies = {node.name: node.input[0] for node in body.node_def if node.op == "Identity"}
    pairs = zip(body.signature.input_arg, body.signature.output_arg)
    ends = ((given.name, body.ret.get(result.name, "")) for given, result in pairs)
    return {i for i, (name, end) in enumerate(ends) if name in (end, copies.get(node_name(end)))}


def _is_open(info: Any) -> bool:
    shape, dense = info.tensor_shape, len(tensor_names(info)) == 1
    return not dense or shape.unknown_rank or any(dim.size < 0 for dim in shape.dim)


def _is_a_handle(node: Any) -> bool:
    if node.op == "Placeholder":  # a traced function gets its variables in this way
        return type_of(node, "dtype") == ops.RESOURCE
    return not node.input and bool(ops.HANDLES.match(node.op))
