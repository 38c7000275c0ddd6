"""Build models on Keras 2, migrate them with the real command, and have a plain script judge."""

from __future__ import annotations

import contextlib
import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tfmatrix.config.project import load_project
from tfmatrix.errors import Fault
from tfmatrix.model.isolation import Access
from tfmatrix.model.progress import Progress
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, open_runner

from tools.asking import ask

BASELINE, TARGET = "2.15.1", "2.22.0"
#: A file whose outputs are off by more than this share of their largest value is wrong.
MOST_DRIFT = 1e-3
_INSIDE = Path(__file__).with_name("inside")
#: One process handles so many models, to stay within the time that `ask` allows.
_BATCH = 50


class Result(NamedTuple):
    """What `migrate --json` says of a model, and the drift that the plain script finds."""

    said: dict[str, Any]
    drift: float | None

    @property
    def is_wrong(self) -> bool:
        return self.drift is not None and not self.drift <= MOST_DRIFT


@contextlib.contextmanager
def _asking(root: Path) -> Iterator[Callable[..., list[Any]]]:
    """Gives a function that has a module of `inside/` answer for some items, a batch at a time."""
    # The models lie outside the job's folder, so no container or cached step will do.
    machine = Machine(backend="venv", reuse=False, access=Access((str(root.resolve()),)))
    with open_runner(load_project(root), machine, Progress()) as runner:

        def answers(release: str, module: str, items: Sequence[Any], **params: object) -> list[Any]:
            (resolved,) = runner.environments.resolve(parse_terms([release]))
            files = sorted(_INSIDE.glob("*.py"), key=lambda file: file.stem != module)
            given = {name: str(value) for name, value in params.items()}

            def one(start: int) -> list[Any]:
                some = json.dumps(items[start : start + _BATCH])
                spec = TensorFlowSpec(resolved)
                return json.loads(ask(runner, spec, files, "answer", items=some, **given))

            with ThreadPoolExecutor(runner.slots) as threads:
                return [x for own in threads.map(one, range(0, len(items), _BATCH)) for x in own]

        yield answers


def generated(root: Path, seed: int, count: int, *flags: str) -> list[Result]:
    with _asking(root) as answers:
        answers(BASELINE, "generating", list(range(count)), root=root / "models", seed=seed)
    return migrate(root, *flags)


def applications(root: Path) -> list[Result]:
    """With random weights, an EfficientNet amplifies rounding on images unlike those that it was
    calibrated on. So the models that take 64 pixels a side are given such images.
    """
    with _asking(root) as answers:
        answers(BASELINE, "applications", [None], root=root / "models")
    images = np.random.default_rng(0).uniform(0, 255, (8, 64, 64, 3)).astype("float32")
    np.save(root / "images.npy", images)
    return migrate(root, "--inputs", "images.npy")


def migrate(root: Path, *flags: str) -> list[Result]:
    arguments = ["migrate", "models", "--to", TARGET, "--out", "migrated", "--as-of", "release"]
    command = [sys.executable, "-m", "tfmatrix", *arguments, "--json", *flags]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    try:
        models = json.loads(done.stdout)["models"]
    except ValueError:
        raise Fault(f"migrate exited {done.returncode} with no answer:\n{done.stderr}") from None
    (root / "answer.json").write_text(done.stdout)
    written = [one for one in models if "written" in one]
    pairs = [[str(root / "models" / one["model"]), str(root / one["written"])] for one in written]
    with _asking(root) as answers:
        drifts = iter(answers(TARGET, "truth", pairs))
    return [Result(one, next(drifts) if "written" in one else None) for one in models]
