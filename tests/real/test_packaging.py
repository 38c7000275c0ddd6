"""Installed from a wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile

from support import ROOT, variables


def test_the_wheel_runs_the_founding_cases_without_a_matrix_yaml(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path]
    subprocess.run([*build, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    os.mkdir(tmp_path / "work")
    done = subprocess.run(
        [sys.executable, "-m", "harness", "run", "basics", "--tf", "2.15.1", "--steps", "load"],
        cwd=tmp_path / "work",
        env=variables(PYTHONPATH=tmp_path / "site"),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    stored = (tmp_path / "work" / "results" / "latest" / "matrix.json").read_text()
    assert '"rerun": "tfmatrix run basics/dense --tf 2.15.1 --no-cache"' in stored
    assert (tmp_path / "site" / "harness" / "analysis" / "repro" / "parts.py.txt").is_file()
