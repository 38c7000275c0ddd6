"""`custom`: a step that the case writes as a function of the saved model's path."""

from __future__ import annotations

import os
import shutil
import traceback

from ... import blame, calling, case_code, compare, compat
from ...calls import read_calls, read_rules
from ...job import Job, Mismatch
from ...messages import CaseFunction


def run(job: Job[CaseFunction]) -> None:
    calling.set_up(job)
    compat.enable_eager()
    # A copy, since other cells read these very files.
    copy = os.path.join(job.scratch, "model")
    job.inputs["model"] = shutil.copytree(job.inputs["model"], copy, copy_function=shutil.copyfile)
    path = calling.model_path(job)
    job.phase("run")
    function = case_code.find_function(job)
    try:
        returned = function(path, **job.args.params)
    except AssertionError as error:
        if blame.classify(error, job.folders)[0] == "error":
            raise  # one of TensorFlow's own
        traceback.print_exc()
        job.phase("compare")
        raise Mismatch(str(error) or "an assertion of the case's failed") from None
    if callable(returned) and "calls" in job.inputs:
        calls = read_calls(job.inputs["calls"])
        keys = sorted(read_rules(job.inputs["calls"]))
        caller = calling.as_caller(job, lambda **given: calling.named(returned(**given), keys))
        compare.check_answers(job, calls, calling.answers(job, caller, calls))
    elif callable(returned):
        name = os.path.basename(job.args.file)
        raise ValueError(f"{name} returned a callable, so the case must list its `calls`")
