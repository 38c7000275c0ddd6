"""Run the real command, and build small cases and results for it."""

import atexit
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import yaml
from packaging.version import Version
from tfmatrix.config.case import read_case
from tfmatrix.config.project import load_project
from tfmatrix.envs.cache import Cache, cache_root
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.progress import Progress
from tfmatrix.model.records import CellRecord, StepRecord
from tfmatrix.model.release import Build, Release
from tfmatrix.results.identity import Identities
from tfmatrix.run.collect import collect
from tfmatrix.run.planner import Axes, plan_cells
from tfmatrix.run.runtimes import Runtimes
from tfmatrix.run.store import Store

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "cases"
COMMAND = [
    sys.executable,
    "-m",
    "tfmatrix",
]  #: No command of a test may hang the run, even outside a test's own time limit.
COMMAND_SECONDS = 4 * 3600

#: y = 3 * x. `before` runs first, so that a case can misbehave.
TRIPLE = """\
import tensorflow as tf


def export(path, **params):
{before}
    model = tf.Module()
    model.w = tf.Variable(3.0)
    serve = tf.function(lambda x: {{"y": x * model.w}})
    spec = tf.TensorSpec([2], name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
{after}
"""
CALL = "calls: [{inputs: {x: [1, 2]}, outputs: {y: [3, 6]}}]\n"


def triple(before="", after=""):
    before, after = (textwrap.indent(textwrap.dedent(code), "    ") for code in (before, after))
    return TRIPLE.format(before=before, after=after)


def write_case(folder, name, rest="", code=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.py").write_text(textwrap.dedent(code or triple()))
    path = folder / f"{name}.yaml"
    path.write_text(f"title: {name}\nmodel: {name}.py:export\n{textwrap.dedent(rest)}")
    return path


def variables(**more):
    return {**os.environ, "UV_PYTHON_DOWNLOADS": "never", **{k: str(v) for k, v in more.items()}}


@dataclass
class Done:
    code: int
    out: str
    err: str
    folder: Path

    def __repr__(self):
        return f"exit {self.code}\n{self.out}\n{self.err}"

    @property
    def results(self):
        """The default folder, which is another when `run` and `check` share a project."""
        moved = re.search(r"Results: results/(run|check)/", self.out + self.err)
        return self.folder / "results" / (moved[1] if moved else "latest")

    @property
    def matrix(self):
        return json.loads((self.results / "matrix.json").read_text())

    def cell(self, case, **where):
        (found,) = [
            cell
            for cell in self.matrix["cells"]
            if cell["case"] == case and all(cell.get(key) == value for key, value in where.items())
        ]
        return found

    def step(self, case, name, **where):
        return next(s for s in self.cell(case, **where)["steps"] if s["step"] == name)

    def outcomes(self, case, **where):
        return {step["step"]: step["outcome"] for step in self.cell(case, **where)["steps"]}

    def log(self, case, name, **where):
        return (self.results / self.step(case, name, **where)["log"]).read_text()


def tfmatrix(folder, *arguments, under=(), **more):
    done = subprocess.run(
        [*under, *COMMAND, *map(str, arguments)],
        cwd=folder,
        env=variables(**more),
        capture_output=True,
        text=True,
        check=False,
        timeout=COMMAND_SECONDS,
    )
    assert "bug in tfmatrix" not in done.stderr, done.stderr
    return Done(done.returncode, done.stdout, done.stderr, Path(folder))


def measure(folder, *arguments, **more):
    """Environments come from the usual cache, but every step really runs."""
    return tfmatrix(folder, "run", *arguments, "--no-cache", "--jobs", "1", **more)


def forked_and_fresh(folder, *arguments):
    done = measure(folder, *arguments, "--device", "cpu,cpu-fresh")
    forked, fresh = (
        [
            (cell["case"], s["step"], s["outcome"], s.get("message"), s.get("drift"))
            for cell in done.matrix["cells"]
            for s in cell["steps"]
            if cell["device"] == device
        ]
        for device in ("cpu", "cpu-fresh")
    )
    return done, forked, fresh


def start(folder, *arguments, **more):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        cwd=folder,
        env=variables(**more),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


def lend_environments(cache):
    """Saves minutes of installing. Results and artifacts are not shared."""
    (cache / "venvs").mkdir(parents=True)
    for name in ("stamps", "locks", "pythons"):
        shutil.copytree(cache_root() / name, cache / name, ignore=shutil.ignore_patterns(".*"))
    for venv in cache_root().glob("venvs/*"):
        (cache / "venvs" / venv.name).symlink_to(venv)


def release(name):
    return Release(Version(name))


def load(path):
    return read_case(path, load_project(path.parent))


@functools.cache
def _scratch_cache():
    folder = tempfile.TemporaryDirectory()
    cache = Cache(Path(folder.name))
    atexit.register(folder.cleanup)
    atexit.register(cache.close)
    return cache


def identities():
    """As a new run would have them, with its own snapshots."""
    return Identities(Store(_scratch_cache()).snapshot)


def pin_iree(folder):
    """Keep the newest readers on IREE 3.14, whatever the index gains."""
    pinned = yaml.safe_load((ROOT / "matrix.yaml").read_text())["toolchains"]["3.14"]
    settings = {"toolchains": {"3.14": pinned | {"or_newer": False}}}
    (folder / "matrix.yaml").write_text(yaml.safe_dump(settings))


def runtime_release(name, distribution="any"):
    return Release(
        Version(name), (Build(distribution, ("3.11",), datetime(2026, 1, 1, tzinfo=UTC)),)
    )


def on_runtimes(project, cells, newest=(), **asked):
    """Put cells on the releases asked for, with an index whose runtimes all have `newest`."""
    index = SimpleNamespace(runtime_releases=lambda _: list(map(runtime_release, newest)))
    index.select_runtime = lambda _, span, everything: [runtime_release(span.text)]
    runtimes = Runtimes(project, index, Progress())
    axes = runtimes.named(f"{name}={one}" for name, releases in asked.items() for one in releases)
    return [one for cell in cells for one in runtimes.cells(cell, axes)]


def judged(path, readers, outcome_of, writers=(), devices=("cpu",), **runtimes):
    """Collect a plan whose records `outcome_of(cell, step)` gives. None stands for ok."""
    project = load_project(path.parent)
    axes = Axes(
        [release(name) for name in readers],
        [project.devices[name] for name in devices],
        [release(name) for name in writers],
    )
    plan = on_runtimes(project, plan_cells(project, [read_case(path, project)], axes), **runtimes)
    records = {
        cell.id: CellRecord(
            {step: outcome_of(cell, step) or StepRecord(Outcome.OK) for step in cell.steps}
        )
        for cell in plan
    }
    return collect(plan, records, None, "venv", identities())


def export(folder, release_name, requires=None, source="exports.py", with_keras=None, **models):
    """Write models of `source` to `folder`. Each keyword is a name: (function, params)."""
    cases = Path(tempfile.mkdtemp(dir=folder.parent))
    files = dict.fromkeys(["exports.py", source])
    code = "".join((ROOT / "tests" / name).read_text() for name in files) + textwrap.dedent("""

        def export(path, function, to, params):
            globals()[function](path, **params)
            shutil.move(path, to)
            dense(path)
    """)
    folder.mkdir(exist_ok=True)
    for name, (function, params) in models.items():
        given = {"function": function, "to": str(folder / name), "params": params}
        rest = {"steps": "save", "params": given, "requires": requires or {}, "memory": "16GB"}
        write_case(cases, name, yaml.safe_dump(rest), code)
    pinned = ("--runtime", f"keras={with_keras}") if with_keras else ()
    done = measure(cases, ".", "--tf", release_name, *pinned, "--allow", folder)
    assert done.code == 0, done
    shutil.rmtree(cases)
    return folder


def checked(folder, *arguments, **more):
    """Run `check`, and give its answers by the last part of each model's name too."""
    done = tfmatrix(folder, "check", *arguments, **more)
    assert done.code != 2, done
    return done, {Path(one["model"]).name: one for one in done.matrix["check"]["models"]}


def blamed(model):
    return [(one["package"], one["release"]) for one in model.get("blame", ())]
