"""`load`: load the model with `tf.saved_model.load`, call it, and compare."""

from __future__ import annotations

from ... import calling
from ...calls import Call
from ...job import Job
from ...messages import Reading
from ...tensors import Value


def run(job: Job[Reading]) -> None:
    calling.load_and_compare(job, load)


def load(job: Job[Reading]) -> calling.Caller:
    model = calling.load(job, "load")
    function = calling.signature_of(model, job)

    def call(call: Call) -> dict[str, Value]:
        return calling.call_all(job, function, [call])[0]

    call.__dict__["model"] = model  # a signature does not keep its model's variables alive
    return call
