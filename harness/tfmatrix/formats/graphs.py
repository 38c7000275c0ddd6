"""Read the outline of a frozen graph, or of a TF1 checkpoint with its meta graph."""

import os
from pathlib import Path
from typing import Any

from tfmatrix.config.model_files import format_by_content
from tfmatrix.formats import protos
from tfmatrix.formats.outline import NeedsCode, Outline, Unreadable, Unusable
from tfmatrix.model.case import model_source
from tfmatrix.worker.formats import CHECKPOINT, FROZEN_GRAPH, entry_points
from tfmatrix.worker.graphs.graph import Graph

#: A checkpoint's index ends in these bytes.
_TABLE_MAGIC = bytes.fromhex("57fb808b247547db")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")


def read_frozen_graph(file: Path, _: str) -> Outline:
    if file.suffix.lower() == ".pbtxt" and format_by_content(file) == FROZEN_GRAPH:
        raise Unusable(
            "this is a binary graph under the name of a text one", "Give it the ending .pb."
        )
    meta = protos.new("MetaGraphDef")
    if not (protos.parse(file, meta.graph_def) and _is_a_graph(meta)):
        saved = protos.new("SavedModel")
        if protos.parse(file, saved) and any(map(_is_a_graph, saved.meta_graphs)):
            hint = "Name it saved_model.pb, beside its `variables` folder."
            raise Unreadable("this is a SavedModel's graph under another name", hint)
        raise Unreadable("this is cut short, or is not a frozen graph", "Copy or export it again.")
    if any(node.op in _VARIABLES for node in meta.graph_def.node):
        raise NeedsCode("a graph whose variables are not frozen")
    entry_points.add_graph_signature(meta, for_training=False)
    return Outline([Graph(meta)])


def read_checkpoint(file: Path, _: str) -> Outline:
    index, graph = file.with_suffix(".index"), file.with_suffix(".meta")
    if not any(".data-" in part.name for part in model_source(file, CHECKPOINT)[1] or ()):
        raise Unreadable(f"this checkpoint has no {file.stem}.data file", "Copy all its files.")
    if not index.exists() or not _is_a_table(index):
        cause = f"this checkpoint's {index.name} is missing, cut short or of another kind"
        raise Unreadable(cause, "Copy all its files again.")
    if not graph.exists():
        raise NeedsCode("a checkpoint with no .meta file", restorable=True)
    meta = protos.new("MetaGraphDef")
    if not (protos.parse(graph, meta) and _is_a_graph(meta)):
        raise Unreadable(f"{graph.name} is cut short, or is not a meta graph", "Copy it again.")
    entry_points.add_graph_signature(meta, for_training=True)
    writer = protos.version_of(meta.meta_info_def.tensorflow_version)
    return Outline([Graph(meta)], str(writer) if writer else None)


def _is_a_table(index: Path) -> bool:
    with index.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(_TABLE_MAGIC), 0))
        return file.read() == _TABLE_MAGIC


def _is_a_graph(meta: Any) -> bool:
    """Protobuf takes many kinds of file for an empty or a senseless graph."""
    protos.check_nodes([meta])
    return bool(meta.graph_def.node) and all(node.name and node.op for node in meta.graph_def.node)
