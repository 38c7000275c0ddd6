"""`tflite_load`: run a TFLite file that exists already in the release's interpreter."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ... import calling
from ...formats import entry_points, tflite_file
from ...job import Job
from ...messages import Reading
from ..litert import calling as interpreting
from .tflite import interpreter_class


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load)


def load(job: Job[Reading]) -> calling.Caller:
    calling.set_up(job)
    return interpreting.load(job, interpreter_class(job))


def outline(job: Job[Reading]) -> Any:
    found, meta = tflite_file.read(calling.model_path(job)), tf.compat.v1.MetaGraphDef()
    signatures = {name: entry.signature for name, entry in found.entry_points.items()}
    entry_points.add_bare_signatures(meta, signatures)
    return meta
