"""Four architectures in each conversion, as `check` and a plain script see them."""

import json
import shutil

import numpy as np
import pytest
from support import checked, export
from tfmatrix.config.project import load_project
from tfmatrix.model.isolation import Access
from tfmatrix.model.progress import Progress
from tfmatrix.run.runner import Machine, open_runner

from benchmarks import large_model
from tools.traps.running import BASELINE, TARGET, ask_inside
from tools.traps.scoring import drift

SHAPES = {"conv": (8, 8, 3), "lstm": (6, 3), "attention": (5, 8)}
#: For each way, the step, the release that it needs, and any more options of `check`.
WAYS = {
    "tflite": ("tflite", "", ["--steps", "tflite"]),
    "onnxruntime": ("onnxruntime", "onnxruntime=1.32.0", []),
    "openvino-f32": ("openvino", "openvino=2026.5.1", ["--set", "openvino.precision=f32"]),
    "openvino": ("openvino", "openvino=2026.5.1", []),
}


@pytest.fixture(scope="module")
def root(folder):
    """The models lie in `built`, each with its inputs beside that."""
    made = export(folder / "made", BASELINE, m=("to_convert", {})) / "m"
    shutil.copytree(made, folder / "built")
    for name, shape in SHAPES.items():
        rows = np.random.default_rng(0).uniform(-1, 1, (8, *shape))
        np.savez(folder / f"{name}.npz", x=rows.astype("float32"))
    large_model.save(folder)
    (folder / "model").rename(folder / "built" / "distilbert")
    rows = np.load(folder / "rows.npz")
    np.savez(folder / "distilbert.npz", **{key: rows[key][:8] for key in rows})
    (folder / "witnesses").mkdir()
    (folder / "matrix.yaml").write_text("memory: 16GB\n")  # tf2onnx needs 11 for DistilBERT
    return folder


def plain_drift(root, name, way):
    """How far the converted model is from the original, or None if it does not run."""
    step, runtime, options = WAYS[way]
    rows = np.load(root / f"{name}.npz")
    inputs = {key: {"dtype": rows[key].dtype.str, "values": rows[key].tolist()} for key in rows}
    witness = {"path": name, "loader": "signatures", "by_column": False}
    witness |= {"calls": [{"signature": "serving_default", "inputs": inputs}]}
    machine = Machine(backend="venv", reuse=False, access=Access((str(root.resolve()),)))
    found = []
    with open_runner(load_project(root), machine, Progress()) as runner:
        for release, own, tool in ((BASELINE, "", ""), (TARGET, step, runtime)):
            more = {"step": own, "as_it_comes": not options}
            (root / "witnesses" / f"{name}.json").write_text(json.dumps(witness | more))
            found.append(ask_inside(runner, [release], "truth", tool, root=root, names=name)[name])
    old, new = found
    return None if "error" in new else drift(old["plain"], new.get("converted") or new["step"])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [*SHAPES, "distilbert"])
def test_the_answer_is_that_of_a_plain_script(root, name, way):
    step, runtime, options = WAYS[way]
    asked = ["--baseline", BASELINE, "--tf", TARGET, "--inputs", f"{name}.npz", *options]
    asked += ["--runtime", runtime] if runtime else []
    done, models = checked(root, f"built/{name}", *asked, "--as-of", "release")
    moved, answer = plain_drift(root, name, way), models[name]["answer"]
    print(name, way, moved, answer)
    if moved is None:
        assert answer != "safe", done
        steps = [s for cell in done.matrix["cells"] for s in cell["steps"] if s["step"] == step]
        assert {s["outcome"] for s in steps} <= {"error", "crash"} and steps, done
    else:
        assert not 2e-5 < moved < 2e-4, "too near the tolerance to have one right answer"
        assert answer == ("safe" if moved < 1e-4 else "unsafe"), done
