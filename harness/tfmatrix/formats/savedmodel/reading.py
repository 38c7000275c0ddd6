"""Read a SavedModel's outline."""

from pathlib import Path

from tfmatrix.formats import protos
from tfmatrix.formats.outline import Outline
from tfmatrix.worker.formats import entry_points
from tfmatrix.worker.graphs.graph import Graph


def read(folder: Path, where: str) -> Outline:
    model = protos.read_model(folder, name=where)
    signed = any(map(entry_points.has_signatures, model.meta_graphs))
    for meta in model.meta_graphs:
        entry_points.add_function_signatures(meta)
    objects = [node.user_object for node in model.meta_graphs[0].object_graph_def.nodes]
    names = [saved.identifier for saved in objects]
    # Before 2.5, Keras kept its description of the model in the object graph.
    described = (folder / "keras_metadata.pb").exists() or any(o.metadata for o in objects[:1])
    writer, roots = protos.writer_of(model), model.meta_graphs[0].object_graph_def.nodes[:1]
    in_keras = described and any(name.startswith("_tf_keras") for name in names[:1])
    return Outline(
        [Graph(meta) for meta in model.meta_graphs],
        written_by=str(writer) if writer else None,
        functions_only=not signed,
        loads_in_keras=in_keras,
        compiled=in_keras and any(one.local_name == "optimizer" for one in roots[0].children),
        has_keras_2=any(name.startswith("_tf_keras") or name == "optimizer" for name in names),
    )
