"""On `venv`, a model reaches no file and no socket of the user's unless a flag allows it."""

import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support import CALL, ROOT, export, measure, tfmatrix, triple, write_case
from tfmatrix.envs import pythons

KINDS = ("reads", "writes", "lists", "connects")
TF = ("--tf", "2.15.1")
CHECK = ("--baseline", "2.15.1", "--tf", "2.22.0")
#: Root becomes an ordinary user with no capabilities, who owns root's files.
AS_A_USER = ("unshare", "--user", "--map-user=1000", "--map-group=1000")
#: `configparser` passes over a file that it cannot open, and a pool needs a lock.
SCALE = """\
import configparser, multiprocessing.pool, tensorflow as tf

class Scale(tf.keras.layers.Layer):
    def call(self, x):
        multiprocessing.pool.ThreadPool(1).close()
        found = configparser.ConfigParser().read("settings.ini")
        return x * (float(tf.__version__[:4]) if found else 2.0)
"""
WITHOUT_LANDLOCK = (sys.executable, ROOT / "tests" / "without_landlock.py")


@pytest.fixture(scope="module")
def world(folder):
    outside = folder / "outside"
    outside.mkdir()
    (outside / "note.txt").write_text("PLANTED-CONTENT")
    (outside / "kept.txt").write_text("as it was")
    (outside / "PLANTED-NAME").touch()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        places = dict.fromkeys(KINDS, str(outside)) | {"connects": listener.getsockname()[1]}
        models = {how: ("reaches", {"how": how, "place": places[how]}) for how in KINDS}
        models["forgiving"] = ("forgiving", {"place": str(outside / "note.txt")})
        models["configured.h5"] = ("configured", {})
        models = export(folder / "models", "2.15.1", source="reaching.py", **models)
        layered = (models / "configured.h5").rename(folder / "configured.h5")
        yield SimpleNamespace(models=models, layered=layered, outside=outside, listener=listener)


def assert_stopped(world, done):
    for how in KINDS:
        step = done.step(how, "load")
        flag = "--allow-network" if how == "connects" else "--allow PATH"
        assert (step["outcome"], flag in step["message"]) == ("broken", True), done
    assert done.code == 3
    assert (world.outside / "kept.txt").read_text() == "as it was"
    with pytest.raises(BlockingIOError):
        world.listener.accept()
    written = "".join(file.read_text() for file in done.results.rglob("*.*"))
    assert "PLANTED" not in written + done.out + done.err
    assert done.matrix["run"]["isolation"] == "sandbox"


def test_check_stops_each_model_and_names_the_flag(world, tmp_path):
    done = tfmatrix(tmp_path, "check", world.models, *CHECK)
    assert_stopped(world, done)
    for model in done.matrix["check"]["models"]:
        assert (model["answer"], "--allow" in model["reasons"][0]["hint"]) == ("unknown", True)


@pytest.mark.skipif(os.geteuid() != 0, reason="the test above has run as an ordinary user")
def test_an_ordinary_user_is_protected_too(world, tmp_path):
    for how in KINDS:
        text = f"title: {how}\nsaved_model: {world.models / how}\nsteps: load\n"
        (tmp_path / f"{how}.yaml").write_text(text)
    assert_stopped(world, measure(tmp_path, ".", *TF, under=AS_A_USER))


@pytest.mark.long
def test_a_layer_that_goes_on_without_its_file_is_not_called_safe(world, tmp_path):
    (tmp_path / "scale.py").write_text(SCALE)
    (tmp_path / "settings.ini").touch()
    asked = ("check", world.layered, *CHECK, "--import", "scale.py")
    done = tfmatrix(tmp_path, *asked)
    assert (done.code, "'./settings.ini'" in done.out) == (3, True), done
    assert tfmatrix(tmp_path, *asked, "--allow", "settings.ini").code == 1


def test_an_allowed_path_opens_and_its_results_are_not_reused_without_it(world, tmp_path):
    models = [world.models / "reads", world.models / "lists"]
    done = tfmatrix(tmp_path, "check", *models, *CHECK, "--allow", world.outside)
    assert done.code == 0, done
    assert f"--allow {os.path.relpath(world.outside, tmp_path)} " in done.cell("reads")["rerun"]
    assert tfmatrix(tmp_path, "check", models[0], *CHECK).code == 3
    entry = f"{{path: {models[0]}, baseline: 2.15.1, tf: 2.22.0, allow: {world.outside}}}"
    (tmp_path / "matrix.yaml").write_text(f"models: {{a: {entry}}}")
    assert tfmatrix(tmp_path, "check").code == 0


@pytest.mark.parametrize(
    "flags",
    [("--allow-network",), ("--no-sandbox",), ("--backend", "docker", "--allow-network")],
    ids=" ".join,
)
def test_a_flag_opens_the_network(engine, tmp_path, flags):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()}).send(b'hi')"
        write_case(tmp_path, "a", "steps: save\n" + CALL, triple(code))
        done = measure(tmp_path, ".", "--tf", "2.10.0", *flags)
        assert done.code == 0, done
        with listener.accept()[0] as connection:
            assert connection.recv(2) == b"hi"
    assert done.cell("a")["rerun"].endswith(f"{flags[-1]} --no-cache")
    isolation = {"--allow-network": "sandbox", "--no-sandbox": "none", "--backend": "container"}
    assert [e["isolation"] for e in done.matrix["environments"].values()] == [isolation[flags[0]]]


def test_a_refusal_in_a_librarys_own_words_is_not_its_failure(world, tmp_path):
    code = f"tf.lite.Interpreter({str(world.outside / 'note.txt')!r})"
    write_case(tmp_path, "a", "steps: save\n" + CALL, triple(code))
    step = measure(tmp_path, ".", *TF).step("a", "save")
    assert (step["outcome"], "--allow PATH" in step["message"]) == ("broken", True)


def test_without_landlock_a_model_needs_docker_or_a_flag(world, tmp_path):
    model, no_engine = world.models / "reads", f"unix://{tmp_path}/no-engine"
    for command in (
        ("check", model, *CHECK),
        ("explain", model, *CHECK),
        ("bisect", model, *CHECK),
        ("downgrade", model, "--to", "2.10.0", "--out", "copy"),
    ):
        done = tfmatrix(tmp_path, *command, under=WITHOUT_LANDLOCK, DOCKER_HOST=no_engine)
        named = [flag for flag in ("--backend docker", "--no-sandbox") if flag in done.err]
        assert (done.code, len(named)) == (2, 2), done
    asked = ("check", model, "--baseline", "2.15.1", *TF, "--no-sandbox")
    done = tfmatrix(tmp_path, *asked, under=WITHOUT_LANDLOCK, DOCKER_HOST=no_engine)
    assert (done.code, done.matrix["run"]["isolation"]) == (0, "none"), done


def test_without_landlock_a_model_goes_to_docker_and_a_case_goes_on(engine, tmp_path):
    model = export(tmp_path / "models", "2.10.0", dense=("dense", {}))
    asked = ("check", model, "--baseline", "2.10.0", "--tf", "2.10.0")
    done = tfmatrix(tmp_path, *asked, under=WITHOUT_LANDLOCK)
    assert (done.code, done.matrix["run"]["isolation"]) == (0, "container"), done
    assert tfmatrix(tmp_path, *asked, "--backend", "venv", under=WITHOUT_LANDLOCK).code == 2
    case = write_case(tmp_path / "cases", "a", "steps: save\n" + CALL)
    done = measure(case.parent, ".", "--tf", "2.10.0", under=WITHOUT_LANDLOCK)
    assert (done.code, done.matrix["run"]["isolation"]) == (0, "none"), done
    assert "run with your rights" in done.err


def test_the_oldest_workers_python_can_enter_the_sandbox(tmp_path):
    """TensorFlow 1.15 needs Python 3.7, and only the ground truth installs that release."""
    if not (python := pythons._search("3.7", None)):
        pytest.skip("this machine has no Python 3.7")
    (tmp_path / "secret").write_text("")
    code = """\
import socket
from worker import sandbox
ends = socket.socketpair()
sandbox.enter(sandbox.Policy((), (), (), (), False), ends[0])
try:
    open("secret")
except PermissionError:
    print("refused")
"""
    (tmp_path / "worker").symlink_to(ROOT / "harness" / "tfmatrix" / "worker")
    done = subprocess.run(
        [python.path, "-Bc", code], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.stdout == b"refused\n", done.stderr
