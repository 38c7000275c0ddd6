"""Run the nodes of a flat graph inside a `tf.function`."""

from __future__ import annotations

import functools
import itertools
from typing import Any, Callable, Mapping, Sequence

import tensorflow as tf

from ..graphs.flat_graph import COMPILED, functions_used
from ..graphs.graph import node_name
from ..tensorflow import compat


def build(
    nodes: Sequence[Any],
    leaves: Mapping[str, Any],
    library: Any,
    given: Mapping[str, Any],
    wanted: Callable[[str, Any], bool],
) -> dict[str, Any]:
    """Add the nodes to the present graph, and return the tensors that are wanted, by name.

    Nodes that XLA compiled in the model are compiled here too. Each such stretch gets its own copy
    of the `leaves` that it reads, since a compiler treats a constant differently from an argument.
    """
    known, found = dict(given), {}
    stretches = [list(group) for _, group in itertools.groupby(nodes, lambda n: COMPILED in n.attr)]
    for number, stretch in enumerate(stretches):
        later = {name for rest in stretches[number + 1 :] for node in rest for name in node.input}
        read = dict.fromkeys(node_name(name) for node in stretch for name in node.input)
        own = [*(leaves[name] for name in read if name in leaves), *stretch]
        run = functools.partial(_import, own, library, known, later, wanted)
        made = compat.jit(run)() if COMPILED in stretch[0].attr else run()
        known.update(made)
        found.update({name: tensor for name, tensor in made.items() if wanted(name, tensor)})
    return found


def _import(
    nodes: Sequence[Any],
    library: Any,
    known: Mapping[str, Any],
    later: set[str],
    wanted: Callable[[str, Any], bool],
) -> dict[str, Any]:
    graph, names = tf.compat.v1.get_default_graph(), [node.name for node in nodes]
    definition = tf.compat.v1.GraphDef(node=nodes, versions=graph.graph_def_versions)
    definition.library.function.extend(functions_used(nodes, library))
    _register(definition.library.function)
    for node in definition.node:
        node.attr.pop(COMPILED, None)
    inside = set(names)
    outside = (name for node in nodes for name in node.input if node_name(name) not in inside)
    inputs = {name: graph.capture(known[name]) for name in dict.fromkeys(outside)}
    operations = tf.import_graph_def(definition, inputs, names, name="")
    made = (
        (f"{name}:{i}", tensor)
        for name, operation in zip(names, operations)
        if operation.type != "Const"
        for i, tensor in enumerate(operation.outputs)
    )
    return {name: tensor for name, tensor in made if name in later or wanted(name, tensor)}


def _register(functions: Sequence[Any]) -> None:
    """Older releases do not tell the eager runtime of the functions that an import brings."""
    from tensorflow.python.eager import context

    with tf.init_scope():
        for one in functions:
            if not context.context().has_function(one.signature.name):
                context.context().add_function_def(one)


def function(python: Callable[..., Any], specs: Sequence[Any]) -> Any:
    return tf.function(python, input_signature=specs, autograph=False)
