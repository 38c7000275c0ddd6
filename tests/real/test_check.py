"""People's own models: check, inspect and downgrade."""

import json
import re
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from support import export, tfmatrix

TF = ("--tf", "2.15.1", "--jobs", "1")
RECORDED = {"inputs": {"x": [[1, 2]]}, "outputs": {"y": [[2, 6]]}}


def words(done):
    return " ".join(done.out.split())


@pytest.fixture(scope="module")
def models(folder):
    names = ("dense", "awkward", "warmed", "unsigned", "two_tag_sets", "sorts")
    changed = ("dense", {"weight": 3.01})
    return export(folder / "models", "2.15.1", changed=changed, **{n: (n, {}) for n in names})


@pytest.fixture(scope="module")
def run(folder, models):
    tree = folder / "tree"
    for name in ("awkward", "warmed", "unsigned", "two_tag_sets"):
        shutil.copytree(models / name, tree / name)
    for version in ("1", "2"):
        shutil.copytree(models / "dense", tree / "served" / version)
    (tree / "old.h5").touch()
    before = {path: path.stat().st_mtime_ns for path in tree.rglob("*")}
    done = tfmatrix(folder, "check", tree, "--tf", "2.22.0")
    assert {path: path.stat().st_mtime_ns for path in tree.rglob("*")} == before
    return done


def signature(run, name):
    return run.cell("awkward", variant={"signature": name})


@pytest.mark.parametrize(
    "name", ["ids", "words", "examples", "ragged", "sparse", "a_train", "any_rank", "picky"]
)
def test_valid_inputs_are_made_for_both_loaders(run, name):
    cell = signature(run, name)
    assert [(s["step"], s["outcome"]) for s in cell["steps"]] == [("load", "ok"), ("session", "ok")]
    assert (cell["inputs"], cell["writer"]) == ("generated", "2.15.1")


@pytest.mark.parametrize(
    ("name", "why"), [("constant", "proves_nothing"), ("exacting", "no_inputs")]
)
def test_not_checked_is_neither_pass_nor_fail(run, name, why):
    cell = signature(run, name)
    assert cell["verdict"] == "skipped"
    assert why in cell["notes"]
    assert "--inputs FILE" in run.out


def test_a_model_with_nothing_checked_never_exits_0(run):
    assert run.code == 3
    assert "no_signature" in run.cell("unsigned")["notes"]
    answers = {model["model"]: model["answer"] for model in run.matrix["check"]["models"]}
    assert {name for name in answers if answers[name] != "safe"} == {
        "awkward",
        "unsigned",
        "tree/old.h5",
    }


def test_versions_tag_sets_text_format_and_warm_ups(run):
    assert run.cell("served/1")["verdict"] == run.cell("served/2")["verdict"] == "pass"
    scored = run.cell("two_tag_sets", variant={"tags": "cpu,eval", "signature": "score"})
    assert scored["verdict"] == "pass"
    assert (run.cell("warmed")["inputs"], run.cell("warmed")["verdict"]) == ("warm_up", "pass")
    assert "old.h5" in run.err


def test_an_older_release_that_fails_is_explained(models, tmp_path):
    with tarfile.open(tmp_path / "m.tar.gz", "w:gz") as archive:
        archive.add(models / "dense", "dense")
    done = tfmatrix(tmp_path, "check", "m.tar.gz", "--tf", "2.8.0rc1,2.10.0,2.15.1")
    assert done.code == 1, done
    assert "tfmatrix downgrade" in words(done)
    assert [m["answer"] for m in done.matrix["check"]["models"]] == ["unsafe", "safe", "safe"]
    assert words(done).startswith(done.matrix["check"]["sentence"])


def test_accept_says_that_a_model_that_was_only_loaded_makes_no_case(models, tmp_path):
    assert tfmatrix(tmp_path, "check", models / "unsigned", "--tf", "2.8.0rc1").code == 1
    done = tfmatrix(tmp_path, "accept")
    assert done.code == 2, done
    assert "unsigned was only loaded" in done.err
    assert not (tmp_path / "cases").exists()


@pytest.mark.parametrize("name", ["in.json", "in.yaml", "in.npz"])
def test_a_changed_weight_is_caught_against_recorded_outputs(models, tmp_path, name):
    if name.endswith("npz"):
        np.savez(tmp_path / name, x=np.array([[1.0, 2.0]]), y=np.array([[2, 6]]))
    else:
        (tmp_path / name).write_text(json.dumps(RECORDED, indent="\t" if "json" in name else None))
    paths = (models / "dense" / "saved_model.pb", models / "changed")
    done = tfmatrix(tmp_path, "check", *paths, *TF, "--inputs", name)
    assert (done.code, done.cell("dense")["verdict"]) == (1, "pass"), done
    assert done.outcomes("changed") == {"load": "mismatch", "session": "mismatch"}


def test_inputs_that_fit_no_signature_exit_2(models, tmp_path):
    (tmp_path / "in.yaml").write_text("z: [[1, 2]]")
    done = tfmatrix(tmp_path, "check", models / "dense", *TF, "--inputs", "in.yaml")
    assert done.code == 2
    assert "no signature takes" in done.err


def test_more_steps_and_a_string_under_xla(models, tmp_path):
    paths = (models / "dense", models / "warmed")
    done = tfmatrix(tmp_path, "check", *paths, *TF, "--steps", "resave,jit_compile")
    assert (done.code, set(done.outcomes("dense").values())) == (3, {"ok"}), done
    assert [model["answer"] for model in done.matrix["check"]["models"]] == ["safe", "unknown"]
    assert done.step("warmed", "jit_compile")["verdict"] == "known"
    assert "XLA has no strings" in words(done)


def test_inspect_lists_every_blocker(models, tmp_path):
    found = json.loads(tfmatrix(tmp_path, "inspect", models / "dense", "--json").out)
    (blocker,) = [b for b in found["blockers"] if b["kind"] == "op"]
    assert (found["written_by"], found["oldest"]) == ("2.15.1", "2.10.0")
    assert (blocker["op"], blocker["since"], blocker["inference"]) == (
        "DisableCopyOnRead",
        "2.10.0",
        False,
    )
    assert "traced_save" in blocker["function"]
    x = {"dtype": "float32", "shape": [None, 2], "scale": None, "zero_point": None}
    assert found["signatures"][0]["inputs"] == {"x": x}
    printed = words(tfmatrix(tmp_path, "inspect", models / "awkward"))
    assert "LookupTableFindV2, ParseExampleV2" in printed


def test_a_downgraded_model_is_proven_on_the_older_release(folder, tmp_path):
    model = export(folder / "newest", "2.22.0", dense=("dense", {})) / "dense"
    done = tfmatrix(tmp_path, "downgrade", model, "--to", "2.8.0rc1", "--out", "old")
    assert (done.code, words(done).count("the same answers as on 2.22.0")) == (0, 2), done
    assert "DisableCopyOnRead" not in tfmatrix(tmp_path, "inspect", "old").out
    assert tfmatrix(tmp_path, "downgrade", model, "--to", "2.8.0rc1", "--out", "old").code == 2


def test_a_default_argument_that_an_older_loader_lacks_is_taken_out(folder, tmp_path):
    model = export(folder / "default", "2.15.1", model=("tensor_default", {})) / "model"
    assert json.loads(tfmatrix(tmp_path, "inspect", model, "--json").out)["oldest"] == "2.13.0"
    assert tfmatrix(tmp_path, "check", model, "--tf", "2.10.0").code == 1
    done = tfmatrix(tmp_path, "downgrade", model, "--to", "2.10.0", "--out", "old")
    assert done.code == 0, done


def test_a_blocker_that_inference_needs_is_named_and_nothing_is_left(models, tmp_path):
    done = tfmatrix(tmp_path, "downgrade", models / "sorts", "--to", "2.8.0rc1", "--out", "old")
    assert (done.code, list(tmp_path.iterdir())) == (1, [])
    assert {"ApproxTopK", "2.10.0", "inference"} <= set(re.findall(r"[\w.]+\b", done.out))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("m.keras", b"PK", "cut short"),
        ("m/ckpt-1.index", b"", "empty"),
        ("m/saved_model.pb", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("m/saved_model.pb", b"\x08\x01\x12\xff\x7f\x0a", "cut short"),
        ("m/saved_model.pb", b"", "cut short"),
        ("m.tar.gz", b"\x1f\x8b\x08", "cut short"),
        ("m/notes.txt", b"", "no model here"),
    ],
)
def test_what_is_not_a_model_is_told_what_it_is(tmp_path, name, content, said):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    done = tfmatrix(tmp_path, "check", name.partition("/")[0])
    assert done.code == 2, done
    assert said in done.err


def test_an_archive_cannot_reach_outside_its_folder(models, tmp_path):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.writestr("../escaped", "")
    assert "lies outside the archive" in tfmatrix(tmp_path, "inspect", "bad.zip").err
    shutil.make_archive(tmp_path / "good", "zip", models / "dense")
    assert "2.15.1" in tfmatrix(tmp_path, "inspect", "good.zip").out
