"""Give a meta graph the signatures that its file does not state."""

from __future__ import annotations

import collections
import re
from typing import Any, Callable, Iterable, Iterator, Mapping

from ..graphs import ops
from ..graphs.graph import Graph, node_name
from ..messages import Signature, TensorSpec
from . import MAIN_SIGNATURE, OPTIONAL_SIGNATURE, limits

MAX_RESULTS = 100_000
_TYPE_NAMES = {"float32": "FLOAT", "float64": "DOUBLE", "float16": "HALF"}
#: Nodes that train, save or report, or whose value is no answer of the model.
_NOT_AN_OUTPUT = re.compile(
    r"(Resource)?(Sparse)?(Apply|Assign|Scatter[A-MO-Z])|Save|Restore|.*Summary|NoOp|Assert|Print"
    r"|Switch|Enter|LoopCond|NextIteration|ControlTrigger|Placeholder|Shape$|Size$|Rank$"
)
#: A part of a graph that has one of these gives no constant.
_NOT_CONSTANT = re.compile(r".*(Placeholder|Variable|VarHandle|Iterator|Queue|Reader|Table|File)")
#: People fetch the results of these even where the graph reads some. Others, such as a batch
#: norm's, have scratch space among theirs.
_ALL_RESULTS_COUNT = re.compile(
    r"TopK|Split|Unpack|Unique|.*NonMaxSuppression|Svd|Qr|SelfAdjointEig|IdentityN|PartitionedCall"
)
_GRADIENTS = re.compile(r"(^|/)(gradients(_\d+)?|gradient_tape)/")
_PYTHON_VALUES = ("bool_value", "int64_value", "float64_value", "string_value")
#: Keras saves these beside `__call__` for its own use.
_KERAS_OWN = ("call_and_return_all_conditional_losses", "activity_regularizer_fn")


def has_signatures(meta: Any) -> bool:
    return any(not name.startswith("__saved_model_") for name in meta.signature_def)


def type_number(message: Any, dtype: str) -> int:
    """A dtype's number, from the descriptors that any of TensorFlow's messages comes with."""
    types = message.DESCRIPTOR.file.pool.FindEnumTypeByName("tensorflow.DataType").values_by_name
    known = types.get(f"DT_{_TYPE_NAMES.get(dtype, dtype.upper())}")
    return int(known.number) if known else 0


def describe_tensor(info: Any, name: str, spec: TensorSpec) -> None:
    """Fill in a TensorInfo."""
    info.name, info.dtype = name, type_number(info, spec.dtype)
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


def stated_ports(node: Any) -> Iterable[int]:
    """A node's results, as far as they can be told without TensorFlow's definition of its op."""
    counts = [node.attr[key].i for key in ("num_split", "num") if key in node.attr]
    counts += [len(node.attr[key].list.type) for key in ("Tout", "T") if key in node.attr]
    counts += [len(node.attr[key].list.shape) for key in ("_output_shapes",) if key in node.attr]
    limits.check_count("results of one node", max(counts, default=0), MAX_RESULTS)
    return range(max([*counts, 2 if node.op.startswith(("TopK", "Unique")) else 1]))


def add_graph_signature(
    meta: Any, for_training: bool, ports: Callable[[Any], Iterable[int]] = stated_ports
) -> None:
    """Take a graph's placeholders as its inputs, and every result of its last nodes as outputs.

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
        copies = node.op == "Identity" and node.input
        source = nodes.get(node_name(node.input[0]), node) if copies else node
        in_a_branch = source.op == "Switch"  # such a node has no value when the other one is taken
        return bool(needs[node.name]) and not (in_a_branch or _NOT_AN_OUTPUT.match(node.op))

    def passes_on(node: Any, reader: Any) -> bool:
        onward = computes(reader) or reader.op in ("Switch", "Enter", "LoopCond", "NextIteration")
        if for_training:
            return onward and needs[reader.name] == needs[node.name]
        measures = reader.op in ("Shape", "Size", "Rank") and bool(readers[reader.name])
        return onward or measures or reader.op == "Assert"

    def add_output(node: Any, port: int) -> None:
        signature = meta.signature_def[MAIN_SIGNATURE]
        key = f"{node.name}:{port}" if port else node.name
        describe_tensor(signature.outputs[key], f"{node.name}:{port}", TensorSpec())
        for name in needs[node.name]:
            info, attr = signature.inputs[name], nodes[name].attr
            describe_tensor(info, f"{name}:0", TensorSpec())
            info.dtype = attr["dtype"].type
            # Before TensorFlow 1.2, an empty shape meant an unknown one.
            if "shape" in attr and attr["shape"].shape.dim:
                info.tensor_shape.CopyFrom(attr["shape"].shape)

    read = {name if ":" in name else f"{name}:0" for node in nodes.values() for name in node.input}
    in_control_flow = _within_control_flow(nodes, readers)
    for node in filter(computes, list(nodes.values())):
        last = not any(passes_on(node, reader) for reader in readers[node.name])
        if (last or _ALL_RESULTS_COUNT.match(node.op)) and node.name not in in_control_flow:
            for port in [0] if node.op.startswith(("Merge", "FusedBatchNorm")) else ports(node):
                if last or f"{node.name}:{port}" not in read:
                    add_output(node, port)
    if has_signatures(meta) and not for_training:
        for node in _last_constants(nodes, readers):
            for port in ports(node):
                add_output(node, port)
    if has_signatures(meta):
        _add_optional_inputs(meta)


def _add_optional_inputs(meta: Any) -> None:
    """Add a second signature that also feeds the placeholders which have defaults, if any do."""
    main = meta.signature_def[MAIN_SIGNATURE]
    optional = [n for n in Graph(meta).upstream([main]) if n.op == "PlaceholderWithDefault"]
    if optional:
        meta.signature_def[OPTIONAL_SIGNATURE].CopyFrom(main)
    for node in optional:
        info = meta.signature_def[OPTIONAL_SIGNATURE].inputs[node.name]
        info.name, info.dtype = f"{node.name}:0", node.attr["dtype"].type
        info.tensor_shape.CopyFrom(node.attr["shape"].shape)


def _within_control_flow(nodes: Mapping[str, Any], readers: Mapping[str, list[Any]]) -> set[str]:
    """The nodes of TF1's branches and loops, which have no value to fetch."""
    queue, found = [node for node in nodes.values() if node.op in ("Switch", "Enter")], set()
    while queue:
        node = queue.pop()
        sources = (nodes.get(node_name(name), node).op for name in node.input)
        ends = node.op == "Exit" or (node.op == "Merge" and "NextIteration" not in sources)
        if node.name not in found and not ends:
            found.add(node.name)
            queue += readers[node.name]
    return found


def _last_constants(nodes: Mapping[str, Any], readers: Mapping[str, list[Any]]) -> Iterator[Any]:
    """The last nodes that are computed from constants alone, as a detector's anchors are."""
    queue = [n for n in nodes.values() if _NOT_CONSTANT.match(n.op) or _NOT_AN_OUTPUT.match(n.op)]
    queue += [node for node in nodes.values() if node.op in ops.RANDOM]
    others = set()
    while queue:
        node = queue.pop()
        if node.name not in others:
            others.add(node.name)
            queue += readers[node.name]
    for node in nodes.values():
        sources = [nodes.get(node_name(name), node) for name in node.input if name[:1] != "^"]
        only_copies = node.op == "Identity" and node.name.endswith("/read")
        if sources and not (readers[node.name] or node.name in others or only_copies):
            yield node


def functions_of(meta: Any) -> dict[str, str]:
    """The functions that a loaded object offers, each with the traced version to call."""
    objects, found = meta.object_graph_def, {}
    children = objects.nodes[0].children if objects.nodes else ()
    for child in (child for child in children if 0 <= child.node_id < len(objects.nodes)):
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
