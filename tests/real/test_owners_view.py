"""Answers are compared as a model's owner would: by their noise, their spread and their labels."""

import json

import numpy as np
import pytest
from PIL import Image
from support import ROOT, export, tfmatrix

MOVE = ("--baseline", "2.15.1", "--tf", "2.22.0")
MIXTURES = ("amounts", "boxes", "float16", "bfloat16", "noise")
PUBLIC = ROOT.parent / "shared" / "public"


@pytest.fixture(scope="module")
def made(folder):
    models = {
        name: (name, {}) for name in ("unit_images", "embedding", "wide", "family", "keras_files")
    }
    for name in MIXTURES:
        models[f"faulty_{name}"] = ("mixed", {"mixture": name, "faulty": True})
    for name in (*MIXTURES, "cancels"):
        models[f"healthy_{name}"] = ("mixed", {"mixture": name, "faulty": False})
    return export(folder / "made", "2.15.1", source="owned.py", **models)


def check(folder, *arguments):
    done = tfmatrix(folder, "check", *arguments)
    assert done.code != 2, done
    return done, {model["model"]: model for model in done.matrix["check"]["models"]}


def answers(models):
    return {name: model["answer"] for name, model in models.items()}


@pytest.mark.long
def test_large_values_half_types_and_randomness_hide_nothing_and_raise_no_alarm(made, tmp_path):
    images = np.random.RandomState(0).uniform(-1, 1, (256, 4, 4, 1))
    np.save(tmp_path / "images.npy", images)
    paths = [*made.glob("faulty_*"), *made.glob("healthy_*")]
    done, models = check(tmp_path, *paths, *MOVE, "--inputs", "images.npy", "--batch", 128)
    wanted = {path.name: "unsafe" if "faulty" in path.name else "safe" for path in paths}
    assert answers(models) == wanted, done
    assert done.step("healthy_cancels", "load")["outputs"]["y"]["within_noise"]
    assert done.step("healthy_noise", "load")["outputs"]["y"]["draws"] == 128

    least = done.step("faulty_boxes", "load")["outputs"]["y"]["least_tolerance"]
    again = ("--inputs", "images.npy", "--batch", 128, "--tolerance", least)
    assert tfmatrix(tmp_path, "check", made / "faulty_boxes", *MOVE, *again).code == 0


def test_a_case_without_float_inputs_has_the_noise_of_its_weights(made, tmp_path):
    ids = {"generate": "uniform", "shape": [512, 9], "high": 50}
    case = {"title": "t", "saved_model": str(made / "embedding"), "calls": {"inputs": {"ids": ids}}}
    (tmp_path / "a.yaml").write_text(json.dumps(case | {"steps": ["jit_compile", "tflite"]}))
    case |= {"steps": "tflite", "tflite": {"quantize": True}}
    (tmp_path / "quantized.yaml").write_text(json.dumps(case))
    done = tfmatrix(tmp_path, "run", "a.yaml", "quantized.yaml", "--tf", "2.15.1")
    assert done.outcomes("a") == {"jit_compile": "ok", "tflite": "ok"}, done
    assert done.step("a", "tflite")["outputs"]["y"]["within_noise"]
    step = done.step("quantized", "tflite")
    assert (step["outcome"], 0 < step["outputs"]["y"]["noise_ratio"] < 2) == ("ok", True), done


@pytest.mark.long
def test_a_dropout_that_stops_being_random_differs(made, tmp_path):
    model = made / "keras_files" / "dropout.h5"
    done, _ = check(tmp_path, model, "--baseline", "2.15.1", "--tf", "2.16.2,2.22.0")
    found = [(one["release"], one["answer"]) for one in done.matrix["check"]["models"]]
    assert found == [("2.16.2", "unsafe"), ("2.22.0", "safe")], done
    assert "the spread of a value is 0" in " ".join(done.out.split())


@pytest.mark.long
def test_images_are_tried_in_each_range_that_moves_the_outputs(made, tmp_path):
    (tmp_path / "photos").mkdir()
    for number, pixels in enumerate(np.random.RandomState(0).randint(1, 256, (12, 4, 4))):
        Image.fromarray(pixels.astype("uint8")).save(tmp_path / "photos" / f"{number}.tif")
    paths = made / "unit_images", made / "keras_files" / "gate.h5"
    done, models = check(tmp_path, *paths, *MOVE, "--inputs", "photos")
    assert set(answers(models).values()) == {"unsafe"}, done
    assert models["unit_images"]["data"][0]["pixels"] == ["0..1", "-1..1"]
    assert models["unit_images"]["rows"] == 12


def test_quantized_files_take_float_rows_and_unfit_rows_stop_no_other_model(made, tmp_path):
    family = made / "family"
    (tmp_path / "more.csv").write_text('x,ids\n1,"[1, 2, 3, 4, 5, 6, 7, 8, 0.5]"\n2,\n')
    paths = family / "int8.tflite", family / "dynamic.tflite", made / "embedding", made / "wide"
    inputs = "--inputs", family / "rows.jsonl", "--inputs", "more.csv", "--labels", "label"
    done, models = check(tmp_path, *paths, *MOVE, *inputs)
    assert answers(models) == dict.fromkeys(models, "safe") | {"embedding": "unknown"}, done
    assert "more.csv:2" in models["embedding"]["reasons"][0]["message"]
    for name in ("int8.tflite", "dynamic.tflite"):
        (accuracy,) = models[name]["accuracy"]
        assert (accuracy["rows"], min(accuracy["baseline"], accuracy["target"]) > 0.9) == (
            300,
            True,
        )
    found = json.loads(tfmatrix(tmp_path, "inspect", paths[0], "--json").out)
    image = found["signatures"][0]["inputs"]["image"]
    assert (image["scale"], image["zero_point"]) == (pytest.approx(1 / 255, rel=0.02), -128)


@pytest.mark.long
def test_a_model_is_compared_with_its_original_by_values_or_by_accuracy(made, tmp_path):
    family = made / "family"
    names = ("float16.tflite", "dynamic.tflite", "int8.tflite", "retrained.h5", "confused.h5")
    against = *MOVE, "--against", family / "original.h5", "--inputs", family / "images"
    done, models = check(tmp_path, *(family / name for name in names), *against, "--pixels", "0..1")
    assert answers(models) == {name: "unsafe" if "h5" in name else "safe" for name in names}, done
    assert done.step("confused.h5", "keras_load")["outputs"]["probs"]["moved_most"][0]["row"] > 20

    entry = {"against": str(family / "original.h5"), "inputs": str(family / "images")}
    entry |= {"baseline": "2.15.1", "tf": "2.22.0", "max_accuracy_drop": 0.05, "pixels": "0..1"}
    gate = {
        name: entry | {"path": str(family / f"{name}.h5")} for name in ("retrained", "confused")
    }
    (tmp_path / "matrix.yaml").write_text(json.dumps({"models": gate}))
    done, models = check(tmp_path)
    assert answers(models) == {"retrained": "safe", "confused": "unsafe"}, done
    assert models["confused"]["accuracy"][0]["changed"] >= len(list(family.glob("images/cat/*")))

    assert tfmatrix(tmp_path, "report", done.results, "--out", "site").code == 0
    page = (tmp_path / "site" / "index.html").read_text()
    assert (page.count('<figure class="errors">'), "images, row " in page) == (2, True)


def test_answers_need_not_fit_in_memory(made, tmp_path):
    np.save(tmp_path / "rows.npy", np.random.RandomState(0).rand(2000, 1))
    (tmp_path / "matrix.yaml").write_text("memory: 620MB\n")
    done, models = check(tmp_path, made / "wide", *MOVE, "--inputs", "rows.npy")
    assert (answers(models), models["wide"]["rows"]) == ({"wide": "safe"}, 2000), done


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public models are not beside the checkout")
def test_healthy_quantized_files_from_elsewhere_are_safe(tmp_path):
    paths = PUBLIC / "tiny" / "model_ToyCar_quant.tflite", PUBLIC / "dtln" / "model_quant_1.tflite"
    done, models = check(tmp_path, *paths, *MOVE)
    assert set(answers(models).values()) == {"safe"}, done
