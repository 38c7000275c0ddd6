"""The releases of IREE and LiteRT in plans, expectations, `accept`, `diff` and the table."""

import json

import pytest
from support import judged, load, tfmatrix, write_case
from tfmatrix.errors import BadInput, Invalid
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.report.table import print_table
from tfmatrix.report.text import open_console
from tfmatrix.results.folder import write_results
from tfmatrix.runtimes.registry import parse_runtimes
from tfmatrix.worker.process import blame
from tfmatrix.worker.runtimes.iree import mlir

LINE = ["3.8.0", "3.9.0", "3.10.0", "3.14.0"]
ERROR = StepRecord(Outcome.ERROR, "compile", "cannot lower it")


@pytest.fixture(autouse=True)
def _in_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failing_on(*versions):
    return lambda cell, step: (
        ERROR if step == "iree" and cell.runtimes["iree"].name in versions else None
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("3.14", "NAME=RELEASES"),
        ("ire=3.14", "unknown runtime"),
        ("iree=nightly", "not a published release"),
        ("litert=a.whl", "not a published release"),
        ("iree=", "no release"),
    ],
)
def test_what_names_no_release_of_a_runtime_is_refused(text, said):
    with pytest.raises(Invalid, match=said):
        parse_runtimes([text])


@pytest.mark.parametrize(
    ("case", "reader", "index", "runtimes"),
    [
        ("steps: iree", "2.22.0", ["3.14.0"], {"iree": "3.14.0"}),
        ("steps: iree", "2.22.0", ["3.15.0", "3.16.0rc1"], {"iree": "3.15.0"}),
        ("steps: iree", "2.22.0", ["3.13.0"], {"iree": "3.14.0"}),  # a mirror that lags
        ("steps: iree", "2.22.0", [], {"iree": "3.14.0"}),
        ("steps: iree", "2.15.1", ["3.15.0"], {"iree": "2023-12"}),
        ("iree: {toolchain: 3.14}", "2.22.0", ["3.15.0"], {"iree": "3.14.0"}),
        ("steps: tflite", "2.22.0", ["2.4.1"], None),  # TensorFlow has its own interpreter
    ],
)
def test_the_newest_readers_get_the_newest_iree(tmp_path, case, reader, index, runtimes):
    path = write_case(tmp_path, "a", case)
    (cell,) = judged(path, [reader], lambda *_: None, newest=index).matrix.cells
    assert (cell.id, cell.runtimes) == (f"a@{reader}:cpu", runtimes)


@pytest.mark.parametrize(
    ("written", "verdicts"),
    [
        ("runtime: {iree: 2023-12}", ["unexpected", "known", "unexpected"]),
        ("toolchain: 2023-12", ["unexpected", "known", "unexpected"]),  # as it was once written
        ("toolchain: [2023-02, 3.14]", ["known", "unexpected", "known"]),
        ("runtime: {iree: ..3.14}", ["unexpected", "unexpected", "known"]),
    ],
)
def test_the_toolchains_of_2023_are_releases_with_names(tmp_path, written, verdicts):
    entry = f"{{step: iree, outcome: error, {written}, reason: r}}"
    path, line = (
        write_case(tmp_path, "a", f"steps: iree\nexpect: [{entry}]\n"),
        ["2023-02", "2023-12", "3.14.0"],
    )
    cells = judged(path, ["2.15.1"], failing_on(*line), iree=line[::-1]).matrix.cells
    assert [cell.id for cell in cells] == [f"a[iree={name}]@2.15.1:cpu" for name in line]
    assert [cell.verdict for cell in cells] == verdicts


def test_a_name_that_no_toolchain_has_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"(?s)'2023-2' is not a release of IREE.*Did you mean"):
        judged(write_case(tmp_path, "a", "steps: iree"), ["2.15.1"], failing_on(), iree=["2023-2"])


@pytest.mark.parametrize("written", ["{iree: 3.9..3.10}", "iree=3.9..3.10", "{iree: [3.9, 3.10]}"])
def test_an_expectation_holds_on_its_releases_alone(tmp_path, written):
    entry = f"{{step: iree, outcome: error, runtime: {written}, reason: r}}"
    path = write_case(tmp_path, "a", f"steps: iree\nexpect: [{entry}]\n")
    cells = judged(path, ["2.22.0"], failing_on("3.8.0", "3.10.0"), iree=LINE).matrix.cells
    assert [cell.verdict for cell in cells] == ["unexpected", "fixed", "known", "pass"]
    assert "--runtime iree=3.8.0 " in cells[0].rerun
    assert "--variant" not in cells[0].rerun


def test_an_expectation_about_a_runtime_that_its_step_never_uses_is_refused(tmp_path):
    entry = "{step: load, outcome: error, runtime: iree=3.9, reason: r}"
    with pytest.raises(BadInput, match=r"a\.yaml:3.*'iree'"):
        load(write_case(tmp_path, "a", f"expect: [{entry}]\n"))


def test_accept_narrows_by_the_runtime(tmp_path):
    path, outcomes = write_case(tmp_path, "a", "steps: iree\n"), failing_on("3.9.0", "3.10.0")
    write_results(tmp_path / "results" / "latest", judged(path, ["2.22.0"], outcomes, iree=LINE))
    assert tfmatrix(tmp_path, "accept").code == 0
    (entry,) = load(path).expectations
    assert [span.text for span in entry.runtimes["iree"].spans] == ["3.9.0..3.10.0"]
    cells = judged(path, ["2.22.0"], outcomes, iree=LINE).matrix.cells
    assert [cell.verdict for cell in cells] == ["pass", "known", "known", "pass"]


@pytest.mark.parametrize("how", ["newest", "iree"])
def test_diff_says_that_the_runtime_changed_and_tensorflow_did_not(tmp_path, how):
    path = write_case(tmp_path, "a", "steps: iree\n")
    for night in ("3.14.0", "3.15.0"):
        write_results(
            tmp_path / night, judged(path, ["2.22.0"], failing_on("3.15.0"), **{how: [night]})
        )
    (change,) = json.loads(tfmatrix(tmp_path, "diff", "3.14.0", "3.15.0", "--json").out)["changes"]
    moved = {"where": "runtime", "what": "IREE", "before": "3.14.0", "after": "3.15.0"}
    assert (change["kind"], change["also_changed"]) == ("new_failure", [moved])
    assert "TensorFlow is the same" in tfmatrix(tmp_path, "diff", "3.14.0", "3.15.0").out


def test_with_one_reader_the_runtimes_releases_are_the_columns(tmp_path, capsys):
    path = write_case(tmp_path, "a", "steps: iree\n")
    print_table(
        open_console(), judged(path, ["2.22.0"], failing_on("3.9.0"), iree=LINE).matrix.cells
    )
    _, releases, row, *_ = capsys.readouterr().out.splitlines()
    assert (releases.split(), row.split()) == (LINE, ["a", "..", ".E!", "..", ".."])


def test_xlas_text_gets_its_weights_and_loses_this_machines_paths():
    header = 'func.func @main(%arg0: tensor<2xf32> loc("x"), %arg1: tensor<complex<f32>>)'
    header += " -> tensor<i1> {"
    text = mlir.with_constants(mlir.without_paths(header + '\n#l = loc("/a/b.py":1:0)'), ["1"])
    assert text.endswith("#l = loc(unknown)")
    assert mlir.main_types(text) == (["tensor<2xf32>"], ["tensor<i1>"])
    assert "dense<1> : tensor<complex<f32>>" in text


@pytest.mark.parametrize(
    ("output", "ours"),
    [
        ("iree-compile: Unknown command line argument '--iree-gone'.", True),
        ("error: target backend 'vmvx' not registered; registered backends: [llvm-cpu]", True),
        ("LLVM ERROR: pthread_create failed: Resource temporarily unavailable", True),
        ("#21 0x00007f89 start_thread ./nptl/./nptl/pthread_create.c:442:8", False),
    ],
)
def test_a_refused_flag_is_our_fault_and_a_crash_in_a_thread_is_not(output, ours):
    assert blame.tool_had_no_chance(output) == ours
