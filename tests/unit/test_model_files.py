"""A model is found under any name, and other files stay silent."""

import io
import json
import os
import pickle
import random
import tarfile
import zipfile

import h5py
import numpy as np
import pytest
import yaml
from support import load
from tfmatrix.commands.init import init
from tfmatrix.config.model_files import format_of
from tfmatrix.errors import BadInput
from tfmatrix.formats import protos
from tfmatrix.formats.discovery import NoModel, find_models
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.report.causes import cause_of
from tfmatrix.worker.formats import FROZEN_GRAPH, H5, TFLITE, path_to_read

LAYERS = [{"class_name": "InputLayer", "config": {"name": "x", "batch_input_shape": [None, 2]}}]
CONFIG = json.dumps({"class_name": "Sequential", "config": {"layers": LAYERS}})
NAMES = ["x.keras", "classifier.model", "bare", "x.pb", "x.tflite", "x.ckpt", "x.zip", ".x", "x.H5"]


def hdf5(*groups, **attributes):
    with h5py.File(data := io.BytesIO(), "w") as file:
        file.attrs.update(attributes)
        file["data"] = np.arange(100)
        for name in groups:
            file.create_group(name)
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return data.getvalue()


def graph(*first):
    made = protos.new("GraphDef")
    for op in first:
        made.node.add(name=f"first/{op}", op=op)
    weights = made.node.add(name="w", op="Const").attr["value"].tensor
    weights.dtype, weights.tensor_content = 1, bytes(1 << 17)
    made.node.add(name="x", op="Placeholder").attr["dtype"].type = 1
    made.node.add(name="y", op="Mul", input=["x", "w"]).attr["T"].type = 1
    return made.SerializeToString()


def example():
    made = protos.new("Example")
    made.features.feature["name"].bytes_list.value.append(b"Const")
    return made.SerializeToString()


MODEL = hdf5("model_weights", model_config=CONFIG, keras_version="2.10.0")
ARCHIVE = zipped(
    {"metadata.json": '{"keras_version": "3.4.1"}', "config.json": CONFIG, "model.weights.h5": ""}
)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree" / "good.h5").write_bytes(MODEL)
    return tmp_path / "tree"


def besides(tree):
    found = find_models([tree], tree.parent)
    return [(m.name, m.format) for m in found.models if m.name != "good.h5"], found.passed_over


@pytest.mark.parametrize("name", [*NAMES, "x.h5"])
@pytest.mark.parametrize(
    ("content", "kind"), [(MODEL, H5), (graph(), FROZEN_GRAPH)], ids=["h5", "pb"]
)
def test_a_model_is_found_in_a_tree_alone_and_in_a_case(tree, name, content, kind):
    (tree / name).write_bytes(content)
    assert besides(tree) == ([(name, kind)], [])
    assert [m.format for m in find_models([tree / name], tree.parent).models] == [kind]
    (tree.parent / "a.yaml").write_text(f"title: a\nsaved_model: tree/{name}\n")
    assert load(tree.parent / "a.yaml").format == kind
    (tree / "good.h5").unlink()
    assert path_to_read(str(tree), kind) == str(tree / name)


@pytest.mark.parametrize("first", [["NoOp"], ["WithoutAttributes"]])
def test_a_graph_may_start_with_a_node_that_has_no_attributes(tree, first):
    (tree / "graph").write_bytes(graph(*first))
    assert besides(tree) == ([("graph", FROZEN_GRAPH)], [])


@pytest.mark.parametrize("name", NAMES)
def test_a_tflite_file_is_known_by_its_mark(tree, name):
    (tree / name).write_bytes(b"\x1c\0\0\0TFL3")
    assert format_of(tree / name) == TFLITE


@pytest.mark.parametrize("name", [*NAMES, "x.pbtxt", "x.meta", "x.h5", "x.hdf5"])
def test_inspect_predicts_that_keras_3_takes_hdf5_only_under_its_own_endings(tree, name):
    (tree / name).write_bytes(MODEL)
    (model,) = find_models([tree / name], tree.parent).models
    found = inspect_model(model)
    assert "2.15.0" in found.loads_on
    assert (found.tables_to in found.loads_on) == (name in ("x.h5", "x.hdf5"))


def test_init_lists_a_model_under_any_name(tree):
    (tree / "classifier.model").write_bytes(MODEL)
    init(tree)
    models = yaml.safe_load((tree / "matrix.yaml").read_text())["models"]
    assert models["classifier.model"] == {"path": "classifier.model", "baseline": "2.10"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((name, ARCHIVE, "no Keras loads") for name in ("m.model", "m.h5", "m.zip", "m.KERAS")),
        ("w.bin", hdf5(layer_names=["a"]), "without the model's code"),
        ("w", hdf5("layers", "vars"), "without the model's code"),
        ("w.keras", hdf5(layer_names=["a"]), "without the model's code"),
        ("g.pbtxt", graph(), "binary graph"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_sound_but_cannot_be_run_is_passed_over(tree, name, content, cause):
    (tree / name).write_bytes(content)
    for path in (tree, tree / name):
        (problem,) = find_models([path], tree.parent).passed_over
        assert (problem.where, cause in problem.cause) == (f"tree/{name}", True)
        assert problem.hint


@pytest.mark.parametrize("content", [MODEL, ARCHIVE, graph()], ids=["h5", "keras", "pb"])
def test_a_model_that_is_cut_short_is_passed_over_under_any_name(tree, content):
    (tree / "m.model").write_bytes(content[: len(content) * 2 // 3])
    models, (problem,) = besides(tree)
    assert (models, "cut short" in problem.cause) == ([], True)


@pytest.mark.parametrize("mark", ["_CHECKPOINT_METADATA", "orbax.checkpoint", "manifest.ocdbt"])
def test_an_orbax_checkpoint_is_passed_over_once(tree, mark):
    (tree / "run" / "5" / "state").mkdir(parents=True)
    (tree / "run" / "5" / mark).touch()
    (tree / "run" / "5" / "state" / "_METADATA").touch()
    for path in (tree, tree / "run"):
        (problem,) = find_models([path], tree.parent).passed_over
        assert (problem.where, "Orbax" in problem.cause) == ("tree/run/5", True)


@pytest.mark.parametrize("part", ["meta", "index"])
def test_a_checkpoint_with_a_part_of_another_kind_is_a_damaged_checkpoint(tree, part):
    for ending in ("meta", "index", "data-00000-of-00001"):
        (tree / f"c.{ending}").write_bytes(MODEL if ending == part else b"?")
    with pytest.raises(BadInput, match="checkpoint"):
        find_models([tree / f"c.{part}"], tree.parent)
    models, problems = besides(tree)
    assert (models, len(problems)) == ([], 1)


def test_other_files_stay_silent(tree):
    chance = random.Random(0)
    others = {
        "data.nc": hdf5("layers", title="weather"),
        "arrays.npz": zipped({"x.npy": ""}),
        "settings.bundle": zipped({"config.json": "{}"}),
        "image.png": b"\x89PNG\r\n\x1a\n" + bytes(50),
        "rows.tfrecord": b"\n" + bytes(11) + example(),
        "example.bin": example(),
        "ops.bin": b"\n\x0c\n\x03Abs\x12\x05Value",
        "descriptors.bin": protos.DESCRIPTORS.read_bytes(),
        "notes.txt": b"\n\nThe TFL3 mark\n" * 99,
        "mark.txt": b"The TFL3 mark",
        "table.pkl": pickle.dumps({"a": 1}),
        "empty": b"",
        **{f"noise{i}": b"\n" + chance.randbytes(300) for i in range(300)},
    }
    for name, content in others.items():
        (tree / name).write_bytes(content)
    for name in ("pipe", "pipe.h5", "pipe.pbtxt"):
        os.mkfifo(tree / name)
    assert besides(tree) == ([], [])
    for name in ("data.nc", "pipe.h5"):
        with pytest.raises(NoModel):
            find_models([tree / name], tree.parent)


def test_an_archive_is_still_opened_and_its_files_go_by_their_content(tree):
    (tree.parent / "a.zip").write_bytes(zipped({"config.json": "{}", "m.model": MODEL}))
    with tarfile.open(tree.parent / "a.tar", "w") as tar:
        tar.add(tree / "good.h5", "m.model")
    found = find_models([tree.parent / "a.zip", tree.parent / "a.tar"], tree.parent)
    assert [model.name for model in found.models] == ["a.zip/m.model", "a.tar/m.model"]


@pytest.mark.parametrize(
    ("message", "about"),
    [
        ("File format not supported: filepath=<model>/a.model. Keras 3 only supports", "HDF5"),
        (
            "File not found: filepath=<model>/a.keras. Please ensure the file is an accessible "
            "`.keras` zip file.",
            "HDF5",
        ),
        ("File format not supported: filepath=<model>. Keras 3 only supports", "SavedModel"),
    ],
)
def test_a_refused_name_and_a_refused_folder_have_causes_of_their_own(message, about):
    assert about in cause_of(message).words
