"""The small cases, the clock, and a figure beside its target."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

RIVALS = Path(__file__).parent / "rivals"
TFMATRIX = [sys.executable, "-m", "tfmatrix"]


class Figure(NamedTuple):
    what: str
    value: float
    detail: str
    least: float = 0
    most: float = math.inf

    @property
    def met(self):
        return self.least <= self.value <= self.most

    def __str__(self):
        target = f"at least {self.least:g}" if self.least else f"at most {self.most:g}"
        verdict = "met   " if self.met else "MISSED"
        return f"{verdict} {self.what}: {self.value:.3g} ({target}); {self.detail}"


def write_cases(folder, count):
    """As JSON, which is YAML too, so that the rivals need no library to read them."""
    (folder / "cases").mkdir(parents=True)
    shutil.copy(RIVALS / "models.py", folder / "cases")
    files = []
    for number in range(count):
        width = 2 + number // 3
        sums = [column + 2 * (width + column) + number for column in range(width)]
        case = {
            "title": f"Small model {number}",
            "model": "models.py:export",
            "params": {"number": number},
            "calls": {
                "inputs": {"x": [[1, 2]]},
                "outputs": {"y": [[(s, s * s, -s)[number % 3] for s in sums]]},
            },
            "steps": ["save", "load", "resave", "jit_compile"],
        }
        files.append(folder / "cases" / f"small{number:03}.yaml")
        files[-1].write_text(json.dumps(case))
    return files


def timed(folder, *commands, **variables):
    """Seconds until all the commands, started together, have passed."""
    # Everybody may keep bytecode. No timed run may have to build what another evicted.
    env = {"TFMATRIX_CACHE_BUDGET": "100GB", **os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    env.setdefault("TFMATRIX_AS_OF", "release")  # so that a figure can be measured again
    env |= {name: str(value) for name, value in variables.items()}
    log = folder / "printed.txt"
    with log.open("w") as out:
        started = time.perf_counter()
        running = [
            subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out)
            for command in commands
        ]
        codes = [process.wait() for process in running]
        seconds = time.perf_counter() - started
    if any(codes):
        sys.exit(f"{commands[0]} exited with {codes}:\n{log.read_text()[-4000:]}")
    return seconds


def results(folder):
    return json.loads((folder / "results" / "latest" / "matrix.json").read_text())


def ratio(what, one, other, **target):
    return Figure(what, one / other, f"{one:.1f} s against {other:.1f} s", **target)
