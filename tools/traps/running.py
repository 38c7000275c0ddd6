"""Build traps on the baseline, find their truth on both releases, and run `check` on them."""

from __future__ import annotations

import itertools
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tfmatrix.config.project import load_project
from tfmatrix.errors import Fault
from tfmatrix.model.isolation import Access
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, Runner, open_runner

from tools.asking import ask
from tools.traps.scoring import Checked, Specimen, objection, read_answers

BASELINE, TARGET = "2.15.1", "2.22.0"
_INSIDE = Path(__file__).with_name("inside")
#: One process handles at most this many pairs, to stay within the time that `ask` allows.
_BATCH = 220


def _ask(runner: Runner, release: str, module: str, **params: object) -> Any:
    (resolved,) = runner.environments.resolve(parse_terms([release]))
    files = sorted(_INSIDE.glob("*.py"), key=lambda file: file.stem != module)
    given = {name: str(value) for name, value in params.items()}
    return json.loads(ask(runner, TensorFlowSpec(resolved), files, "answer", **given))


def _pairs(
    runner: Runner, root: Path, seed: int, start: int, stop: int
) -> Iterator[tuple[list[Specimen], list[str]]]:
    """Yield the models of each pair, and any reasons to drop it."""
    entries = _ask(runner, BASELINE, "building", root=root, seed=seed, start=start, stop=stop)
    built = [Specimen(**entry) for entry in entries]
    names = " ".join(one.name for one in built)
    old, new = (_ask(runner, r, "truth", root=root, names=names) for r in (BASELINE, TARGET))
    for _, group in itertools.groupby(built, lambda one: one.pair):
        pair = list(group)
        found = {one.name: objection(one, old[one.name], new[one.name]) for one in pair}
        yield pair, [f"{name}: {why}" for name, why in found.items() if why]


def build(root: Path, seed: int, count: int) -> tuple[list[Specimen], list[str]]:
    """Return `count` proven traps with their twins, and a line for each pair that was dropped."""
    kept: list[list[Specimen]] = []
    dropped: list[str] = []
    # The models are written outside the job's folder, so no container or cached step will do.
    machine = Machine(backend="venv", reuse=False, access=Access((str(root.resolve()),)))
    with open_runner(load_project(root), machine, Progress()) as runner:
        while len(kept) < count:
            if len(dropped) > count + 10:
                raise Fault("Most traps do not count:\n" + "\n".join(dropped))
            start, wanted = len(kept) + len(dropped), count - len(kept)
            # A few spare pairs cost less than importing TensorFlow three more times.
            stop = start + min(wanted + wanted // 20 + 1, _BATCH)
            for pair, objections in _pairs(runner, root, seed, start, stop):
                if objections:
                    dropped.append(objections[0])
                else:
                    kept.append(pair)
    return [one for pair in kept[:count] for one in pair], dropped


def check(root: Path, specimens: Sequence[Specimen]) -> list[Checked]:
    """Run the real command, with no inputs, on one tree of models for each step."""
    checked = []
    for step in sorted({one.step for one in specimens}):
        group = [one for one in specimens if one.step == step]
        name = step or "plain"
        for one in group:
            shutil.copytree(root / "built" / one.name, root / "trees" / name / one.name)
        arguments = ["check", f"trees/{name}", "--baseline", BASELINE, "--tf", TARGET]
        arguments += ["--steps", step] if step else []
        arguments += ["--json", "--no-cache", "--out", f"results/{name}"]
        print(f"{len(group)} models: tfmatrix {' '.join(arguments)}", flush=True)
        command = [sys.executable, "-m", "tfmatrix", *arguments]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        try:
            printed = json.loads(done.stdout)
        except ValueError:
            raise Fault(f"check exited {done.returncode} with no answer:\n{done.stderr}") from None
        checked += read_answers(group, printed)
    return checked
