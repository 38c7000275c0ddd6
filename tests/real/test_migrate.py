"""`migrate`, with plain scripts as the judges of what it writes."""

import json
import shlex
import shutil
import zipfile

import pytest
from support import ROOT, checked, export, tfmatrix
from tfmatrix.files import files_below, folder_digest

TO = ("--to", "2.22.0")
SHARED = ROOT.parent / "shared"
PORTED = """\
import keras
from keras import ops


class Scale(keras.Layer):
    def build(self, shape):
        self.factors = self.add_weight(shape=shape[-1:])

    def call(self, x):
        return ops.multiply(x, self.factors)


class Net(keras.Model):
    def __init__(self, **options):
        super().__init__(**options)
        self.first, self.second = keras.layers.Dense(6, "tanh"), keras.layers.Dense(6)

    def call(self, x):
        return x + self.second(self.first(x))
"""
AS_IT_WAS = """\
import tensorflow as tf
from keras.layers import SpectralNormalization


class Scale(tf.keras.layers.Layer):
    def build(self, shape):
        self.scale = self.add_weight("scale", shape[-1:])

    def call(self, x):
        return x * self.scale
"""


def made(folder, release="2.15.1", **models):
    return export(folder / "made", release, source="migrants.py", **models)


def migrated(folder, *arguments):
    done = tfmatrix(folder, "migrate", *arguments, "--json")
    assert done.code != 2, done
    return done, {one["model"]: one for one in json.loads(done.out)["models"]}


def rules(*models):
    return {change["rule"] for model in models for change in model["changes"]}


def test_the_readme_goes_from_unsafe_through_migrate_to_safe(tmp_path):
    shutil.copy(ROOT / "examples" / "sentiment.h5", tmp_path)
    done, models = checked(tmp_path, "sentiment.h5", "--tf", "2.22.0")
    offer = models["sentiment.h5"]["migration"]
    assert (done.code, offer["uses"], offer["command"] in done.out) == (1, ["predict"], True), done
    assert not list(tmp_path.glob("*.keras"))
    assert (done := tfmatrix(tmp_path, *shlex.split(offer["command"])[1:])).code == 0, done
    (written,) = tmp_path.glob("*.keras")
    with zipfile.ZipFile(written) as archive:
        config = archive.read("config.json").decode()
    assert json.loads(config)["class_name"] == "Sequential"
    assert "tfmatrix" not in config
    assert "tf_keras" not in config
    again = tfmatrix(tmp_path, "check", written, "--against", "sentiment.h5", "--tf", "2.22.0")
    assert again.code == 0, again
    before = written.read_bytes()
    assert tfmatrix(tmp_path, *shlex.split(offer["command"])[1:]).code == 2
    assert written.read_bytes() == before


@pytest.mark.parametrize(
    ("names", "fired"),
    [
        (["adam"], {"reduction", "wrapped_function", "optimizer_flags", "unnamed"}),
        pytest.param(
            ["rmsprop", "sgd", "legacy_adam", "legacy_rmsprop"],
            {"decay", "legacy_rmsprop"},
            marks=pytest.mark.long,
        ),
    ],
)
def test_a_migrated_model_takes_ten_more_steps_as_its_original_does(tmp_path, names, fired):
    folder = made(tmp_path, old=("trained", {"names": names}))
    before = folder_digest(folder / "old", files_below(folder / "old"))
    done, models = migrated(tmp_path, folder / "old", *TO, "--out", folder / "new")
    assert [one["uses"] for one in models.values()] == [{"predict": "safe", "train": "safe"}] * len(
        names
    ), done
    assert (done.code, fired - rules(*models.values())) == (0, set())
    assert folder_digest(folder / "old", files_below(folder / "old")) == before
    places = {"truth": str(folder / "old"), "migrated": str(folder / "new"), "names": names}
    made(tmp_path, "2.22.0", judged=("goes_on_training", places))


@pytest.fixture(scope="module")
def custom(folder):
    (folder / "ported.py").write_text(PORTED)
    (folder / "as_it_was.py").write_text(AS_IT_WAS)
    (folder / "wrong.py").write_text(PORTED.replace("ops.multiply", "ops.add"))
    return made(folder, custom=("custom", {})) / "custom"


def test_every_blocker_is_named_and_the_export_that_is_offered_works(custom, folder):
    done, models = migrated(folder, custom / "blocked", *TO, "--out", "blocked.keras")
    blockers = {one["layer"] for one in models["blocked"]["blockers"]}
    assert (done.code, blockers) == (1, {"inner", "outer", "tf.math.lgamma"}), done
    assert not (folder / "blocked.keras").exists()
    done = tfmatrix(folder, *shlex.split(models["blocked"]["export"])[1:])
    assert (done.code, (folder / "blocked-serving" / "saved_model.pb").exists()) == (0, True), done


def test_a_port_that_computes_something_else_gives_no_file(custom, folder):
    done, models = migrated(
        folder, custom / "scaled", *TO, "--out", "no.keras", "--import", "wrong.py"
    )
    assert (done.code, models["scaled"]["uses"]) == (1, {"predict": "unsafe"}), done
    assert not (folder / "no.keras").exists()


@pytest.mark.long
def test_weights_go_into_ported_classes(custom, folder):
    flags = ("--import", "ported.py", "--baseline-import", "as_it_was.py")
    done, models = migrated(folder, custom, *TO, "--out", "ported", *flags)
    assert {name: one.get("written") for name, one in models.items()} == {
        "blocked": None,
        "net": "ported/net.keras",
        "scaled": "ported/scaled.keras",
        "scaled.h5": "ported/scaled.h5.keras",
        "spectral.h5": "ported/spectral.keras",
    }, done
    done, models = migrated(folder, custom / "scaled.h5", *TO, "--out", "h5.keras", *flags[:2])
    assert done.code == 3
    assert "--baseline-import" in models["scaled.h5"]["blockers"][0]["message"]


@pytest.mark.long
def test_masks_losses_and_policies_are_kept_and_what_is_not_is_said(tmp_path):
    folder = made(tmp_path, old=("structures", {})) / "old"
    done, models = migrated(tmp_path, folder, *TO, "--out", "new")
    assert all(one["uses"]["predict"] == "safe" for one in models.values()), done
    training = {name: one["uses"].get("train") for name, one in models.items()}
    assert (training["masked_loss.h5"], training["two_heads.h5"]) == ("safe", "safe"), done
    assert (training["added_loss.h5"], done.code) == ("unsafe", 1)
    assert [one["layer"] for one in models["added_loss.h5"]["lost"]] == ["add_loss"]
    assert "inlined" in rules(models["masked_inside.h5"]) - rules(models["mask_from_inside.h5"])
    assert training["mixed.h5"] == "safe"
    with zipfile.ZipFile(tmp_path / "new" / "two_heads.keras") as archive:
        metrics = json.loads(archive.read("config.json"))["compile_config"]["metrics"]
    assert [metric["config"]["name"] for (metric,) in metrics] == ["mae", "mae"]
    only = ("--out", "only.keras", "--use", "predict")
    assert migrated(tmp_path, folder / "added_loss.h5", *TO, *only)[0].code == 0


@pytest.mark.long
@pytest.mark.parametrize(
    ("release", "keras", "function", "to", "fired"),
    [
        ("2.9.3", None, "causal", TO, {"causal"}),
        ("2.16.2", None, "of_keras_3", TO, {"orthogonal", "mask_goes_on"}),
        ("2.22.0", "3.15.1", "of_keras_3", TO, {"mask_goes_on"}),
        (
            "2.22.0",
            None,
            "of_keras_3",
            (*TO, "--runtime=keras=3.12.4"),
            {"fan_axes", "unquantized"},
        ),
    ],
)
def test_files_of_other_releases_of_keras(tmp_path, release, keras, function, to, fired):
    folder = made(tmp_path, release, with_keras=keras, old=(function, {})) / "old"
    done, models = migrated(tmp_path, folder, *to, "--baseline", release, "--out", "new")
    assert (done.code, fired - rules(*models.values())) == (0, set()), done


@pytest.mark.long
@pytest.mark.skipif(not (SHARED / "public").exists(), reason="the public files are not here")
@pytest.mark.parametrize(("tree", "refused"), [("public", []), ("shipped", ["basic_pitch/nmp"])])
def test_public_files_without_custom_classes_migrate(tmp_path, tree, refused):
    done, models = migrated(tmp_path, SHARED / tree, *TO, "--out", "new")
    # An archive inside a tree is not unpacked, and is named as unknown. This one is not of Keras.
    left = [name for name, one in models.items() if "written" not in one]
    assert [name for name in left if not name.endswith("half_plus_two_v1.tar.gz")] == refused, done
    assert all("export" in models[name] for name in refused)
