"""The job that learns what kind of model the user's function makes for a file of weights."""

from __future__ import annotations

from ..job import Job
from ..messages import Built, Signature
from ..tensorflow import building, calling, compat


def run(job: Job[None]) -> Built:
    calling.set_up(job)
    compat.enable_eager()
    job.phase("load")
    made = building.make(job)
    is_keras = building.is_keras(made.model)
    signature = Signature(made.ends.inputs, {})
    return Built(signature, made.ends.id_limits, is_keras, is_keras and made.optimizer is not None)
