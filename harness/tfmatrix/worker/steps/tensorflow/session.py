"""`session`: load, call and compare through the graph loader of `tf.compat.v1`."""

from __future__ import annotations

from typing import Any, Callable, Dict, List, Optional, Sequence

import numpy as np
import tensorflow as tf

from ... import calling, compare, signatures
from ...calls import Call, read_calls
from ...graph import tensor_names
from ...job import Job, Unavailable
from ...messages import Reading, TensorSpec
from ...tensors import Composite, Tensor, Value, held_as, parts_of

#: Feeds a loaded graph some tensors by name, and fetches others. An operation gives None.
Fetch = Callable[[Dict[str, Tensor], List[str]], List[Optional[Tensor]]]


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    compare.check_answers(job, calls, answers(job, calls))


def answers(job: Job[Reading], calls: list[Call]) -> list[dict[str, Value]]:
    return call_graph(job, calls, _load)


def call_graph(
    job: Job[Reading], calls: list[Call], load: Callable[[str, Sequence[str]], Fetch]
) -> list[dict[str, Value]]:
    """Make the calls through a loader that gives a session."""
    calling.set_up(job)
    if job.device.gpu:
        raise Unavailable("a session does not say on which device it computed")
    graph = signatures.meta_graph(job.inputs["model"], job.args.tags)
    specs, signature = signatures.specs(graph), graph.signature_def[job.args.signature]
    tags, outputs = list(graph.meta_info_def.tags), signature.outputs
    names = [name for info in outputs.values() for name in tensor_names(info)]
    job.phase("load")
    fetch = load(job.inputs["model"], tags)
    job.phase("call")
    found = []
    for call in calls:
        feeds: dict[str, Tensor] = {}
        for key, value in call.inputs.items():
            feeds.update(zip(tensor_names(signature.inputs[key]), parts_of(value)))
        fetched, wanted = dict(zip(names, fetch(feeds, names))), specs[job.args.signature].outputs
        parts = {key: [fetched[name] for name in tensor_names(outputs[key])] for key in outputs}
        found.append({key: _value(parts[key], wanted[key]) for key in parts})
    return found


def _load(folder: str, tags: Sequence[str]) -> Fetch:
    with tf.Graph().as_default():
        session = tf.compat.v1.Session()
        tf.compat.v1.saved_model.loader.load(session, tags, folder)
    return fetcher(session)


def fetcher(session: Any) -> Fetch:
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
