"""The baseline's tests: a fresh process for each step, so that an abort costs one case."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("case", os.environ["CASES"].split(os.pathsep))
def test_case(case, tmp_path):
    for step in ("save", "load", "resave", "jit_compile"):
        command = [os.environ["PYTHON"], Path(__file__).with_name("steps.py"), tmp_path, step, case]
        assert subprocess.run(command, check=False).returncode == 0, step
