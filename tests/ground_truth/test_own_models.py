"""`check` on large models, and on models that nobody here wrote."""

import json
import shutil
import sys
import time

import numpy as np
import pytest
import requests
from support import ROOT, export, start, tfmatrix

PUBLIC = ROOT.parent / "shared" / "models"
DISTILBERT = "https://huggingface.co/distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def verdicts(done):
    return {cell["verdict"] for cell in done.matrix["cells"]}


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public models are not beside the checkout")
def test_public_models(tmp_path):
    done = tfmatrix(tmp_path, "check", PUBLIC, "--tf", "2.9.3,2.13.1,2.22.0")
    failing = {
        (c["case"], c["reader"]) for c in done.matrix["cells"] if c["verdict"] == "unexpected"
    }
    # Keras 2 saved `java_py`, and Keras 3 does not read SavedModels.
    assert (done.code, failing) == (1, {("hp2_tf2", "2.9.3"), ("java_py", "2.22.0")}), done
    assert [cell["id"] for cell in done.matrix["cells"] if "not_checked" in cell] == []


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public models are not beside the checkout")
def test_nine_in_ten_public_files_get_the_right_answer_with_no_inputs(tmp_path):
    trees = [PUBLIC.with_name(name) for name in ("models", "shipped", "public")]
    archive = trees[2] / "hub" / "half_plus_two_v1.tar.gz"
    done = tfmatrix(tmp_path, "check", *trees, archive, "--tf", "2.22.0", "--use", "serve,predict")
    # Plain scripts show that a loader of 2.22.0 refuses these, and that the others are unharmed.
    refused = ("java_py", "basic_pitch/nmp", "two_outputs", "0.66.hdf5", "binary_model.h5")
    found = {model["model"]: model["answer"] for model in done.matrix["check"]["models"]}
    assert found.pop("micro/audio_preprocessor_int8.tflite") == "unknown"  # it runs nowhere
    assert all(found[name] == "unsafe" for name in found if name.endswith(refused))
    wrong = [name for name in found if not name.endswith(refused) and found[name] != "safe"]
    assert len(wrong) <= len(found) / 10, wrong


def test_distilbert(tmp_path):
    weights = tmp_path / "m" / "weights"  # the export may read only the folder that it writes
    weights.mkdir(parents=True)
    for name in ("config.json", "model.safetensors"):
        reply = requests.get(f"{DISTILBERT}/resolve/main/{name}", timeout=600)
        reply.raise_for_status()
        (weights / name).write_bytes(reply.content)
    model = ("distilbert", {"weights": str(weights)})
    folder = export(tmp_path / "m", "2.15.1", {"packages": "transformers==4.38.2"}, bert=model)
    done = tfmatrix(tmp_path, "check", folder / "bert", "--tf", "2.22.0")
    # Keras 2 saved it, so Keras 3 refuses it, but it is served as before.
    assert done.outcomes("bert") == {"load": "ok", "session": "ok", "keras_load": "error"}, done
    assert done.matrix["check"]["models"][0]["remedy"]["answer"] == "safe"

    ids = {"generate": "uniform", "shape": [4, 32], "high": 30000}
    mask = {"generate": "uniform", "shape": [4, 32], "low": 1, "high": 2}
    calls = [{"inputs": {"input_ids": ids, "attention_mask": mask}}]
    case = {"title": "t", "saved_model": "m/bert", "calls": calls, "steps": ["load", "jit_compile"]}
    (tmp_path / "bert.yaml").write_text(json.dumps(case))
    where = ("--tf", "2.15.1,2.22.0", "--device", "cpu-onednn,cpu-no-onednn")
    done = tfmatrix(tmp_path, "run", "bert.yaml", *where)
    assert {step["outcome"] for cell in done.matrix["cells"] for step in cell["steps"]} == {"ok"}, (
        done
    )


def test_mobilenet_from_keras_3(tmp_path):
    models = {name: ("mobilenet", {"calibrated": name == "alive"}) for name in ("alive", "dead")}
    done = tfmatrix(tmp_path, "check", export(tmp_path / "m", "2.22.0", **models), "--tf", "2.15.1")
    found = {(cell["case"], cell["verdict"]) for cell in done.matrix["cells"]}
    assert (done.code, found) == (0, {("alive", "pass"), ("dead", "pass")}), done
    assert "never moved, so the last tensor before it" in " ".join(done.out.split())


def test_an_estimator_that_takes_examples(tmp_path):
    folder = export(tmp_path / "m", "2.10.0", linear=("estimator", {}))
    done = tfmatrix(tmp_path, "check", folder, "--tf", "2.22.0")
    assert (done.code, verdicts(done), len(done.matrix["cells"])) == (0, {"pass"}, 4), done


def test_text_ops_bring_their_package(tmp_path):
    needs = {"packages": "tensorflow-text=={minor}.*"}
    folder = export(tmp_path / "m", "2.15.1", needs, text=("text_ops", {}))
    done = tfmatrix(tmp_path, "check", folder, "--tf", "2.15.1")
    assert (done.code, verdicts(done)) == (0, {"pass"}), done


def test_jax_loads_but_does_not_run_on_2_19(tmp_path):
    folder = export(tmp_path / "m", "2.22.0", {"packages": "jax"}, jax=("from_jax", {}))
    done = tfmatrix(tmp_path, "check", folder, "--tf", "2.19.0,2.20.0")
    step = done.step("jax", "load", reader="2.19.0")
    assert done.cell("jax", reader="2.20.0")["verdict"] == "pass", done
    assert (done.code, step["outcome"], step["phase"]) == (1, "error", "call"), done
    found = json.loads(tfmatrix(tmp_path, "inspect", folder, "--json").out)
    assert "2.19.0" in found["loads_on"]
    assert found["oldest_to_run"] == "2.20.0"


@pytest.mark.parametrize(
    ("frozen", "command", "said"),
    [
        (False, ("check", "--tf", "2.15.1"), "is safe"),
        # TensorFlow needs over 8 GB to load this one. `inspect` reads it as `check` does.
        (True, ("inspect",), "Prediction"),
    ],
)
def test_the_host_stays_small_for_a_gigabyte(tmp_path, frozen, command, said):
    folder = export(tmp_path / "m", "2.15.1", big=("gigabyte", {"frozen": frozen}))
    peak = 0
    with start(tmp_path, *command, folder) as host:
        while host.poll() is None:
            with open(f"/proc/{host.pid}/status") as lines:
                peak = max([peak, *(int(x.split()[1]) for x in lines if x.startswith("VmHWM"))])
            time.sleep(0.01)
        printed = host.stdout.read()
    shutil.rmtree(folder)
    print(f"peak: {peak >> 10} MB")
    assert said in " ".join(printed.split()), printed
    assert 0 < peak < 300 << 10


#: Runs tfmatrix, and prints its peak memory in kB. `ru_maxrss` would count the parent's too.
PEAK = r"""
import atexit, re, sys
from tfmatrix.__main__ import main
atexit.register(lambda: print(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]))
sys.argv[:4] = ["tfmatrix"]
main()
"""


def test_a_set_of_1_gb_is_compared_whole_and_keeps_the_host_under_300_mb(tmp_path):
    model = export(tmp_path / "made", "2.15.1", model=("takes_data", {})) / "model"
    table = np.lib.format.open_memmap(tmp_path / "big.npy", "w+", "float32", (90_000_000, 3))
    table[:] = np.arange(3)
    table[-1] = 7
    table.flush()
    asked = ("check", model, "--tf", "2.22.0", "--inputs", "big.npy", "--batch", 500_000)
    done = tfmatrix(tmp_path, *asked, under=[sys.executable, "-c", PEAK])
    cell = done.cell("model", variant={"signature": "matrix"})
    assert (cell["verdict"], cell["calls"]) == ("pass", 180), done
    assert cell["steps"][0]["outputs"]["rows"]["values"] == table.size
    print("The host's peak, in kB:", done.out.split()[-1])
    assert int(done.out.split()[-1]) < 300 * 1024
