"""`keras_load`: load the folder as a Keras model, and call that."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ... import calling, compare, compat, signatures
from ...calls import read_calls
from ...job import Job
from ...messages import Reading


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    found = signatures.read(job.inputs["model"], job.args.tags)
    keys = sorted(signatures.pick(found, job.args.signature).outputs)
    load_model = tf.keras.models.load_model
    calling.set_up(job)
    compat.enable_eager()
    job.phase("load")
    model = load_model(job.inputs["model"], compile=False)

    def call(**inputs: Any) -> dict[str, Any]:
        given = next(iter(inputs.values())) if len(inputs) == 1 else inputs
        return calling.named(model(given), keys, getattr(model, "output_names", None) or ())

    job.phase("call")
    compare.check_answers(job, calls, calling.call_all(job, call, calls))
