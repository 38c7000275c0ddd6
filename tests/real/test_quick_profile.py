"""The quick profile, on pinned releases."""

import json
import shlex
import shutil

import pytest
from support import CASES, measure, pin_iree, tfmatrix

SIGNATURE, ENCODER, LOOP = "signatures/input_order", "xla/text_encoder", "iree/loop_in_cond"


@pytest.fixture(scope="module")
def run(folder):
    shutil.copytree(CASES, folder / "cases")
    pin_iree(folder)
    return measure(folder, ENCODER, LOOP, "basics/dense", "--tf", "2.10.0,2.15.1,2.22.0")


def test_everything_is_as_the_cases_expect(run):
    assert run.code == 0, run
    assert max(map(len, run.out.splitlines())) <= 100
    assert "xla/text_encoder   ...c    ...e    ...e" in run.out


def test_the_abort_is_a_crash_and_the_run_goes_on(run):
    step = run.step(ENCODER, "jit_compile", reader="2.10.0")
    assert (step["outcome"], step["phase"], step["signal"]) == ("crash", "compile", "SIGABRT")
    assert "Check failed: left_branch_shape.rank()" in step["message"]
    assert step["counts"] == {"crash": 2}
    assert run.step(ENCODER, "jit_compile", reader="2.15.1")["outcome"] == "error"
    assert run.cell(ENCODER, reader="2.10.0")["reference"] == "live"


def test_a_loop_in_a_cond_fails_on_the_old_toolchain_alone(run):
    assert "cf.cond_br" in run.step(LOOP, "iree", runtimes={"iree": "2023-02"})["message"]
    for toolchain in ("2023-12", "3.14.0"):
        step = run.step(LOOP, "iree", runtimes={"iree": toolchain})
        assert (step["outcome"], step["drift"]) == ("ok", 0)


def test_the_dense_model_passes_as_one_chain(run):
    for reader in ("2.10.0", "2.15.1", "2.22.0"):
        assert list(run.outcomes("basics/dense", reader=reader).values()) == ["ok"] * 5
        assert run.step("basics/dense", "iree", reader=reader)["source"] == "resave"


def test_a_cell_leads_to_its_environment(run):
    step = run.step(ENCODER, "load", reader="2.10.0")
    env = run.matrix["environments"][step["environments"][0]]
    lock = (run.results / env["lock"]).read_text()
    # protobuf 3.19.5 came within the week, and its compiled wheels a day after it.
    assert (env["python"][:4], env["protobuf"]) == ("3.8.", "python")
    assert env["packages"]["numpy"] == "1.23.3"  # the newest a week after 2.10.0
    assert "tensorflow-cpu==2.10.0 \\\n    --hash=sha256:" in lock
    assert "://" not in lock
    assert step["seconds"] > 0
    assert step["peak_memory"] > 50 << 20


def test_nothing_stored_names_this_machine(run):
    from tfmatrix.envs.cache import cache_root

    stored = "".join(path.read_text() for path in run.results.rglob("*") if path.is_file())
    assert not [path for path in (cache_root(), run.folder, ".pyenv") if str(path) in stored]


def test_the_signature_fix_and_its_controls(tmp_path):
    done = measure(tmp_path, "signatures", "--steps", "resave", "--tf", "2.8.0rc0,2.8.0rc1")
    resaves = {cell["id"]: cell["steps"][-1]["outcome"] for cell in done.matrix["cells"]}
    assert done.code == 0, done
    assert [name for name, outcome in resaves.items() if outcome != "ok"] == [
        "signatures/estimator@2.8.0rc0:cpu",
        f"{SIGNATURE}@2.8.0rc0:cpu",
    ]
    environments = json.dumps(done.matrix["environments"])
    assert '"tensorflow": "2.8.0rc0"' in environments  # there is no tensorflow-cpu of it


def test_expectations_are_strict_and_editing_them_reruns_nothing(run, tmp_path):
    shutil.copytree(CASES / "xla", tmp_path / "xla")
    path = tmp_path / "xla" / "text_encoder.yaml"
    bare = path.read_text().partition("expect:")[0]
    path.write_text(bare + "expect: [{step: load, outcome: error, reason: r}]\n")
    done = tfmatrix(tmp_path, "run", path, "--tf", "2.15.1")
    steps = {step["step"]: step for step in done.cell("text_encoder")["steps"]}
    assert done.code == 1
    assert (steps["load"]["verdict"], steps["jit_compile"]["verdict"]) == ("fixed", "unexpected")
    assert "UNEXPECTED text_encoder@2.15.1:cpu" in done.out

    path.write_text(bare)
    _, *rerun, no_cache = shlex.split(done.cell("text_encoder")["rerun"])
    again = tfmatrix(tmp_path, *rerun)
    assert (again.code, no_cache) == (1, "--no-cache")
    assert all(step["cached"] for step in again.cell("text_encoder")["steps"])
    assert len(list(again.results.glob("previous/matrix-*.json"))) == 1


def test_root_scope_names(tmp_path):
    done = measure(tmp_path, "names", "--steps", "load", "--tf", "2.22.0")
    assert done.code == 0, done
    found = [[step["outcome"] for step in cell["steps"]] for cell in done.matrix["cells"]]
    assert found == [["ok", "ok"]] * 2 + [["error", "blocked"]] * 3
