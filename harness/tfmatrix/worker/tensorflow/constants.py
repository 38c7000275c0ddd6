"""Change the float constants in a copy of a graph."""

from __future__ import annotations

import os
import tempfile
from typing import Any, Callable

import tensorflow as tf

from ..formats import SAVED_MODEL
from ..job import Job
from . import calling, probes, signatures

_FLOATS = [dtype.as_datatype_enum for dtype in (tf.float16, tf.float32, tf.float64)]


def use_changed_copy(job: Job[Any], change: Callable[[Any], Any]) -> None:
    """Have a job read a copy of its SavedModel or frozen graph."""

    def edit(graph: Any) -> None:
        for node in (node for nodes in probes.scopes_of(graph).values() for node in nodes):
            if node.op == "Const" and node.attr["value"].tensor.dtype in _FLOATS:
                tensor = node.attr["value"].tensor
                tensor.CopyFrom(tf.make_tensor_proto(change(tf.make_ndarray(tensor))))

    if job.model.format == SAVED_MODEL.name:
        probes.use_edited_copy(job, edit)
        return
    graph = signatures.parse_into(tf.compat.v1.GraphDef(), calling.model_path(job))
    edit(graph)
    job.inputs["model"] = tempfile.mkdtemp(dir=job.scratch)
    with open(os.path.join(job.inputs["model"], "model.pb"), "wb") as file:
        file.write(graph.SerializeToString())
