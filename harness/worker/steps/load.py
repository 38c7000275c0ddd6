"""`load`: load, call, compare."""

from __future__ import annotations

from .. import calling, compare
from ..calls import read_calls
from ..job import Job


def run(job: Job) -> None:
    calls = read_calls(job.inputs["calls"])
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)
    job.phase("call")
    compare.check_answers(job, calls, calling.call_all(job, function, calls))
