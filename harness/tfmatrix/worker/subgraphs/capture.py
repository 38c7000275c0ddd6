"""For `explain`: write a signature out as one graph, and keep the value of each of its tensors."""

from __future__ import annotations

import json
import os
from typing import Any, Callable, Mapping, NamedTuple

import tensorflow as tf

from ..data.calls import Call, read_calls, write_calls
from ..data.tensors import Tensor, Value
from ..graphs import flat_graph
from ..graphs.graph import node_name
from ..graphs.ops import CHOICES, LOOPS, RANDOM, WRITES
from ..job import Job, Unsupported
from ..tensorflow import calling, signatures
from . import graph_building
from .messages import Captured, Capturing


class Stored(NamedTuple):
    """A captured graph, as the folder `graph` holds it."""

    definition: Any
    #: By tensor. A variable's value is stored under its handle.
    values: Mapping[str, Value]
    #: The shape that the graph states for each tensor that has a value.
    shapes: dict[str, Any]
    variables: list[str]
    outputs: list[str]
    #: The nodes that no subgraph can keep.
    left_out: list[str]


def read(folder: str) -> Stored:
    with open(os.path.join(folder, "graph.pb"), "rb") as file:
        definition = tf.compat.v1.GraphDef.FromString(file.read())
    with open(os.path.join(folder, "graph.json")) as text:
        return Stored(definition, read_calls(folder)[0].inputs, **json.load(text))


def leaves_of(
    nodes: Mapping[str, Any], variables: list[str], left_out: list[str]
) -> dict[str, Any]:
    """Constants and plain reads of variables, which go wherever they are needed."""
    return {
        name: node
        for name, node in nodes.items()
        if node.op == "Const" or (node.op == "ReadVariableOp" and node.input[0] in variables)
        if name not in left_out
    }


def run(job: Job[Capturing]) -> Captured:
    from tensorflow.python.framework import op_def_registry

    if not hasattr(op_def_registry, "get"):
        raise Unsupported("a subgraph can be extracted only on TensorFlow 2.1 and later")
    model = calling.load(job, "load")
    traced, arguments = _trace(job, calling.signature_of(model, job))
    job.phase("call")
    library = traced.graph.as_graph_def().library
    names = [f"tfmatrix_input_{i}:0" for i in range(len(traced.inputs))]
    captured = dict(zip(names[len(arguments) :], traced.captured_inputs))
    by_handle = {id(variable.handle): variable for variable in traced.variables}
    variables = {name: by_handle[id(t)] for name, t in captured.items() if id(t) in by_handle}
    before = {name: calling.from_tensorflow(v.read_value()) for name, v in variables.items()}

    def flatten_and_run(opened: dict[str, int]) -> tuple[Any, ...]:
        flattener = flat_graph.Flattener(library, op_def_registry.get, opened)
        try:
            outputs = flattener.inline(traced.function_def, names)
        except flat_graph.TooLarge:
            raise Unsupported(f"the graph has over {flat_graph.MAX_NODES:,} nodes") from None
        nodes, shapes = flattener.nodes, {}
        constants = {name: node for name, node in nodes.items() if node.op == "Const"}

        def everything(*given: Any) -> dict[str, Any]:
            known = {**dict(zip(names, given)), **captured}
            ops = [node for name, node in nodes.items() if name not in constants]
            found = graph_building.build(ops, constants, library, known, _has_a_value)
            found.update({name: t for name, t in known.items() if _has_a_value(name, t)})
            shapes.update({name: _shape(tensor) for name, tensor in found.items()})
            return found

        specs = [tf.TensorSpec(one.shape, one.dtype) for one in traced.inputs[: len(arguments)]]
        return nodes, outputs, shapes, graph_building.function(everything, specs)(*arguments)

    nodes, outputs, shapes, values = flatten_and_run({})
    if job.args.open_bodies:
        nodes, outputs, shapes, values = flatten_and_run(_how_they_ran(nodes, values))
    left_out = _cannot_be_kept(nodes, library, {*captured} - {*variables, *values})
    leaves, folder = leaves_of(nodes, list(variables), left_out), os.path.join(job.output, "graph")
    kept = {k: calling.from_tensorflow(v) for k, v in values.items() if node_name(k) not in leaves}
    write_calls(folder, [Call({**kept, **before})], {})
    definition = tf.compat.v1.GraphDef(node=nodes.values(), library=library)
    with open(os.path.join(folder, "graph.pb"), "wb") as file:
        file.write(definition.SerializeToString(deterministic=True))
    with open(os.path.join(folder, "graph.json"), "w") as text:
        about = {"shapes": shapes, "variables": list(variables), "outputs": outputs}
        json.dump({**about, "left_out": left_out}, text, sort_keys=True)
    ops = [name for name in nodes if name not in leaves and name not in left_out]
    return Captured(ops, sorted({nodes[name].op for name in left_out}))


def _trace(job: Job[Capturing], signature: Any) -> tuple[Any, list[Any]]:
    """The signature as a function of tensors in a known order, and the call's values for them."""
    inputs, row = read_calls(job.inputs["calls"])[job.args.call].inputs, job.args.row
    meta = signatures.meta_graph(job.inputs["model"], job.args.tags)
    stated = signatures.pick(signatures.specs(meta), job.args.signature).inputs
    keys, specs, arguments = sorted(inputs), [], []
    for key in keys:
        value, shape = inputs[key], stated[key].shape
        if not isinstance(value, Tensor):
            raise Unsupported(f"the input '{key}' is sparse or ragged")
        if row is not None and not (shape and shape[0] is None and len(value.array) > row):
            raise Unsupported("the inputs are not one batch of rows")
        part = value if row is None else Tensor(value.dtype, value.array[row : row + 1])
        arguments.append(calling.to_tensorflow(part))
        specs.append(tf.TensorSpec(shape, value.dtype))

    def in_order(*given: Any) -> Any:
        return tf.nest.flatten(signature(**dict(zip(keys, given))), expand_composites=True)

    return graph_building.function(in_order, specs).get_concrete_function(), arguments


def _has_a_value(_: str, tensor: Any) -> bool:
    return tensor.dtype not in (tf.resource, tf.variant)


def _shape(tensor: Any) -> Any:
    return None if tensor.shape.rank is None else tensor.shape.as_list()


def _how_they_ran(nodes: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, int]:
    """A loop's first output counts its turns, and a cond's first input picks its branch."""
    telling = {name: f"{name}:0" for name, node in nodes.items() if node.op in LOOPS}
    telling.update({k: node.input[0] for k, node in nodes.items() if node.op in CHOICES})
    return {
        name: int(values[tensor].numpy())
        for name, tensor in telling.items()
        if tensor in values and values[tensor].shape.rank == 0
    }


def _cannot_be_kept(nodes: Mapping[str, Any], library: Any, tables: set[str]) -> list[str]:
    """The nodes that use tables, state or random numbers. Their results become inputs."""

    def does(test: Callable[[str], object], node: Any) -> bool:
        inner = (one for f in flat_graph.functions_used([node], library) for one in f.node_def)
        return any(test(one.op) for one in (node, *inner))

    writers = [node for node in nodes.values() if does(WRITES.match, node)]
    handles = {name for node in writers for name in node.input if name.startswith("tfmatrix_input")}
    stateful = {node.name for node in writers}
    return [
        name
        for name, node in nodes.items()
        if name in stateful
        or does(RANDOM.__contains__, node)
        or tables.intersection(node.input)
        or (node.op.startswith(("ReadVariable", "ResourceGather")) and node.input[0] in handles)
    ]
