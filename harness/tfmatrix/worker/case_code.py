"""Import a function of the case's own Python."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
from typing import Any

from . import compat
from .job import Job
from .messages import CaseFunction


def find_function(job: Job[CaseFunction]) -> Any:
    # A copy, since snippets from bug reports write next to themselves.
    root = os.path.join(job.scratch, "case")
    job.inputs["case"] = shutil.copytree(job.inputs["case"], root, copy_function=shutil.copyfile)
    file = os.path.join(root, job.args.file)
    # Last, or TensorFlow would import a case's `keras.py` and seem to fail on it.
    sys.path += [os.path.dirname(file), root]
    os.makedirs(os.path.join(root, job.args.folder), exist_ok=True)
    os.chdir(os.path.join(root, job.args.folder))
    if "downloads" in job.inputs:
        for name in os.listdir(job.inputs["downloads"]):
            os.symlink(os.path.join(job.inputs["downloads"], name), name)
    # Not the file's own name: a case called `keras.py` must not pass for Keras.
    spec = importlib.util.spec_from_file_location("tfmatrix_case", file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    compat.keep_whole_tracebacks()  # again: the case may have imported Keras
    return getattr(module, job.args.function)
