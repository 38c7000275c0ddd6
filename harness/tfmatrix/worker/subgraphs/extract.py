"""For `explain`: make a small SavedModel of some nodes, with one call and its right answers."""

from __future__ import annotations

import os
from typing import Any, Mapping

import numpy as np
import tensorflow as tf

from ..data import tensors
from ..data.calls import Call, read_calls
from ..data.tensors import Tensor
from ..formats import MAIN_SIGNATURE
from ..graphs.flat_graph import functions_used
from ..graphs.graph import node_name
from ..job import Job, Unsupported
from ..tensorflow import calling, compat, signatures
from . import capture, graph_building
from .making_up import Maker, is_a_setting
from .messages import Edit, Extracting, Subgraph
from .one_call import write_call

_SIZE_OPS = ("Shape", "ShapeN", "Size", "Rank")


def run(job: Job[Extracting]) -> Subgraph:
    calling.set_up(job)
    compat.enable_eager()
    stored = capture.read(job.inputs["graph"])
    nodes = {node.name: node for node in stored.definition.node}
    leaves = capture.leaves_of(nodes, stored.variables, stored.left_out)
    kept, outputs = _choose(job.args, stored, nodes, leaves)
    edge = [name for node in kept.values() for name in node.input if node_name(name) not in kept]
    leaves = {name: leaves[name] for name in map(node_name, edge) if name in leaves}
    handles = [*edge, *(name for node in leaves.values() for name in node.input)]
    weights = {name: _dense(stored, name) for name in handles if name in stored.variables}
    fed = [n for n in dict.fromkeys(edge) if node_name(n) not in leaves and n not in weights]
    inputs = {name: _dense(stored, name) for name in fed}
    _fold(inputs, _constant_nodes(nodes), kept, leaves)
    library, maker = stored.definition.library, Maker()
    inner = [node for one in functions_used(kept.values(), library) for node in one.node_def]
    sizes = _size_nodes(nodes)
    data = [name for name in inputs if node_name(name) not in sizes]
    made_up = False
    for edit in job.args.edits:
        if edit.kind == "make_up":
            inputs.update({name: maker.value(inputs[name], *edit.numbers) for name in data})
            made_up = True
        elif edit.kind == "make_up_weights":
            weights = {name: maker.value(value, *edit.numbers) for name, value in weights.items()}
            maker.replace_constants([*leaves.values(), *kept.values(), *inner], *edit.numbers)
        else:
            inputs = {name: _edited(value, edit) for name, value in inputs.items()}
    for name in data if made_up else ():  # a slice of a made-up value is made up too
        maker.remember(inputs[name])
    job.phase("call")
    keys = {name: f"x{i}" for i, name in enumerate(inputs)}
    named = {f"y{i}": name for i, name in enumerate(outputs)}
    model = tf.Module()
    model.weights = [tf.Variable(calling.to_tensorflow(value)) for value in weights.values()]

    def serve(*given: Any) -> dict[str, Any]:
        known = dict(zip([*inputs, *weights], [*given, *(w.handle for w in model.weights)]))
        made = graph_building.build(
            list(kept.values()), leaves, library, known, lambda name, _: name in outputs
        )
        return {key: made[name] for key, name in named.items()}

    specs = [_spec(stored.shapes[name], value, keys[name]) for name, value in inputs.items()]
    function = graph_building.function(serve, specs)
    setattr(model, MAIN_SIGNATURE, function)
    answers = function(*map(calling.to_tensorflow, inputs.values()))
    folder = os.path.join(job.output, "model")
    tf.saved_model.save(model, folder, signatures=function.get_concrete_function())
    right = {key: calling.from_tensorflow(value) for key, value in answers.items()}
    write_call(
        job,
        Call({keys[name]: inputs[name] for name in inputs}, right, list(right)),
        job.args.tolerance,
    )
    meta = signatures.meta_graph(folder, None)
    written = read_calls(os.path.join(job.output, "calls"))[0].inputs
    shapes = sum(inputs[name].array.size for name in inputs if name not in data)
    fed_data = (tensors.parts_of(written[keys[name]])[0] for name in data)
    inner = [node for node in inner if node.op not in ("Const", "Identity", "NoOp")]
    return Subgraph(
        ops={name: node.op for name, node in kept.items()},
        signature=signatures.specs(meta)[MAIN_SIGNATURE],
        sources={key: node_name(name) for key, name in named.items()},
        input_shapes=[list(value.array.shape) for value in inputs.values()],
        contents=maker.contents(folder, meta, fed_data, shapes),
        inner_count=len(inner),
        inner_ops=sorted({node.op for node in inner}),
    )


def _choose(
    args: Extracting, stored: capture.Stored, nodes: Mapping[str, Any], leaves: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The nodes to keep, and the outputs. Exposing more tensors could stop a faulty rewrite."""
    chosen, queue = set(args.ops), list(args.ops)
    while queue:  # a list or a handle cannot be an input, so its maker stays
        for tensor in nodes[queue.pop()].input:
            maker = node_name(tensor)
            if tensor not in stored.values and maker in nodes and maker not in {*leaves, *chosen}:
                chosen.add(maker)
                queue.append(maker)
    used = dict.fromkeys([*(name for n in nodes.values() for name in n.input), *stored.outputs])
    inside = {name for one in chosen for name in nodes[one].input}
    outputs = [
        name
        for name in used
        if node_name(name) in chosen and name in stored.values
        if name not in inside or name in stored.outputs or node_name(name) in args.watched
    ]
    needed, queue = set(), list(map(node_name, outputs))
    while queue:
        name = queue.pop()
        if name in chosen and name not in needed:
            needed.add(name)
            queue += map(node_name, nodes[name].input)
    if not outputs or needed.intersection(stored.left_out):
        raise Unsupported("these nodes give nothing that can be compared")
    return {name: node for name, node in nodes.items() if name in needed}, outputs


def _dense(stored: capture.Stored, name: str) -> Tensor:
    value = stored.values.get(name)
    if not isinstance(value, Tensor):
        raise Unsupported("these nodes read a table or another resource")
    return value


def _constant_nodes(nodes: Mapping[str, Any]) -> set[str]:
    found: set[str] = set()
    for name, node in nodes.items():
        if node.op == "Const" or (node.input and found.issuperset(map(node_name, node.input))):
            found.add(name)
    return found


def _size_nodes(nodes: Mapping[str, Any]) -> set[str]:
    """The nodes that compute with shapes and settings alone, and so hold none of the data."""
    found: set[str] = set()
    for name, node in nodes.items():
        follows = node.input and found.issuperset(map(node_name, node.input))
        if node.op in _SIZE_OPS or follows or is_a_setting(node):
            found.add(name)
    return found


def _fold(
    inputs: dict[str, Tensor], constant: set[str], kept: Mapping[str, Any], leaves: dict[str, Any]
) -> None:
    """What was worked out from constants alone stays a constant, as a compiler would see it."""
    for tensor in [name for name in inputs if node_name(name) in constant]:
        value = calling.to_tensorflow(inputs.pop(tensor))
        leaf = tf.compat.v1.NodeDef(name=tensor.replace(":", "_value_"), op="Const")
        leaf.attr["dtype"].type = value.dtype.as_datatype_enum
        leaf.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value.numpy(), value.dtype))
        leaves[leaf.name] = leaf
        for node in kept.values():
            node.input[:] = [f"{leaf.name}:0" if name == tensor else name for name in node.input]


def _edited(value: Tensor, edit: Edit) -> Tensor:
    array = value.array
    if edit.kind == "slice":
        axis, size, start, stop = edit.numbers
        if array.ndim > axis and array.shape[axis] == size:
            return Tensor(value.dtype, np.take(array, range(start, stop), axis))
    elif array.dtype.kind in "fc":
        with np.errstate(all="ignore"):
            return tensors.make(value.dtype, np.round(array, edit.numbers[0]))
    return value


def _spec(stated: Any, value: Tensor, name: str) -> Any:
    """Sizes that the model left open stay open, since some faults need that."""
    sizes = zip(stated or (), value.array.shape)
    shape = None if stated is None else [None if old is None else new for old, new in sizes]
    return tf.TensorSpec(shape, value.dtype, name)
