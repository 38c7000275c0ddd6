"""`explain` on the corpus's wrong answers, buried among healthy ops, and on larger models."""

import json
import shutil

import pytest
import yaml
from support import CASES, export, tfmatrix, write_case

#: Each wrong answer of XLA and TFLite, a release that has it, and an op that the subgraph keeps.
#: `tflite_keras` is not here: its fault lies in how Keras 3 saves, and burying it saves anew.
WRONG = {
    "tflite_l2_normalize": ("2.22.0", "Rsqrt"),
    "tflite_unstack_concat": ("2.15.1", "Unpack"),
    "xla_bilinear_resize": ("2.15.1", "ResizeBilinear"),
    "xla_growing_array": ("2.22.0", "TensorListStack"),
    "xla_large_eigenvalues": ("2.15.1", "SelfAdjointEigV2"),
    "xla_log_of_power": ("2.22.0", "Pow"),
    "xla_loop_overshoot": ("2.22.0", "StatelessWhile"),
    "xla_searchsorted_nan": ("2.15.1", "UpperBound"),
    "xla_squeeze_where": ("2.22.0", "Squeeze"),
    "xla_stateless_uniform": ("2.22.0", "StatelessRandomUniformV2"),
    "xla_wrapped_square": ("2.15.1", "Abs"),
}
#: Puts 25 ops that change no value on each side of a model.
BURIED = """\
import tempfile

import tensorflow as tf
from {module} import {function} as inner

def healthy(x, count=25):
    zero, one = tf.constant(0, x.dtype), tf.constant(1, x.dtype)
    ops = (lambda x: x + zero, lambda x: x * one, lambda x: x[None], lambda x: tf.squeeze(x, 0))
    for number in range(count - 1):
        x = ops[number % 4](x)
    return x - zero

def export(path):
    folder = tempfile.mkdtemp()
    inner(folder)
    model = tf.saved_model.load(folder)
    signature = model.signatures["serving_default"]

    def serve(**given):
        answers = signature(**{{key: healthy(value) for key, value in given.items()}})
        return {{key: healthy(value) for key, value in answers.items()}}

    traced = tf.function(serve).get_concrete_function(**signature.structured_input_signature[1])
    tf.saved_model.save(model, path, signatures=traced)
"""


@pytest.mark.parametrize("name", WRONG)
def test_a_buried_wrong_answer_is_cut_to_a_few_ops(tmp_path, name):
    case = yaml.safe_load((CASES / "reports" / f"{name}.yaml").read_text())
    file, function = case["model"].split(":")
    for source in (CASES / "reports" / file, CASES / "saving.py"):
        shutil.copy(source, tmp_path)
    step = "tflite" if name.startswith("tflite") else "jit_compile"
    calls = [{"inputs": call["inputs"]} for call in case["calls"]]
    rest = {"steps": step, "calls": calls}
    code = BURIED.format(module=file.removesuffix(".py"), function=function)
    write_case(tmp_path, "buried", yaml.safe_dump(rest), code)
    release, op = WRONG[name]
    done = tfmatrix(tmp_path, "explain", "buried.yaml", "--tf", release, "--json", "--out", "cut")
    assert done.code == 0, done
    found = json.loads(done.out)
    print(name, found["summary"][0], found["probes"], "probes")
    assert op in found["ops"]
    assert len(found["ops"]) <= 5


#: Each weight is rounded to 1 in float16, which alone is within the tolerance.
DRIFTING = """\
import tensorflow as tf

def export(path):
    def serve(x):
        for number in range(24):
            with tf.name_scope(f"layer_{number}"):
                x = tf.abs(x * tf.fill([1024], 1.0004))
        return {"y": x}

    spec = tf.TensorSpec([1024], name="x")
    tf.saved_model.save(tf.Module(), path, tf.function(serve).get_concrete_function(spec))
"""
#: XLA refuses the lookup, and no subgraph can keep a table.
WITH_A_TABLE = """\
import tensorflow as tf

def export(path):
    model = tf.Module()
    pairs = tf.lookup.KeyValueTensorInitializer([1, 2], [3, 4], tf.int64, tf.int64)
    model.table = tf.lookup.StaticHashTable(pairs, 0)
    serve = tf.function(lambda x: {"y": model.table.lookup(x + 1) * 2})
    spec = tf.TensorSpec([2], tf.int64, name="x")
    tf.saved_model.save(model, path, serve.get_concrete_function(spec))
"""


def test_drift_that_builds_up_is_shown_by_layer(tmp_path):
    write_case(tmp_path, "a", "steps: tflite\ntflite: {float16: true}\ntolerance: 5e-3\n", DRIFTING)
    done = tfmatrix(tmp_path, "explain", "a.yaml", "--tf", "2.22.0", "--json", "--out", "cut")
    found = json.loads(done.out)
    drifts = [point["drift"] for point in found["drift"]]
    assert "builds up" in found["summary"][0], done
    assert (len(drifts), drifts) == (24, sorted(drifts))
    assert "layer_23" in (tmp_path / "cut" / "drift.svg").read_text()


def test_it_says_how_far_it_got_with_a_table(tmp_path):
    write_case(tmp_path, "a", "steps: jit_compile\ncalls: {inputs: {x: [1, 2]}}\n", WITH_A_TABLE)
    done = tfmatrix(tmp_path, "explain", "a.yaml", "--tf", "2.22.0", "--json", "--out", "cut")
    found = json.loads(done.out)
    assert (done.code, found["ops"], found["case"]) == (3, [], None), done
    assert "LookupTableFindV2" in found["summary"][0]


def test_bisect_takes_a_model(tmp_path):
    model = export(tmp_path / "models", "2.15.1", plain=("resized", {"kind": "plain"})) / "plain"
    done = tfmatrix(tmp_path, "bisect", model, "--tf", "2.21.0,2.22.0", "--json")
    found = [(b["step"], b["after"], b["to"]) for b in json.loads(done.out)["boundaries"]]
    assert found == [("load", "2.22.0", "mismatch"), ("session", "2.22.0", "mismatch")], done


def test_the_text_encoders_abort_comes_down_to_its_cond(tmp_path):
    asked = ("explain", CASES / "xla" / "text_encoder.yaml", "--tf", "2.10.0", "--json")
    found = json.loads(tfmatrix(tmp_path, *asked).out)
    assert (found["ops"], found["outcome"]) == (["StatelessIf"], "crash")
