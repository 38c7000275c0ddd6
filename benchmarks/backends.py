"""How much longer does a run take in containers? Arguments are passed to `tfmatrix run`.

Each back end runs once to build its environments. Then they take turns, with `--no-cache`, so that
a slow spell of the machine falls on both. Their outcomes must be equal.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.2
BACKENDS = ("venv", "docker")


def run(backend: str, arguments: list[str]) -> tuple[float, dict[str, list[str]]]:
    # Both sets of environments must fit, or a timed run would build what the other evicted.
    variables = {"TFMATRIX_CACHE_BUDGET": "100GB", **os.environ}
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "harness", "run", "--backend", backend, "--out", out]
        started = time.monotonic()
        done = subprocess.run(
            [*command, *arguments], env=variables, capture_output=True, text=True, check=False
        )
        seconds = time.monotonic() - started
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        cells = json.loads(Path(out, "matrix.json").read_text())["cells"]
    return seconds, {cell["id"]: [step["outcome"] for step in cell["steps"]] for cell in cells}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    options, arguments = parser.parse_known_args()
    for backend in BACKENDS:
        run(backend, arguments)
    times: dict[str, list[float]] = {backend: [] for backend in BACKENDS}
    outcomes = []
    for number in range(options.rounds):
        for backend in BACKENDS[:: -1 if number % 2 else 1]:
            seconds, found = run(backend, [*arguments, "--no-cache"])
            times[backend].append(seconds)
            outcomes.append(found)
            print(f"{backend:6} {seconds:6.1f} s  {len(found)} cells", flush=True)
    if any(found != outcomes[0] for found in outcomes):
        sys.exit("The back ends' outcomes differ.")
    ratio = statistics.median(times["docker"]) / statistics.median(times["venv"])
    print(f"Equal outcomes. docker / venv = {ratio:.2f} (target: at most {TARGET})")
    sys.exit(ratio > TARGET)


if __name__ == "__main__":
    main()
