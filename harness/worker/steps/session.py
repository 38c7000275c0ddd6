"""`session`: load, call and compare through the graph loader, which serving stacks use."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf

from .. import calling, compare, signatures
from ..calls import Call, read_calls
from ..job import Job, Unavailable
from ..tensors import Composite, Tensor, Value, held_as


def run(job: Job) -> None:
    calls = read_calls(job.inputs["calls"])
    compare.check_answers(job, calls, answers(job, calls))


def answers(job: Job, calls: list[Call]) -> list[dict[str, Value]]:
    calling.set_up(job)
    if job.device["gpu"]:
        raise Unavailable("a session does not say on which device it computed")
    folder = job.inputs["model"]
    tags = job.args["tags"] or signatures.only_tags(folder)
    specs = signatures.read(folder, tags).get(job.args["signature"], {})
    job.phase("load")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        graph = tf.compat.v1.saved_model.loader.load(session, tags, folder)
        signature = graph.signature_def[job.args["signature"]]
        job.phase("call")
        found = []
        for call in calls:
            feeds: dict[str, Any] = {}
            for key, value in call.inputs.items():
                parts = value.parts if isinstance(value, Composite) else [value]
                feeds.update(zip(_names(signature.inputs[key]), (part.array for part in parts)))
            fetched = session.run({k: _names(info) for k, info in signature.outputs.items()}, feeds)
            found.append({k: _value(arrays, specs["outputs"][k]) for k, arrays in fetched.items()})
        return found


def _names(info: Any) -> list[str]:
    encoding = info.WhichOneof("encoding")
    if encoding == "composite_tensor":
        return [part.name for part in info.composite_tensor.components]
    if encoding == "coo_sparse":
        sparse = info.coo_sparse
        return [
            sparse.indices_tensor_name,
            sparse.values_tensor_name,
            sparse.dense_shape_tensor_name,
        ]
    return [info.name]


def _value(arrays: list[Any], spec: dict[str, Any]) -> Value:
    parts = [_dense(array) for array in arrays if array is not None]  # an operation gives None
    if "kind" in spec:
        return Composite(spec["kind"], parts)
    return parts[0] if parts else Tensor("bool", np.zeros([0], "bool"))


def _dense(fetched: Any) -> Tensor:
    array = np.array(fetched, dtype=object) if isinstance(fetched, bytes) else np.asarray(fetched)
    dtype = tf.as_dtype(array.dtype).name
    return Tensor(dtype, array.astype(held_as(dtype), copy=False))
