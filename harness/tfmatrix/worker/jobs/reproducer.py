"""Run a reproducer as its reader will, before it is handed over."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys

from ..job import Job
from ..messages import Replayed


def run(job: Job[None]) -> Replayed:
    folder = os.path.join(job.scratch, "repro")
    shutil.copytree(job.inputs["repro"], folder, copy_function=shutil.copyfile)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, os.path.join(folder, "repro.py")]
    job.phase("run")
    done = subprocess.run(command, env=variables, stderr=subprocess.PIPE, check=False)
    log = done.stderr.decode("utf-8", "replace")
    print(log, file=sys.stderr)
    stages, phases = (
        [None, *re.findall(f"^{mark} (.*)$", log, re.MULTILINE)] for mark in ("====", "==")
    )
    return Replayed(done.returncode, stages[-1], phases[-1])
