"""`session`: load, call and compare through the graph loader of `tf.compat.v1`."""

from __future__ import annotations

import os
from typing import Any, Callable, Dict, List, Optional, Sequence

import numpy as np
import tensorflow as tf

from ... import calling, signatures
from ...calls import Call
from ...formats import CHECKPOINT, SAVED_MODEL, entry_points
from ...graph import tensor_names
from ...job import Broken, Job, Unavailable
from ...messages import Reading, TensorSpec
from ...tensors import Composite, Tensor, Value, held_as, parts_of

_SIDES = ("inputs", "outputs")
#: Feeds a loaded graph some tensors by name, and fetches others. An operation gives None.
Fetch = Callable[[Dict[str, Tensor], List[str]], List[Optional[Tensor]]]


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load)


def load(job: Job[Reading]) -> calling.Caller:
    if job.model.format == SAVED_MODEL.name:
        return load_graph(job, _load_saved_model)
    return load_graph(job, lambda *_: _fetcher(_restore(job)))


def load_graph(job: Job[Reading], load: Callable[[str, Sequence[str]], Fetch]) -> calling.Caller:
    """Load a model through a loader that gives a session, and call it by its tensors' names."""
    calling.set_up(job)
    if job.device.gpu:
        raise Unavailable("a session does not say on which device it computed")
    graph = _meta_graph(job)
    if job.args.signature:
        specs = signatures.pick(signatures.specs(graph), job.args.signature).outputs
    inputs, outputs = (getattr(graph.signature_def[job.args.signature], s) for s in _SIDES)
    names = [name for info in outputs.values() for name in tensor_names(info)]
    job.phase("load")
    fetch = load(job.inputs["model"], list(graph.meta_info_def.tags))

    def call(call: Call) -> dict[str, Value]:
        feeds: dict[str, Tensor] = {}
        for key, value in call.inputs.items():
            feeds.update(zip(tensor_names(inputs[key]), parts_of(value)))
        fetched = dict(zip(names, fetch(feeds, names)))
        parts = {key: [fetched[name] for name in tensor_names(outputs[key])] for key in outputs}
        return {key: _value(parts[key], specs[key]) for key in parts}

    return call


def outline(job: Job[Reading]) -> Any:
    """A frozen graph or a checkpoint as a meta graph. Importing it shows its outputs' types."""
    meta, graph = _meta_graph(job), _restore(job).graph
    for signature in meta.signature_def.values():
        for info in (info for info in signature.outputs.values() if not info.dtype):
            tensor = graph.get_tensor_by_name(info.name)
            shape = None if tensor.shape.rank is None else tensor.shape.as_list()
            spec = TensorSpec(tensor.dtype.base_dtype.name, shape)
            entry_points.describe_tensor(info, info.name, spec)
    return meta


def _meta_graph(job: Job[Reading]) -> Any:
    if job.model.format == SAVED_MODEL.name:
        return signatures.meta_graph(job.inputs["model"], job.args.tags, functions=False)
    meta, path = tf.compat.v1.MetaGraphDef(), calling.model_path(job)
    for_training = job.model.format == CHECKPOINT.name
    if for_training and not os.path.exists(f"{path}.meta"):
        raise Broken("this checkpoint has no .meta file, so only a `custom` step can read it")
    signatures.parse_into(*((meta, f"{path}.meta") if for_training else (meta.graph_def, path)))
    entry_points.add_graph_signature(meta, for_training)
    return meta


def _restore(job: Job[Reading]) -> Any:
    path = calling.model_path(job)
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        if job.model.format == CHECKPOINT.name:
            saver = tf.compat.v1.train.import_meta_graph(f"{path}.meta")
            if saver:
                saver.restore(session, path)
            session.run(tf.compat.v1.tables_initializer())
        else:
            tf.import_graph_def(signatures.parse_into(tf.compat.v1.GraphDef(), path), name="")
    return session


def _load_saved_model(folder: str, tags: Sequence[str]) -> Fetch:
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        tf.compat.v1.saved_model.loader.load(session, tags, folder)
    return _fetcher(session)


def _fetcher(session: Any) -> Fetch:
    def fetch(feeds: dict[str, Tensor], names: list[str]) -> list[Tensor | None]:
        arrays = session.run(names, {name: tensor.array for name, tensor in feeds.items()})
        return [None if array is None else _dense(array) for array in arrays]

    return fetch


def _value(fetched: list[Tensor | None], spec: TensorSpec) -> Value:
    parts = [part for part in fetched if part is not None]
    if spec.kind:
        return Composite(spec.kind, parts)
    return parts[0] if parts else Tensor("bool", np.zeros([0], "bool"))


def _dense(fetched: Any) -> Tensor:
    array = np.array(fetched, dtype=object) if isinstance(fetched, bytes) else np.asarray(fetched)
    dtype = tf.as_dtype(array.dtype).name
    return Tensor(dtype, array.astype(held_as(dtype), copy=False))
