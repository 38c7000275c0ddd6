"""A repro folder fails by itself, with nothing of ours installed."""

import os
import subprocess

import pytest
from support import CASES, measure, tfmatrix, triple, write_case
from tfmatrix.envs.cache import cache_root
from uv import find_uv_bin

WEIGHTS = """\
import numpy as np
import tensorflow as tf

def export(path, fails):
    model = tf.Module()
    model.w = tf.Variable(np.random.RandomState(0).normal(size=[300, 300]).astype("float32"))

    def serve(x):
        y = tf.matmul(x, model.w)
        if fails == "import":
            step = lambda v: [v @ model.w]
            loop = lambda: tf.while_loop(lambda v: tf.reduce_sum(v) < 9, step, [y])[0]
            return {"y": tf.cond(x[0, 0] > 9, loop, lambda: y)}
        return {"y": tf.reduce_sum(y * [1.0], axis=1, keepdims=True)}

    spec = tf.TensorSpec([1 if fails == "import" else None, 300], name="x")
    tf.saved_model.save(model, path, signatures=tf.function(serve).get_concrete_function(spec))
"""


@pytest.fixture(scope="module")
def run(folder):
    write_case(folder, "wrong", "calls: {inputs: {x: [1, 2]}, outputs: {y: [3, 7]}}\n", triple())
    write_case(
        folder,
        "loop",
        "steps: iree\nparams: {fails: import}\niree: {toolchain: 2023-02}\n",
        WEIGHTS,
    )
    write_case(folder, "batch", "steps: iree\nparams: {fails: compile}\n", WEIGHTS)
    return measure(folder, ".", "--tf", "2.15.1")


def repro(run, cell, *flags):
    out = run.folder / f"{cell}{''.join(flags)}-repro"
    done = tfmatrix(run.folder, "repro", cell, *flags, "--out", out)
    assert done.code == 0, done
    return out


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def venv_of(run, case, step, place=0):
    return cache_root() / "venvs" / run.step(case, step)["environments"][place]


@pytest.mark.long
def test_the_script_aborts_in_an_environment_made_from_its_own_lock(tmp_path):
    done = measure(
        tmp_path,
        CASES / "xla" / "text_encoder.yaml",
        "--tf",
        "2.10.0,2.15.1",
        "--steps",
        "jit_compile",
    )
    assert "fits 2 cells" in tfmatrix(tmp_path, "repro", "xla/text_encoder").err
    assert tfmatrix(tmp_path, "repro", "xla/text_encoder@2.10.0", "--out", "r").code == 0
    folder, python = tmp_path / "r", venv_of_reader(done, "2.10.0") / "bin" / "python"
    uv = {**os.environ, "UV_SYSTEM_CERTS": "1", "UV_CACHE_DIR": str(cache_root() / "downloads")}
    for arguments in (
        ["venv", "--python", python.resolve(), "tf"],
        ["pip", "sync", "--python", "tf", "--require-hashes", "requirements.txt"],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], cwd=folder, env=uv, check=True)
    ran = execute(folder / "tf" / "bin" / "python", folder / "repro.py")
    assert ran.returncode == 128 + 6
    for text in (ran.stderr, (folder / "log.txt").read_text(), (folder / "README.md").read_text()):
        assert "Check failed: left_branch_shape.rank()" in text
    assert "| bad: error | 2.15.1 |" in (folder / "README.md").read_text()
    assert "not empty" in tfmatrix(tmp_path, "repro", "xla/text_encoder@2.10.0", "--out", "r").err


def venv_of_reader(done, reader):
    return (
        cache_root()
        / "venvs"
        / done.step("xla/text_encoder", "save", reader=reader)["environments"][0]
    )


def test_a_wrong_answer_is_shown(run):
    folder = repro(run, "wrong", "--step", "resave")
    ran = execute(venv_of(run, "wrong", "save") / "bin" / "python", folder / "repro.py")
    assert ran.returncode == 1
    assert "compare failed" in ran.stderr
    assert run.step("wrong", "resave")["message"] in ran.stderr


def test_the_binary_importers_reproducer_has_no_weights(run):
    folder = repro(run, "loop")
    assert (folder / "model.mlir").stat().st_size < 50_000  # the weights take 720,000 in hex
    assert "model.mlir" in (folder / "README.md").read_text()
    tools = {"TF": venv_of(run, "loop", "save"), "IREE": venv_of(run, "loop", "iree")}
    ran = execute(folder / "commands.sh", env={**os.environ, **tools})
    assert "could not lower resource op cf.cond_br" in ran.stderr


def test_elided_mlir_still_fails_the_compiler(run):
    folder = repro(run, "batch")
    assert (folder / "model.mlir").stat().st_size < 50_000
    (folder / "iree").symlink_to(venv_of(run, "batch", "iree", -1))
    (command,) = [
        line for line in (folder / "README.md").read_text().splitlines() if "iree-compile " in line
    ]
    ran = execute("sh", "-c", command, cwd=folder)
    assert run.step("batch", "iree")["message"][:60] in ran.stderr
