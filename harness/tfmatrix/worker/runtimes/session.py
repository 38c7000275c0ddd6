"""`session`: load the model through the graph loader of `tf.compat.v1`."""

from __future__ import annotations

import copy
import functools
import os
from typing import Any, Callable, Collection, Dict, List, NamedTuple, Optional, Sequence

import numpy as np
import tensorflow as tf

from ..data.calls import Call, Caller, WithWeights
from ..data.tensors import Composite, Tensor, Value, held_as, parts_of
from ..formats import CHECKPOINT, SAVED_MODEL, entry_points
from ..graphs.graph import tensor_names
from ..job import Broken, Job, Unavailable
from ..messages import Reading, Tap, TensorSpec
from ..tensorflow import calling, probes, signatures

#: Feeds a loaded graph some tensors by name, and fetches others. An operation gives None.
Fetch = Callable[[Dict[str, Tensor], List[str]], List[Optional[Tensor]]]


def load(job: Job[Reading], edit: Callable[[Any], None] | None = None) -> Caller:
    if job.model.format == SAVED_MODEL.name:
        if edit:
            probes.use_edited_copy(job, edit)
        sessions: list[Any] = []
        caller = load_graph(job, functools.partial(_load_saved_model, sessions))
        return _with_weights(caller, sessions[0])
    _set_up(job)
    meta = _read(job)
    job.phase("load")
    session = _restore(job, meta, edit)
    caller = _caller(job, _with_signature(job, meta, session.graph), _fetcher(session))
    return _with_weights(caller, session)


class _Variable(NamedTuple):
    session: Any
    variable: Any

    def numpy(self) -> Any:
        return self.session.run(self.variable)

    def assign(self, value: Any) -> None:
        assigning = self.variable.initializer
        self.session.run(assigning, {assigning.inputs[1]: value})


def _with_weights(caller: Caller, session: Any) -> Caller:
    variables = session.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
    return WithWeights(caller, lambda: [_Variable(session, one) for one in variables])


def watch(
    job: Job[Reading], taps: Collection[Tap], report: probes.Report, compiled: bool
) -> Caller:
    return load(job, probes.editor(taps, report, compiled) if taps else None)


def load_graph(job: Job[Reading], load: Callable[[str, Sequence[str]], Fetch]) -> Caller:
    """Load a SavedModel through a loader that gives a session."""
    _set_up(job)
    meta = signatures.meta_graph(job.inputs["model"], job.args.tags, functions=False)
    if job.args.signature:
        signatures.pick(signatures.specs(meta), job.args.signature)
    job.phase("load")
    return _caller(job, meta, load(job.inputs["model"], list(meta.meta_info_def.tags)))


def outline(job: Job[Reading]) -> Any:
    """A frozen graph or a checkpoint as a meta graph. Importing it shows its outputs' types."""
    meta = _read(job)
    return _with_signature(job, meta, _restore(job, meta).graph)


def _set_up(job: Job[Reading]) -> None:
    calling.set_up(job)
    if job.device.gpu:
        raise Unavailable("a session does not say on which device it computed")


def _caller(job: Job[Reading], meta: Any, fetch: Fetch) -> Caller:
    """Call a loaded graph by its tensors' names."""
    specs = signatures.specs(meta)

    def call(call: Call) -> dict[str, Value]:
        name = call.signature or job.args.signature
        inputs, outputs = meta.signature_def[name].inputs, meta.signature_def[name].outputs
        names = [name for info in outputs.values() for name in tensor_names(info)]
        feeds: dict[str, Tensor] = {}
        for key, value in call.inputs.items():
            feeds.update(zip(tensor_names(inputs[key]), parts_of(value)))
        fetched = dict(zip(names, fetch(feeds, names)))
        parts = {key: [fetched[name] for name in tensor_names(outputs[key])] for key in outputs}
        return {key: _value(parts[key], specs[name].outputs[key]) for key in parts}

    return call


def _read(job: Job[Reading]) -> Any:
    meta, path = tf.compat.v1.MetaGraphDef(), calling.model_path(job)
    if job.model.format != CHECKPOINT.name:
        signatures.parse_into(meta.graph_def, path)
    elif os.path.exists(f"{path}.meta"):
        signatures.parse_into(meta, f"{path}.meta")
    else:
        raise Broken("this checkpoint has no .meta file, so only a `custom` step can read it")
    for node in meta.graph_def.node:  # as `clear_devices` does, for a file that names a GPU
        node.device = ""
    return meta


def _with_signature(job: Job[Reading], meta: Any, graph: Any) -> Any:
    def ports(node: Any) -> list[int]:
        results = graph.get_operation_by_name(node.name).outputs
        return [i for i, one in enumerate(results) if one.dtype not in (tf.resource, tf.variant)]

    entry_points.add_graph_signature(meta, job.model.format == CHECKPOINT.name, ports)
    for signature in meta.signature_def.values():
        for info in (info for info in signature.outputs.values() if not info.dtype):
            tensor = graph.get_tensor_by_name(info.name)
            shape = None if tensor.shape.rank is None else tensor.shape.as_list()
            spec = TensorSpec(tensor.dtype.base_dtype.name, shape)
            entry_points.describe_tensor(info, info.name, spec)
    return meta


def _restore(job: Job[Reading], meta: Any, edit: Callable[[Any], None] | None = None) -> Any:
    meta = copy.deepcopy(meta) if edit or job.model.format == CHECKPOINT.name else meta
    if edit:
        edit(meta.graph_def)
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        if job.model.format == CHECKPOINT.name:
            saver = tf.compat.v1.train.import_meta_graph(meta)
            if saver:
                saver.restore(session, calling.model_path(job))
            session.run(tf.compat.v1.tables_initializer())
        else:
            tf.import_graph_def(meta.graph_def, name="")
    return session


def _load_saved_model(sessions: list[Any], folder: str, tags: Sequence[str]) -> Fetch:
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        sessions.append(session)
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
