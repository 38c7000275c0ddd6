"""What a case or a device can ask of an environment."""

import contextlib

import pytest
from support import CALL, ROOT, measure, triple, write_case
from tfmatrix.config.project import load_project
from tfmatrix.envs.locks import build_for
from tfmatrix.jobs.job import Job
from tfmatrix.model.progress import Progress
from tfmatrix.model.project import Device, Limits
from tfmatrix.model.records import locked_packages
from tfmatrix.model.release import TensorFlowSpec
from tfmatrix.model.versions import parse_terms
from tfmatrix.run.runner import Machine, open_runner
from tfmatrix.steps.saving import EXPORT

LOAD = "steps: load\n"
TEXT = """\
import os, sys
import tensorflow as tf
import tensorflow_text as text

def export(path):
    assert (sys.version_info[:2], os.environ["GREETING"]) == ((3, 10), "2.10")
    model = tf.Module()
    model.serve = tf.function(lambda x: {"y": text.case_fold_utf8(x)})
    spec = tf.TensorSpec([1], tf.string, name="x")
    tf.saved_model.save(model, path, signatures=model.serve.get_concrete_function(spec))
"""
TEXT_CASE = """\
steps: load
calls: {inputs: {x: [AbC]}, outputs: {y: [abc]}}
requires:
  packages: tensorflow-text=={minor}.*
  imports: tensorflow_text
  python: 3.10
  variables: {GREETING: 2.10}
"""


@pytest.mark.long
def test_packages_a_python_and_variables_and_one_that_cannot_be_built(tmp_path):
    write_case(tmp_path, "text", TEXT_CASE, TEXT)
    write_case(tmp_path, "impossible", LOAD + "requires: {packages: numpy==1.0.0}\n")
    done = measure(tmp_path, ".", "--tf", "2.15.1")
    assert (done.code, done.outcomes("text")) == (3, {"save": "ok", "load": "ok"}), done
    assert done.outcomes("impossible") == {"save": "broken", "load": "broken"}
    (env,) = done.matrix["environments"].values()
    assert env["packages"]["tensorflow-text"] == "2.15.0"
    assert "tensorflow" not in env["packages"]


def test_cpu_devices(tmp_path):
    look = (
        "import os; print('SEEN', os.environ.get('TF_ENABLE_ONEDNN_OPTS'), type(model.w).__name__)"
    )
    write_case(tmp_path, "a", LOAD + CALL, triple(after=look))
    devices = {
        "cpu": "None ResourceVariable",
        "cpu-onednn": "1 ResourceVariable",
        "cpu-no-onednn": "0 ResourceVariable",
        "cpu-mirrored": "None MirroredVariable",
    }
    done = measure(tmp_path, ".", "--tf", "2.15.1", "--device", ",".join(devices))
    assert done.code == 0, done
    for device, seen in devices.items():
        assert f"SEEN {seen}\n" in done.log("a", "save", device=device)


@pytest.fixture
def runner():
    with open_runner(load_project(ROOT), Machine("venv", 1, reuse=False), Progress()) as runner:
        yield runner


def test_a_gpu_that_tensorflow_cannot_see_is_never_green(runner, monkeypatch):
    """The driver's word is faked. The TensorFlow that then finds no GPU is real."""
    gpus = runner.environments.gpus
    monkeypatch.setattr(gpus, "borrow", lambda: contextlib.nullcontext("GPU-none"))
    monkeypatch.setitem(vars(gpus), "models", "none")
    (release,) = runner.environments.resolve(parse_terms(["2.15.1"]))
    spec, gpu = TensorFlowSpec(release), Device("gpu", gpu=True)
    record = runner.jobs.run(Job(EXPORT, spec, None, {}, Limits(60, 2**32), 0, gpu))
    assert record.outcome == "unavailable"
    assert "no usable GPU" in record.message


def test_outputs_from_the_cpu_do_not_pass_for_a_gpus(tmp_path):
    code = """\
        from types import SimpleNamespace
        from tfmatrix_worker.tensorflow import devices
        job = SimpleNamespace(device=SimpleNamespace(gpu=True), result=SimpleNamespace())
        devices.prove_placement(job, [tf.ones([2]) * 2])
    """
    write_case(tmp_path, "a", "steps: save\n", triple(code))
    step = measure(tmp_path, ".", "--tf", "2.15.1").step("a", "save")
    assert step["outcome"] == "unavailable"
    assert "fell back to the CPU" in step["message"]


def test_a_gpu_environment_locks_the_cuda_of_its_time(runner):
    old, new = runner.environments.resolve(parse_terms(["2.10.0,2.15.1"]))
    assert build_for(TensorFlowSpec(old, gpu=True)).distribution == "tensorflow"
    packages = locked_packages(runner.environments.define(TensorFlowSpec(new, gpu=True)).lock.text)
    assert (packages["tensorflow"], packages["nvidia-cudnn-cu12"]) == ("2.15.1", "8.9.4.25")
