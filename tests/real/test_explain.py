"""`explain`, on real faults of XLA and on a real difference between two releases."""

import json
import shlex
import signal

import pytest
from support import export, start, tfmatrix, write_case

#: XLA turns log(pow(x, y)) into a product, which is finite where the power is NaN.
IN_A_LOOP = """\
import tensorflow as tf

def export(path):
    model = tf.Module()
    model.secret = tf.Variable([1.2345678] * 8)

    def body(turn, x):
        with tf.name_scope("head"):
            return turn + 1, tf.math.log(tf.pow(x, x)) + tf.sin(x)

    def serve(x):
        x = x + 0 * tf.reduce_sum(model.secret)
        loop = lambda: tf.while_loop(lambda turn, _: turn < 1, body, [0, x])[1]
        return {"y": tf.cond(x[1] > 0, loop, lambda: x) * 2}

    spec = tf.TensorSpec([2], name="x")
    tf.saved_model.save(model, path, tf.function(serve).get_concrete_function(spec))
"""
LOOP_CASE = "steps: jit_compile\ncalls: {inputs: {x: [-1.5, 2]}}\n"
ON_2_22 = ("--tf", "2.22.0", "--out", "cut", "--json")


@pytest.fixture(scope="module")
def model(folder):
    return export(folder / "models", "2.15.1", plain=("resized", {"kind": "plain"})) / "plain"


@pytest.mark.long
def test_the_command_that_ends_a_check_gives_the_op_and_a_case_without_the_weights(model, tmp_path):
    checked = tfmatrix(tmp_path, "check", model, "--tf", "2.22.0")
    _, *command = shlex.split(checked.out.splitlines()[-1].partition(": ")[2])
    done = tfmatrix(tmp_path, *command, "--out", "cut", "--json")
    found = json.loads(done.out)
    assert (done.code, found["ops"]) == (0, ["ResizeBilinear"]), done
    stored = (tmp_path / "cut" / "model" / "variables").glob("*.data-*")
    assert sum(file.stat().st_size for file in stored) < 144 * 5  # the weights take four times that
    assert "failed in the same stage" in (tmp_path / "cut" / "bug" / "README.md").read_text()
    again = tfmatrix(tmp_path, "run", found["case"], "--tf", "2.15.1,2.22.0")
    assert [cell["steps"][0]["outcome"] for cell in again.matrix["cells"]] == ["ok", "mismatch"]
    healthy = tfmatrix(tmp_path, "explain", model, "--tf", "2.15.1")
    assert (healthy.code, "no such failure" in healthy.err) == (2, True)


@pytest.mark.long
def test_it_goes_into_a_loop_inside_a_cond(tmp_path):
    write_case(tmp_path, "a", LOOP_CASE, IN_A_LOOP)
    done = tfmatrix(tmp_path, "explain", "a.yaml", *ON_2_22)
    found = json.loads(done.out)
    assert found["ops"] == ["Pow", "Log"], done
    assert found["layers"][0].endswith("head")


@pytest.mark.long
def test_ctrl_c_keeps_the_best_cut_so_far(tmp_path):
    write_case(tmp_path, "a", LOOP_CASE, IN_A_LOOP)
    with start(tmp_path, "explain", "a.yaml", *ON_2_22, "--no-cache") as running:
        next(line for line in running.stdout if "probe 2" in line)
        running.send_signal(signal.SIGINT)
        printed = running.stdout.read()
    found, _ = json.JSONDecoder().raw_decode(printed, printed.index("{\n"))
    assert "interrupted" in found["summary"][-1]
    again = tfmatrix(tmp_path, "run", found["case"], "--tf", "2.22.0")
    assert again.outcomes("cut") == {"jit_compile": "mismatch"}, again
