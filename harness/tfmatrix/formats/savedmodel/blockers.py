"""Predict from the file alone which releases load a model. Pure; `check` is the proof."""

from collections.abc import Iterator
from typing import Any

from tfmatrix.formats import protos
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.results.inspection import Blocker, Inspection, SignatureInfo, TensorInfo
from tfmatrix.worker.graph import MAIN, Graph

# XLA compiles these with the function around them, or they never run inside it.
_NO_KERNEL_NEEDED = {"Placeholder", "VarHandleOp", "VariableV2", "HashTableV2", "NoOp", "Const"}
_TEXT_OPS = (
    *("TFText>", "CaseFoldUTF8", "NormalizeUTF8", "FindSourceOffsets", "RegexSplitWithOffsets"),
    *("Sentencepiece", "TFSentencepiece", "Wordpiece", "FastWordpiece", "FastBertNormalize"),
    *("WhitespaceTokenize", "UnicodeScriptTokenize", "SplitMergeTokenize", "TokenizerFromLogits"),
    *("SentenceFragments", "ConstrainedSequence", "MaxSpanningTree", "RougeL"),
)


def inspect_model(model: Any) -> Inspection:
    graphs = [Graph(meta_graph) for meta_graph in model.meta_graphs]
    names = tables().releases
    loads, runs = set(range(len(names))), set(range(len(names)))
    found: dict[tuple[object, ...], Blocker] = {}
    for graph in graphs:
        for function, node in graph.all_nodes():
            for blocker, places in node_blockers(graph, function, node):
                key = (blocker.op, blocker.attribute, blocker.version, blocker.function)
                if key not in found or blocker.inference:
                    found[key] = blocker
                if blocker.effect == "load":
                    loads &= places
                if blocker.effect == "call" and blocker.inference:
                    runs &= places
    return Inspection(
        written_by=written_by(model),
        signatures=tuple(info for graph in graphs for info in _signatures(graph)),
        oldest=names[min(loads)] if loads else None,
        oldest_to_run=names[min(loads & runs)] if loads & runs else None,
        loads_on=tuple(names[place] for place in sorted(loads)),
        blockers=tuple(sorted(found.values(), key=_weight)),
        xla_lacks=tuple(sorted({op for graph in graphs for op in _without_xla(graph)})),
        tables_to=names[-1],
    )


def written_by(model: Any) -> str | None:
    version = str(model.meta_graphs[0].meta_info_def.tensorflow_version)
    return version if version[:1].isdigit() else None


def node_blockers(graph: Graph, function: str, node: Any) -> Iterator[tuple[Blocker, set[int]]]:
    """What some release lacks of a node, each with the places in the tables that have it."""
    if node.op in graph.functions:
        return
    known, with_op = tables(), tables().with_op(node.op)

    def blocker(kind: str, effect: str, places: set[int], **more: Any) -> tuple[Blocker, set[int]]:
        gone = bool(places) and max(places) < len(known.releases) - 1
        fields = {
            "kind": kind,
            "op": node.op,
            "since": known.releases[min(places)] if places else None,
            "removed_in": known.releases[max(places) + 1] if gone else None,
            "function": None if function == MAIN else function,
            "inference": graph.reaches(function, node),
            "effect": effect,
        }
        return Blocker.model_validate(fields | more), places

    if not with_op:
        package = "tensorflow-text" if node.op.startswith(_TEXT_OPS) else None
        yield blocker("custom_op", "package", with_op, package=package)
        return
    if len(with_op) < len(known.releases):
        yield blocker("op", "load", with_op)
    for name in sorted(node.attr):
        places, _ = known.attribute(node.op, name)
        if places != with_op:
            yield blocker("attribute", "ignored", places, attribute=name)
    if node.op == "XlaCallModule" and "version" in node.attr:
        version = node.attr["version"].i
        # Releases that cannot say how far they go are older than any that can.
        first = next(newest for newest in known.xla_call_module if newest)
        places = {i for i in with_op if version <= (known.xla_call_module[i] or first)}
        if places != with_op:
            yield blocker("xla_call_module", "call", places, version=version)


def _weight(blocker: Blocker) -> tuple[object, ...]:
    place = tables().releases.index(blocker.since) if blocker.since else len(tables().releases)
    return blocker.effect == "ignored", -place, blocker.op, blocker.function or ""


def _without_xla(graph: Graph) -> Iterator[str]:
    newest = len(tables().releases) - 1
    for function, node in graph.all_nodes():
        needed = node.op not in _NO_KERNEL_NEEDED and node.op not in graph.functions
        if needed and graph.reaches(function, node) and newest not in tables().with_xla(node.op):
            yield node.op


def _signatures(graph: Graph) -> Iterator[SignatureInfo]:
    for name, signature in graph.signatures.items():
        inputs, outputs = (
            {key: _tensor(side[key]) for key in sorted(side)}
            for side in (signature.inputs, signature.outputs)
        )
        yield SignatureInfo(name=name, tags=graph.tags, inputs=inputs, outputs=outputs)


def _tensor(info: Any) -> TensorInfo:
    if info.HasField("composite_tensor"):
        return TensorInfo(dtype="composite", shape=None)
    return TensorInfo(dtype=protos.dtype_name(info.dtype), shape=protos.shape_of(info.tensor_shape))
