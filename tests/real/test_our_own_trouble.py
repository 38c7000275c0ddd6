"""What the machine, the case or tfmatrix itself gets wrong is never TensorFlow's."""

import os
import random
import signal
import socket

import pytest
from support import CALL, Done, measure, start, tfmatrix, triple, wait_until, write_case

TF = ("--tf", "2.15.1")
SERVING = """\
import glob
import numpy as np
import tensorflow as tf

def export(path):
    model = tf.Module()
    serve = tf.function(lambda x: {body})
    spec = tf.TensorSpec([None], {dtype!r}, name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))

def through_numpy(path):
    return lambda x: {{"y": np.asarray(x) * 2}}
"""
LOAD, CUSTOM = (
    "steps: load\n",
    "steps: [{step: custom, function: 'numpy_answers.py:through_numpy'}]\n",
)
DOUBLES = "calls: {inputs: {x: [1]}, outputs: {y: [2]}}\n"
LARGE = "memory: 1GB\ncalls: {inputs: {x: {generate: uniform, shape: [20000000]}}}\n"
PARSE = "tf.io.parse_example(x, {'y': tf.io.FixedLenFeature([], tf.float32)})"
NULS = 'steps: tflite\ncalls: {inputs: {x: ["a\\0"]}, outputs: {y: ["a\\0"]}}\n'
#: Each case's YAML, what its signature computes, its input's dtype, and its last step's outcome.
CASES = {
    "all_nan": (LOAD, "{'y': tf.math.log(x - 5)}", "float32", "blocked"),
    "globbed": (LOAD + DOUBLES, "{'y': x * len(glob.glob('parts/*.num'))}", "float32", "ok"),
    "examples": (LOAD, PARSE, "string", "ok"),
    "made_up": (LOAD, "{'y': tf.strings.to_number(x)}", "string", "broken"),
    "large_output": (LOAD + LARGE, "{'y': x * 2}", "float32", "ok"),
    "numpy_answers": (CUSTOM + DOUBLES, "{'y': x * 2}", "float32", "ok"),
    "overflow": (LOAD + DOUBLES.replace("[2]", "[90000]"), "{'y': x / 0}", "float16", "broken"),
    "misshapen": (LOAD + DOUBLES.replace("[2]", "[[2]]"), "{'y': x * 2}", "float32", "broken"),
    "unstated": (LOAD + DOUBLES, "{'y': x * 2, 'z': x * 3}", "float32", "ok"),
    "loose": (LOAD + DOUBLES + "outputs: {y: {atol: 0.2}}\n", "{'y': x * 2.1}", "float32", "ok"),
    "no_such_output": (LOAD + "outputs: {q: ignore}\n", "{'y': x}", "float32", "broken"),
    "trailing_nul": (NULS, "{'y': tf.gather(x, [0])}", "string", "ok"),
}
MISTAKES = {
    "attribute": "tf.constant([1.0]).shpae",
    "no_units": "tf.keras.layers.Dense()",
    "misspelt": "tf.keras.layers.Dense(4, activaton='relu')",
    "operand": "tf.matmul(tf.ones([2, 2]))",
    "absent": "tf.io.read_file('absent' + '.txt')",
    "server_down": "tf.keras.utils.get_file('w', 'http://127.0.0.1:%d/w' % params['port'])",
}
WAITS = """\
import os, time
open(params["at"], "w").write(str(os.getpid()))
while os.path.exists(params["at"]):
    time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def run(folder):
    (folder / "parts").mkdir()
    for name in ("a.num", "b.num"):
        (folder / "parts" / name).touch()
    for name, (rest, body, dtype, _) in CASES.items():
        write_case(folder, name, rest, SERVING.format(body=body, dtype=dtype))
    write_case(folder, "live", LOAD, triple(after="return tf.function(lambda other: other)"))
    crashes = "return lambda x: __import__('ctypes').string_at(0)"
    write_case(folder, "live_crash", LOAD, triple(after=crashes))
    with socket.socket() as closed:  # bound, so that nobody else has the port, but not listening
        closed.bind(("127.0.0.1", 0))
        rest = f"steps: save\nparams: {{port: {closed.getsockname()[1]}}}\n"
        for name, line in MISTAKES.items():
            write_case(folder, name, rest, triple(line))
        return measure(folder, ".", *TF)


@pytest.mark.parametrize("name", CASES)
def test_a_cases_outcome(run, name):
    save, step = run.cell(name)["steps"]
    assert (save["outcome"], step["outcome"]) == ("ok", CASES[name][-1]), step


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_in_the_case_is_broken(run, name):
    assert run.outcomes(name) == {"save": "broken"}


def test_a_live_callable_that_fails_is_not_dropped(run):
    assert run.outcomes("live") == {"save": "ok", "load": "broken"}
    assert "callable" in run.step("live", "load")["message"]


def test_a_crash_while_the_live_callable_answers_is_a_crash_of_the_save(run):
    assert run.outcomes("live_crash") == {"save": "crash", "load": "blocked"}
    assert run.step("live_crash", "save")["phase"] == "reference"


def test_a_cell_says_when_it_compared_nothing(run):
    assert (run.cell("all_nan")["verdict"], run.cell("all_nan")["notes"]) == (
        "skipped",
        ["nothing_compared"],
    )
    assert "NOT COMPARED all_nan" in run.out


def test_an_output_that_the_case_leaves_out_is_compared_with_the_writers(run):
    assert run.step("unstated", "load")["outputs"]["z"]["result"] == "matches"


@pytest.mark.parametrize("limit", ["-f 1000", "-v 1000000"])
def test_a_resource_limit_is_broken_and_is_not_cached(run, tmp_path, limit):
    code = triple(f"big = tf.Variable(tf.ones([600, 600]) * {random.random()})")
    write_case(
        tmp_path,
        "a",
        "steps: [load, jit_compile]\n",
        code.replace("model.w =", "model.big, model.w = big,"),
    )
    under = ("bash", "-c", f'ulimit {limit}; exec "$@"', "bash")
    limited = tfmatrix(tmp_path, "run", "a.yaml", *TF, under=under)
    # How much address space TensorFlow takes depends on the machine, so that limit may be enough.
    assert limited.code in ((3,) if "-f" in limit else (0, 3)), limited
    assert tfmatrix(tmp_path, "run", "a.yaml", *TF).code == 0


def waiting_case(folder, rest=""):
    gate = folder / ".gate"
    write_case(folder, "waits", f"steps: save\nparams: {{at: {gate}}}\n{rest}", triple(WAITS))
    return gate


def test_a_step_that_was_stopped_did_not_time_out(tmp_path):
    gate = waiting_case(tmp_path, "timeout: 3\n")
    with start(tmp_path, "run", ".", *TF, "--allow=.") as host:
        os.kill(int(wait_until(lambda: gate.exists() and gate.read_text())), signal.SIGSTOP)
        done = Done(host.wait(), host.stdout.read(), "", tmp_path)
    assert (done.code, done.outcomes("waits")) == (3, {"save": "broken"}), done


def test_a_hang_up_still_gives_results(tmp_path):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under `nohup`
    gate = waiting_case(tmp_path)
    write_case(tmp_path, "a", LOAD + CALL)
    with start(tmp_path, "run", ".", *TF, "--allow=.", "--jobs", "1") as host:
        wait_until(gate.exists)
        host.stdout.close()
        host.send_signal(signal.SIGHUP)
        done = Done(host.wait(), "", "", tmp_path)
    assert (done.code, done.cell("a")["verdict"]) == (3, "pass")


def test_an_edit_during_a_run_is_not_reused_afterwards(tmp_path):
    gate = waiting_case(tmp_path)
    with start(tmp_path, "run", ".", *TF, "--allow=.") as host:
        wait_until(gate.exists)
        (tmp_path / "waits.py").write_text(triple("tf.ones([-1])"))
        gate.unlink()
        assert host.wait() == 0
    done = tfmatrix(tmp_path, "run", ".", *TF, "--allow=.", "--resume", "results/latest")
    assert done.outcomes("waits") == {"save": "error"}
