"""tfmatrix against the baseline and the floor. Every step must pass in all three."""

import json
import os
import sys

from benchmarks.common import RIVALS, TFMATRIX, Figure, results, timed, write_cases
from harness.envs.index_settings import read_settings

RELEASES = ("2.8.4", "2.15.1", "2.22.0")
CASES = 30


def measure(folder):
    files, cache = write_cases(folder, CASES), folder / "cache"

    def ours(*arguments):
        command = [*TFMATRIX, "run", "--backend", "venv", "--tf", ",".join(RELEASES), *arguments]
        return timed(folder, command, TFMATRIX_CACHE=cache)

    cold = ours(files[0])
    environments = results(folder)["environments"]
    pythons = [cache / "venvs" / name / "bin" / "python" for name in environments]
    locks = [folder / "results" / "latest" / env["lock"] for env in environments.values()]
    releases = {
        release: [str(python.resolve()), str(lock)]
        for release, python, lock in zip(RELEASES, pythons, locks, strict=True)
    }

    def baseline(cases, *options):
        """Its sessions run at once, so that it has both cores too."""
        nox = [sys.executable, "-m", "nox", "-f", RIVALS / "noxfile.py", "--envdir", folder / "nox"]
        return timed(
            folder,
            *([*nox, *options, "-s", release] for release in RELEASES),
            RELEASES=json.dumps(releases),
            CASES=os.pathsep.join(map(str, cases)),
            PIP_INDEX_URL=read_settings().url,
        )

    with_pip = baseline(files[:1])
    yield Figure("cold, baseline / ours", with_pip / cold, _both(with_pip, cold), least=2)

    one, two = (ours("cases", "--no-cache", "--jobs", jobs) for jobs in "12")
    script, steps = RIVALS / "steps.py", "save,load,resave,jit_compile"
    floor = timed(
        folder,
        *([p, script, folder / f"floor{i}", steps, *files] for i, p in enumerate(pythons)),
    )
    fresh = baseline(files, "-R")
    yield Figure("warm, baseline / ours", fresh / two, _both(fresh, two), least=8)
    yield Figure("warm, ours / floor", two / floor, _both(two, floor), most=4)
    yield Figure("--jobs 1 / --jobs 2", one / two, _both(one, two), least=1.7)

    timed(folder, [*TFMATRIX, "envs", "prune", "--all"], TFMATRIX_CACHE=cache)
    again = ours("cases")
    yield Figure("cached / --no-cache", again / two, _both(again, two), most=0.05)
    yield Figure("environments that it built", len(list(cache.glob("venvs/*"))), "cached", most=0)


def _both(one, other):
    return f"{one:.1f} s against {other:.1f} s"
