"""What `inspect` predicts of Keras and TFLite files, and which of them `check` finds."""

import json
import zipfile

import h5py
import pytest
import samples
from packaging.version import Version
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.formats.packages import package_of, packages_for


def layer(name, **config):
    return {"class_name": name, "config": {"name": "a", **config}}


def description(*layers):
    first = layer("InputLayer", batch_shape=[None, 2])
    return {"class_name": "Sequential", "config": {"layers": [first, *layers]}}


def hdf5(folder, keras, *layers, **training):
    with h5py.File(folder / "m.h5", "w") as file:
        file.attrs.update(keras_version=keras, model_config=json.dumps(description(*layers)))
        if training:
            file.attrs["training_config"] = json.dumps(
                {"optimizer_config": layer("Adam"), **training}
            )
    (model,) = find_models([folder], folder).models
    return model


def ends(found):
    return (found[0], found[-1]) if found else None


@pytest.mark.parametrize(
    ("keras", "one", "kerases", "releases"),
    [
        ("3.4.1", layer("Dense"), ("3.0", "3.16"), ("2.16.1", "2.22.0")),
        (
            "3.16.0",
            layer("Dense", quantization_config=None),
            ("3.13", "3.16"),
            ("2.21.0", "2.22.0"),
        ),
        (
            "3.4.1",
            layer("LSTM", a=layer("OrthogonalInitializer")),
            ("3.0", "3.15"),
            ("2.16.1", "2.21.0"),
        ),
        ("2.10.0", layer("LSTM", time_major=False), ("2", "2"), ("2.10.0", "2.15.0")),
        ("2.15.0", layer("KerasLayer"), ("2", "2"), ("2.15.0", "2.15.0")),
    ],
)
def test_the_releases_of_keras_decide_those_of_tensorflow(tmp_path, keras, one, kerases, releases):
    found = inspect_model(hdf5(tmp_path, keras, one))
    assert (ends(found.keras_loads_on), ends(found.loads_on)) == (kerases, releases)


@pytest.mark.parametrize(
    ("training", "kerases"),
    [
        ({"loss": "mean_squared_error"}, ("2", "3.0")),
        ({"loss": "mse"}, ("2", "3.16")),
        ({"loss": layer("Huber", reduction="auto")}, ("2",)),
        ({"optimizer_config": layer("Adam", lr=0.1)}, ("2",)),
    ],
)
def test_an_optimizer_or_a_loss_can_stop_the_default_load(tmp_path, training, kerases):
    found = inspect_model(hdf5(tmp_path, "2.15.0", layer("Dense"), **training))
    assert found.keras_loads_on[:2] == kerases
    assert {blocker.effect for blocker in found.blockers} <= {"compile"}


@pytest.mark.parametrize("one", [layer("Mine"), layer("Lambda"), layer("Dense") | {"module": "m"}])
def test_nothing_is_said_to_load_a_class_that_was_not_examined(tmp_path, one):
    found = inspect_model(hdf5(tmp_path, "3.4.1", one))
    assert (found.loads_on, found.keras_loads_on, len(found.unexamined)) == ((), (), 1)


@pytest.mark.parametrize(("name", "newest"), [("Adam", "3.16"), ("Nadam", "3.9")])
def test_keras_s_own_optimizers_are_examined(tmp_path, name, newest):
    compiled = {"compile_config": {"optimizer": layer(name) | {"module": "keras.optimizers"}}}
    with zipfile.ZipFile(tmp_path / "m.keras", "w") as archive:
        archive.writestr("metadata.json", '{"keras_version": "3.4.1"}')
        archive.writestr("config.json", json.dumps(description(layer("Dense")) | compiled))
    (model,) = find_models([tmp_path], tmp_path).models
    assert inspect_model(model).keras_loads_on[-1] == newest


def test_an_unzipped_model_is_one_model_whichever_of_its_files_is_named(tmp_path):
    (folder := tmp_path / "net").mkdir()
    (folder / "config.json").write_text(json.dumps(description(layer("Dense"))))
    (folder / "metadata.json").write_text('{"keras_version": "3.15.1"}')
    h5py.File(folder / "model.weights.h5", "w").close()
    for path in (tmp_path, folder, folder / "model.weights.h5"):
        found = find_models([path], tmp_path)
        assert ([(m.name, m.format.name) for m in found.models], found.passed_over) == (
            [("net", "keras")],
            [],
        )


def test_a_hub_layer_and_a_forest_bring_their_packages(tmp_path):
    (hub,) = packages_for(hdf5(tmp_path, "2.15.0", layer("KerasLayer")).outline, ())
    assert (hub.module, hub.needs) == ("tensorflow_hub", ("setuptools<80",))
    forests, releases = (
        package_of("SimpleMLInferenceOp"),
        map(Version, ["2.4.4", "2.19.0", "2.21.0"]),
    )
    assert [forests.on(release).requirement(release) for release in releases] == [
        "tensorflow-decision-forests==0.1.0",
        "tensorflow-decision-forests==1.12.*",
        "ydf-tf=={minor}.*",
    ]


def tflite_blockers(folder, changes):
    (folder / "m.tflite").write_bytes(samples.tflite(changes))
    found = inspect_model(*find_models([folder], folder).models)
    return ends(found.loads_on), [(one.op, one.package) for one in found.blockers if not one.since]


def test_a_tflite_file_loads_nowhere_without_its_custom_ops(tmp_path):
    def with_op(name):
        return tflite_blockers(tmp_path, {1: [{1: name.encode()}]})

    assert with_op("FlexAdd") == (("2.3.0", "2.18.0"), [])
    assert with_op("TFLite_Detection_PostProcess") == (("2.3.0", "2.22.0"), [])
    assert with_op("SignalEnergy") == (None, [("SignalEnergy", None)])
    assert with_op("FlexSentencepieceOp") == (None, [("FlexSentencepieceOp", "tensorflow-text")])


def test_scales_without_zero_points_are_invalid(tmp_path):
    subgraph = {0: [{0: [1, 2], 3: b"x", 4: {2: [1, 1]}}] * 2, 1: [0], 2: [1]}
    found = tflite_blockers(tmp_path, {2: [subgraph]})
    assert found == (None, [("a tensor with invalid quantization", None)])
