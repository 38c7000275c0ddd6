"""Predict from its file alone which releases load a model. `check` is the proof."""

from collections.abc import Iterator

from tfmatrix.formats import guard, protos
from tfmatrix.formats.discovery import Model
from tfmatrix.formats.keras import version_of
from tfmatrix.formats.keras_blockers import keras_blockers, unexamined
from tfmatrix.formats.keras_tables import keras_tables
from tfmatrix.formats.packages import package_of
from tfmatrix.formats.prediction import Obstacle, obstacle
from tfmatrix.formats.savedmodel.blockers import (
    node_blockers,
    object_blockers,
    session_only_blockers,
)
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.results.inspection import Blocker, Inspection, SignatureInfo, TensorInfo
from tfmatrix.worker.formats import KERAS, SAVED_MODEL
from tfmatrix.worker.formats.tflite_file import TfliteFile
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import TensorSpec

# XLA compiles these with the function around them, or they never run inside it.
_NO_KERNEL_NEEDED = {"Placeholder", "VarHandleOp", "VariableV2", "HashTableV2", "NoOp", "Const"}
#: TFLite calls these custom, but its interpreter registers them.
_BUILT_IN_CUSTOM_OPS = {"AudioSpectrogram", "Mfcc", "NumericVerify", "TFLite_Detection_PostProcess"}


def inspect_model(model: Model) -> Inspection:
    tables(), keras_tables()  # loaded here, once, and not in each child
    return guard.run(model.name, lambda: _inspect(model), model.outline.size)


def _inspect(model: Model) -> Inspection:
    graphs, names = model.outline.graphs, tables().releases
    loads, runs = tables().everywhere, tables().everywhere
    keras, kerases = model.outline.keras, keras_tables().releases
    found: dict[tuple[object, ...], Blocker] = {}
    for blocker, places in _obstacles(model):
        key = (blocker.kind, blocker.name, blocker.function, blocker.effect)
        if key not in found or blocker.inference:
            found[key] = blocker
        if blocker.effect in ("load", "compile"):
            loads &= places
            kerases = [one for one in kerases if blocker.keras is None or one in blocker.keras]
        if blocker.effect == "call" and blocker.inference:
            runs &= places
    unknown, first = unexamined(keras) if keras else [], None
    if keras and version_of(keras) < (3, 0):  # the tables have only the last Keras 2
        examined = tables().between(model.outline.likely_writer)
        first = names[min(examined)] if examined and loads - examined else None
        loads &= examined
    if unknown:
        loads, kerases = set(), []
    return Inspection(
        model=model.name,
        kind=model.format.name,
        written_by=model.outline.written_by,
        signatures=tuple(info for graph in graphs for info in _signatures(model, graph)),
        oldest=names[min(loads)] if loads else None,
        oldest_to_run=names[min(loads & runs)] if loads & runs else None,
        loads_on=tuple(names[place] for place in sorted(loads)),
        keras_version=str(keras.keras_version) or None if keras else None,
        keras_loads_on=tuple(kerases) if keras else None,
        examined_from=first,
        unexamined=tuple(unknown) or None,
        blockers=tuple(sorted(found.values(), key=_weight)),
        xla_lacks=tuple(sorted({op for graph in graphs for op in _without_xla(graph)})),
        tables_to=names[-1],
    )


def _obstacles(model: Model) -> Iterator[Obstacle]:
    outline = model.outline
    for graph in outline.graphs:
        yield from object_blockers(graph)
        if model.format == SAVED_MODEL:
            yield from session_only_blockers(graph)
        for function, node in graph.all_nodes():
            yield from node_blockers(graph, function, node)
    if outline.keras:
        if model.format == KERAS and version_of(outline.keras) < (3, 0):
            yield obstacle("keras", "the .keras format", "load", tables().between("2.12"))
        yield from keras_blockers(outline.keras, model.format == KERAS, model.path.name)
    if outline.tflite:
        yield from _tflite_blockers(outline.tflite)


def _tflite_blockers(file: TfliteFile) -> Iterator[Obstacle]:
    known, oldest = tables(), protos.version_of(file.oldest_runtime or "")
    if oldest and known.between(str(oldest)) != known.everywhere:
        yield obstacle("tflite", f"the ops of runtime {oldest}", "load", known.between(str(oldest)))
    for op in sorted(set(file.custom_ops) - _BUILT_IN_CUSTOM_OPS):
        plain = op.removeprefix("Flex")
        # The interpreter of 2.19 is the first with no delegate for TensorFlow's own ops.
        places = known.with_op(plain) & known.between(end="2.19") if plain != op else set()
        package = None if places else package_of(plain)
        yield obstacle("tflite", op, "load", places, package=package and package.name)
    if file.invalid_quantization:
        yield obstacle("tflite", "a tensor with invalid quantization", "load", set())


def _weight(blocker: Blocker) -> tuple[object, ...]:
    place = tables().releases.index(blocker.since) if blocker.since else len(tables().releases)
    return blocker.effect == "ignored", -place, blocker.op, blocker.function or ""


def _without_xla(graph: Graph) -> Iterator[str]:
    newest = len(tables().releases) - 1
    for function, node in graph.all_nodes():
        needed = node.op not in _NO_KERNEL_NEEDED and node.op not in graph.functions
        if needed and graph.reaches(function, node) and newest not in tables().with_xla(node.op):
            yield node.op


def _signatures(model: Model, graph: Graph) -> Iterator[SignatureInfo]:
    for name in graph.signatures:
        found = model.outline.signature(graph, name)
        inputs, outputs = (
            {key: _tensor(side[key]) for key in sorted(side)}
            for side in (found.inputs, found.outputs)
        )
        yield SignatureInfo(name=name, tags=graph.tags, inputs=inputs, outputs=outputs)


def _tensor(spec: TensorSpec) -> TensorInfo:
    zero_point = spec.zero_point if spec.scale else None
    return TensorInfo(dtype=spec.dtype, shape=spec.shape, scale=spec.scale, zero_point=zero_point)
