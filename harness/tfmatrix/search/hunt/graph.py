"""A random graph, its subgraphs, and the Python that saves it. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from tfmatrix.worker.messages import OutputRule
from tfmatrix.worker.random_graphs.messages import MOST_DRIFT, Node

#: Every third graph leaves the first dimension of its inputs open.
_OPEN_EVERY = 3
_REFERENCE = re.compile(r"\$(\d+)")
_SOURCE = """\
import tensorflow as tf

{helpers}
def export(path):
    model = tf.Module()
{variables}
    def serve({arguments}):
{statements}
        return {{{outputs}}}

    specs = [
{specs}
    ]
    signature = tf.function(serve, autograph=False).get_concrete_function(*specs)
    tf.saved_model.save(model, path, signatures=signature)
"""
_GRADIENT = """
def gradient(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.sin(function(x))
    return tape.gradient(y, x)

"""


@dataclass(frozen=True)
class Graph:
    """Some statements of a drawn graph. What they read from the others is fed as an input."""

    number: int
    nodes: Sequence[Node] = field(compare=False, repr=False)
    kept: tuple[int, ...]
    open_batch: bool

    @classmethod
    def whole(cls, number: int, nodes: Sequence[Node]) -> Self:
        statements = tuple(n for n, node in enumerate(nodes) if node.op)
        return cls(number, nodes, statements, number % _OPEN_EVERY == 0)

    def subgraph(self, kept: Sequence[int]) -> Self:
        return replace(self, kept=tuple(kept))

    @property
    def ops(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.nodes[n].op for n in self.kept))

    @property
    def inputs(self) -> list[int]:
        return sorted(self._read - set(self.kept))

    @property
    def outputs(self) -> list[int]:
        """Only what nothing reads, since exposing a tensor can stop the rewrite at fault."""
        return sorted(set(self.kept) - self._read)

    @property
    def size(self) -> tuple[int, bool, int]:
        """Of two graphs that show one fault, the smaller makes the better case."""
        shown = [self.nodes[n] for n in (*self.kept, *self.inputs)]
        return len(self.kept), self.open_batch, sum(len(f"{n.code}{n.value}") for n in shown)

    @property
    def text(self) -> str:
        """A line for each statement, with the dtype of its first operand before it."""
        return "\n".join(f"{self.operand_type(n)} {self.nodes[n].code}" for n in self.kept)

    def operand_type(self, statement: int) -> str:
        """The dtype of what a statement works on, which is not that of any mask."""
        types = [self.nodes[int(n)].dtype for n in _REFERENCE.findall(self.nodes[statement].code)]
        own = self.nodes[statement].dtype
        return own if own in types else types[0]

    def reads(self, statement: int) -> set[int]:
        return set(map(int, _REFERENCE.findall(self.nodes[statement].code)))

    @property
    def _read(self) -> set[int]:
        return set().union(*map(self.reads, self.kept))


class Model:
    """Graphs side by side in one function, which saves most of what a small model costs."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._graphs = graphs
        self._names = [
            dict(_names(graph, f"_{place}" if len(graphs) > 1 else ""))
            for place, graph in enumerate(graphs)
        ]

    def _nodes(self, role: str) -> Iterator[tuple[str, Node, Graph, Mapping[int, str]]]:
        for graph, names in zip(self._graphs, self._names, strict=True):
            yield from ((names[n], graph.nodes[n], graph, names) for n in getattr(graph, role))

    def outputs_of(self, place: int) -> list[str]:
        return [self._names[place][n] for n in self._graphs[place].outputs]

    @property
    def call(self) -> dict[str, dict[str, Any]]:
        return {
            role: {name: node.value for name, node, *_ in self._nodes(role)}
            for role in ("inputs", "outputs")
        }

    @property
    def rules(self) -> dict[str, OutputRule]:
        """A float that cancels to nearly zero keeps the rounding that its graph was drawn with."""
        return {
            name: OutputRule(atol=float(f"{MOST_DRIFT * abs(np.array(node.value)).max():.1g}"))
            for name, node, *_ in self._nodes("outputs")
            if node.dtype == "float32"
        }

    @property
    def source(self) -> str:
        kept, inputs = list(self._nodes("kept")), list(self._nodes("inputs"))
        return _SOURCE.format(
            helpers=_GRADIENT * any(node.op.endswith("_gradient") for _, node, *_ in kept),
            variables="".join(
                f"    model.for_{name} = {node.variable}\n"
                for name, node, *_ in kept
                if node.variable
            ),
            arguments=", ".join(name for name, *_ in inputs),
            statements="\n".join(
                f"        {name} = {_code(name, node, names)}" for name, node, _, names in kept
            ),
            outputs=", ".join(f'"{name}": {name}' for name, *_ in self._nodes("outputs")),
            specs="\n".join(
                f'        tf.TensorSpec({_shape(node, graph)}, tf.{node.dtype}, "{name}"),'
                for name, node, graph, _ in inputs
            ),
        )


def _names(graph: Graph, ending: str) -> Iterator[tuple[int, str]]:
    for letter, nodes in (("x", graph.inputs), ("y", graph.kept)):
        yield from ((node, f"{letter}{count}{ending}") for count, node in enumerate(nodes, 1))


def _code(name: str, node: Node, names: Mapping[int, str]) -> str:
    code = _REFERENCE.sub(lambda found: names[int(found[1])], node.code)
    return code.replace("$w", f"model.for_{name}")


def _shape(node: Node, graph: Graph) -> Sequence[int | None]:
    return [None, *node.shape[1:]] if graph.open_batch and len(node.shape) > 1 else node.shape
