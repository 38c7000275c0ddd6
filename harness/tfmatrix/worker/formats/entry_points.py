"""Give a meta graph the signatures that its file does not state."""

from __future__ import annotations

import collections
import re
from typing import Any, Callable, Iterator, Mapping

from ..graph import node_name
from ..messages import Signature, TensorSpec
from . import MAIN_SIGNATURE

_TYPE_NAMES = {"float32": "FLOAT", "float64": "DOUBLE", "float16": "HALF"}
#: Nodes that train, save or report, or whose value is no answer of the model.
_NOT_AN_OUTPUT = re.compile(
    r"(Resource)?(Sparse)?(Apply|Assign|Scatter[A-MO-Z])|Save|Restore|.*Summary|NoOp|Assert|Print"
    r"|Switch|Enter|LoopCond|NextIteration|ControlTrigger|Placeholder|Shape$|Size$|Rank$"
)
_GRADIENTS = re.compile(r"(^|/)(gradients(_\d+)?|gradient_tape)/")
_PYTHON_VALUES = ("bool_value", "int64_value", "float64_value", "string_value")
#: Keras saves these beside `__call__` for its own use.
_KERAS_OWN = ("call_and_return_all_conditional_losses", "activity_regularizer_fn")


def has_signatures(meta: Any) -> bool:
    return any(not name.startswith("__saved_model_") for name in meta.signature_def)


def describe_tensor(info: Any, name: str, spec: TensorSpec) -> None:
    """Fill in a TensorInfo."""
    types = info.DESCRIPTOR.fields_by_name["dtype"].enum_type.values_by_name
    known = types.get(f"DT_{_TYPE_NAMES.get(spec.dtype, spec.dtype.upper())}")
    info.name, info.dtype = name, known.number if known else 0
    info.tensor_shape.Clear()
    info.tensor_shape.unknown_rank = spec.shape is None
    for size in spec.shape or ():
        info.tensor_shape.dim.add(size=-1 if size is None else size)


def add_bare_signatures(meta: Any, signatures: Mapping[str, Signature]) -> None:
    """Add signatures with no graph behind them, for a file that holds none of TensorFlow's."""
    for name, signature in signatures.items():
        for side in ("inputs", "outputs"):
            for key, spec in getattr(signature, side).items():
                describe_tensor(getattr(meta.signature_def[name], side)[key], f"{key}:0", spec)


def add_graph_signature(meta: Any, for_training: bool) -> None:
    """Take a graph's placeholders as its inputs, and the last nodes that they reach as outputs.

    In a graph for training, the loss reads the prediction. So there a node is an output too if all
    that read it need a further placeholder, such as the labels.
    """
    if has_signatures(meta):
        return
    nodes = {node.name: node for node in meta.graph_def.node}
    readers: dict[str, list[Any]] = collections.defaultdict(list)
    for node in nodes.values():
        for name in (name for name in node.input if not name.startswith("^")):
            readers[node_name(name)].append(node)
    needs: dict[str, set[str]] = collections.defaultdict(set)
    for placeholder in (node for node in nodes.values() if node.op == "Placeholder"):
        queue = list(readers[placeholder.name])
        while queue:
            node = queue.pop()
            if placeholder.name not in needs[node.name] and not _GRADIENTS.search(node.name):
                needs[node.name].add(placeholder.name)
                queue += readers[node.name]

    def computes(node: Any) -> bool:
        source = nodes.get(node_name(node.input[0]), node) if node.op == "Identity" else node
        in_a_branch = source.op == "Switch"  # such a node has no value when the other one is taken
        return bool(needs[node.name]) and not (in_a_branch or _NOT_AN_OUTPUT.match(node.op))

    def passes_on(node: Any, reader: Any) -> bool:
        onward = computes(reader) or reader.op in ("Switch", "Enter", "LoopCond", "NextIteration")
        if for_training:
            return onward and needs[reader.name] == needs[node.name]
        return onward or reader.op in ("Shape", "Size", "Rank", "Assert")

    for node in filter(computes, list(nodes.values())):
        if not any(passes_on(node, reader) for reader in readers[node.name]):
            signature = meta.signature_def[MAIN_SIGNATURE]
            describe_tensor(signature.outputs[node.name], f"{node.name}:0", TensorSpec())
            for name in needs[node.name]:
                info, attr = signature.inputs[name], nodes[name].attr
                describe_tensor(info, f"{name}:0", TensorSpec())
                info.dtype = attr["dtype"].type
                # Before TensorFlow 1.2, an empty shape meant an unknown one.
                if "shape" in attr and attr["shape"].shape.dim:
                    info.tensor_shape.CopyFrom(attr["shape"].shape)


def functions_of(meta: Any) -> dict[str, str]:
    """The functions that a loaded object offers, each with the traced version to call."""
    objects, found = meta.object_graph_def, {}
    for child in objects.nodes[0].children if objects.nodes else ():
        name, node = child.local_name, objects.nodes[child.node_id]
        if name in _KERAS_OWN or (name.startswith("_") and name != "__call__"):
            continue
        traced = [
            *node.function.concrete_functions,
            node.bare_concrete_function.concrete_function_name,
        ]
        callable_ = []
        for function in (function for function in traced if function in objects.concrete_functions):
            given = objects.concrete_functions[function].canonicalized_input_signature
            leaves = [leaf for _, leaf in _leaves(given)]
            kinds = {leaf.WhichOneof("kind") for leaf in leaves}
            if leaves and kinds <= {"tensor_spec_value", "none_value", *_PYTHON_VALUES}:
                callable_.append((sum(leaf.bool_value for leaf in leaves), function))
        if callable_:  # a true flag is `training` as a rule, so the trace without it is taken
            found[name] = min(callable_)[1]
    return found


def add_function_signatures(meta: Any) -> None:
    """For a SavedModel with no signatures, add one for each function, and nodes that call it."""
    for name, function in ({} if has_signatures(meta) else functions_of(meta)).items():
        saved, signature = (
            meta.object_graph_def.concrete_functions[function],
            meta.signature_def[name],
        )
        call = meta.graph_def.node.add(name=f"tfmatrix/{name}", op="StatefulPartitionedCall")
        call.attr["f"].func.name = function
        for key, spec in tensor_specs(saved.canonicalized_input_signature, "input").items():
            node = meta.graph_def.node.add(name=f"{call.name}/{key}", op="Placeholder")
            node.attr["dtype"].type = spec.dtype
            call.input.append(node.name)
            _copy_spec(signature.inputs[key], f"{node.name}:0", spec)
        for port, (key, spec) in enumerate(tensor_specs(saved.output_signature, "output").items()):
            _copy_spec(signature.outputs[key], f"{call.name}:{port}", spec)


def tensor_specs(structure: Any, side: str) -> dict[str, Any]:
    """The tensors in a function's arguments or results, in TensorFlow's order, each with a key."""
    found: dict[str, Any] = {}
    for key, leaf in _leaves(structure):
        if leaf.HasField("tensor_spec_value"):
            spec = leaf.tensor_spec_value
            name = key or (spec.name if side == "input" else "")
            found[name if name and name not in found else f"{side}_{len(found)}"] = spec
    return found


def rebuild(value: Any, next_tensor: Callable[[], Any]) -> Any:
    """The Python value that a StructuredValue describes, with a tensor for each spec."""
    kind = value.WhichOneof("kind")
    if kind == "tensor_spec_value":
        return next_tensor()
    if kind in _PYTHON_VALUES:
        return getattr(value, kind)
    items = [(key, rebuild(item, next_tensor)) for key, item in _children(value) or ()]
    values = [item for _, item in items]
    if kind == "named_tuple_value":
        make: Any = collections.namedtuple
        return make(value.named_tuple_value.name, [key for key, _ in items])(*values)
    return {"list_value": values, "tuple_value": tuple(values), "dict_value": dict(items)}.get(kind)


def _copy_spec(info: Any, name: str, spec: Any) -> None:
    info.name, info.dtype = name, spec.dtype
    info.tensor_shape.CopyFrom(spec.shape)


def _children(value: Any) -> list[tuple[str, Any]] | None:
    kind = value.WhichOneof("kind")
    if kind in ("list_value", "tuple_value"):
        return [("", item) for item in getattr(value, kind).values]
    if kind == "named_tuple_value":
        return [(pair.key, pair.value) for pair in value.named_tuple_value.values]
    fields = value.dict_value.fields
    return [(key, fields[key]) for key in sorted(fields)] if kind == "dict_value" else None


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    children = _children(value)
    if children is None:
        yield key, value
    for inner, child in children or ():
        yield from _leaves(child, inner)
