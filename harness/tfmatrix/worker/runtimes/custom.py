"""`custom`: a step that the case writes as a function of the saved model's path."""

from __future__ import annotations

import os
import shutil
import traceback

from ..data.calls import Caller, read_rules
from ..job import Job, Mismatch
from ..messages import CaseFunction
from ..process import blame
from ..tensorflow import calling, case_code, compat


def load(job: Job[CaseFunction]) -> Caller | None:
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
        keys = sorted(read_rules(job.inputs["calls"]))
        return calling.as_caller(job, lambda **given: calling.named(returned(**given), keys))
    if callable(returned):
        name = os.path.basename(job.args.file)
        raise ValueError(f"{name} returned a callable, so the case must list its `calls`")
    return None
