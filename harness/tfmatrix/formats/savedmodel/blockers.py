"""Find what some releases lack of a graph's nodes and of a SavedModel's objects."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from packaging.version import Version

from tfmatrix.formats import protos
from tfmatrix.formats.packages import package_of
from tfmatrix.formats.prediction import Obstacle, obstacle
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.worker.graphs.graph import MAIN, Graph

#: These have no kernel of their own, since a pass replaces them before the graph runs.
_REWRITTEN = ("AccumulateNV2", "ParallelConcat")
#: Older releases refuse a node that has an attribute they do not know.
_IGNORES_ATTRIBUTES_SINCE = "2.5"
_FIRST_REFERENCE_TYPE = 100
_PAYLOAD = re.compile(rb"ML\xefR.{1,9}StableHLO_v(\d{1,4}\.\d{1,4}\.\d{1,4})", re.DOTALL)


def node_blockers(graph: Graph, function: str, node: Any) -> Iterator[Obstacle]:
    if node.op in graph.functions:
        return
    known, with_op = tables(), tables().with_op(node.op)

    def found(kind: str, effect: str, places: set[int], **more: Any) -> Obstacle:
        where = {
            "function": None if function == MAIN else function,
            "inference": graph.reaches(function, node),
        }
        return obstacle(kind, node.op, effect, places, **where, **more)

    if not with_op:
        package = package_of(node.op)
        yield found("custom_op", "package", with_op, package=package.name if package else None)
        return
    if with_op != known.everywhere:
        yield found("op", "load", with_op)
    for name in sorted(node.attr):
        places, default = known.attribute(node.op, name)
        tolerant = with_op & known.between(_IGNORES_ATTRIBUTES_SINCE)
        if not _is_imported(graph, function, node.attr[name], default):
            tolerant = with_op
        if places | tolerant != with_op:
            yield found("attribute", "load", places | tolerant, attribute=name)
        if tolerant - places:
            yield found("attribute", "ignored", places, attribute=name)
    with_kernel = known.with_cpu(node.op) | known.with_xla(node.op)
    if with_op - with_kernel and node.op not in _REWRITTEN and not _has_a_cpu_twin(graph, function):
        yield found("kernel", "call", with_kernel)
    if node.op == "XlaCallModule":
        version = node.attr["version"].i if "version" in node.attr else 1
        if (places := known.with_call_module(version)) != with_op:
            yield found("xla_call_module", "call", places, version=version)
        if payload := _PAYLOAD.match(node.attr["module"].s if "module" in node.attr else b""):
            needed = payload[1].decode()
            yield found("stablehlo", "call", known.with_stablehlo(Version("0")))
            # An older release reads a newer module, unless that uses one of the newer ops.
            yield found(
                "stablehlo", "may_fail", known.with_stablehlo(Version(needed)), stablehlo=needed
            )


def _is_imported(graph: Graph, function: str, value: Any, default: str | None) -> bool:
    """Whether the loader meets this attribute.

    Of a TF2 model it imports only the functions. Of a TF1 model it imports the main graph, without
    the attributes that have their default values.
    """
    if graph.proto.HasField("object_graph_def"):
        return function != MAIN
    return function == MAIN and value.SerializeToString(deterministic=True).hex() != default


def session_only_blockers(graph: Graph) -> Iterator[Obstacle]:
    """What in a TF1 model a session loads and `tf.saved_model.load` refuses, on every release."""
    if graph.proto.HasField("object_graph_def"):
        return
    causes = set()
    nodes = {node.name: node for node in graph.proto.graph_def.node}
    for output in (one for found in graph.signatures.values() for one in found.outputs.values()):
        if output.dtype > _FIRST_REFERENCE_TYPE:
            causes.add("an output that is a reference variable")
        node = nodes.get(output.name.removesuffix(":0"))
        shapes = (
            node.attr["_output_shapes"].list.shape if node and "_output_shapes" in node.attr else ()
        )
        # The first releases wrote no shapes into a signature, and no shape reads as a scalar's.
        if shapes and shapes[0].dim and protos.shape_of(output.tensor_shape) == []:
            causes.add("an output whose signature gives no shape")
    for cause in sorted(causes):
        yield obstacle("object", cause, "session_only", set(), inference=False)


def _has_a_cpu_twin(graph: Graph, function: str) -> bool:
    """Keras 2 saves a recurrent layer twice, and TensorFlow picks the copy that fits the device."""
    return function != MAIN and any("api_implements" in f.attr for f in graph.functions.values())


def object_blockers(graph: Graph) -> Iterator[Obstacle]:
    """What the Python loader must know to restore the objects. A graph loader ignores them."""
    known, objects = tables(), graph.proto.object_graph_def
    kinds = {node.WhichOneof("kind") for node in objects.nodes}
    for value in structured_values(objects):
        kinds.add(value.WhichOneof("kind"))
        if value.HasField("type_spec_value"):
            spec = value.type_spec_value
            classes = spec.DESCRIPTOR.enum_types_by_name["TypeSpecClass"].values_by_number
            kinds.add(
                classes[spec.type_spec_class].name if spec.type_spec_class in classes else None
            )
    for kind in sorted(filter(None, kinds)):
        if known.with_kind(kind) != known.everywhere:
            yield obstacle("object", kind, "load", known.with_kind(kind), inference=False)
    # Keras 2 registered the class that takes an optimizer's slots back, and Keras 3 does not.
    if any(node.slot_variables for node in objects.nodes):
        places = known.between(end="2.16")
        yield obstacle(
            "keras",
            "optimizer",
            "load",
            places,
            attribute="add_slot",
            inference=False,
            package="tf_keras",
        )


def structured_values(objects: Any) -> Iterator[Any]:
    """Every Python value that describes the functions' arguments and results."""
    specs = [
        s
        for n in objects.nodes
        for s in (n.function.function_spec, n.bare_concrete_function.function_spec)
    ]
    queue = [value for spec in specs for value in (spec.fullargspec, spec.input_signature)]
    for function in objects.concrete_functions.values():
        queue += [function.canonicalized_input_signature, function.output_signature]
    return nested(queue)


def nested(values: Iterable[Any]) -> Iterator[Any]:
    queue = list(values)
    while queue:
        value = queue.pop()
        if value.WhichOneof("kind"):
            yield value
            queue += [*value.list_value.values, *value.tuple_value.values]
            queue += [*value.dict_value.fields.values(), value.type_spec_value.type_state]
            queue += [pair.value for pair in value.named_tuple_value.values]
