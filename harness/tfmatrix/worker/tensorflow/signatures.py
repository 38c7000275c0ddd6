"""Read a SavedModel's signatures from its file, without loading the model."""

from __future__ import annotations

import os
from typing import Any, Mapping, Sequence

import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2

from ..formats import entry_points
from ..job import Broken
from ..messages import Signature, TensorSpec

FILES = ("saved_model.pb", "saved_model.pbtxt")


def read(folder: str, tags: Sequence[str] | None) -> dict[str, Signature]:
    return specs(meta_graph(folder, tags))


def meta_graph(folder: str, tags: Sequence[str] | None, functions: bool = True) -> Any:
    """With `functions`, a model that has no signatures gets one for each of its functions."""
    graph = choose(parse(folder), tags)
    _check_assets(graph)
    if functions:
        entry_points.add_function_signatures(graph)
    return graph


def saved_function(folder: str, tags: Sequence[str] | None, name: str) -> Any:
    """What the file says of a function that stands in for a signature, or None if none does."""
    graph = choose(parse(folder), tags)
    traced = {} if entry_points.has_signatures(graph) else entry_points.functions_of(graph)
    return graph.object_graph_def.concrete_functions[traced[name]] if name in traced else None


def choose(saved: Any, tags: Sequence[str] | None) -> Any:
    graphs = saved.meta_graphs
    tag_sets = [sorted(graph.meta_info_def.tags) for graph in graphs]
    if tags is None and len(graphs) == 1:
        return graphs[0]
    if tags is not None and sorted(tags) in tag_sets:
        return graphs[tag_sets.index(sorted(tags))]
    raise Broken(f"the model has the tag sets {tag_sets}; choose one with `tags`")


def specs(graph: Any) -> dict[str, Signature]:
    return {
        name: Signature(
            {key: _spec(info) for key, info in signature.inputs.items()},
            {key: _spec(info) for key, info in signature.outputs.items()},
        )
        for name, signature in graph.signature_def.items()
        if not name.startswith("__saved_model_")
    }


def pick(signatures: Mapping[str, Signature], name: str) -> Signature:
    if name not in signatures:
        raise Broken(f"the model has no signature '{name}'; it has {sorted(signatures)}")
    return signatures[name]


def changes(before: Mapping[str, Signature], after: Mapping[str, Signature]) -> list[str]:
    if set(before) != set(after):
        return [f"signatures {sorted(before)} became {sorted(after)}"]
    found = []
    for name in sorted(before):
        for side in ("inputs", "outputs"):
            old, new = getattr(before[name], side), getattr(after[name], side)
            if set(old) != set(new):
                found.append(f"{name}: {side} {sorted(old)} became {sorted(new)}")
                continue
            found += [
                f"{name}: '{key}' was {_describe(old[key])} and became {_describe(new[key])}"
                for key in sorted(old)
                if _describe(old[key]) != _describe(new[key])
            ]
    return found


def _check_assets(graph: Any) -> None:
    """TensorFlow joins these names to the model's folder as they are."""
    assets = list(graph.asset_file_def)
    if "saved_model_assets" in graph.collection_def:
        packed = graph.collection_def["saved_model_assets"].any_list.value
        assets += [meta_graph_pb2.AssetFileDef.FromString(item.value) for item in packed]
    for asset in assets:
        if os.path.isabs(asset.filename) or ".." in asset.filename.split("/"):
            raise Broken(f"the asset '{asset.filename}' lies outside the model's folder")


def _describe(spec: TensorSpec) -> str:
    if spec.kind:
        return f"{spec.kind} of {', '.join(part.dtype for part in spec.parts)}"
    return f"{spec.dtype} {'of any shape' if spec.shape is None else spec.shape}"


def parse(folder: str) -> Any:
    binary, text = (os.path.join(folder, name) for name in FILES)
    return parse_into(saved_model_pb2.SavedModel(), binary if os.path.exists(binary) else text)


def parse_into(proto: Any, path: str) -> Any:
    try:
        with open(path, "rb") as file:
            if path.lower().endswith(".pbtxt"):
                text_format.Merge(file.read(), proto, allow_unknown_field=True)
            else:
                proto.ParseFromString(file.read())
    except (message.DecodeError, text_format.ParseError) as error:
        raise Broken(f"the model's file is cut short or is of another kind: {error}") from None
    return proto


def _spec(info: Any) -> TensorSpec:
    encoding = info.WhichOneof("encoding")
    if encoding == "composite_tensor":
        parts = [_spec(part) for part in info.composite_tensor.components]
        spec = info.composite_tensor.type_spec
        known = {spec.SPARSE_TENSOR_SPEC: "sparse", spec.RAGGED_TENSOR_SPEC: "ragged"}
        return TensorSpec(kind=known.get(spec.type_spec_class, "composite"), parts=parts)
    dtype = tf.as_dtype(info.dtype).base_dtype.name if info.dtype else "invalid"
    if encoding == "coo_sparse":
        dtypes = ("int64", dtype, "int64")
        return TensorSpec(kind="sparse", parts=[TensorSpec(name) for name in dtypes])
    sizes = [None if dim.size < 0 else dim.size for dim in info.tensor_shape.dim]
    return TensorSpec(dtype, None if info.tensor_shape.unknown_rank else sizes)
