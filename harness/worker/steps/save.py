"""`save`: run the case's export function."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
import traceback
from typing import Any

import tensorflow as tf

from .. import blame, calling, compat, devices, literals, signatures
from ..job import Broken, Job
from ..tensors import Call, write_calls


def run(job: Job) -> None:
    calling.set_up(job)
    path = os.path.join(job.output, "model")
    with devices.saving_scope(job):
        job.phase("export")
        export = _find_export(job)
        compat.keep_whole_tracebacks()  # again: the case may have imported Keras
        live = export(path, **job.args["params"])
    if not any(os.path.isfile(os.path.join(path, name)) for name in signatures.FILES):
        raise Broken(f"{job.args['function']}() returned without writing a SavedModel to its path")
    if callable(live) and job.args.get("calls"):
        job.phase("reference")
        _record_live_answers(job, live, path)


def _find_export(job: Job) -> Any:
    # A copy, since snippets from bug reports write next to themselves.
    root = os.path.join(job.scratch, "case")
    job.inputs["case"] = shutil.copytree(job.inputs["case"], root, copy_function=shutil.copyfile)
    file = os.path.join(root, job.args["file"])
    sys.path[:0] = [os.path.dirname(file), root]
    os.makedirs(os.path.join(root, job.args["folder"]), exist_ok=True)
    os.chdir(os.path.join(root, job.args["folder"]))
    # Not the file's own name: a case called `keras.py` must not pass for Keras.
    spec = importlib.util.spec_from_file_location("tfmatrix_case", file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, job.args["function"])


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
            outputs = _named(live(**calling.feed(call)), sorted(signature["outputs"]))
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


def _named(outputs: Any, keys: list[str]) -> dict[str, Any]:
    if not isinstance(outputs, dict):
        items = list(outputs) if isinstance(outputs, (list, tuple)) else [outputs]
        alone = len(items) == len(keys) == 1
        outputs = {keys[0] if alone else f"output_{i}": item for i, item in enumerate(items)}
    if sorted(outputs) != keys:
        raise ValueError(f"it returned {sorted(outputs)}, but the signature gives {keys}")
    if any(
        isinstance(value, tf.Tensor) and not hasattr(value, "numpy") for value in outputs.values()
    ):
        raise ValueError("it returned graph tensors, which have no values")
    return dict(outputs)
