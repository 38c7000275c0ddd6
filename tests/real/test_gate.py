"""`models` in matrix.yaml, from the command line and from pytest, and `--perf`."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml
from support import export, tfmatrix, variables

SLOW = """\
import time
import tensorflow as tf

if tf.__version__ == "2.8.0-rc1":
    from tensorflow.python.eager.function import ConcreteFunction

    plain = ConcreteFunction.__call__

    def slowly(*args, **keywords):
        started = time.perf_counter()
        result = plain(*args, **keywords)
        spent = time.perf_counter() - started
        while time.perf_counter() < started + 20 * spent and spent < 0.005:
            pass
        return result

    ConcreteFunction.__call__ = slowly
"""


@pytest.fixture(scope="module")
def project(folder):
    wanted = {name: (name, {}) for name in ("every_format", "dense")}
    export(folder / "models", "2.15.1", changed=("dense", {"weight": 3.01}), **wanted)
    started = tfmatrix(folder, "init")
    assert started.code == 0, started
    return folder


def gate(project, **changes):
    """Write what `init` wrote, with keys added to some entries."""
    if not (project / "first.yaml").exists():
        shutil.copy(project / "matrix.yaml", project / "first.yaml")
    models = yaml.safe_load((project / "first.yaml").read_text())["models"]
    models = {name.rpartition("/")[2]: entry | {"tf": "2.22.0"} for name, entry in models.items()}
    for name, keys in changes.items():
        models[next(key for key in models if key.startswith(name))] |= keys
    (project / "matrix.yaml").write_text(yaml.safe_dump({"models": models}))
    return models


def mended(project, until):
    (project / "in.json").write_text(json.dumps({"x": [[1, 2]], "y": [[2, 6]]}))
    return gate(
        project,
        dense={"inputs": "in.json", "steps": ["c_api"]},
        changed={"inputs": "in.json", "outputs": {"y": {"atol": 0.1}}},
        lstm={"with": "tf_keras", "env": {"TF_USE_LEGACY_KERAS": 1}},
        mlflow={"waive": {"reason": "Retrained soon", "until": until}},
    )


def test_init_lists_every_model_and_the_gate_fails_on_the_unsafe_ones(project):
    assert len(gate(project)) == 10
    assert tfmatrix(project, "validate").code == 0
    done = tfmatrix(project, "check", "--json")
    unsafe = {m["model"] for m in json.loads(done.out)["models"] if m["answer"] != "safe"}
    assert (done.code, unsafe) == (1, {"lstm.h5", "mlflow"}), done


def test_each_model_has_its_own_settings_and_a_waiver_changes_no_answer(project):
    mended(project, "2999-01-01")
    done = tfmatrix(project, "check")
    assert done.code == 0, done
    assert done.matrix["check"]["answer"] == "unsafe"
    assert "Retrained soon" in done.matrix["check"]["sentence"]
    assert list(done.outcomes("dense")) == ["load", "session", "c_api"]
    assert done.cell("changed")["rerun"].startswith("tfmatrix check changed ")
    gate(project, changed={"inputs": "in.json"})
    assert tfmatrix(project, "check", "changed").code == 1


def test_an_expired_waiver_fails(project):
    mended(project, "2020-01-01")
    done = tfmatrix(project, "check")
    assert done.code == 1, done
    assert "expired" in done.matrix["check"]["sentence"]


@pytest.mark.parametrize(
    ("until", "last"), [("2999-01-01", "1 xfailed"), ("2020-01-01", "1 failed")]
)
def test_pytest_runs_the_gate(project, until, last):
    mended(project, until)
    command = [sys.executable, "-m", "pytest", "--tfmatrix", "-q"]
    done = subprocess.run(
        command, cwd=project, env=variables(), capture_output=True, text=True, check=False
    )
    assert "9 passed" in done.stdout, done.stdout
    assert last in done.stdout


@pytest.mark.long
def test_a_slowdown_fails_only_past_its_limit_and_is_never_cached(tmp_path):
    model = export(tmp_path / "models", "2.8.0rc0", dense=("dense", {})) / "dense"
    (tmp_path / "slow.py").write_text(SLOW)
    asked = ("check", model, "--tf", "2.8.0rc1", "--import", "slow.py")
    slow = tfmatrix(tmp_path, *asked, "--max-slowdown", 2)
    assert slow.code == 1, slow
    assert "slower" in {reason["kind"] for reason in slow.matrix["check"]["models"][0]["reasons"]}
    first = slow.cell("dense")["perf"]["ratios"]
    assert list(first) == ["load", "first_call", "steady_call", "peak_memory"]
    shown = tfmatrix(tmp_path, *asked, "--perf")
    assert shown.code == 0, shown
    assert shown.cell("dense")["perf"]["ratios"]["load"] != first["load"]
