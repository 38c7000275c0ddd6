"""What each step measures, and whose fault a failure is."""

import pytest
from support import CALL, measure, pin_iree, triple, write_case

LOAD = "steps: [save, load]\n"
MANY = """\
import tensorflow as tf

def export(path):
    model = tf.Module()
    model.w = tf.Variable([1.0, 10.0])

    def many(zed, alpha, mid):
        return {"q": zed * model.w, "b": alpha * 2**33, "k": mid > 1, "c": zed - mid}

    specs = [
        tf.TensorSpec([2], name="zed"),
        tf.TensorSpec([2], tf.int64, name="alpha"),
        tf.TensorSpec([], name="mid"),
    ]
    model.predict = tf.function(many, input_signature=specs)
    tf.saved_model.save(model, path, signatures=model.predict)
"""
MANY_CALLS = """\
steps: [iree]
calls:
  - inputs: {zed: [1, 2], alpha: [3, 4], mid: 5}
    outputs: {q: [1, 20], b: [25769803776, 34359738368], k: true, c: [-4, -3]}
"""
KINDS = """\
import tensorflow as tf

def export(path):
    def serve(text, half, z, rows, sp):
        return {
            "text": text + b"\\0", "half": half * 2, "z": tf.math.conj(z),
            "rows": rows * 2, "sp": tf.sparse.to_dense(sp),
        }

    model = tf.Module()
    model.serve = tf.function(serve).get_concrete_function(
        tf.TensorSpec([2], tf.string), tf.TensorSpec([], tf.bfloat16),
        tf.TensorSpec([], tf.complex64), tf.RaggedTensorSpec([2, None], tf.int32),
        tf.SparseTensorSpec([1, 3]),
    )
    tf.saved_model.save(model, path, signatures=model.serve)
"""
KINDS_CALLS = """\
steps: [load, resave]
calls:
  - inputs:
      text: [é, !!binary /wA=]
      half: 1.5
      z: 1+2j
      rows: {ragged: [[1, 2], []]}
      sp: {sparse: {indices: [[0, 2]], values: [7], shape: [1, 3]}}
    outputs:
      text: ["é\\0", {base64: /wAA}]
      half: 3
      z: 1-2j
      rows: {ragged: [[2, 4], []]}
      sp: [[0, 0, 7]]
"""
TABLE = """\
import os
import tensorflow as tf

def export(path):
    words = os.path.join(os.path.dirname(__file__), %s)
    index = tf.lookup.TextFileIndex
    model = tf.Module()
    columns = tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    lines = tf.lookup.TextFileInitializer(words, *columns)
    model.table = tf.lookup.StaticHashTable(lines, -1)
    serve = tf.function(lambda x: {"y": model.table.lookup(x)})
    spec = tf.TensorSpec([2], tf.string, name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
"""
TABLE_CALLS = "steps: [resave]\ncalls: {inputs: {x: [dog, emu]}, outputs: {y: [1, -1]}}\n"
STRAY_ASSET = """\
    from tensorflow.core.protobuf import saved_model_pb2
    saved = saved_model_pb2.SavedModel.FromString(open(path + "/saved_model.pb", "rb").read())
    saved.meta_graphs[0].asset_file_def[0].filename = "../../calls/calls.json"
    open(path + "/saved_model.pb", "wb").write(saved.SerializeToString())
"""
ONCE = """
import tensorflow as tf
tf.RegisterGradient("OnlyOnce")(lambda op, gradient: gradient)
"""
SPOIL = "def spoil(path):\n    open(path + '/saved_model.pb', 'w').close()\n"
COUNTER = """\
import tensorflow as tf

def export(path):
    model = tf.Module()
    model.n = tf.Variable(0)
    serve = tf.function(lambda x: {"y": model.n.assign_add(x)})
    spec = tf.TensorSpec([], tf.int32, name="x")
    tf.saved_model.save(model, path, signatures=serve.get_concrete_function(spec))
"""
FAULTS = {
    "case_raises": ("raise ValueError('mine')", "broken"),
    "case_exits": ("raise SystemExit(0)", "broken"),
    "case_raises_tf_type": ("raise tf.errors.InternalError(None, None, 'mine')", "broken"),
    "missing_api": ("tf.no_such_thing", "broken"),
    "missing_v1_api": ("tf.compat.v1.nn.no_such_thing", "broken"),
    "missing_argument": ("tf.add(1, 2, no_such_flag=True)", "broken"),
    "missing_package": ("import no_such_package", "broken"),
    "numpy_refuses": ("import numpy; numpy.linalg.inv([1])", "broken"),
    "case_raises_in_trace": ("@tf.function\ndef f():\n    return {}['mine']\nf()", "broken"),
    "writes_nothing": ("return", "broken"),
    "tf_refuses": ("tf.matmul([[1.0]], [[1.0], [2.0]])", "error"),
    "tf_refuses_in_trace": (
        "@tf.function\ndef f():\n    return tf.ones([2]) + tf.ones([3])\nf()",
        "error",
    ),
    "keras_refuses": ("tf.keras.layers.Conv2D(1, 3)(tf.keras.Input([2]))", "error"),
}


@pytest.fixture(scope="module")
def run(folder):
    def case(name, rest, code=None):
        write_case(folder, name, rest, code)

    case("wrong_literal", "calls: [{inputs: {x: [1, 2]}, outputs: {y: [3, 6.01]}}]\n")
    case("bare", "")
    case("wrong_live", LOAD, triple(after="return lambda x: x * 4"))
    case("bad_live", LOAD, triple(after="return lambda x: 1 / 0"))
    case("bad_input", LOAD + "calls: {inputs: {x: [1, 2, 3]}}\n")
    case("bad_signature", LOAD + "signature: other\n")
    case("many_v1", MANY_CALLS + "iree: {toolchain: [2023-02, 2023-12, 3.14]}\n", MANY)
    v2 = "iree: {toolchain: [2023-02, 2023-12], import_type: savedmodel_v2, exported_names: %s}\n"
    case("many_v2", MANY_CALLS + v2 % "predict", MANY)
    case("wrong_name", MANY_CALLS + v2 % "predcit", MANY)
    case("kinds", KINDS_CALLS, KINDS)
    (folder / "words.txt").write_text("cat\ndog\n")
    case("table", TABLE_CALLS, TABLE % '"words.txt"')
    case("computed_name", TABLE_CALLS, TABLE % '"words" + ".txt"')
    (folder / ".words").write_text("cat\ndog\n")
    case("hidden_file", TABLE_CALLS, TABLE % '".words"')
    calls = "calls: [{inputs: {x: 2}, outputs: {y: 2}}, {inputs: {x: 3}, outputs: {y: 5}}]\n"
    case("counter", "steps: [load, resave, jit_compile]\n" + calls, COUNTER)
    case("too_new", CALL + "requires: {tf: 2.16..}\n")
    case("no_such_python", CALL + "requires: {python: 3.7}\n")
    unloadable = "import glob, os; os.remove(glob.glob(path + '/variables/*.data*')[0])"
    case("unloadable", CALL + "steps: [load, resave, jit_compile]\n", triple(after=unloadable))
    case("flake", LOAD, triple("import os\nif os.environ['PYTHONHASHSEED'] == '0': tf.ones([-1])"))
    case("keras", LOAD + CALL, triple("tf.keras.layers.Dense(1)"))
    (folder / "once.py").write_text(ONCE)
    case("twice", LOAD + CALL + "requires: {imports: once.py}\n", triple("import once"))
    case("itself", LOAD + CALL + "requires: {imports: itself.py}\n", triple() + ONCE)
    case("stray_asset", TABLE_CALLS, TABLE % '"words.txt"' + STRAY_ASSET)
    spoil = "steps: [{step: custom, function: a_spoiler.py:spoil}]\n"
    case("a_spoiler", spoil, triple() + SPOIL)  # first, and with the same model as many others
    for name, (code, _) in FAULTS.items():
        case(name, LOAD + CALL, triple(code))
    return measure(folder, ".", "--tf", "2.15.1")


def test_a_wrong_literal_is_a_mismatch_in_each_step_that_compares(run):
    save, *steps = run.cell("wrong_literal")["steps"]
    assert save["outcome"] == "ok"
    assert [(s["outcome"], s["phase"]) for s in steps] == [("mismatch", "compare")] * 4
    assert "got 6.0 at [1], expected 6.01" in steps[-1]["message"]
    assert run.code == 1


def test_a_title_and_a_model_are_enough(run):
    assert list(run.outcomes("bare").values()) == ["ok"] * 5
    assert run.cell("bare")["reference"] == "writer"


def test_the_live_callable_is_the_reference(run):
    assert run.outcomes("wrong_live") == {"save": "ok", "load": "mismatch"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bad_live", "ZeroDivisionError"),
        ("bad_input", "shape [3] does not fit"),
        ("bad_signature", "no signature 'other'"),
    ],
)
def test_a_case_that_contradicts_its_model_is_broken_after_a_good_save(run, name, words):
    assert run.outcomes(name) == {"save": "ok", "load": "broken"}
    assert words in run.step(name, "load")["message"]


@pytest.mark.parametrize("name", FAULTS)
def test_only_tensorflows_exceptions_are_errors(run, name):
    assert run.outcomes(name)["save"] == FAULTS[name][1], run.step(name, "save")


@pytest.mark.parametrize("name", ["many_v1", "many_v2"])
@pytest.mark.parametrize("toolchain", ["2023-02", "2023-12"])
def test_iree_pairs_inputs_and_outputs_by_name_and_keeps_64_bits(run, name, toolchain):
    step = run.step(name, "iree", runtimes={"iree": toolchain})
    assert step["outcome"] == "ok", step


def test_a_toolchain_that_does_not_fit_the_reader_is_not_tried(run):
    assert run.step("many_v1", "iree", runtimes={"iree": "3.14.0"})["outcome"] == "unsupported"


@pytest.mark.parametrize("toolchain", ["2023-02", "2023-12"])
def test_a_misspelt_exported_name_is_the_cases_fault(run, toolchain):
    step = run.step("wrong_name", "iree", runtimes={"iree": toolchain})
    assert step["outcome"] == "broken"
    assert "exported_names" in step["message"]


@pytest.mark.parametrize("name", ["kinds", "table", "computed_name", "counter"])
def test_awkward_values_assets_and_state_pass(run, name):
    assert set(run.outcomes(name).values()) == {"ok"}, run.cell(name)


def test_a_file_that_we_could_not_see_fails_loudly(run):
    step = run.step("hidden_file", "save")
    assert step["outcome"] == "broken"
    assert "list it under `files`" in step["message"]


def test_an_asset_cannot_be_named_outside_its_model(run):
    step = run.step("stray_asset", "resave")
    assert step["outcome"] == "broken"
    assert "lies outside the model" in step["message"]


def test_a_case_named_after_a_package_does_not_replace_it(run):
    assert run.outcomes("keras") == {"save": "ok", "load": "ok"}


@pytest.mark.parametrize("name", ["twice", "itself"])
def test_a_file_that_both_the_case_and_its_imports_name_runs_once(run, name):
    assert run.outcomes(name) == {"save": "ok", "load": "ok"}


def test_a_step_that_writes_into_its_model_harms_no_other_cell(run):
    assert (run.outcomes("a_spoiler")["custom"], run.outcomes("bare")["load"]) == ("ok", "ok")


@pytest.mark.parametrize("name", ["too_new", "no_such_python"])
def test_a_declared_need_is_unsupported(run, name):
    assert set(run.outcomes(name).values()) == {"unsupported"}


def test_a_refusing_loader_is_one_finding(run):
    assert list(run.outcomes("unloadable").values()) == ["ok", "error", "blocked", "blocked"]


def test_a_second_parent_unmasks_a_flake(run):
    step = run.step("flake", "save")
    assert (step["outcome"], step["counts"]) == ("flaky", {"error": 1, "ok": 1})
    assert run.outcomes("flake")["load"] == "ok"


def test_blame_and_iree_targets_on_the_newest_pinned_release(tmp_path):
    names = ["keras_refuses", "missing_api", "missing_argument", "case_raises_in_trace"]
    for name in names:
        write_case(tmp_path, name, "steps: save\n", triple(FAULTS[name][0]))
    write_case(tmp_path, "many", MANY_CALLS, MANY)
    targets = "steps: iree\niree: {target: [llvm-cpu, vmvx, cuda, vulkan-spirv]}\n"
    write_case(tmp_path, "targets", CALL + targets)
    pin_iree(tmp_path)
    done = measure(tmp_path, ".", "--tf", "2.22.0", CUDA_VISIBLE_DEVICES="")
    assert [done.outcomes(name)["save"] for name in names] == [FAULTS[name][1] for name in names]
    assert done.outcomes("many")["iree"] == "ok"
    found = {
        cell["variant"]["target"]: (cell["steps"][-1]["outcome"], cell["notes"])
        for cell in done.matrix["cells"]
        if cell["case"] == "targets"
    }
    ran, compiled = ("ok", []), ("unavailable", ["compiled_only"])
    assert (found["llvm-cpu"], found["vmvx"], found["cuda"]) == (ran, ran, compiled)
    assert found["vulkan-spirv"] in (ran, compiled)  # a machine may have a software driver
