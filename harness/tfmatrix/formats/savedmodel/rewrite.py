"""Copy a model without what an older release lacks and inference does not need."""

import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from packaging.version import Version

from tfmatrix.formats import protos
from tfmatrix.formats.savedmodel.blockers import nested, node_blockers, object_blockers
from tfmatrix.formats.savedmodel.tables import tables
from tfmatrix.results.inspection import Blocker
from tfmatrix.worker.graphs.graph import Graph

#: Hints to the runtime, which have no outputs and change no value.
_HINTS = ("DisableCopyOnRead",)
_COSMETIC = (("VarHandleOp", "debug_name"),)


def rewrite(source: Path, target: Path, release: Version) -> tuple[Counter[str], list[Blocker]]:
    """What was taken out, and what cannot be. Writes the copy only if nothing of that is left."""
    model, place = protos.read_model(source, weights=True), tables().place(release)
    removed: Counter[str] = Counter()
    left: dict[str, Blocker] = {}
    for graph in map(Graph, model.meta_graphs):
        removed += _remove_defaults(graph, place)
        for blocker, places in object_blockers(graph):
            if place not in places and blocker.kind == "object":
                left[blocker.name] = blocker
        for function, node in graph.all_nodes():
            for blocker, places in list(node_blockers(graph, function, node)):
                if place in places or blocker.kind in ("custom_op", "kernel"):
                    continue
                if blocker.kind == "attribute" and place not in tables().with_op(node.op):
                    continue  # the op itself is the blocker
                if blocker.attribute and blocker.attribute not in node.attr:
                    continue  # it blocks in two ways, and is taken out already
                if _remove(node, blocker):
                    removed[blocker.name] += 1
                elif blocker.inference or (blocker.effect == "load" and blocker.name not in left):
                    left[blocker.name] = blocker
    if not left:
        # The fingerprint is a hash of the graph as it was.
        skipped = {source / name for name in (*protos.FILES, "fingerprint.pb")}
        shutil.copytree(
            source,
            target,
            ignore=lambda folder, names: [n for n in names if Path(folder, n) in skipped],
            copy_function=shutil.copyfile,
        )
        for folder in (target, *filter(Path.is_dir, target.rglob("*"))):
            folder.chmod(0o755)  # the original may be read-only
        (target / protos.FILES[0]).write_bytes(model.SerializeToString(deterministic=True))
    return removed, list(left.values())


def _remove_defaults(graph: Graph, place: int) -> Counter[str]:
    """Make None of each default argument whose kind of value the release cannot read.

    A signature takes all its inputs, so only Python code that calls the function uses a default.
    """
    removed: Counter[str] = Counter()
    for node in graph.proto.object_graph_def.nodes:
        for spec in (node.function.function_spec, node.bare_concrete_function.function_spec):
            pairs = spec.fullargspec.named_tuple_value.values
            for value in nested(pair.value for pair in pairs if pair.key.endswith("defaults")):
                if place not in tables().with_kind(kind := value.WhichOneof("kind")):
                    removed[f"a default argument of the kind {kind}"] += 1
                    value.none_value.SetInParent()
    return removed


def _remove(node: Any, blocker: Blocker) -> bool:
    if blocker.kind == "op" and node.op in _HINTS:
        node.op = "NoOp"
        node.input[:] = [name for name in node.input if name.startswith("^")]
        return True
    if blocker.attribute:
        _, default = tables().attribute(node.op, blocker.attribute)
        value = node.attr[blocker.attribute].SerializeToString(deterministic=True).hex()
        # Any other value, ignored by the older release, could change an answer in silence.
        if value == default or not blocker.inference or (node.op, blocker.attribute) in _COSMETIC:
            del node.attr[blocker.attribute]
            return True
    return False
