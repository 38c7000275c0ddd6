"""Compare the answers that one step gave on two releases."""

from __future__ import annotations

from ... import compare
from ...calls import read_calls
from ...job import Job


def run(job: Job[None]) -> None:
    """`calls` has the first release's answers as its references, and `answers` the other's."""
    answers = [call.outputs for call in read_calls(job.inputs["answers"])]
    compare.check_answers(job, read_calls(job.inputs["calls"]), answers)
