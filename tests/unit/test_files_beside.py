"""Which files a case is given, and so which are in its cache key."""

import pytest
from support import judged, load, triple, write_case
from tfmatrix.config import beside
from tfmatrix.results.folder import write_results

DATA = {"shards/1.num", "vocab_en.txt", "notes.txt", "settings.yaml"}


def given(folder, code):
    for name in (*DATA, "other.py", ".env", "run.log", "env/pyvenv.cfg", "env/lib/x.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")
    case = load(write_case(folder, "a", code=triple(code)))
    return {file.relative_to(folder).as_posix() for file in case.model.files} - {"a.py"}


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("", set()),
        ("tf.saved_model.load(path)", set()),
        ("open('notes.txt').read()", {"notes.txt"}),
        ("import other", {"other.py"}),
        ("mine('shards/*.num')", {"shards/1.num"}),
        ("mine(f'vocab_{params}.txt')", {"vocab_en.txt"}),
        ("mine('vocab_%s.txt' % params)", {"vocab_en.txt"}),
        ("open('notes' + '.txt')", DATA),
        ("import os; os.listdir()", DATA),
        ("tf.lookup.TextFileInitializer(params['name'])", DATA),
        ("import importlib; importlib.import_module(params['name'])", {*DATA, "other.py"}),
    ],
)
def test_a_case_gets_what_its_code_can_read(tmp_path, code, files):
    assert given(tmp_path, code) == files


@pytest.mark.parametrize("out", ["results/latest", "results", "."])
@pytest.mark.parametrize("code", ["name = 'results'", "open(params['name'])"])
def test_results_never_enter_the_key(tmp_path, code, out):
    before = given(tmp_path, code)
    collected = judged(tmp_path / "a.yaml", ["2.15.1"], lambda cell, step: None)
    collected.files["logs/a.log.txt"] = "said"
    write_results(tmp_path / out, collected)
    assert given(tmp_path, code) == before


def test_past_the_limit_a_case_gets_only_what_it_names_and_knows_so(tmp_path, monkeypatch):
    monkeypatch.setattr(beside, "MAX_FILES", 3)
    assert given(tmp_path, "open(f'vocab_{params}.txt')") == {"vocab_en.txt"}
    assert load(tmp_path / "a.yaml").model.withheld
