"""The benchmark of scale calls our private modules, so a change to them can break it unseen."""

import json
import os
import subprocess
import sys

from support import ROOT, write_case


def test_the_scale_benchmark_stores_and_collects_its_cells(tmp_path):
    (tmp_path / "cases").mkdir()
    write_case(tmp_path / "cases", "small")
    for half in ("run", "collect"):
        command = [sys.executable, "-m", "benchmarks.scale", half]
        subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": ROOT}, check=True)
    matrix = json.loads((tmp_path / "results" / "latest" / "matrix.json").read_text())
    assert [cell["verdict"] for cell in matrix["cells"]] == ["pass"] * 100
