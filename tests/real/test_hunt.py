"""`hunt` on real releases. Graph 49 of seed 0 has a constant minus a transposed tensor."""

import json
import shutil

import pytest
from support import CALL, CASES, measure, tfmatrix, write_case

SOME = ("hunt", "--tf", "2.22.0", "--steps", "tflite", "--count", "56", "--backend", "venv")


@pytest.fixture(scope="module")
def first(folder):
    """A project with cases of its own does not know the built-in ones."""
    (folder / "matrix.yaml").write_text("profiles: {}\n")
    (folder / "cases").mkdir()
    write_case(folder / "cases", "other", f"{CALL}steps: load\n")
    return tfmatrix(folder, *SOME, "--out", "first", "--json")


def test_a_wrong_answer_is_shrunk_and_written_as_a_case_that_fails(folder, first):
    found = json.loads(first.out)
    assert (first.code, found["tried"], found["unconfirmed"]) == (1, 56, 0), first
    assert sum(found["outcomes"]["tflite"].values()) == 56
    (finding,) = found["findings"]
    assert (finding["outcome"], finding["ops"]) == ("mismatch", ["transpose", "subtract"])
    (cell,) = measure(folder, finding["case"], "--tf", "2.22.0").matrix["cells"]
    assert [step["outcome"] for step in cell["steps"]] == ["ok", "ok", "mismatch"]


def test_the_same_seed_finds_the_same_and_a_case_can_make_it_known(folder, first, tmp_path):
    (tmp_path / "cases").mkdir()
    for name in ("saving.py", "hunted/tflite_swapped_operands.yaml", "hunted/rewrites.py"):
        shutil.copy(CASES / name, tmp_path / "cases")
    (tmp_path / "matrix.yaml").write_text("profiles: {ours: {tf: latest, cases: [cases]}}\n")
    again = tfmatrix(tmp_path, *SOME, "--out", "again", "--json", "--no-cache")
    (before,), (after,) = (json.loads(done.out)["findings"] for done in (first, again))
    assert (again.code, after["known_as"]) == (0, "tflite_swapped_operands"), again
    assert (after["ops"], after["message"]) == (before["ops"], before["message"])
    assert [file.name for file in (tmp_path / "again").iterdir()] == ["findings.json"]


def test_earlier_findings_are_not_overwritten(folder, first):
    done = tfmatrix(folder, *SOME, "--out", "first")
    assert done.code == 2, done
    assert json.loads((folder / "first" / "findings.json").read_text()) == json.loads(first.out)
