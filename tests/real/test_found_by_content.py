"""Models whose names do not give their kinds are checked as their owners load them."""

import json

import pytest
from support import export, tfmatrix

pytestmark = pytest.mark.long

HDF5 = ("classifier.model", "hdf5.keras")


@pytest.fixture(scope="module")
def run(folder):
    made = export(folder / "made", "2.15.1", misnamed=("misnamed", {}))
    return tfmatrix(folder, "check", made / "misnamed", "--baseline", "2.15.1", "--tf", "2.22.0")


def test_keras_3_refuses_the_name_and_the_other_kinds_do_not_mind(run):
    answers = {model["model"]: model["answer"] for model in run.matrix["check"]["models"]}
    assert answers == {**dict.fromkeys(HDF5, "unsafe"), "graph": "safe", "lite.bin": "safe"}, run
    said = " ".join(run.out.split())
    assert "only with the ending .h5" in said and "SavedModel folder" not in said


def test_inspect_agrees(run):
    found = json.loads(tfmatrix(run.folder, "inspect", "made/misnamed", "--json").out)
    assert tuple(m["model"] for m in found["models"] if "2.22.0" not in m["loads_on"]) == HDF5


def test_the_refusal_has_a_reproducer_and_can_be_accepted(run):
    made = tfmatrix(run.folder, "repro", "classifier.model", "--out", "bug", "--include-data")
    assert made.code == 0, made
    assert "File format not supported" in (run.folder / "bug" / "README.md").read_text()
    assert tfmatrix(run.folder, "accept").code == 0
    kept = tfmatrix(run.folder, "run", "cases", "--tf", "2.22.0", "--out", "kept")
    assert (kept.code, "2 known" in kept.out) == (0, True), kept
