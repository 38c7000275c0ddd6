"""The optional steps, pinned writers, downloads, and going on from stored results."""

import functools
import hashlib
import http.server
import shutil
import subprocess
import threading

import pytest
from support import CALL, measure, tfmatrix, triple, write_case
from tfmatrix.envs.cache import cache_root

TF = ("--tf", "2.15.1")
KERAS = """\
import tensorflow as tf

def export(path):
    x = tf.keras.Input([2], name="x")
    tf.keras.Model(x, tf.keras.layers.Rescaling(3, name="y")(x)).save(path)
"""
FUNCTIONS = {
    "passes": ("assert tf.saved_model.load(path).w.numpy() == 3", "ok"),
    "asserts": ("assert tf.saved_model.load(path).w.numpy() == 4, 'not four'", "mismatch"),
    "is_refused": ("tf.saved_model.load(path + '/nowhere')", "error"),
    "raises": ("1 / 0", "broken"),
    "answers": ("return lambda x: x * 3", "ok"),
    "answers_wrongly": ("return lambda x: x * 4", "mismatch"),
}


@pytest.fixture(scope="module")
def run(folder, tmp_path_factory):
    for name, y in (("right", 6), ("wrong", 7)):
        answers = f"outputs: {{y: [3, {y}]}}, gradients: {{x: [3, {y - 3}]}}"
        call = f"calls: {{inputs: {{x: [1, 2]}}, {answers}}}\n"
        write_case(folder, name, call + "steps: [gradient, tflite]\n")
        call = f"calls: {{inputs: {{x: [[1, 2]]}}, outputs: {{y: [[3, {y}]]}}}}\n"
        write_case(folder, f"keras_{name}", call + "steps: keras_load\n", KERAS)
    for name, (code, _) in FUNCTIONS.items():
        step = f"steps: [{{step: custom, function: {name}.py:check}}]\n"
        write_case(folder, name, CALL + step, triple() + f"\ndef check(path):\n    {code}\n")
    pinned = "written_by: {tf: 2.10.0}\nrequires: {tf: 2.15}\n"
    steps = "steps: [load, tflite, {step: iree, readers: 2.22}]\n"
    write_case(folder, "pinned", CALL + pinned + steps, triple("assert tf.__version__ == '2.10.0'"))
    write_case(folder, "rows", "steps: save\nrows: {old: {}, new: {tf: 2.16..}}\n")
    write_case(
        folder, "text", CALL + "steps: iree\niree: {route: text, toolchain: [2023-02, 2023-12]}\n"
    )

    served = tmp_path_factory.mktemp("served")
    (served / "w").write_text(served.as_posix())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, right = (
            f"http://127.0.0.1:{server.server_port}",
            hashlib.sha256(bytes(served)).hexdigest(),
        )
        for name, file, sha in (
            ("fetched", "w", right),
            ("forged", "w", "a" * 64),
            ("gone", "x", "b" * 64),
        ):
            needs = (
                f"requires: {{downloads: {{weights/w: {{url: '{url}/{file}', sha256: {sha}}}}}}}\n"
            )
            write_case(
                folder,
                name,
                "steps: save\n" + needs,
                triple("assert 'served' in open('weights/w').read()"),
            )
        yield measure(folder, ".", *TF)
        server.shutdown()


@pytest.mark.parametrize(
    ("case", "step"), [("", "gradient"), ("", "tflite"), ("keras_", "keras_load")]
)
def test_an_optional_step_tells_right_from_wrong_and_has_a_repro(run, case, step):
    assert [run.step(case + name, step)["outcome"] for name in ("right", "wrong")] == [
        "ok",
        "mismatch",
    ]
    assert run.step(case + "wrong", step)["message"] in reproduced(run, case + "wrong", step)


def reproduced(run, case, step):
    out = run.folder / f".{step}"
    assert tfmatrix(run.folder, "repro", case, "--step", step, "--out", out).code == 0
    python = cache_root() / "venvs" / run.step(case, "save")["environments"][0] / "bin" / "python"
    return subprocess.run(
        [python, out / "repro.py"], capture_output=True, text=True, check=False
    ).stderr


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_step_written_as_a_function(run, name):
    assert run.step(name, "custom")["outcome"] == FUNCTIONS[name][1], run.cell(name)


def test_a_pinned_writer_saves_and_converts(run):
    cell, names = run.cell("pinned"), run.matrix["environments"]
    assert (cell["id"], run.outcomes("pinned")) == (
        "pinned@2.10.0>2.15.1:cpu",
        {"save": "ok", "load": "ok", "tflite": "ok"},
    )
    assert [names[e]["name"][11:] for e in cell["steps"][-1]["environments"]] == [
        "2.10.0",
        "2.15.1",
    ]
    assert run.outcomes("rows", variant={"row": "new"}) == {"save": "unsupported"}


def test_the_text_route(run):
    found = [
        run.step("text", "iree", runtimes={"iree": name})["outcome"]
        for name in ("2023-02", "2023-12")
    ]
    assert found == ["unsupported", "ok"]


def test_a_download_is_checked_against_its_hash(run):
    assert run.outcomes("fetched") == {"save": "ok"}
    for name, words in (("forged", "has the hash"), ("gone", "HTTP 404")):
        step = run.step(name, "save")
        assert step["outcome"] == "broken"
        assert words in step["message"]


def test_a_run_resumes_from_stored_results_with_an_empty_cache(run, tmp_path):
    for file in ("right.yaml", "right.py", "wrong.yaml", "wrong.py"):
        shutil.copy(run.folder / file, tmp_path)
    shutil.copy(run.results / "matrix.json", tmp_path / "stored.json")
    with (tmp_path / "wrong.yaml").open("a") as file:
        file.write("expect: {step: [gradient, tflite], outcome: mismatch}\n")
    arguments = ("run", ".", *TF, "--resume", "stored.json")
    done = tfmatrix(tmp_path, *arguments, TFMATRIX_CACHE=tmp_path / ".cache")
    assert (done.code, done.cell("wrong")["verdict"]) == (0, "known"), done
    assert not (tmp_path / ".cache" / "venvs").exists()
    assert all("numpy" in env["packages"] for env in done.matrix["environments"].values())

    (tmp_path / "right.py").write_text(triple("# edited"))
    assert "1 of 2 cells are reused" in tfmatrix(tmp_path, *arguments).err
