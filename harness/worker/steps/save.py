"""`save`: run the case's export function."""

from __future__ import annotations

import os
import traceback
from typing import Any

from .. import blame, calling, case_code, devices, literals, signatures
from ..job import Broken, Job
from ..tensors import Call, write_calls


def run(job: Job) -> None:
    calling.set_up(job)
    path = os.path.join(job.output, "model")
    with devices.saving_scope(job):
        job.phase("export")
        live = case_code.find_function(job)(path, **job.args["params"])
    if not any(os.path.isfile(os.path.join(path, name)) for name in signatures.FILES):
        raise Broken(f"{job.args['function']}() returned without writing a SavedModel to its path")
    if callable(live) and job.args.get("calls"):
        job.phase("reference")
        _record_live_answers(job, live, path)


def _record_live_answers(job: Job, live: Any, path: str) -> None:
    """The model is saved, so nothing that goes wrong from here on is a failure to save."""
    try:
        signature = signatures.pick(signatures.read(path, job.args["tags"]), job.args["signature"])
        calls = literals.build_calls(job.args["calls"], signature)
    except Broken:
        return  # `prepare` finds the same fault and reports it
    try:
        answered = []
        for call in calls:
            outputs = calling.named(live(**calling.feed(call)), sorted(signature["outputs"]))
            answers = {key: calling.from_tensorflow(value) for key, value in outputs.items()}
            answered.append(Call(call.inputs, answers))
    except Exception as error:
        traceback.print_exc()
        outcome, message = blame.classify(error, job.inputs["case"])
        if outcome == "broken":
            job.data["reference_fault"] = f"the callable that the export returned failed: {message}"
        return
    os.mkdir(os.path.join(job.output, "live"))
    write_calls(os.path.join(job.output, "live", "calls.json"), answered)
