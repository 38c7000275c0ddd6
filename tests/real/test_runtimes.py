"""Real releases of IREE and LiteRT, XLA's StableHLO, and Vulkan on Mesa's software driver."""

import json

import pytest
import yaml
from support import CALL, CASES, ROOT, export, measure, pin_iree, tfmatrix, write_case

TF = ("--tf", "2.22.0")
UNEVEN = """\
import tensorflow as tf

def export(path, counts=False):
    model = tf.Module()
    model.unused = tf.Variable(9.0)
    model.w, model.on, model.zero = tf.Variable(3.0), tf.Variable([True, False]), tf.Variable(0.0)
    def serve(z, a):
        if counts:
            model.w.assign_add(1.0)
        return {"scaled": tf.where(model.on[0], z * model.w, z) + model.zero, "less": z - a}

    specs = tf.TensorSpec([None], name="z"), tf.TensorSpec([], name="a")
    tf.saved_model.save(model, path, tf.function(serve).get_concrete_function(*specs))
"""
UNEVEN_CALLS = """\
calls:
  - {inputs: {z: [1, 2], a: 5}, outputs: {scaled: [3, 6], less: [-4, -3]}}
  - {inputs: {z: [4], a: 1}, outputs: {scaled: [12], less: [3]}}
  - {inputs: {z: [0, 1], a: 1}, outputs: {scaled: [0, 3], less: [-1, %s]}}
steps: iree
iree: {route: xla}
"""


def test_every_route_runs_on_the_oldest_and_a_new_iree(tmp_path):
    write_case(tmp_path, "a", CALL + "steps: iree\niree: {route: [importer, text, xla]}\n")
    write_case(tmp_path, "uneven", UNEVEN_CALLS % 0, UNEVEN)
    write_case(tmp_path, "wrong", UNEVEN_CALLS % 7, UNEVEN)
    write_case(tmp_path, "stateful", UNEVEN_CALLS % 0 + "params: {counts: true}\n", UNEVEN)
    done = measure(tmp_path, ".", *TF, "--runtime", "iree=2.9.0,3.14.0")
    found = {
        (c["case"], c["runtimes"]["iree"], c["steps"][1]["outcome"]) for c in done.matrix["cells"]
    }
    right = {"a": "ok", "uneven": "ok", "wrong": "mismatch", "stateful": "unsupported"}
    assert found == {(case, v, right[case]) for case in right for v in ("2.9.0", "3.14.0")}, done
    locked = {
        env["packages"].get("iree-base-compiler") for env in done.matrix["environments"].values()
    }
    assert locked == {None, "2.9.0", "3.14.0"}


def test_the_dense_case_matches_on_software_vulkan_and_names_the_driver(tmp_path):
    pin_iree(tmp_path)
    case = yaml.safe_load((CASES / "basics" / "dense.yaml").read_text())
    rest = {"calls": case["calls"], "steps": "iree", "iree": {"target": "vulkan-spirv"}}
    write_case(tmp_path, "dense", yaml.safe_dump(rest), (CASES / "basics" / "dense.py").read_text())
    done = measure(tmp_path, "dense.yaml", *TF)
    step = done.step("dense", "iree")
    assert step["outcome"] == "ok", done
    assert step["computed_on"][0].split()[0] in done.out


def test_a_flag_that_the_compiler_lacks_is_not_the_models_failure(tmp_path):
    mine = yaml.safe_load((ROOT / "matrix.yaml").read_text())["toolchains"]["3.14"]
    flags = {"unknown": "--iree-gone", "value": "--iree-input-type=gone"}
    toolchains = {name: mine | {"flags": flag} for name, flag in flags.items()}
    (tmp_path / "matrix.yaml").write_text(yaml.safe_dump({"toolchains": toolchains}))
    write_case(tmp_path, "a", CALL + "steps: iree\niree: {toolchain: [unknown, value]}\n")
    done = measure(tmp_path, "a.yaml", *TF)
    assert [done.step("a", "iree", runtimes={"iree": name})["outcome"] for name in flags] == [
        "broken"
    ] * 2


def test_both_converters_files_run_on_the_oldest_and_a_new_litert(tmp_path):
    write_case(tmp_path, "a", CALL + "steps: tflite\n")
    done = measure(tmp_path, "a.yaml", "--tf", "2.15.1,2.22.0", "--runtime", "litert=1.0.0,2.4.1")
    assert [cell["verdict"] for cell in done.matrix["cells"]] == ["pass"] * 4, done
    ran = [
        done.matrix["environments"][c["steps"][1]["environments"][-1]] for c in done.matrix["cells"]
    ]
    assert [env["packages"]["ai-edge-litert"] for env in ran] == ["1.0.0", "2.4.1"] * 2


def test_litert_stands_in_only_where_the_release_has_no_interpreter(tmp_path):
    (tmp_path / "gone.py").write_text("import tensorflow as tf\n\ndel tf.lite.Interpreter\n")
    write_case(tmp_path, "own", CALL + "steps: tflite\n")
    write_case(tmp_path, "lacks", CALL + "steps: tflite\nrequires: {imports: gone.py}\n")
    done = measure(tmp_path, ".", *TF)
    last = done.matrix["environments"][done.step("lacks", "tflite")["environments"][-1]]
    assert done.cell("lacks")["runtimes"] == {"litert": last["packages"]["ai-edge-litert"]}, done
    assert "runtimes" not in done.cell("own")


@pytest.mark.long
def test_bisect_follows_a_runtime(tmp_path):
    """IREE's own `iree-run-module` crashes on the older one's module too."""
    asked = ("bisect", CASES / "iree" / "bare_cond.yaml", *TF, "--json", "--runtime")
    done = tfmatrix(tmp_path, *asked, "iree=2.9.0,3.14.0")
    (found,) = json.loads(done.out)["boundaries"]
    assert [found[key] for key in ("runtime", "before", "from", "after", "to")] == [
        "iree",
        "2.9.0",
        "crash",
        "3.14.0",
        "ok",
    ]
    assert tfmatrix(tmp_path, *asked, "iree=2.9.0,3.14.0", "--tf", "2.15.1").code == 2


@pytest.fixture(scope="module")
def flex(folder):
    """A case that converts to one of TensorFlow's own ops, which no LiteRT has."""
    code = UNEVEN.replace("z - a", "tf.math.erf(z - a)")
    write_case(folder, "flex", "steps: tflite\ntflite: {select_tf_ops: true}\n", code)
    return measure(folder, "flex.yaml", "--tf", "2.15.1", "--runtime", "litert=2.4.1")


def test_a_failure_in_litert_has_a_reproducer(flex):
    assert flex.step("flex", "tflite")["outcome"] == "error", flex
    made = tfmatrix(flex.folder, "repro", "flex", "--out", "bug")
    assert made.code == 0, made
    assert "ai-edge-litert==2.4.1" in (flex.folder / "bug" / "requirements.txt").read_text()


def test_check_runs_a_tflite_file_on_litert(tmp_path):
    models = export(tmp_path / "models", "2.15.1", every_format=("every_format", {}))
    asked = ("check", models / "every_format" / "plain.tflite", *TF, "--runtime", "litert=2.4.1")
    done = tfmatrix(tmp_path, *asked, "--json")
    assert json.loads(done.out)["answer"] == "safe", done
    assert "LiteRT 2.4.1" in json.loads(done.out)["sentence"]
    assert done.cell("plain.tflite")["runtimes"] == {"litert": "2.4.1"}
