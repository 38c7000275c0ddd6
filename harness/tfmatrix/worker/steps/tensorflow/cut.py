"""For `explain`: make a small SavedModel of some nodes, with one call and its right answers."""

from __future__ import annotations

import base64
import json
import os
from typing import Any, Mapping

import numpy as np
import tensorflow as tf

from ... import calling, compat, difference, signatures, tensors
from ...calls import Call, Rule, write_calls
from ...flat_graph import functions_used
from ...formats import MAIN_SIGNATURE
from ...graph import node_name
from ...job import Job, Unsupported
from ...tensors import Tensor
from . import capture, graph_building
from .cut_messages import Cut, Cutting, Edit

#: A call with more values than this is not written for a case file.
MAX_LITERALS = 200_000
#: A constant with fewer values than this is a setting, such as an epsilon, and not a weight.
_FEWEST_WEIGHTS = 5


def run(job: Job[Cutting]) -> Cut:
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
    for edit in job.args.edits:
        inputs = {name: _edited(value, edit) for name, value in inputs.items()}
        if edit.kind == "make_up_weights":
            weights = {name: _made_up_weight(value) for name, value in weights.items()}
            _make_up_constants(leaves)
    job.phase("call")
    library = stored.definition.library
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
    _write_call(job, Call({keys[name]: inputs[name] for name in inputs}, right, list(right)))
    sizes = {name: value.array.size for name, value in weights.items()}
    sizes.update({k: _constant(n).size for k, n in leaves.items() if n.op == "Const"})
    inner = [node for one in functions_used(kept.values(), library) for node in one.node_def]
    inner = [node for node in inner if node.op not in ("Const", "Identity", "NoOp")]
    return Cut(
        ops={name: node.op for name, node in kept.items()},
        signature=signatures.specs(signatures.meta_graph(folder, None))[MAIN_SIGNATURE],
        sources={key: node_name(name) for key, name in named.items()},
        input_shapes=[list(value.array.shape) for value in inputs.values()],
        weights={name: int(size) for name, size in sizes.items()},
        inner_count=len(inner),
        inner_ops=sorted({node.op for node in inner}),
    )


def _choose(
    args: Cutting, stored: capture.Stored, nodes: Mapping[str, Any], leaves: Mapping[str, Any]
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
    elif array.dtype.kind in "fc" and edit.kind == "round":
        with np.errstate(all="ignore"):
            return tensors.make(value.dtype, np.round(array, edit.numbers[0]))
    elif edit.kind == "make_up" and array.dtype.kind in "fciu":
        return _made_up(value)
    return value


def _made_up(value: Tensor) -> Tensor:
    return tensors.make(value.dtype, np.arange(value.array.size).reshape(value.array.shape) % 7 + 1)


def _made_up_weight(value: Tensor) -> Tensor:
    is_weight = value.array.dtype.kind in "fc" and value.array.size >= _FEWEST_WEIGHTS
    return _made_up(value) if is_weight else value


def _constant(node: Any) -> Any:
    return tf.make_ndarray(node.attr["value"].tensor)


def _make_up_constants(leaves: Mapping[str, Any]) -> None:
    for node in (node for node in leaves.values() if node.op == "Const"):
        dtype = tf.as_dtype(node.attr["dtype"].type)
        if dtype.is_floating:
            value = _made_up_weight(tensors.make(dtype.name, _constant(node)))
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value.array, dtype))


def _spec(stated: Any, value: Tensor, name: str) -> Any:
    """Sizes that the model left open stay open, since some faults need that."""
    sizes = zip(stated or (), value.array.shape)
    shape = None if stated is None else [None if old is None else new for old, new in sizes]
    return tf.TensorSpec(shape, value.dtype, name)


def _write_call(job: Job[Cutting], call: Call) -> None:
    folder, rules = os.path.join(job.output, "calls"), {}
    for key, value in call.outputs.items():
        bits = difference.SIGNIFICANT_BITS.get(value.dtype, 53) if isinstance(value, Tensor) else 53
        floor = difference.default_tolerance(bits) if bits < 24 else 0.0
        rules[key] = Rule(max(job.args.tolerance, floor))
    write_calls(folder, [call], rules)
    sides: dict[str, Any] = {"inputs": dict(call.inputs), "outputs": call.outputs}
    if sum(value.array.size for side in sides.values() for value in side.values()) <= MAX_LITERALS:
        written = {name: {k: _literal(v) for k, v in side.items()} for name, side in sides.items()}
        tolerance = max(rule.tolerance or 0.0 for rule in rules.values())
        with open(os.path.join(folder, "case.json"), "w") as file:
            json.dump({"tolerance": tolerance, "calls": [written]}, file)


def _literal(value: Tensor) -> Any:
    """A tensor as a case file writes it."""

    def plain(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(plain, item))
        if isinstance(item, bytes):
            return {"base64": base64.b64encode(item).decode()}
        return str(item).strip("()") if isinstance(item, complex) else item

    array = value.array
    flat = plain(array.reshape(-1).tolist())
    is_small = array.size and (array.ndim < 3 or value.dtype == "string")
    return plain(array.tolist()) if is_small else {"values": flat, "shape": list(array.shape)}
