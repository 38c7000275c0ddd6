"""The job that exports a model again as bare signatures, with nothing of Keras in them."""

from __future__ import annotations

import os

from ..formats import MAIN_SIGNATURE, SAVED_MODEL
from ..job import Job
from ..messages import Reading
from ..runtimes import exporting, keras_load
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
    exporting.save_signatures(model, signatures, os.path.join(job.output, "model"))
