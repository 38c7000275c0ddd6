"""A function as one list of nodes, with the functions that it calls written out in place.

Variables stay variables, since some faults need them. Loops and conds stay one node each, unless
`opened` says how often or which way they ran.
"""

from __future__ import annotations

import itertools
import re
from typing import Any, Callable, Iterable, Mapping, Sequence

from .graph import CALL_OPS, functions_called, in_order, must_compile
from .ops import LOOPS

#: We set this attribute on the nodes that came from a function with `jit_compile=True`.
COMPILED = "_tfmatrix_compiled"
MAX_NODES = 50_000
_DROPPED_ATTRIBUTES = ("_gradient_op_type", "_output_shapes", "_class")
_CALL_NAME = re.compile(r"(Stateful)?PartitionedCall(_\d+)?/")


class TooLarge(Exception):
    """The graph has more than `MAX_NODES` nodes."""


class Flattener:
    """Writes functions out. A tensor is named `node:index`, as in a GraphDef."""

    def __init__(
        self, library: Any, op_def: Callable[[str], Any], opened: Mapping[str, int] | None = None
    ) -> None:
        """`opened` gives a loop's number of turns, or the branch that a cond took."""
        self._functions = {function.signature.name: function for function in library.function}
        self._op_def, self._opened = op_def, opened or {}
        self.nodes: dict[str, Any] = {}

    def inline(
        self, function: Any, given: Sequence[str], prefix: str = "", compiled: bool = False
    ) -> list[str]:
        """Add a function's nodes, and return its results."""
        compiled = compiled or must_compile(function)
        known = {argument.name: name for argument, name in zip(function.signature.input_arg, given)}
        body = {node.name: node for node in function.node_def}
        for node in in_order(body, body, control=True):
            inputs = [known[name] for name in node.input if not name.startswith("^")]
            own = self._functions.get(node.op)
            outputs = (own.signature if own else self._op_def(node.op)).output_arg
            names = [
                f"{node.name}:{output.name}:{i}"
                for output in outputs
                for i in range(_count(output, node))
            ]
            known.update(zip(names, self._add(node, inputs, prefix, compiled)))
        return [known[function.ret[output.name]] for output in function.signature.output_arg]

    def _add(self, node: Any, inputs: list[str], prefix: str, compiled: bool) -> Iterable[str]:
        name = _CALL_NAME.sub("", prefix + node.name)
        if node.op in ("Identity", "IdentityN", "NoOp"):
            return inputs
        called = node.attr["f"].func.name if node.op in CALL_OPS else node.op
        if called in self._functions:
            must = compiled or must_compile(node)
            return self.inline(self._functions[called], inputs, f"{name}/", must)
        if name in self._opened:
            return self._open(node, name, inputs, compiled)
        if len(self.nodes) > MAX_NODES:
            raise TooLarge
        names = (f"{name}_{i}" if i else name for i in itertools.count())
        copy = type(node)(name=next(n for n in names if n not in self.nodes), op=node.op)
        copy.input.extend(inputs)
        for key in (key for key in node.attr if key not in _DROPPED_ATTRIBUTES):
            copy.attr[key].CopyFrom(node.attr[key])
        if compiled:
            copy.attr[COMPILED].b = True
        self.nodes[copy.name] = copy
        return (f"{copy.name}:{i}" for i in itertools.count())

    def _open(self, node: Any, name: str, inputs: list[str], compiled: bool) -> list[str]:
        number = self._opened[name]
        if node.op in LOOPS:
            body = self._functions[node.attr["body"].func.name]
            for turn in range(number):
                inputs = self.inline(body, inputs, f"{name}/turn_{turn}/", compiled)
            return inputs
        if node.op.endswith("If"):
            branch = node.attr["then_branch" if number else "else_branch"].func
        else:
            branches = node.attr["branches"].list.func
            branch = branches[number if 0 <= number < len(branches) else -1]
        return self.inline(self._functions[branch.name], inputs[1:], f"{name}/", compiled)


def functions_used(nodes: Iterable[Any], library: Any) -> list[Any]:
    """The functions of a library that these nodes can run."""
    by_name = {function.signature.name: function for function in library.function}
    return [by_name[name] for name in sorted(functions_called(nodes, by_name))]


def _count(output: Any, node: Any) -> int:
    if output.number_attr:
        return int(node.attr[output.number_attr].i)
    return len(node.attr[output.type_list_attr].list.type) if output.type_list_attr else 1
