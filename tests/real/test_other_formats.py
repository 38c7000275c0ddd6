"""Models that are not plain SavedModels: in `check`, in `inspect` and in cases."""

import json
import shutil

import pytest
from support import export, measure, tfmatrix, write_case

UPGRADE = ("--baseline", "2.15.1", "--tf", "2.22.0")
LAYERS = """\
import tensorflow as tf

class Triple(tf.keras.layers.Layer):
    def call(self, x):
        return x * 3
"""


@pytest.fixture(scope="module")
def models(folder):
    wanted = {name: (name, {}) for name in ("every_format", "bare_checkpoint", "decoders")}
    return export(
        folder / "models", "2.15.1", with_code=("with_code", {"layers": LAYERS}), **wanted
    )


@pytest.fixture(scope="module")
def run(folder, models):
    return tfmatrix(folder, "check", models / "every_format", *UPGRADE)


def answers(done):
    return {model["model"]: model for model in done.matrix["check"]["models"]}


@pytest.mark.parametrize(
    ("name", "steps", "outputs"),
    [
        ("two_heads.h5", ["keras_load"], ["b", "z"]),
        ("plain.keras", ["keras_load"], ["y"]),
        ("plain.tflite", ["tflite_load"], ["y"]),
        ("frozen.pb", ["session"], ["prediction"]),
        ("trained/model.ckpt-7", ["session"], ["loss", "prediction"]),
        ("functions", ["load"], ["y"]),
    ],
)
def test_each_kind_is_loaded_as_its_users_load_it(run, name, steps, outputs):
    assert answers(run)[name]["answer"] == "safe", run
    assert list(run.outcomes(name)) == steps
    compared = run.step(name, steps[0])["outputs"]
    assert {key: output["result"] for key, output in compared.items()} == dict.fromkeys(
        outputs, "matches"
    )


def test_what_keras_3_refuses_is_unsafe_and_is_proven_under_tf_keras(run):
    assert run.code == 1, run
    assert run.outcomes("mlflow") == {"load": "ok", "session": "ok", "keras_load": "error"}
    for name in ("lstm.h5", "mlflow"):
        answer = answers(run)[name]
        assert (answer["answer"], answer["remedy"]["answer"]) == ("unsafe", "safe")
        assert answer["remedy"]["packages"] == ["tf_keras==2.22.*"]
    assert "TF_USE_LEGACY_KERAS=1" in run.out


@pytest.mark.long
def test_the_remedys_rerun_command_is_safe(run):
    cell = next(cell for cell in run.matrix["remedies"] if cell["case"] == "lstm.h5")
    again = tfmatrix(run.folder, *cell["rerun"].split()[1:-1], "--out", "again")
    assert again.code == 0, again


def test_inspect_takes_the_tree_and_agrees(run, models):
    found = json.loads(tfmatrix(run.folder, "inspect", models / "every_format", "--json").out)
    loads = {model["model"]: "2.22.0" in model["loads_on"] for model in found["models"]}
    assert loads.keys() == answers(run).keys()
    assert {name for name in loads if not loads[name]} == {"lstm.h5"}


def test_a_keras_file_has_a_reproducer_and_can_be_accepted(run):
    made = tfmatrix(run.folder, "repro", "lstm.h5", "--out", "bug", "--include-data")
    assert made.code == 0, made
    assert "time_major" in (run.folder / "bug" / "README.md").read_text()
    assert tfmatrix(run.folder, "accept").code == 0
    kept = tfmatrix(run.folder, "run", "cases/lstm-h5.yaml", "--tf", "2.22.0", "--out", "kept")
    assert kept.code == 0, kept
    assert "1 known" in kept.out


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("frozen.pb", {"x": [[0, 0]], "prediction": [[0, 1]]}),
        ("plain.keras", {"x": [[0, 0, 0]], "y": [[0, 1]]}),
        ("plain.tflite", {"x": [[0, 0, 0]], "y": [[0, 1]]}),
        ("functions", {"x": [[1, 2]], "y": [[3, 5]]}),  # what `training=True` gives
    ],
)
def test_a_wrong_answer_is_caught_in_each_kind(models, tmp_path, name, call):
    (tmp_path / "in.json").write_text(json.dumps(call))
    done = tfmatrix(
        tmp_path,
        "check",
        models / "every_format" / name,
        "--tf",
        "2.15.1",
        "--baseline",
        "2.15.1",
        "--inputs",
        "in.json",
    )
    assert done.code == 1, done
    assert set(done.outcomes(name).values()) == {"mismatch"}


def test_an_assumed_baseline_is_stated(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "every_format" / "frozen.pb", "--tf", "2.22.0")
    answer = answers(done)["frozen.pb"]
    assert (answer["baseline"], answer["baseline_assumed"]) == ("2.15.1", True)
    assert "--baseline" in done.matrix["check"]["sentence"]


def test_a_bare_checkpoint_is_unknown_and_asks_for_its_code(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "bare_checkpoint" / "ckpt-1", *UPGRADE)
    assert done.code == 3, done
    assert "--build" in done.out


def test_custom_layers_come_from_a_file_and_safe_mode_stays_on(models, tmp_path):
    (tmp_path / "layers.py").write_text(LAYERS)
    same = ("--baseline", "2.15.1", "--tf", "2.15.1")
    alone = tfmatrix(tmp_path, "check", models / "with_code", *same)
    assert {model["answer"] for model in answers(alone).values()} == {"unknown"}
    assert "--import" in alone.out
    assert "--no-safe-mode" in alone.out
    custom = tfmatrix(
        tmp_path, "check", models / "with_code" / "custom.h5", *UPGRADE, "--import", "layers.py"
    )
    assert custom.code == 0, custom
    trusted = tfmatrix(
        tmp_path, "check", models / "with_code" / "lambda.keras", *same, "--no-safe-mode"
    )
    assert trusted.code == 0, trusted


def test_generated_inputs_cover_images_and_sounds(models, tmp_path):
    done = tfmatrix(tmp_path, "check", models / "decoders", "--tf", "2.15.1")
    assert [cell["verdict"] for cell in done.matrix["cells"]] == ["pass"] * 3, done


DAMAGED = [
    "two_heads.h5",
    "plain.keras",
    "plain.tflite",
    "frozen.pb",
    "trained/model.ckpt-7.meta",
    "trained/model.ckpt-7.index",
]


@pytest.mark.parametrize("name", DAMAGED)
def test_a_truncated_or_mislabelled_file_is_named_so(models, tmp_path, name):
    copy = shutil.copytree(models / "every_format", tmp_path / "copy")
    whole = (copy / name).read_bytes()
    other, ending = ("plain.keras", ".keras") if name.endswith("h5") else ("two_heads.h5", ".h5")
    mislabelled = [((copy / other).read_bytes(), ending)]
    if name.endswith((".keras", ".tflite", ".pb")):
        mislabelled = []  # an HDF5 model under these names is a model
    for content, cause in (
        (whole[: len(whole) * 2 // 3], "cut short"),
        (whole[:-3], "cut short"),
        (b"", "empty"),
        *mislabelled,
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"<!DOCTYPE html><title>404</title>", "web page"),
    ):
        (copy / name).write_bytes(content)
        done = tfmatrix(tmp_path, "inspect", copy / name)
        assert done.code == 2, done
        assert cause in done.err


WRITERS = """\
import tensorflow as tf

def keras_file(path):
    layers = [tf.keras.Input([2], name="x"), tf.keras.layers.Rescaling(3, name="y")]
    tf.keras.Sequential(layers).save(path)

def tflite(path):
    model = tf.Module()
    model.triple = tf.function(lambda x: {"y": x * 3})
    concrete = model.triple.get_concrete_function(tf.TensorSpec([1, 2], name="x"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], model)
    open(path, "wb").write(converter.convert())

def frozen_graph(path):
    with tf.Graph().as_default() as graph:
        tf.multiply(tf.compat.v1.placeholder(tf.float32, [None, 2], "x"), 3, name="y")
    open(path, "wb").write(graph.as_graph_def().SerializeToString())

def checkpoint(path):
    tf.train.Checkpoint(w=tf.Variable(3.0)).save(path)

def restore(path):
    w = tf.Variable(0.0)
    tf.train.Checkpoint(w=w).restore(path).assert_consumed()
    assert w.numpy() == 3

def export(path):
    model = tf.Module()
    model.w = tf.Variable(tf.random.stateless_normal([64, 64], [1, 2]))
    model.serve = tf.function(lambda x: {"y": tf.math.erf(x), "z": x @ model.w})
    concrete = model.serve.get_concrete_function(tf.TensorSpec([1, 64], name="x"))
    tf.saved_model.save(model, path, signatures=concrete)
"""


def test_cases_write_and_read_each_format(tmp_path, models):
    (tmp_path / "writers.py").write_text(WRITERS)
    call = "calls: {inputs: {x: [[1, 2]]}, outputs: {y: [[3, 6]]}}"
    functions = {"keras": "keras_file", "h5": "keras_file"}
    for kind in ("keras", "h5", "tflite", "frozen_graph", "checkpoint"):
        rest = (
            "steps: {step: custom, function: writers.py:restore}" if kind == "checkpoint" else call
        )
        model = f"writers.py:{functions.get(kind, kind)}"
        (tmp_path / f"{kind}.yaml").write_text(f"title: t\nmodel: {model}\nsaves: {kind}\n{rest}\n")
    (tmp_path / "existing.yaml").write_text(
        f"title: t\nsaved_model: {models}/every_format/lstm.h5\n"
    )
    done = measure(tmp_path, ".", "--writer", "2.15.1", "--tf", "2.15.1,2.22.0")
    failed = [cell["id"] for cell in done.matrix["cells"] if cell["verdict"] != "pass"]
    assert failed == ["existing@2.15.1>2.22.0:cpu"], done


def test_the_converters_options_reach_it(tmp_path):
    options = {
        "plain": "{}",
        **{
            name: f"{{select_tf_ops: true, {name}: true}}"
            for name in ("custom_ops", "float16", "int8")
        },
    }
    for name, written in options.items():
        write_case(tmp_path, name, f"steps: tflite\ntolerance: 0.1\ntflite: {written}\n", WRITERS)
    done = measure(tmp_path, ".", "--tf", "2.15.1")
    steps = {name: done.step(name, "tflite") for name in options}
    assert (steps["plain"]["outcome"], steps["plain"]["phase"]) == ("error", "convert")
    assert [steps[name]["outcome"] for name in list(options)[1:]] == ["ok"] * 3, done
    assert steps["custom_ops"]["drift"] < 1e-4 < steps["float16"]["drift"] != steps["int8"]["drift"]
    assert [name for name in ("float16", "int8") if _is_quantized(steps[name])] == ["int8"]


def _is_quantized(step):
    return any("noise_ratio" in output for output in step["outputs"].values())
