"""Not a step: settle an artifact's inputs and reference once, for all the steps that read it."""

from __future__ import annotations

import os

from .. import calling, compare, literals, signatures
from ..job import Job
from ..tensors import Call, read_calls, write_calls
from . import session


def describe(job: Job) -> None:
    """Build the calls from the case and the signature. Loads nothing."""
    found = signatures.read(job.inputs["model"], job.args["tags"])
    job.data["signatures"] = found
    signature = signatures.pick(found, job.args["signature"]) if job.args["calls"] else {}
    calls = literals.build_calls(job.args["calls"], signature)
    if "live" in job.inputs:
        calls = _fill(calls, read_calls(os.path.join(job.inputs["live"], "calls.json")))
    _write(job, calls)


def answer(job: Job) -> None:
    """Take the missing references from a fresh load on the writer."""
    calls = compare.job_calls(job)
    if job.args["loader"] == "session":
        answers = session.answers(job, calls)
    else:
        model = calling.load(job, "load")
        job.phase("call")
        answers = calling.call_all(job, calling.signature_of(model, job), calls)
    # Such a model would match whatever became of its weights.
    job.data["constant"] = len(answers) > 1 and not any(
        compare.difference(other[key], first)[0]
        for other in answers[1:]
        for key, first in answers[0].items()
    )
    _write(job, _fill(calls, [Call(call.inputs, got) for call, got in zip(calls, answers)]))


def _fill(calls: list[Call], answered: list[Call]) -> list[Call]:
    return [other if call.reference is None else call for call, other in zip(calls, answered)]


def _write(job: Job, calls: list[Call]) -> None:
    os.mkdir(os.path.join(job.output, "calls"))
    write_calls(os.path.join(job.output, "calls", "calls.json"), calls)
