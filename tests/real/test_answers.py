"""`check` and `run` on models whose answers really change between releases, or really do not."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from support import export, measure, tfmatrix
from tfmatrix.envs.cache import cache_root

UPGRADE = ("--baseline", "2.15.1", "--tf", "2.22.0")
CHANGED = ("plain", "masked", "priced", "sampled", "summed")
HEALTHY = ("convolutional", "attention", "recurrent", "spectrum", "half")


@pytest.fixture(scope="module")
def models(folder):
    images = np.random.RandomState(0).uniform(-1, 1, [2, 64, 4, 4, 1])
    for name, array in zip("ab", images, strict=True):
        np.savez(folder / f"{name}.npz", image=array)
    return export(
        folder / "models",
        "2.15.1",
        **{kind: ("resized", {"kind": kind}) for kind in CHANGED},
        **{kind: ("healthy", {"kind": kind}) for kind in HEALTHY},
        explorer=("explorer", {}),
        dense=("dense", {}),
        ties=("ranker", {"broken": False}),
        reordered=("ranker", {"broken": True}),
        two_heads=("two_heads", {}),
    )


@pytest.fixture(scope="module")
def checked(folder, models):
    paths = [models / name for name in (*CHANGED, "explorer", "ties", "reordered")]
    inputs = ("--inputs", "a.npz", "--inputs", "b.npz")
    return tfmatrix(folder, "check", *paths, *UPGRADE, *inputs, "--json")


def answers(done):
    return {model["model"]: model["answer"] for model in json.loads(done.out)["models"]}


@pytest.mark.parametrize("name", CHANGED)
def test_a_changed_answer_is_unsafe_whatever_stands_beside_it(checked, name):
    assert (checked.code, answers(checked)[name]) == (1, "unsafe")
    y = checked.step(name, "load")["outputs"]["y"]
    assert (y["result"], y["values"], y["rows"]) == ("differs", 2 * 64 * 5, 2 * 64)


def test_a_random_output_is_known_from_the_graph_and_compared_by_distribution(checked):
    assert answers(checked)["explorer"] == "safe"
    for name, key in (("explorer", "action"), ("sampled", "pick")):
        assert checked.step(name, "load")["outputs"][key]["draws"] >= 2 * 64


def test_near_ties_may_trade_places_and_nothing_else_may(checked):
    assert [answers(checked)[name] for name in ("ties", "reordered")] == ["safe", "unsafe"]
    assert checked.step("ties", "load")["outputs"]["ids"]["traded"] > 0


def test_the_baselines_measurements_and_the_answer_reach_the_site(checked, tmp_path):
    assert {cell["reader"] for cell in checked.matrix["baselines"]} == {"2.15.1"}
    assert tfmatrix(checked.folder, "report", checked.results, "--out", tmp_path).code == 0
    assert ">unsafe<" in (tmp_path / "badges" / "2.22.0.svg").read_text()
    for page in ("summary.md", "index.html"):
        assert "Moving to 2.22.0 is unsafe" in (tmp_path / page).read_text()


def test_a_checked_model_gives_a_reproducer(checked, tmp_path):
    done = tfmatrix(checked.folder, "repro", "masked", "--out", tmp_path / "r", "--include-data")
    assert done.code == 0, done
    venv = cache_root() / "venvs" / checked.step("masked", "load")["environments"][0]
    command = [venv / "bin" / "python", tmp_path / "r" / "repro.py"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 1
    assert checked.step("masked", "load")["message"] in ran.stderr


@pytest.mark.long
def test_a_checked_model_is_accepted_as_a_case(folder, models, tmp_path):
    tfmatrix(tmp_path, "check", models / "plain", *UPGRADE, "--inputs", folder / "a.npz")
    assert tfmatrix(tmp_path, "accept").code == 0
    assert "Nothing to accept" in tfmatrix(tmp_path, "accept").out
    done = tfmatrix(tmp_path, "run", "cases", "--tf", "2.15.1,2.22.0")
    assert [cell["verdict"] for cell in done.matrix["cells"]] == ["pass", "known"], done


def test_accept_says_that_a_case_cannot_hold_evaluation_data(folder, models, tmp_path):
    np.save(tmp_path / "rows.npy", np.load(folder / "a.npz")["image"])
    assert tfmatrix(tmp_path, "check", models / "plain", *UPGRADE, "--inputs", "rows.npy").code == 1
    done = tfmatrix(tmp_path, "accept")
    assert done.code == 2
    assert "plain was checked on evaluation data" in done.err
    assert not (tmp_path / "cases").exists()


def test_accept_says_that_a_case_has_one_set_of_needs(folder, models, tmp_path):
    needs = ("--with", "six", "--import", "keras.ops")  # only Keras 3 has this module
    inputs = ("--inputs", folder / "a.npz")
    assert tfmatrix(tmp_path, "check", models / "plain", *UPGRADE, *needs, *inputs).code == 1
    done = tfmatrix(tmp_path, "accept")
    assert done.code == 2, done
    assert "plain needed other packages or settings on its baseline" in done.err
    assert not (tmp_path / "cases").exists()


@pytest.mark.parametrize(("total", "on_both"), [(72, False), (73, True)])
def test_outputs_that_were_not_recorded_are_compared_too(models, tmp_path, total, on_both):
    image = (np.arange(16) - 3).reshape(1, 4, 4, 1).tolist()
    call = {"inputs": {"image": image}, "outputs": {"sum": total}}
    (tmp_path / "in.json").write_text(json.dumps(call))
    done = tfmatrix(tmp_path, "check", models / "summed", *UPGRADE, "--inputs", "in.json")
    assert done.code == 1, done
    assert done.step("summed", "load")["outputs"]["y"]["result"] == "differs"
    assert ("baseline differs too" in done.matrix["check"]["sentence"]) is on_both


def test_inputs_of_the_wrong_shape_exit_2_with_both_shapes(models, tmp_path):
    (tmp_path / "in.yaml").write_text("image: [[1, 2]]")
    done = tfmatrix(tmp_path, "check", models / "plain", *UPGRADE, "--inputs", "in.yaml")
    assert done.code == 2
    assert "[1, 2]" in done.err
    assert "[None, 4, 4, 1]" in done.err


@pytest.mark.long
def test_the_remedy_for_keras_3_works_as_printed(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "two_heads", *UPGRADE, "--steps", "keras_load")
    assert done.matrix["baselines"][0]["verdict"] == "pass"
    assert (done.code, done.outcomes("two_heads")["keras_load"]) == (1, "error")
    remedy = [line.split("rerun:")[1] for line in done.out.splitlines() if "rerun:" in line][-1]
    again = tfmatrix(tmp_path, *shlex.split(remedy)[1:])
    assert (again.code, again.outcomes("two_heads")["keras_load"]) == (0, "ok"), again


def test_the_baseline_goes_without_a_package_that_it_cannot_have(models, tmp_path):
    needs = ("--with", "six", "--import", "keras.ops")  # only Keras 3 has this module
    done = tfmatrix(tmp_path, "check", models / "dense", *UPGRADE, *needs)
    assert done.code == 0, done


def test_a_package_with_no_release_for_the_target_is_unsafe(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "dense", *UPGRADE, "--with", "keras<3", "--json")
    (model,) = json.loads(done.out)["models"]
    assert (done.code, {reason["kind"] for reason in model["reasons"]}) == (1, {"no_package"}), done


def test_an_existing_model_has_one_reference_for_all_columns(models, tmp_path):
    (tmp_path / "a.yaml").write_text(f"title: a\nsaved_model: {models / 'plain'}\nsteps: load\n")
    done = tfmatrix(tmp_path, "run", "a.yaml", "--tf", "2.15.1,2.22.0")
    assert [cell["steps"][0]["outcome"] for cell in done.matrix["cells"]] == ["ok", "mismatch"]
    again = tfmatrix(tmp_path, "run", "a.yaml", "--tf", "2.15.1,2.22.0")
    assert "(cached)" in again.out

    options = (
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "--tfmatrix",
        "--tfmatrix-tf=2.15.1,2.22.0",
    )
    ran = subprocess.run([sys.executable, *options], cwd=tmp_path, capture_output=True, check=False)
    assert b"1 failed, 1 passed" in ran.stdout


@pytest.mark.long
def test_healthy_models_raise_no_alarm_across_releases_xla_and_onednn(models, tmp_path):
    for name in HEALTHY:
        case = f"title: t\nsaved_model: {models / name}\nsteps: [load, jit_compile]\n"
        (tmp_path / f"{name}.yaml").write_text(case)
    devices = ("--device", "cpu-onednn,cpu-no-onednn")
    done = measure(tmp_path, ".", "--tf", "2.15.1,2.22.0", *devices)
    steps = [step for cell in done.matrix["cells"] for step in cell["steps"]]
    assert [step["outcome"] for step in steps] == ["ok"] * len(HEALTHY) * 8, done
    half = done.step("half", "load", reader="2.22.0", device="cpu-onednn")["outputs"]["p"]
    assert half["tolerance"] == 1e-4, "the half type counts as noise, and widens no tolerance"
