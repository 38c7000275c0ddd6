"""`resave`: one process saves the loaded model again, and another checks the copy."""

from __future__ import annotations

import os

import tensorflow as tf

from ..data.calls import Caller
from ..job import Job, Mismatch
from ..messages import Reading, Reloading
from ..tensorflow import calling, signatures


def convert(job: Job[Reading]) -> None:
    model = calling.load(job, "load")
    job.phase("save")
    path = os.path.join(job.output, "model")
    tf.saved_model.save(model, path, signatures=dict(model.signatures))


def load(job: Job[Reloading]) -> Caller:
    model = calling.load(job, "reload")
    changes = signatures.changes(job.args.signatures, signatures.read(job.inputs["model"], None))
    if changes:
        job.phase("compare")
        raise Mismatch("; ".join(changes))
    job.phase("call")
    return calling.caller_of(model, job)
