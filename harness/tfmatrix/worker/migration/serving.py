"""The job that exports a model again as bare signatures, with nothing of Keras in them."""

from __future__ import annotations

import os
import sys
from typing import Any

import tensorflow as tf

from ..formats import MAIN_SIGNATURE, SAVED_MODEL
from ..job import Job
from ..messages import Reading
from ..runtimes import keras_load
from ..tensorflow import calling


def run(job: Job[Reading]) -> None:
    if job.model.format == SAVED_MODEL.name:
        model = calling.load(job, "load")
        signatures = dict(model.signatures)
    else:
        calling.set_up(job)
        job.phase("load")
        model, signature = keras_load.as_signature(job)
        signatures = {MAIN_SIGNATURE: signature}
    job.phase("save")
    root = tf.Module()
    root.variables_ = list({id(v): v for f in signatures.values() for v in f.variables}.values())
    parts = sys.modules[tf.train.Checkpoint.__module__].list_objects(model)
    root.resources = [part for part in parts if _is_a_resource(part)]
    tf.saved_model.save(root, os.path.join(job.output, "model"), signatures)


def _is_a_resource(part: Any) -> bool:
    """A table, its initializer, or a file that it reads."""
    return any(base.__name__ in ("CapturableResource", "Asset") for base in type(part).__mro__)
