"""Run recorded jobs again with nothing but TensorFlow. A reproducer's `repro.py` calls this."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from typing import Any

from . import child


def main(script: str, variables: dict[str, str], stages: dict[str, Any], order: list[str]) -> None:
    """Run the stage that the command line names, or else each of `order` in a new process."""
    folder = os.path.dirname(os.path.abspath(script))
    if len(sys.argv) > 1 and sys.argv[1] not in stages:
        sys.exit(f"The stages are: {', '.join(stages)}.")
    if len(sys.argv) > 1:
        os.environ.update(variables)
        sys.exit(_run(folder, stages[sys.argv[1]]))
    for stage in order:  # a model is never loaded in the process that saved it
        print(f"==== {stage}", file=sys.stderr, flush=True)
        status = subprocess.call([sys.executable, script, stage], env={**os.environ, **variables})
        if status:
            how = f"signal {-status}" if status < 0 else f"status {status}"
            print(f"{stage} failed with {how}.", file=sys.stderr)
            sys.exit(128 - status if status < 0 else status)
    print("Every stage passed.")


def _run(folder: str, stage: dict[str, Any]) -> int:
    """The job reads through links that go with it, so that a copy cannot lean on its original."""
    with tempfile.TemporaryDirectory() as top:
        job = {key: os.path.join(top, "out", "job", key) for key in ("output", "scratch")}
        for path in (*job.values(), os.path.join(top, "in", "job")):
            os.makedirs(path)
        inputs = {role: os.path.join(top, "in", "job", role) for role in stage["reads"]}
        for role, name in stage["reads"].items():
            os.symlink(os.path.join(folder, name), inputs[role])
        result = child.perform({**stage, **job, "inputs": inputs}, lambda *_, **__: None)
        if result["outcome"] != "ok":
            return 1
        for role, name in stage["writes"].items():
            shutil.rmtree(os.path.join(folder, name), ignore_errors=True)
            shutil.move(os.path.join(job["output"], role), os.path.join(folder, name))
    return 0
