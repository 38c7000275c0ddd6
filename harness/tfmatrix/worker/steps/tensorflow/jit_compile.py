"""`jit_compile`: run the loaded signature under XLA."""

from __future__ import annotations

from ... import calling, compare, compat
from ...calls import read_calls
from ...job import Job
from ...messages import Reading


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)
    job.phase("compile")
    compare.check_answers(job, calls, calling.call_all(job, function, calls, compat.jit))
