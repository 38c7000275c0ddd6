"""The step that loads a model through TensorFlow's C library."""

import pytest
from support import export, measure, tfmatrix, triple, write_case

KINDS = """\
import tensorflow as tf

def export(path):
    model = tf.Module()
    model.last = tf.Variable("")

    def serve(text, half, flags, empty):
        before = tf.identity(model.last)
        model.last.assign(text[-1])
        return {
            "joined": tf.strings.join([text, text]),
            "same": text,
            "before": before,
            "half": half * 2,
            "flags": tf.logical_not(flags),
            "empty": empty + 1,
        }

    model.serve = tf.function(serve)
    kinds = {"text": tf.string, "half": tf.bfloat16, "flags": tf.bool, "empty": tf.int64}
    specs = [tf.TensorSpec([None], dtype, name=name) for name, dtype in kinds.items()]
    tf.saved_model.save(model, path, signatures=model.serve.get_concrete_function(*specs))
"""
LONG = "x" * 200
CALLS = f"""\
steps: c_api
calls:
  - inputs: {{text: ["", {{base64: AP8A}}, {LONG}], half: [1.5], flags: [true], empty: []}}
    outputs:
      joined: ["", {{base64: AP8AAP8A}}, {LONG * 2}]
      same: ["", {{base64: AP8A}}, {LONG}]
      before: ""
      half: [3]
      flags: [false]
      empty: []
  - inputs: {{text: [a], half: [-2], flags: [false], empty: [4]}}
    outputs: {{joined: [aa], same: [a], before: {LONG}, half: [-4], flags: [true], empty: [5]}}
"""


@pytest.mark.parametrize("release", ["2.4.4", "2.10.0", "2.15.1", "2.22.0"])
def test_strings_and_other_kinds_of_tensor_cross_the_c_api_whole(tmp_path, release):
    write_case(tmp_path, "kinds", CALLS, KINDS)
    wrong = "steps: c_api\ncalls: {inputs: {x: [1, 2]}, outputs: {y: [3, 7]}}\n"
    write_case(tmp_path, "wrong", wrong)
    lose = "import glob, os; os.remove(glob.glob(path + '/variables/*.data*')[0])"
    write_case(tmp_path, "damaged", wrong, triple(after=lose))
    done = measure(tmp_path, ".", "--tf", release)
    assert done.step("kinds", "c_api")["outcome"] == "ok", done
    assert done.step("wrong", "c_api")["outcome"] == "mismatch"
    damaged = done.step("damaged", "c_api")
    assert (damaged["outcome"], damaged["phase"]) == ("error", "load")


@pytest.mark.long
def test_check_takes_it_as_a_third_loader(tmp_path):
    models = export(tmp_path / "models", "2.15.1", awkward=("awkward", {}))
    done = tfmatrix(tmp_path, "check", models, "--tf", "2.22.0", "--steps", "c_api")
    assert done.code == 3, done  # two of its signatures cannot be checked
    for signature in ("words", "examples", "ragged", "sparse"):
        outcomes = done.outcomes("awkward", variant={"signature": signature})
        assert outcomes == dict.fromkeys(("load", "session", "c_api"), "ok")
