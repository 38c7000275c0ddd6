"""`jit_compile`: run the loaded signature under XLA."""

from __future__ import annotations

from ... import calling, compare, compat
from ...calls import answers_to, read_calls
from ...job import Job
from ...messages import Reading


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    model = calling.load(job, "load")
    job.phase("compile")
    compare.check_answers(job, calls, answers_to(calls, calling.caller_of(model, job, compat.jit)))
