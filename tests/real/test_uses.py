"""An answer for each use: serving, predicting and training, from files and from weights."""

import pytest
from support import ROOT, blamed, checked, export, tfmatrix

MOVE = ("--baseline", "2.15.1", "--tf", "2.22.0")
BUILDERS = ROOT / "tests" / "builders.py"
PUBLIC = ROOT.parent / "shared" / "public"


@pytest.fixture(scope="module")
def made(folder):
    weights = "weights", {"builders": BUILDERS.read_text()}
    models = {"files": ("compiled_files", {}), "weights": weights}
    return export(folder / "made", "2.15.1", source="keras_kinds.py", **models)


def built(made, folder, name, function=None, *move):
    function = function or name.removesuffix(".h5")
    build = ("--build", f"{BUILDERS}:{function}")
    done, models = checked(folder, made / "weights" / name, *build, *(move or MOVE))
    return done, *models.values()


def remedies(model):
    """What each changes, and the uses that it makes safe."""
    return [
        (
            one["packages"] or f"compile={one['compile']}",
            [use for use, answer in one["uses"].items() if answer == "safe"],
        )
        for one in model["remedies"]
    ]


def test_each_use_has_its_own_answer_and_the_cheapest_remedy_comes_first(made, tmp_path):
    paths = [made / "files" / name for name in ("resume.h5", "served", "old_lr.h5")]
    done, models = checked(tmp_path, *paths, *MOVE)
    assert {name: model["uses"] for name, model in models.items()} == {
        "resume.h5": {"predict": "safe", "train": "unsafe"},
        "served": {"serve": "safe", "predict": "unsafe", "train": "unsafe"},
        "old_lr.h5": {"predict": "unsafe", "train": "unsafe"},
    }, done
    assert (done.code, models["resume.h5"]["keras"]) == (1, "3.16.0")
    assert "Unknown variable" in done.step("resume.h5", "train")["message"]
    assert "If you only predict, add --use predict" in done.matrix["check"]["sentence"]
    assert blamed(models["resume.h5"]) == [("keras", "3")]
    assert remedies(models["old_lr.h5"]) == [
        ("compile=False", ["predict"]),
        (["tf_keras==2.22.*"], ["predict", "train"]),
    ]
    for path, flags in zip(paths, ["--use predict", "--use serve", "--no-compile"], strict=True):
        assert (narrowed := tfmatrix(tmp_path, "check", path, *MOVE, *flags.split())).code == 0, (
            narrowed
        )


def test_rounding_under_adam_and_other_dropout_masks_raise_no_alarm(made, tmp_path):
    done, model = built(made, tmp_path, "false_alarms.h5")
    assert model["uses"] == {"predict": "safe", "train": "safe"}, done


def test_a_restore_that_leaves_weights_untouched_is_unsafe(made, tmp_path):
    done, model = built(made, tmp_path, "training", "plain")
    assert (model["answer"], blamed(model)) == ("unsafe", [("keras", "3")]), done
    assert "leaves 4 of 4 weights untouched" in model["reasons"][0]["message"]
    assert model["remedy"]["answer"] == "safe"


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "tf", "keras", "wrong"),
    [
        ("masked_loss", "2.22.0", "3.16.0", "the update of"),
        ("repeated_ids", "2.22.0", "3.16.0", "the update of embedding"),
        ("masked_loss", "2.22.0", "3.15.1", None),
        ("unflagged_dropout", "2.22.0", "3.16.0", "that `fit` turns on is 0, but was 1"),
        ("own_step", "2.22.0", "3.16.0", "no attribute 'minimize'"),
        ("activity", "2.16.2", "3.4.1", "the loss of step 1"),
        ("activity", "2.22.0", "3.16.0", None),
        ("image_norm", "2.22.0", "3.16.0", "moving_variance"),
        ("frozen_after_compiling", "2.22.0", "3.16.0", "kernel differs by 1 of its size"),
    ],
)
def test_silent_changes_in_training_are_found(made, tmp_path, name, tf, keras, wrong):
    move = ("--baseline", "2.15.1", "--tf", tf, "--runtime", f"keras={keras}")
    done, model = built(made, tmp_path, f"{name}.h5", None, *move)
    assert model["uses"] == {"predict": "safe", "train": "unsafe" if wrong else "safe"}, done
    if wrong:
        assert wrong in model["reasons"][0]["message"]
        assert {package for package, _ in blamed(model)} == {"keras"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "function", "answer"),
    [
        ("subclassed.h5", "subclassed", "safe"),
        ("module", "module", "safe"),
        ("by_keras", "plain", "unsafe"),
        ("plain.h5", "image_norm", "unknown"),
    ],
)
def test_weights_are_restored_as_their_owner_would(made, tmp_path, name, function, answer):
    done, model = built(made, tmp_path, name, function)
    assert model["answer"] == answer, done


@pytest.mark.long
def test_what_keras_3_cannot_resume_from(made, tmp_path):
    names = ("mse.h5", "loss_object.h5", "archive.keras", "scheduled.h5")
    paths = [made / "files" / name for name in names]
    done = tfmatrix(tmp_path, "check", *paths, *MOVE, "--runtime", "keras=3.15.1,3.16.0")
    found = {(m["model"], m["keras"]): m for m in done.matrix["check"]["models"]}
    assert {key for key, m in found.items() if m["uses"]["predict"] == "safe"} == {
        ("mse.h5", "3.16.0"),
        ("scheduled.h5", "3.15.1"),
        ("scheduled.h5", "3.16.0"),
    }
    assert {m["uses"]["train"] for m in found.values()} == {"unsafe"}
    assert {package for m in found.values() for package, _ in blamed(m)} == {"keras"}
    assert (["keras==3.16.0"], ["predict"]) in remedies(found["mse.h5", "3.15.1"])


@pytest.mark.long
def test_twenty_healthy_models_are_safe_to_train_on_tf_keras(tmp_path):
    folder = export(
        tmp_path / "made", "2.15.1", source="keras_kinds.py", all=("healthy_to_train", {})
    )
    done, models = checked(tmp_path, folder / "all", *MOVE, "--use", "train")
    wanted = (["tf_keras==2.22.*"], ["train"])
    assert [remedies(model)[-1] for model in models.values()] == [wanted] * 20, done


@pytest.mark.long
@pytest.mark.skipif(not PUBLIC.exists(), reason="the public files are not here")
def test_public_files_get_the_answer_of_their_own_use(tmp_path):
    face = "face/fer2013_mini_XCEPTION.102-0.66.hdf5"
    paths = [PUBLIC / name for name in ("tiny/ad01.h5", face, "maintenance/binary_model.h5")]
    done, models = checked(tmp_path, *paths, *MOVE)
    anomalies, faces, failures = (models[path.name] for path in paths)
    assert anomalies["uses"] == {"predict": "safe", "train": "unsafe"}, done
    assert remedies(faces)[0] == ("compile=False", ["predict"])
    assert (failures["answer"], failures["remedy"]["answer"]) == ("unsafe", "safe")
