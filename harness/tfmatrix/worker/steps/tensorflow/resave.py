"""`resave`: one process saves the loaded model again, and another checks the copy."""

from __future__ import annotations

import os

import tensorflow as tf

from ... import calling, compare, signatures
from ...calls import read_calls
from ...job import Job, Mismatch
from ...messages import Reading, Reloading


def save(job: Job[Reading]) -> None:
    model = calling.load(job, "load")
    job.phase("save")
    path = os.path.join(job.output, "model")
    tf.saved_model.save(model, path, signatures=dict(model.signatures))


def reload(job: Job[Reloading]) -> None:
    calls = read_calls(job.inputs["calls"])
    model = calling.load(job, "reload")
    changes = signatures.changes(job.args.signatures, signatures.read(job.inputs["model"], None))
    if changes:
        job.phase("compare")
        raise Mismatch("; ".join(changes))
    compare.check_answers(job, calls, calling.answers(job, calling.caller_of(model, job), calls))
