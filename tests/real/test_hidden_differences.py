"""`check` on models whose real difference lies where plain inputs and plain calls do not look."""

import json
import shutil

import numpy as np
import pytest
from support import export, pin_iree, tfmatrix

TARGET = ("--tf", "2.22.0")


@pytest.fixture(scope="module")
def models(folder):
    wanted = {name: (f"in_{name}", {}) for name in ("graphs", "steps", "keras", "tflite")}
    return export(folder / "models", "2.15.1", source="hiding.py", **wanted)


@pytest.fixture(scope="module")
def graphs(folder, models):
    return tfmatrix(folder, "check", models / "graphs", *TARGET)


def answers(done):
    return {model["model"]: model for model in done.matrix["check"]["models"]}


def kinds(model):
    return {reason["kind"] for reason in model["reasons"]}


@pytest.mark.parametrize(
    "name",
    """
    plain branch whole_numbers flag late shared shared_late second ports.pb
    bucket head late_turn delayed long_tail optional.pb budget
    """.split(),
)
def test_generated_inputs_reach_the_difference(graphs, name):
    model = answers(graphs)[name]
    assert (model["answer"], kinds(model)) == ("unsafe", {"differs"}), graphs


def test_the_keys_of_a_table_come_from_the_first_column_of_its_file(graphs):
    assert answers(graphs)["priced"]["answer"] == "safe", graphs


@pytest.mark.long
def test_a_recording_is_replayed_in_its_order_across_signatures(models, tmp_path):
    def answer(last):
        steps = [("put", 1, 16), ("get", 1, [[17]]), ("put", 2, 48), ("get", 2, [[last]])]
        calls = [
            {"signature": name, "inputs": {"tiles": np.full([1, 4, 4, 1], x).tolist()}}
            | {"outputs": {"y": y}}
            for name, x, y in steps
        ]
        (tmp_path / "calls.json").write_text(json.dumps(calls))
        asked = ("check", models / "graphs" / "ledger", *TARGET, "--inputs", "calls.json")
        return tfmatrix(tmp_path, *asked).matrix["check"]["answer"]

    assert (answer(50), answer(2)) == ("safe", "unsafe")


def test_a_branch_that_no_input_takes_is_unknown_and_says_what_would_settle_it(graphs):
    model = answers(graphs)["unreachable"]
    (reason,) = model["reasons"]
    assert (model["answer"], reason["kind"]) == ("unknown", "branch_not_taken")
    assert "--inputs" in reason["hint"]
    assert model["coverage"]["branches"] == [1, 2]


def test_a_constant_output_is_compared_as_one(graphs):
    assert answers(graphs)["healthy"]["answer"] == "safe"
    assert graphs.step("healthy", "load")["outputs"]["v"]["result"] == "matches"


@pytest.mark.long
def test_the_users_inputs_decide_the_branches_but_not_an_output_that_they_leave_still(
    models, tmp_path
):
    np.save(tmp_path / "bright.npy", np.random.RandomState(0).uniform(2, 30, [20, 4, 4, 1]))
    paths = [models / "graphs" / name for name in ("branch", "unit_range", "shared")]
    done = tfmatrix(tmp_path, "check", *paths, *TARGET, "--inputs", "bright.npy")
    assert [model["answer"] for model in answers(done).values()] == ["safe", "unsafe", "unsafe"], (
        done
    )
    assert "true branch" in done.cell("branch")["reach"]["missed"][0]


@pytest.mark.long
def test_a_stand_in_cannot_prove_a_model_safe_and_a_waiver_must_name_unknown(models, tmp_path):
    (tmp_path / "ported.py").write_text("from keras import ops\n")
    paths = [models / "graphs" / name for name in ("plain", "healthy")]
    done = tfmatrix(tmp_path, "check", *paths, *TARGET, "--import", "ported.py")
    found = [(model["answer"], model["baseline"]) for model in answers(done).values()]
    assert found == [("unsafe", "2.16.2"), ("unknown", "2.16.2")], done
    entry = {"path": str(paths[1]), "tf": "2.22.0", "baseline": "2.15.1", "import": "ported.py"}
    for more, code in (({}, 3), ({"answers": "unknown"}, 0)):
        waiver = {"waive": {"reason": "It is being ported.", "until": "2999-01-01", **more}}
        (tmp_path / "matrix.yaml").write_text(json.dumps({"models": {"a": entry | waiver}}))
        assert tfmatrix(tmp_path, "check").code == code


@pytest.mark.long
def test_a_folders_pin_is_the_baseline(models, tmp_path):
    shutil.copytree(models / "graphs" / "plain", tmp_path / "ml" / "model")
    (tmp_path / "ml" / "MLmodel").write_text("flavors: {}\n")
    (tmp_path / "ml" / "requirements.txt").write_text("tensorflow==2.22.0\n")
    done = tfmatrix(tmp_path, "check", "ml", "--tf", "2.15.1")
    assert (done.code, answers(done)["ml"]["baseline"]) == (1, "2.22.0"), done


@pytest.mark.long
def test_a_step_that_is_wrong_on_both_sides_is_compared_across_them(models, tmp_path):
    paths = [models / "steps" / name for name in ("wrong_on_both", "wrong_alike")]
    done = tfmatrix(tmp_path, "check", *paths, *TARGET, "--steps", "jit_compile")
    found = [(model["answer"], kinds(model)) for model in answers(done).values()]
    assert found == [("unsafe", {"differs"}), ("unknown", {"fails_on_both"})], done


@pytest.fixture(scope="module")
def converted(models, tmp_path_factory):
    model = models / "steps" / "swapped"
    return tfmatrix(tmp_path_factory.mktemp("lite"), "check", model, *TARGET, "--steps", "tflite")


def test_the_targets_converter_converts(converted):
    assert (converted.code, converted.outcomes("swapped")["tflite"]) == (1, "mismatch"), converted


@pytest.mark.long
def test_an_accepted_case_converts_on_each_release_too(converted):
    assert tfmatrix(converted.folder, "accept").code == 0
    kept = tfmatrix(converted.folder, "run", "cases", "--tf", "2.15.1,2.22.0")
    assert [cell["verdict"] for cell in kept.matrix["cells"]] == ["pass", "known"], kept


@pytest.mark.long
def test_a_runtime_that_refuses_the_model_on_both_sides_is_unsafe(tmp_path):
    pin_iree(tmp_path)
    model = export(tmp_path / "m", "2.15.1", text=("warmed", {}))
    done = tfmatrix(tmp_path, "check", model, *TARGET, "--runtime", "iree=3.14.0")
    assert (done.code, kinds(answers(done)["text"])) == (1, {"runtime_fails"}), done


@pytest.mark.long
def test_keras_predicts_as_the_model_was_compiled(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "keras" / "compiled.keras", *TARGET)
    remedy = answers(done)["compiled.keras"]["remedy"]
    assert (remedy["answer"], kinds(remedy)) == ("unsafe", {"differs"}), done


@pytest.mark.long
def test_inputs_come_from_the_range_that_a_model_normalizes(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "keras" / "normalized.h5", *TARGET)
    assert (done.code, kinds(answers(done)["normalized.h5"])) == (1, {"differs"}), done


@pytest.mark.long
def test_keras_is_called_with_a_dict_too(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "keras" / "named.h5", "--tf", "2.16.2,2.22.0")
    old, new = done.matrix["check"]["models"]
    assert (old["answer"], new["answer"]) == ("unsafe", "safe"), done
    assert "with a dict" in old["reasons"][0]["message"]


@pytest.fixture(scope="module")
def lite(models, tmp_path_factory):
    paths = [models / "tflite" / f"{name}.tflite" for name in ("nameless", "branch", "coarse")]
    return tfmatrix(
        tmp_path_factory.mktemp("lite"), "check", *paths, "--baseline", "2.15.1", *TARGET
    )


def test_tensors_without_names_are_all_fed_and_compared(lite):
    outputs = lite.step("nameless.tflite", "tflite_load")["outputs"]
    assert {key: one["result"] for key, one in outputs.items()} == dict.fromkeys(
        ["output_0", "output_1"], "matches"
    )


def test_a_tflite_files_branches_and_wide_ranges_are_reached(lite):
    assert lite.code == 0, lite
    assert answers(lite)["branch.tflite"]["coverage"]["branches"] == [2, 2]


def test_a_fused_lstm_starts_afresh_on_each_row(models, tmp_path):
    file, row = models / "tflite" / "lstm.tflite", np.load(models / "tflite" / "lstm.npz")
    (signature,) = json.loads(tfmatrix(tmp_path, "inspect", file, "--json").out)["signatures"]
    call = {
        side: dict.fromkeys(signature[side], row[key].tolist())
        for side, key in (("inputs", "x"), ("outputs", "y"))
    }
    (tmp_path / "in.json").write_text(json.dumps([call] * 3))
    done = tfmatrix(tmp_path, "check", file, *TARGET, "--inputs", "in.json")
    assert done.code == 0, done


@pytest.mark.long
def test_a_file_that_only_the_target_runs_is_not_its_own_baseline(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "tflite" / "newer.tflite", *TARGET)
    model = answers(done)["newer.tflite"]
    assert (done.code, model["baseline"] != "2.22.0") == (3, True), done
