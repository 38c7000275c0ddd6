"""Build traps on the baseline, find their truth on both releases, and run `check` on them."""

from __future__ import annotations

import itertools
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tfmatrix.config.project import load_project
from tfmatrix.errors import Fault
from tfmatrix.model.isolation import Access
from tfmatrix.model.progress import Progress
from tfmatrix.run.runner import Machine, Runner, open_runner

from tools.asking import ask, with_runtime
from tools.traps.scoring import Checked, Specimen, objection, read_answers

BASELINE, TARGET = "2.15.1", "2.22.0"


class Move(NamedTuple):
    """Each side is a release of TensorFlow, and any of Keras that is laid over it."""

    baseline: tuple[str, ...]
    target: tuple[str, ...]
    #: The module that builds its traps, and their share of all.
    module: str
    share: float
    #: For a conversion, what asks `check` for it, and any release of a runtime.
    options: str = ""
    runtime: str = ""


def _conversion(share: float, options: str = "", runtime: str = "") -> Move:
    return Move((BASELINE,), (TARGET,), "conversions", share, options, runtime)


MOVES = {
    "tensorflow": Move((BASELINE,), (TARGET,), "building", 1),
    "keras-3.16": Move((TARGET, "3.15.1"), (TARGET, "3.16.0"), "keras_moves", 0.07),
    "keras-3.14": Move((TARGET, "3.13.2"), (TARGET, "3.14.0"), "keras_moves", 0.03),
    "onnxruntime": _conversion(0.12, runtime="onnxruntime=1.32.0"),
    "openvino": _conversion(0.12, "--set openvino.precision=f32", "openvino=2026.5.1"),
    "dynamic": _conversion(0.05, "--quantize dynamic"),
    "float16": _conversion(0.05, "--quantize float16"),
    "int8": _conversion(0.05, "--quantize int8 --inputs samples.npy"),
}
_INSIDE = Path(__file__).with_name("inside")
#: One process handles at most this many pairs, to stay within the time that `ask` allows.
_BATCH = 220


def ask_inside(
    runner: Runner, side: Sequence[str], module: str, runtime: str = "", **params: object
) -> Any:
    spec, tool = with_runtime(runner, side[0], runtime)
    spec = spec.with_extras(pins=tuple(f"keras=={keras}" for keras in side[1:]))
    files = sorted(_INSIDE.glob("*.py"), key=lambda file: file.stem != module)
    given = {name: str(value) for name, value in params.items()}
    return json.loads(ask(runner, spec, files, "answer", tool, **given))


def _pairs(
    runner: Runner, root: Path, name: str, **which: int
) -> Iterator[tuple[list[Specimen], list[str]]]:
    """Yield the models of each pair, and any reasons to drop it."""
    move = MOVES[name]
    entries = ask_inside(runner, move.baseline, move.module, "", root=root, move=name, **which)
    built = [Specimen(**entry, move=name) for entry in entries]
    about = {"root": root, "names": " ".join(one.name for one in built)}
    old = ask_inside(runner, move.baseline, "truth", "", **about, leaves="")
    new = ask_inside(runner, move.target, "truth", move.runtime, **about)
    for _, group in itertools.groupby(built, lambda one: one.pair):
        pair = list(group)
        found = {one.name: objection(one, old[one.name], new[one.name]) for one in pair}
        yield pair, [f"{name}: {why}" for name, why in found.items() if why]


def build(
    root: Path, seed: int, count: int, moves: Iterable[str] = MOVES
) -> tuple[list[Specimen], list[str]]:
    """Return proven traps with their twins, and a line for each pair that was dropped.

    There are `count` for the move of TensorFlow, and its share of that for each other move.
    """
    specimens: list[Specimen] = []
    dropped: list[str] = []
    # The models are written outside the job's folder, so no container or cached step will do.
    machine = Machine(backend="venv", reuse=False, access=Access((str(root.resolve()),)))
    with open_runner(load_project(root), machine, Progress()) as runner:
        for name in moves:
            kept, objections = _build(runner, root, name, seed, round(count * MOVES[name].share))
            specimens, dropped = specimens + kept, dropped + objections
    return specimens, dropped


def _build(
    runner: Runner, root: Path, move: str, seed: int, count: int
) -> tuple[list[Specimen], list[str]]:
    kept: list[list[Specimen]] = []
    dropped: list[str] = []
    while len(kept) < count:
        if len(dropped) > count + 10:
            raise Fault("Most traps do not count:\n" + "\n".join(dropped))
        start, wanted = len(kept) + len(dropped), count - len(kept)
        # A few spare pairs cost less than importing TensorFlow three more times.
        stop = start + min(wanted + wanted // 20 + 1, _BATCH)
        for pair, objections in _pairs(runner, root, move, seed=seed, start=start, stop=stop):
            if objections:
                dropped.append(objections[0])
            else:
                kept.append(pair)
    return [one for pair in kept[:count] for one in pair], dropped


def check(root: Path, specimens: Sequence[Specimen]) -> list[Checked]:
    """Run the real command on one tree of models for each move and step, with no witness."""
    checked = []
    for move, step in sorted({(one.move, one.step) for one in specimens}):
        group = [one for one in specimens if (one.move, one.step) == (move, step)]
        name, (baseline, target, module, _, options, runtime) = step or move, MOVES[move]
        for one in group:
            shutil.copytree(root / "built" / one.name, root / "trees" / name / one.name)
        arguments = ["check", f"trees/{name}", "--baseline", baseline[0], "--tf", target[0]]
        arguments += ["--as-of", "release", *(f"--runtime=keras={keras}" for keras in target[1:])]
        # No file of Keras 2 that has an optimizer trains on Keras 3, so it could have no twin.
        if module == "building":
            arguments += ["--steps", step] if step else ["--use", "serve,predict"]
        arguments += [*options.split(), *([f"--runtime={runtime}"] if runtime else [])]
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
