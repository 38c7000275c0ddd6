"""Awkward names, files of the wrong kind, closed pipes and early interrupts."""

import json
import os
import shlex
import signal
import subprocess

import pytest
from rich.console import Console
from support import COMMAND, ROOT, judged, load, tfmatrix, write_case
from tfmatrix.errors import BadInput
from tfmatrix.model import case as case_module
from tfmatrix.model.outcomes import Outcome
from tfmatrix.model.records import StepRecord
from tfmatrix.report.site.rows import pack_rows
from tfmatrix.report.table import print_table
from tfmatrix.usermodels.given import read_inputs


def cells_of(path, *more, **options):
    return judged(path, more or ["2.15.1"], lambda cell, step: None, **options).matrix.cells


def test_values_that_look_like_labels_give_different_ids(tmp_path):
    cells = cells_of(write_case(tmp_path, "a", "sweep: {a: ['1', '1,b=2'], b: ['3', '2,b=3']}\n"))
    assert len({cell.id for cell in cells}) == 4


def test_a_newline_in_a_rows_name_stays_on_one_line_of_the_table(tmp_path):
    console = Console(record=True, width=100)
    print_table(console, cells_of(write_case(tmp_path, "a", 'rows: {"one\\ntwo": {}}\n')))
    (line,) = [line for line in console.export_text().splitlines() if "one" in line]
    assert line.endswith('two"]  .....')


def test_the_rerun_command_names_the_back_end_and_no_file_as_an_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (cell,) = cells_of(write_case(tmp_path, "-x"))
    words = shlex.split(cell.rerun)
    assert words[2] == "./-x.yaml"
    assert words[words.index("--backend") + 1] == "venv"


def test_many_expectations_cost_work_in_proportion(tmp_path, monkeypatch):
    rows = "rows:\n" + "".join(f"  r{i}: {{}}\n" for i in range(300)) + "expect:\n"
    rows += "".join(
        f"- {{step: load, outcome: error, variant: {{row: r{i}}}}}\n" for i in range(300)
    )
    spelt, spell = [], case_module.label_text
    for module in ("config.expectations", "judge.expectations"):
        monkeypatch.setattr(f"tfmatrix.{module}.label_text", lambda v: spelt.append(v) or spell(v))
    cells = cells_of(write_case(tmp_path, "a", rows))
    assert {cell.verdict for cell in cells} == {"fixed"}
    assert len(spelt) < 10 * 300


def test_the_site_has_a_row_for_every_reader(tmp_path):
    readers = ["2.10.0", "2.15.1", "2.22.0"]

    def outcome(cell, step):
        return StepRecord(Outcome.ERROR) if (step, str(cell.reader)) == ("load", "2.22.0") else None

    cells = judged(write_case(tmp_path, "a"), readers, outcome, readers[:2]).matrix.cells
    packed = pack_rows({"a": cells}, readers)
    newest = [packed["patterns"][row[-1]][1][2] for row in packed["rows"]]
    assert [code for code in newest if code] == [".e...!"] * 2


def test_a_windows_path_is_called_one(tmp_path):
    (tmp_path / "a.yaml").write_text("title: a\nmodel: C:\\me\\m.py\n")
    with pytest.raises(BadInput, match=r"a\.yaml:2.*Windows"):
        load(tmp_path / "a.yaml")


def test_a_null_in_a_large_json_file_gets_its_place(tmp_path):
    calls = [json.dumps({"inputs": {"x": [0.5] * 120_000 + [last]}}) for last in (1, 2, None)]
    (tmp_path / "in.json").write_text("[\n" + ",\n".join(calls) + "]")
    with pytest.raises(BadInput, match=r"in\.json, at \[2\]\.inputs\.x: .*null"):
        read_inputs(tmp_path / "in.json")


@pytest.mark.parametrize("command", ["diff results results", "validate nothing"])
def test_a_closed_pipe_changes_no_exit_code(command):
    stored, (reading, writing) = ROOT / "tests" / "formats" / "1", os.pipe()
    os.close(reading)
    words = [*COMMAND, *command.split()]
    code = subprocess.run(words, cwd=stored, stdout=writing, stderr=writing, check=False).returncode
    os.close(writing)
    assert code == tfmatrix(stored, *command.split()).code


def test_an_interrupt_during_start_up_leaves_no_traceback(tmp_path):
    (tmp_path / "click.py").write_text(f"import os; os.kill(os.getpid(), {signal.SIGINT:d})")
    done = tfmatrix(ROOT, "validate", PYTHONPATH=tmp_path)
    assert (done.code, done.err) == (3, "Interrupted.\n")
