"""Op rows in shared processes, against the floor."""

import json
import shutil
from pathlib import Path

from packaging.version import Version
from tfmatrix.config.case import read_case
from tfmatrix.config.project import load_project
from tfmatrix.envs.cache import cache_root
from tfmatrix.judge.expectations import Point, applies

from benchmarks.common import RIVALS, TFMATRIX, ratio, results, timed

RELEASE = Version("2.22.0")
VARIABLES = {"TF_ENABLE_ONEDNN_OPTS": 0}
CASES = Path(__file__).parents[1] / "cases"


def measure(folder):
    ops = shutil.copytree(CASES / "ops", folder / "cases" / "ops")
    shutil.copy(CASES / "saving.py", folder / "cases")
    rows = _passing(read_case(ops / "finite.yaml", load_project(folder)))

    def ours(some, stateless):
        case = {"title": "Op rows", "model": "generated.py:finite", "files": "hints.txt"}
        case |= {"calls": "returned", "steps": ["load", "jit_compile"], "stateless": stateless}
        case |= {"requires": {"variables": VARIABLES}}
        (ops / "some.yaml").write_text(json.dumps(case | {"sweeps": some}))
        options = ["--tf", str(RELEASE), "--backend", "venv", "--no-cache", "--jobs", "2"]
        return timed(folder, [*TFMATRIX, "run", ops / "some.yaml", *options])

    ours(rows[:1], False)  # builds the environment
    shared = ours(rows, True)
    (environment,) = results(folder)["environments"]
    python = cache_root() / "venvs" / environment / "bin" / "python"
    names = [f"{row['op']}:{row['dtype']}" for row in rows]
    halves = ([python, RIVALS / "op_rows.py", folder / "floor", *names[n::2]] for n in (0, 1))
    floor = timed(folder, *halves, PYTHONPATH=f"{ops}:{ops.parent}", **VARIABLES)
    yield ratio(f"{len(rows)} op rows, shared / floor", shared, floor, most=1.4)


def _passing(case):
    """The floor has no way to feed bfloat16, which numpy lacks."""

    def fails(variant):
        places = (Point(s, RELEASE, RELEASE, "cpu", variant.labels) for s in case.steps)
        return any(applies(one, place) for place in places for one in case.expectations)

    runnable = (v for v in case.variants if RELEASE in v.tf and v.labels["dtype"] != "bfloat16")
    return [dict(variant.labels) for variant in runnable if not fails(variant)]
