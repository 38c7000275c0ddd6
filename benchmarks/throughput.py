"""tfmatrix against the baseline and the floor. Every step must pass in all three."""

import json
import os
import sys

from tfmatrix.envs.index_settings import read_settings

from benchmarks.common import RIVALS, TFMATRIX, Figure, ratio, results, timed, write_cases

RELEASES = ("2.8.4", "2.15.1", "2.22.0")
CASES = 30


class Rig:
    """Starts from an empty cache, by timing one case."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        self.files = write_cases(folder, CASES)
        self.cold = self.ours(self.files[0])
        environments = results(folder)["environments"]
        self.pythons = [self.cache / "venvs" / name / "bin" / "python" for name in environments]
        self.locks = [folder / "results" / "latest" / env["lock"] for env in environments.values()]

    def ours(self, *arguments):
        command = [*TFMATRIX, "run", "--backend", "venv", "--tf", ",".join(RELEASES), *arguments]
        return timed(self.folder, command, TFMATRIX_CACHE=self.cache)

    def baseline(self, files, *options):
        """Its sessions run at once, so that it has both cores too."""
        nox = [sys.executable, "-m", "nox", "-f", RIVALS / "noxfile.py", *options]
        needs = [
            [str(p.resolve()), str(lock)] for p, lock in zip(self.pythons, self.locks, strict=True)
        ]
        return timed(
            self.folder,
            *([*nox, "--envdir", self.folder / "nox", "-s", release] for release in RELEASES),
            RELEASES=json.dumps(dict(zip(RELEASES, needs, strict=True))),
            CASES=os.pathsep.join(map(str, files)),
            PIP_INDEX_URL=read_settings().url,
        )

    def floor(self):
        script, steps = RIVALS / "steps.py", "save,load,resave,jit_compile"
        commands = (
            [python, script, self.folder / f"floor{number}", steps, *self.files]
            for number, python in enumerate(self.pythons)
        )
        return timed(self.folder, *commands)


def against_baseline(folder):
    rig = Rig(folder)
    yield ratio("cold, baseline / ours", rig.baseline(rig.files[:1]), rig.cold, least=2)
    ours = rig.ours("cases", "--no-cache", "--jobs", "2")
    some = rig.files[::4]  # each of its steps is a process, so its time is in proportion
    baseline = rig.baseline(some, "-R") * len(rig.files) / len(some)
    yield ratio("warm, baseline / ours", baseline, ours, least=14)


def against_ourselves(folder):
    rig = Rig(folder)
    one, two = (rig.ours("cases", "--no-cache", "--jobs", jobs) for jobs in "12")
    yield ratio("--jobs 1 / --jobs 2", one, two, least=1.7)
    yield ratio("warm, ours / floor", two, rig.floor(), most=4)
    timed(folder, [*TFMATRIX, "envs", "prune", "--all"], TFMATRIX_CACHE=rig.cache)
    yield ratio("cached / --no-cache", rig.ours("cases"), two, most=0.05)
    yield Figure("environments built for that", len(list(rig.cache.glob("venvs/*"))), "", most=0)
