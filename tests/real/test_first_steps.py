"""The README's first command and the tutorial's models, and the options that follow a check up."""

import json
import shutil

import pytest
from support import ROOT, tfmatrix

ASKED = ("--tf", "2.22.0", "--inputs", "examples/history.csv")


@pytest.fixture(scope="module")
def first(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    return tfmatrix(folder, "check", "examples/forecast", *ASKED, "--no-cache")


def test_the_shipped_model_is_safe(first):
    assert (first.code, first.matrix["check"]["models"][0]["rows"]) == (0, 64), first


def test_another_tolerance_only_compares_again(first):
    def logs(done):
        steps = (step for cell in done.matrix["cells"] for step in cell["steps"])
        return [(step["log"], step["outputs"]["next"]["tolerance"]) for step in steps]

    before = logs(first)
    again = tfmatrix(first.folder, "check", "examples/forecast", *ASKED, "--tolerance", "0.002")
    # TensorFlow puts the time into its log, whose name has the digest of its text.
    assert (again.code, logs(again)) == (0, [(log, 0.002) for log, _ in before]), again


def test_a_tolerance_that_any_answer_would_meet_proves_nothing(first):
    asked = ("check", "examples/forecast", *ASKED, "--tolerance", "5", "--json")
    assert json.loads(tfmatrix(first.folder, *asked).out)["answer"] == "unknown"


def test_both_sides_run_on_the_device_that_is_named(first):
    done = tfmatrix(first.folder, "check", "examples/forecast", *ASKED, "--device", "cpu-no-onednn")
    cells = [*done.matrix["cells"], *done.matrix["baselines"]]
    assert (done.code, {cell["device"] for cell in cells}) == (0, {"cpu-no-onednn"}), done
    assert "--device cpu-no-onednn" in cells[0]["rerun"]
    assert tfmatrix(first.folder, "check", "examples/forecast", "--device", "tpu").code == 2


def test_a_keras_2_file_is_unsafe_and_repro_takes_the_same_options(first):
    asked = ("examples/sentiment.h5", "--tf", "2.22.0", "--tolerance", "0.001", "--json")
    (model,) = json.loads(tfmatrix(first.folder, "check", *asked).out)["models"]
    assert (model["answer"], model["remedy"]["answer"]) == ("unsafe", "safe")
    made = json.loads(tfmatrix(first.folder, "repro", *asked).out)
    assert "keras_load" in (first.folder / made["folder"] / "README.md").read_text()
