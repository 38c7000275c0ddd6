"""Keras moves apart from TensorFlow, and an unsafe answer names the package at fault."""

import json
import shlex

import pytest
from support import CASES, blamed, checked, export, tfmatrix
from tfmatrix.envs.cache import cache_root

#: On this day, TensorFlow from 2.16 on came with Keras 3.16.0.
DAY = "2026-12-30"


def written(folder, name, release, keras=None, **params):
    model = {name: (name, params)}
    return (
        export(folder / f"by-{release}-{keras}", release, None, "keras_kinds.py", keras, **model)
        / name
    )


@pytest.fixture(scope="module")
def masked(folder):
    return written(folder, "masked", "2.22.0", "3.15.1")


def inspected(path):
    (found,) = json.loads(tfmatrix(path.parent, "inspect", path, "--json").out)["models"]
    return found


def test_a_move_of_keras_alone_is_blamed_on_its_release_and_gets_a_pin(masked, tmp_path):
    environments = set(cache_root().glob("stamps/*"))
    done, models = checked(tmp_path, masked, "--baseline", "2.22.0", "--tf", "2.22.0")
    unsafe = {name for name, model in models.items() if model["answer"] != "safe"}
    assert (len(models), unsafe) == (4, {"lstm.keras", "gru.keras"}), done
    for model in (models[name] for name in unsafe):
        assert (model["baseline_keras"], model["keras"]) == ("3.15.1", "3.16.0")
        assert blamed(model) == [("keras", "3.16.0")]
        assert (model["remedy"]["packages"], model["remedy"]["answer"]) == (
            ["keras==3.15.1"],
            "safe",
        )
    assert "Moving to 2.22.0 (Keras 3.16.0) is unsafe" in done.matrix["check"]["sentence"]
    new = set(cache_root().glob("stamps/*")) - environments
    assert not [stamp for stamp in new if "keras==3.15.1" in stamp.read_text()]
    rerun = next(cell["rerun"] for cell in done.matrix["remedies"] if "lstm" in cell["case"])
    assert tfmatrix(tmp_path, *shlex.split(rerun)[1:]).code == 0


def test_an_empty_sequence_is_tried_and_an_accumulating_optimizer_updates(folder, tmp_path):
    saved = written(folder, "attending", "2.22.0", "3.15.1")
    done, models = checked(tmp_path, saved, "--baseline", "2.22.0", "--tf", "2.22.0", "--no-cache")
    for name in ("history.keras", "session.keras", "text.keras", "string.keras", "int64.keras"):
        assert models[name]["uses"] == {"predict": "unsafe"}, done
    assert models["history.keras"]["remedy"]["answer"] == "safe"
    assert models["accumulating.keras"]["uses"] == {"predict": "safe", "train": "safe"}


def test_a_whole_row_is_hidden_however_the_mask_is_made(folder, tmp_path):
    saved = written(folder, "emptied", "2.22.0", "3.15.1")
    done, models = checked(tmp_path, saved, "--baseline", "2.22.0", "--tf", "2.22.0")
    assert [model["answer"] for model in models.values()] == ["unsafe"] * 4, done


def test_a_model_that_makes_its_own_ids_gets_known_ones_and_needs_no_negative_one(folder, tmp_path):
    saved = written(folder, "looked_up", "2.22.0", "3.15.1")
    done, models = checked(tmp_path, saved, "--baseline", "2.22.0", "--tf", "2.22.0")
    assert [model["answer"] for model in models.values()] == ["safe"] * 7, done
    done, models = checked(tmp_path, saved / "exported", "--tf", "2.15.1")
    assert models["exported"]["answer"] == "safe", done


def test_the_first_keras_3_loads_a_file_although_it_opens_it_for_writing(tmp_path):
    case = CASES / "keras3" / "file_keras.yaml"
    done = tfmatrix(tmp_path, "run", case, "--tf", "2.16.2", "--runtime", "keras=3.0.5")
    assert [step["outcome"] for step in done.matrix["cells"][0]["steps"]] == ["ok", "ok"], done


@pytest.mark.long
def test_bisect_follows_keras(masked, tmp_path):
    along = ("--tf", "2.22.0", "--runtime", "keras=3.15.0..3.16.0")
    done = tfmatrix(tmp_path, "bisect", masked / "lstm.keras", "--baseline", "2.22.0", *along)
    assert "3.15.1 -> 3.16.0" in done.out, done


@pytest.mark.long
def test_the_blame_is_narrowed_down_between_two_releases_of_tensorflow(folder, tmp_path):
    model = written(folder, "masked", "2.21.0") / "lstm.keras"
    done, models = checked(tmp_path, model, "--baseline", "2.21.0", "--tf", "2.22.0")
    found = models["lstm.keras"]
    assert (found["baseline_keras"], blamed(found)) == ("3.13.2", [("keras", "3.16.0")]), done
    assert found["remedy"]["packages"] == ["keras==3.15.1"]


@pytest.mark.long
def test_the_target_is_what_is_installed_on_the_day(folder, tmp_path):
    model = written(folder, "plain_files", "2.16.2", "3.4.1") / "lstm.keras"
    move = ("--baseline", "2.16.2", "--tf", "2.16.2")
    assert tfmatrix(tmp_path, "check", model, *move).code == 0
    done, models = checked(tmp_path, model, *move, "--as-of", DAY)
    found = models["lstm.keras"]
    assert (found["as_of"], blamed(found)) == (DAY, [("keras", "3.16.0")]), done
    assert "OrthogonalInitializer" in found["reasons"][0]["message"]
    assert f"--as-of {DAY}" in done.matrix["cells"][0]["rerun"]
    assert inspected(model)["keras_loads_on"][-1] == "3.15"


@pytest.mark.long
def test_a_release_that_no_longer_starts_gets_its_lock_and_names_the_pins(folder, tmp_path):
    model = export(folder / "old", "2.8.4", dense=("dense", {})) / "dense"
    done, models = checked(tmp_path, model, "--tf", "2.10.0", "--python", "3.10", "--as-of", DAY)
    found = models["dense"]
    assert (found["answer"], found.get("as_of")) == ("safe", None), done
    assert [pin.partition("==")[0] for pin in found["needed_pins"]] == ["numpy"]


@pytest.mark.long
def test_each_older_reader_of_a_new_file_has_its_own_error(folder, tmp_path):
    files = written(folder, "plain_files", "2.22.0", "3.16.0")
    done = tfmatrix(
        tmp_path, "check", files / "dense.h5", "--baseline", "2.22.0", "--tf", "2.15.1,2.16.2"
    )
    keras_2, keras_3 = done.matrix["check"]["models"]
    assert ("InputLayer" in done.out, "quantization_config" in done.out) == (True, True), done
    assert (blamed(keras_2)[0][0], blamed(keras_3)[0][0]) == ("keras", "keras")
    assert keras_3["remedy"]["packages"][0].startswith("keras==3.15")
    move = ("--baseline", "2.22.0", "--tf", "2.22.0", "--runtime", "keras=3.12.4")
    done, models = checked(tmp_path, files / "dense.keras", *move)
    assert blamed(models["dense.keras"])[0][0] == "keras", done
    assert inspected(files / "dense.h5")["keras_loads_on"] == ["3.15", "3.16"]


@pytest.mark.long
def test_a_pull_request_is_checked_from_its_two_lock_files(masked, tmp_path):
    (tmp_path / "requirements.txt").write_text(
        "tensorflow-cpu==2.22.0\nkeras==3.15.1\nflask==3.0.0\n"
    )
    entries = {"tensorflow-cpu": "2.22.0", "keras": "3.16.0"}
    lock = "".join(f'[[package]]\nname = "{k}"\nversion = "{v}"\n' for k, v in entries.items())
    (tmp_path / "uv.lock").write_text(f'requires-python = ">=3.11"\n{lock}')
    sides = ("--baseline", "requirements:requirements.txt", "--tf", "requirements:uv.lock")
    done, models = checked(tmp_path, masked / "lstm.keras", *sides, "--as-of", DAY)
    assert blamed(models["lstm.keras"]) == [("keras", "3.16.0")], done
    assert "requirements:./uv.lock" in done.matrix["cells"][0]["rerun"]


@pytest.mark.long
def test_both_sides_share_a_python_and_another_is_blamed_for_bytecode(folder, tmp_path):
    model = written(folder, "with_a_lambda", "2.10.0") / "lambda.h5"
    done, models = checked(tmp_path, model, "--baseline", "2.10.0", "--tf", "2.15.1")
    assert blamed(models["lambda.h5"]) == [("python", "3.11")], done
    done, models = checked(
        tmp_path, model, "--baseline", "2.10.0", "--tf", "2.13.1", "--as-of", DAY
    )
    found = models["lambda.h5"]
    assert (found["answer"], found["python"], found["baseline_python"]) == ("safe", "3.8", "3.8"), (
        done
    )


@pytest.mark.long
def test_the_corpus_along_keras_is_as_expected(tmp_path):
    done = tfmatrix(CASES.parent, "run", "--profile", "keras", "--out", tmp_path)
    assert done.code == 0, done


@pytest.mark.long
def test_backports_follows_the_branches_of_keras(tmp_path):
    along = (
        "--tf",
        "2.22.0",
        "--runtime",
        "writer_keras=3.15.1",
        "--runtime",
        "keras=3.15.1..3.16.0",
    )
    done = tfmatrix(
        tmp_path, "backports", CASES / "keras3" / "mask_stacked_lstms.yaml", *along, "--json"
    )
    found = {one["branch"]: one["status"] for one in json.loads(done.out)["entries"]}
    assert found == {"3.15": "never_affected", "3.16": "never_fixed"}, done


@pytest.mark.long
def test_another_keras_is_laid_over_an_image(engine, masked, tmp_path):
    move = ("--baseline", "2.22.0", "--tf", "2.22.0", "--backend", "docker")
    done, models = checked(tmp_path, masked / "lstm.keras", *move)
    assert blamed(models["lstm.keras"]) == [("keras", "3.16.0")], done
