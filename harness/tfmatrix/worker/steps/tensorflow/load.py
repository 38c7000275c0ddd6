"""`load`: load the model with `tf.saved_model.load`, call it, and compare."""

from __future__ import annotations

from ... import calling, compare
from ...calls import Call, read_calls
from ...job import Job
from ...messages import Reading
from ...tensors import Value


def run(job: Job[Reading]) -> None:
    calls = read_calls(job.inputs["calls"])
    compare.check_answers(job, calls, answers(job, calls))


def answers(job: Job[Reading], calls: list[Call]) -> list[dict[str, Value]]:
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)
    job.phase("call")
    return calling.call_all(job, function, calls)
