"""The ways in which a model leaves TensorFlow: TFLite, ONNX Runtime and OpenVINO."""

import json
import shlex

import pytest
from support import CASES, blamed, checked, export, measure, tfmatrix

MOVE = ("--baseline", "2.15.1", "--tf", "2.22.0")
STAY = ("--baseline", "2.15.1", "--tf", "2.15.1")
OLD = ("--runtime", "onnxruntime=1.20.1", "--runtime", "openvino=2024.6.0")
NEW = ("--runtime", "onnxruntime=1.32.0", "--runtime", "openvino=2026.5.1")
#: OpenVINO's own choice depends on the processor.
F32 = ("--set", "openvino.precision=f32")


@pytest.fixture(scope="module")
def made(folder):
    models = {"m": ("to_convert", {}), "buckets": ("buckets", {}), "edges": ("edges", {})}
    return export(folder / "made", "2.15.1", **models) / "m"


def steps_of(done, name):
    return [s for cell in done.matrix["cells"] for s in cell["steps"] if s["step"] == name]


@pytest.mark.parametrize(
    ("runtimes", "backend"),
    [
        (NEW, "venv"),
        pytest.param(OLD, "venv", marks=pytest.mark.long),
        pytest.param(NEW, "docker", marks=pytest.mark.long),
        pytest.param(OLD, "docker", marks=pytest.mark.long),
    ],
    ids=["new", "old", "new-docker", "old-docker"],
)
def test_the_known_wrong_answers_are_found_and_no_telemetry_is_installed(
    runtimes, backend, tmp_path, request
):
    if backend == "docker":
        request.getfixturevalue("engine")
    cases = [CASES / "converted" / f"{name}.yaml" for name in ("onnxruntime", "openvino")]
    done = measure(tmp_path, *cases, "--tf", "2.15.1", *runtimes, "--backend", backend)
    verdicts = [(cell["variant"]["row"], cell["verdict"]) for cell in done.matrix["cells"]]
    assert len(verdicts) == 9, done
    assert all(found == ("pass" if row == "control" else "known") for row, found in verdicts), done
    packages = {name for env in done.matrix["environments"].values() for name in env["packages"]}
    assert {name for name in packages if "openvino" in name} == {"openvino"}


def test_a_keras_file_keeps_its_names_on_every_conversion(made, tmp_path):
    asked = (*STAY, *NEW, *F32, "--steps", "tflite", "--keep", "kept")
    done, models = checked(tmp_path, made / "named.h5", *asked)
    assert (done.code, models["named.h5"]["answer"]) == (0, "safe"), done
    for name in ("tflite", "onnxruntime", "openvino"):
        (step,) = steps_of(done, name)
        results = {key: one["result"] for key, one in step["outputs"].items()}
        assert results == {"y": "matches", "z": "matches"}
        sizes = [file.stat().st_size for file in (tmp_path / step["kept"]).iterdir()]
        assert sum(sizes) == step["converted"]["bytes"] > 1000


@pytest.mark.long
def test_each_conversion_is_timed_against_tensorflow(made, tmp_path):
    done, _ = checked(tmp_path, made / "conv", *MOVE, *NEW, *F32, "--steps", "tflite", "--perf")
    (cell,) = done.matrix["cells"]
    timed = {one["step"]: one["ratios"] for one in (cell["perf"], *cell["converted_perf"])}
    assert list(timed) == ["load", "tflite", "onnxruntime", "openvino"], done
    assert len({ratios["steady_call"]["baseline"] for ratios in timed.values()}) == 1
    assert "ONNX Runtime 1.32.0" in done.out.partition("steady call")[2]


@pytest.mark.long
@pytest.mark.parametrize(
    ("runtime", "case", "ops"),
    [
        (NEW[1], "onnx_square_drops_transpose", {"Transpose", "Square"}),
        (NEW[3], "openvino_reduced_stack", {"Pack", "Max"}),
    ],
)
def test_explain_names_the_ops_that_a_runtime_gets_wrong(runtime, case, ops, tmp_path):
    asked = ("--tf", "2.22.0", "--runtime", runtime, "--json")
    done = tfmatrix(tmp_path, "explain", CASES / "converted" / f"{case}.yaml", *asked)
    assert done.code == 0, done
    assert set(json.loads(done.out)["ops"]) == ops


@pytest.mark.long
def test_three_architectures_leave_the_target_in_both_ways(made, tmp_path):
    models = [made / name for name in ("conv", "lstm", "attention", "named.h5")]
    done, answers = checked(tmp_path, *models, *MOVE, *NEW, *F32)
    assert [one["answer"] for one in answers.values()] == ["safe"] * 4, done


def not_passed(done):
    return {
        (cell["variant"]["signature"], step["step"])
        for cell in done.matrix["cells"]
        for step in cell["steps"]
        if step["outcome"] != "ok"
    }


@pytest.mark.long
def test_each_signature_is_converted_and_tensorflow_is_not_blamed(made, tmp_path):
    done, models = checked(tmp_path, made.with_name("buckets"), *MOVE, *NEW, *F32, "--keep", "kept")
    wrong = not_passed(done)
    expected = {(name, "onnxruntime") for name in ("divided", "echoed")}
    expected |= {(name, "openvino") for name in ("divided", "days", "listed")}
    assert (done.code, wrong) == (1, expected), done
    kept = {(path.parent.name, path.name.partition("-")[0]) for path in tmp_path.glob("kept/*/*/*")}
    assert kept
    assert not kept & wrong
    assert {reason["kind"] for reason in models["buckets"]["reasons"]} == {"runtime_fails"}
    assert blamed(models["buckets"]) == []


@pytest.mark.long
def test_zeros_gaps_large_ids_and_real_sizes_are_tried_on_a_conversion(made, tmp_path):
    done, _ = checked(tmp_path, made.with_name("edges"), *STAY, *NEW, *F32, "--steps", "tflite")
    wrong = not_passed(done)
    expected = {(name, "onnxruntime") for name in ("guarded", "missing", "resized")}
    expected |= {("handed_on", "openvino"), ("resized", "openvino"), ("suppressed", "tflite")}
    assert wrong == expected, done


def test_bfloat16_is_unsafe_and_float32_is_its_proven_remedy(made, tmp_path):
    asked = (*STAY, *NEW[2:], "--set", "openvino.precision=bf16")
    done, models = checked(tmp_path, made / "conv", *asked)
    if steps_of(done, "openvino")[0]["computed_on"] != ["the CPU in bf16"]:
        pytest.skip("this processor can neither compute in bfloat16 nor emulate it")
    remedy = models["conv"]["remedy"]
    assert (done.code, remedy["settings"], remedy["answer"]) == (1, [F32[1]], "safe"), done
    (tried,) = done.matrix["remedies"]
    assert tfmatrix(tmp_path, *shlex.split(tried["rerun"])[1:]).code == 0


def test_each_side_quantizes_and_the_new_file_needs_a_later_interpreter(made, tmp_path):
    asked = ("--quantize", "dynamic", "--inputs", made / "images.npy")
    done, models = checked(tmp_path, made / "conv", *MOVE, *asked)
    assert models["conv"]["answer"] == "safe", done
    sides = (done.matrix[side][0]["steps"][-1]["converted"] for side in ("baselines", "cells"))
    assert [one["oldest"] for one in sides] == ["2.3.0", "2.17.0"]
    assert "no further from the float model" in " ".join(done.out.split())


@pytest.mark.long
@pytest.mark.parametrize("how", ["int8", "float16"])
def test_a_keras_file_with_two_inputs_is_quantized(made, tmp_path, how):
    asked = ("--quantize", how, "--inputs", made / "named.npz")
    done, models = checked(tmp_path, made / "named.h5", *MOVE, *asked)
    assert models["named.h5"]["answer"] == "safe", done


@pytest.mark.long
def test_the_converter_that_aborts_on_a_keras_file_makes_the_move_unsafe(made, tmp_path):
    asked = ("--baseline", "2.15.1", "--tf", "2.16.2", "--steps", "tflite")
    done, _ = checked(tmp_path, made / "named.h5", *asked)
    (step,) = steps_of(done, "tflite")
    assert (done.code, step["outcome"], step["phase"]) == (1, "crash", "convert"), done


def test_no_delegates_is_the_remedy_where_only_the_delegate_has_changed(made, tmp_path):
    asked = ("--inputs", made / "images.npy", "--tolerance", "0")
    done, models = checked(tmp_path, made / "dynamic.tflite", *MOVE, *asked)
    remedy = models["dynamic.tflite"]["remedy"]
    assert (done.code, remedy["answer"]) == (1, "safe"), done
    assert remedy["settings"] == ["tflite_load.delegates=false"]
