import io

import pytest
from rich.console import Console
from support import ROOT, judged, tfmatrix, write_case
from tfmatrix.logs import fatal_line, tidy
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.report.causes import cause_of
from tfmatrix.report.findings import print_findings
from tfmatrix.report.story import sentences
from tfmatrix.report.table import print_table
from tfmatrix.results.folder import write_results
from tfmatrix.results.ledger import read_ledger
from tfmatrix.run.scrub import scrub
from tfmatrix.worker.runtimes.iree import mlir
from tfmatrix.worker.runtimes.iree.messages import Interface


def printed(function, *arguments):
    console = Console(file=io.StringIO(), width=100, markup=False)
    function(console, *arguments)
    return console.file.getvalue()


def test_the_table_fits_100_columns_and_loses_no_release(tmp_path):
    readers = [f"2.{minor}.0" for minor in range(2, 23)] + ["2.23.0.dev20261202"]
    path = write_case(tmp_path, "a_long_name" * 8)
    crash = StepRecord(Outcome.CRASH)
    cells = judged(path, readers, lambda c, s: crash if s == "iree" else None).matrix.cells
    text = printed(print_table, cells)
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("....C!") == len(readers)
    assert {"2.2.0", "2.22.0", "dev20261202"} <= set(text.split())


def test_one_bug_under_many_writers_is_one_finding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def outcome(cell, step):
        if step == "jit_compile":
            message = "bad \x1b[2J[red]"
            inherited = cell.writer != cell.reader
            return StepRecord(Outcome.ERROR, "compile", message, log="x", inherited=inherited)
        return None

    writers = ["2.7.0", "2.8.0", "2.9.0"]
    cells = judged(write_case(tmp_path, "a"), ["2.9.0"], outcome, writers).matrix.cells
    text = printed(print_findings, cells, tmp_path / "out")
    assert text.count("UNEXPECTED") == 1
    assert "jit_compile: error in phase compile\n  bad \ufffd[2J[red]\n" in text
    assert "The same in 2 more cells." in text
    assert "log:   out/logs/a-2.9.0-cpu-jit-compile-" in text
    assert "rerun: tfmatrix run a.yaml --tf 2.9.0 --backend venv --no-cache" in text


def test_a_message_loses_frames_addresses_and_generated_ids():
    message = (
        "Error: Detected at node 'a' defined at:\n  File \"x.py\", line 3, in f\n    g()\n"
        "Node <X at 0x7f3a12c4> bad [Op:__inference_serve_123]"
    )
    assert tidy(message) == (
        "Error: Detected at node 'a' defined at: Node <X at 0x...> bad [Op:__inference_serve]"
    )


def test_scrubbing_takes_the_machine_out_and_leaves_the_rest():
    text = "'/w' on /job:a in /srv/j1/m/x, /opt/e/lib/python3.8/site-packages/tf/a.py; "
    text += "binary running on box.lan. Make"
    assert scrub(text, {"/srv/j1/m": "<model>"}) == (
        "'/w' on /job:a in <model>/x, tf/a.py; binary running on <host>. Make"
    )


@pytest.mark.parametrize(
    "prefix", ["2026-01-02 10:05:00.370437: F xla/lib/", "F0000 00:00:1798193210.157515   15004 "]
)
def test_the_fatal_line_loses_its_time(prefix):
    assert fatal_line(f"I fine\n{prefix}ops.cc:92] Check failed: a\nmore") == (
        "ops.cc:92] Check failed: a"
    )


def test_the_order_of_an_imported_function_comes_from_its_index_paths():
    def path(name):
        return f'tensor<f32> {{tf_saved_model.index_path = ["{name}"]}}'

    text = (
        f"  func.func @f(%arg0: {path('z')}, %arg1: {path('a]b')}, %arg2: tensor<f32> "
        f"{{tf_saved_model.bound_input = @v}}) -> ({path('q')}, {path('c')}) "
        'attributes {tf_saved_model.exported_names = ["serve"]} {'
    )
    assert mlir.exported_functions(text) == {"serve": Interface("serve", ["z", "a]b"], ["q", "c"])}


def test_an_ascii_terminal_gets_escapes_and_no_crash(tmp_path):
    for name in ("café", "tea"):
        write_results(
            tmp_path / name, judged(write_case(tmp_path, name), ["2.15.1"], lambda *_: None)
        )
    done = tfmatrix(tmp_path, "diff", "tea", "café", PYTHONIOENCODING="ascii")
    assert done.code == 0, done
    assert "caf\\xe9" in done.out


@pytest.mark.parametrize(
    ("readers", "ending"),
    [
        (["2.8.0rc0", "2.8.0rc1"], "fixed in 2.8.0rc1."),
        (["2.8.0rc0", "2.8.4", "2.9.3"], "passes on 2.8.4–2.9.3."),
        (["2.8.0rc0", "2.99.0"], "passes on 2.99.0."),
    ],
)
def test_a_story_names_a_fix_only_if_the_release_before_was_measured(tmp_path, readers, ending):
    def outcome_of(cell, step):
        return (
            StepRecord(Outcome.ERROR) if (str(cell.reader), step) == (readers[0], "load") else None
        )

    cells = judged(write_case(tmp_path, "a"), readers, outcome_of).matrix.cells
    assert sentences(cells) == [f"load fails on 2.8.0rc0; {ending}"]


def test_a_lucky_pass_does_not_end_a_flake_that_the_ledger_knows(tmp_path):
    flaky = [e for e in read_ledger(ROOT / "results/backports.json").entries if e.status == "flaky"]
    cells = judged(write_case(tmp_path, "a"), ["2.4.4"], lambda *_: None).matrix.cells
    assert sentences(cells, flaky[:1]) == ["resave fails at times on 2.4.0–2.4.4."]


def test_a_log_line_inside_a_message_loses_its_time():
    message = "See console for info. 2026-12-27 14:07:30.019288: F toco.cc:95] Check failed"
    assert tidy(message) == "See console for info. F toco.cc:95] Check failed"


def test_the_cause_of_a_keras_error_is_not_hidden_behind_the_layers_configuration():
    quoted = "Error when deserializing class 'Dense' using config={'a': {'b': 1}, 'c': 2}."
    assert tidy(f"{quoted}\n\nException encountered: Unrecognized {{'c': 2}}") == (
        "Error when deserializing class 'Dense' using config={...}. "
        "Exception encountered: Unrecognized {'c': 2}"
    )


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("FailedPreconditionError: Could not find variable b.", "TF1 Hub module"),
        ("there is no release of tensorflow-decision-forests==1.12.* for", "exactly TensorFlow"),
    ],
)
def test_a_hint_names_each_likely_cause(message, words):
    assert words in cause_of(message).words
