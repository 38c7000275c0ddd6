"""`jit_compile`: run the loaded signature under XLA."""

from __future__ import annotations

from ..data.calls import Caller
from ..job import Job
from ..messages import Reading
from ..tensorflow import calling, compat


def load(job: Job[Reading]) -> Caller:
    model = calling.load(job, "load")
    job.phase("compile")
    return calling.caller_of(model, job, compat.jit)
