"""Each parser of ours, as a function of bytes. It may refuse them, and must raise nothing else."""

import contextlib
import io
import json
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

import google_crc32c
import numpy as np
from tfmatrix.config.case import read_case
from tfmatrix.config.editing import with_expectations
from tfmatrix.config.project import load_project
from tfmatrix.errors import BadInput, Invalid
from tfmatrix.formats import protos
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.logs import MAX_LENGTH, fatal_line, tidy
from tfmatrix.model.versions import parse_terms
from tfmatrix.report.junit import junit
from tfmatrix.report.summary import summary
from tfmatrix.results.diff import diff
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.identity import case_digest
from tfmatrix.results.stored import CheckOptions
from tfmatrix.run.scrub import scrub
from tfmatrix.usermodels.given import WARM_UP, read_inputs, read_warm_ups
from tfmatrix.usermodels.request import Selection
from tfmatrix.usermodels.targets import find_targets
from tfmatrix.worker.formats.records import masked
from tfmatrix.worker.steps.iree import mlir

STORED = Path(__file__).resolve().parents[1] / "formats" / "1"
MODEL = STORED / "cases" / "archived" / "asset"
PROJECT = load_project(STORED)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def releases(folder, data):
    with contextlib.suppress(Invalid):
        terms = parse_terms([data.decode("utf-8", "replace")])
        assert parse_terms([term.text for term in terms]) == terms


def case(folder, data):
    if not (folder / "cases").exists():
        shutil.copytree(STORED / "cases", folder / "cases")
    found = read_case(write(folder / "cases" / "a.yaml", data), PROJECT)
    assert case_digest(found)
    return found


def accept(folder, data):
    before = case(folder, data)
    path = before.path
    write(path, with_expectations(path, [{"step": next(iter(before.steps)), "outcome": "error"}]))
    try:
        after = read_case(path, PROJECT)
    except BadInput as error:
        raise AssertionError("`accept` has spoilt the file") from error
    assert len(after.expectations) == len(before.expectations) + 1


def settings(folder, data):
    if not (folder / "cases").exists():
        shutil.copytree(STORED / "cases", folder / "cases")
    load_project(write(folder / "matrix.yaml", data).parent)


def inputs(folder, data):
    name = {b"PK": "a.npz", b'{"': "a.json"}.get(data[:2], "a.yaml")
    json.dumps([vars(call) for call in read_inputs(write(folder / name, data))], default=str)


def warm_ups(folder, data):
    parts = len(data).to_bytes(8, "little"), data
    write(folder / WARM_UP, b"".join(part + masked(google_crc32c.value(part)) for part in parts))
    with contextlib.suppress(ValueError):
        read_warm_ups(folder)


def model(folder, data):
    (found,) = find_models([write(folder / "saved_model.pb", data)], folder).models
    look_at(found)


def look_at(found):
    inspect_model(found)
    find_targets([found], Selection((found.path,), (), (), CheckOptions()))


def other_format(folder, data):
    name = {b"PK\x03\x04": "m.keras", b"\x89HDF": "m.h5"}.get(data[:4], "m.pb")
    path = write(folder / ("m.tflite" if data[4:8] == b"TFL3" else name), data)
    for found in find_models([path], folder).models:
        look_at(found)


def dataset(folder, data):
    name = {b"\x93": "a.npy", b"{": "a.jsonl", b"x": "a.csv"}.get(data[:1], "a.tfrecord")
    assert read_inputs(write(folder / name, data))[0].describe()


def archive(folder, data):
    path = write(folder / ("a.zip" if data.startswith(b"PK") else "a.tar"), data)
    try:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            find_models([path], Path(scratch))
    finally:
        assert {path.name for path in folder.iterdir()} <= {"a.zip", "a.tar"}


def results(folder, data):
    matrix = read_matrix(write(folder / "matrix.json", data))
    summary(matrix.cells, None, diff(matrix, matrix))
    junit(matrix.cells)


def messages(folder, data):
    text = data.decode("utf-8", "replace")
    line = tidy(scrub(text) + fatal_line(text))
    assert len(line) < MAX_LENGTH + 10 and line.isprintable()
    mlir.exported_functions(mlir.elide(text))
    assert mlir.diagnostics(text)


def packed():
    zipped, tarred, arrays = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as one, tarfile.open(fileobj=tarred, mode="w") as other:
        one.writestr("m/saved_model.pb", b"\x08\x01", zipfile.ZIP_DEFLATED)
        other.addfile(tarfile.TarInfo("m/saved_model.pb"))
    with zipfile.ZipFile(arrays, "w") as npz:
        npz.writestr("inputs/x.npy", b"\x93NUMPY")
    return zipped.getvalue(), tarred.getvalue()[:1024], arrays.getvalue()


def keras_archive():
    layers = [
        {"class_name": "InputLayer", "config": {"name": "x", "batch_shape": [None, 2]}},
        {"class_name": "Embedding", "config": {"name": "y", "input_dim": 5}},
    ]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr("metadata.json", '{"keras_version": "3.4.1"}')
        file.writestr(
            "config.json", json.dumps({"class_name": "Sequential", "config": {"layers": layers}})
        )
    return data.getvalue()


def array():
    np.save(data := io.BytesIO(), [[1.5, 2]])
    return data.getvalue()


GRAPH = protos.read_model(MODEL).meta_graphs[0].graph_def
ZIP, TAR, NPZ = packed()
#: Each parser, and what it starts from.
PARSERS = {
    releases: [b"2.8.0rc0, v2.15, 2.7..2.10, 2.17..nightly, ..2.6, image:a, a.whl"],
    case: [path.read_bytes() for path in STORED.glob("cases/*.yaml")]
    + [b"title: &t a\nsaved_model: archived/asset\nlinks: [*t]\nexpect: []\n<<: {repeats: 2}\n"],
    accept: [b"title: a\nsaved_model: archived/asset\nexpect:\n- {step: load, outcome: crash} # c"],
    settings: [(STORED / "matrix.yaml").read_bytes()],
    inputs: [NPZ, b'{"inputs": {"x": {"ragged": [[1]]}}}', b"- {x: {generate: range, low: 1}}"],
    warm_ups: [bytes.fromhex("32160a1412120a0178120d08011204120208012a04") + bytes(3)],
    model: [(MODEL / "saved_model.pb").read_bytes()],
    other_format: [keras_archive(), GRAPH.SerializeToString(deterministic=True)],
    dataset: [array(), b'{"x": [1, 2]}\n', b'x,y\n1,"[2, 3]"\n'],
    archive: [ZIP, TAR],
    results: [(STORED / "checked" / "matrix.json").read_bytes()],
    messages: [
        b'File "/a/lib/python3.8/site-packages/b.py", line 1\n  f()\nF0000 1 2 c:3] Check failed',
        b'func.func @"a"(%arg0: tensor<f32> {tf_saved_model.index_path = ["x\\22"]}) -> '
        b'tensor<f32> attributes {tf_saved_model.exported_names = ["s"]}\nerror: loc(1): no',
    ],
}


def feed(parser, folder, data):
    """Whether the parser took the data."""
    try:
        parser(folder, data)
    except BadInput as error:
        assert all(problem.where and problem.cause for problem in error.problems)
        return False
    return True
