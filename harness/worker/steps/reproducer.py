"""Not a step: run a reproducer as its reader will, before it is handed over."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys

from ..job import Job


def run(job: Job) -> None:
    folder = os.path.join(job.scratch, "repro")
    shutil.copytree(job.inputs["repro"], folder, copy_function=shutil.copyfile)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, os.path.join(folder, "repro.py")]
    job.phase("run")
    done = subprocess.run(command, env=variables, stderr=subprocess.PIPE, check=False)
    log = done.stderr.decode("utf-8", "replace")
    print(log, file=sys.stderr)
    job.data["status"] = done.returncode
    job.data["stage"] = (re.findall(r"^==== (.*)$", log, re.MULTILINE) or [None])[-1]
    job.data["phase"] = (re.findall(r"^== (.*)$", log, re.MULTILINE) or [None])[-1]
