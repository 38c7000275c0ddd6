"""Give a converter the model that it takes, whichever format the user's has."""

from __future__ import annotations

import sys
from typing import Any, Mapping

import tensorflow as tf

from ..formats import MAIN_SIGNATURE, SAVED_MODEL
from ..job import Job
from ..messages import Reading
from ..tensorflow import calling, compat
from . import keras_load


def saved_model(job: Job[Reading], folder: str) -> str:
    """Start the phase `convert`, and give a SavedModel. A Keras file is exported to `folder`."""
    calling.set_up(job)
    compat.enable_eager()
    job.phase("convert")
    if job.model.format == SAVED_MODEL.name:
        return job.inputs["model"]
    model, signature = keras_load.as_signature(job)
    save_signatures(model, {MAIN_SIGNATURE: signature}, folder)
    return folder


def save_signatures(model: Any, signatures: Mapping[str, Any], folder: str) -> None:
    """Save a model's functions with their variables and tables, and with nothing of Keras."""
    root = tf.Module()
    root.variables_ = list({id(v): v for f in signatures.values() for v in f.variables}.values())
    parts = sys.modules[tf.train.Checkpoint.__module__].list_objects(model)
    root.resources = [part for part in parts if _is_a_resource(part)]
    tf.saved_model.save(root, folder, signatures)


def _is_a_resource(part: Any) -> bool:
    """A table, its initializer, or a file that it reads."""
    return any(base.__name__ in ("CapturableResource", "Asset") for base in type(part).__mro__)
