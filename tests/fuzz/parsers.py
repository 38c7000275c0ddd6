"""Each parser of ours, as a function of bytes. It may refuse them, and must raise nothing else."""

import base64
import contextlib
import gzip
import io
import json
import os
import shutil
import signal
import struct
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from unittest import mock

import samples
from google.protobuf import text_format
from PIL import Image
from samples import MODEL, STORED
from tfmatrix.config.case import read_case
from tfmatrix.config.discovery import load_cases
from tfmatrix.config.editing import with_expectations
from tfmatrix.config.project import load_project
from tfmatrix.datasets.batches import split
from tfmatrix.datasets.given import Wishes
from tfmatrix.datasets.table import Takes
from tfmatrix.envs.index_settings import read_settings
from tfmatrix.errors import BadInput, Invalid, Problem
from tfmatrix.formats import guard, protos
from tfmatrix.formats.discovery import find_models
from tfmatrix.formats.inspecting import inspect_model
from tfmatrix.formats.npy import read_npy
from tfmatrix.formats.requirements import read_listed
from tfmatrix.logs import MAX_LENGTH, fatal_line, tidy
from tfmatrix.model.versions import parse_set, parse_terms
from tfmatrix.report.junit import junit
from tfmatrix.report.summary import summary
from tfmatrix.results.answers import CheckOptions
from tfmatrix.results.diff import diff
from tfmatrix.results.folder import read_matrix
from tfmatrix.results.history import read_history
from tfmatrix.results.identity import case_digest
from tfmatrix.results.ledger import read_ledger
from tfmatrix.results.plans import read_plan
from tfmatrix.run.scrub import scrub
from tfmatrix.runtimes.registry import parse_runtimes
from tfmatrix.usermodels.finding import find_entry_points
from tfmatrix.usermodels.given import WARM_UP, read_inputs, read_warm_ups
from tfmatrix.usermodels.request import Selection
from tfmatrix.worker.formats import tflite_file, tflite_graph
from tfmatrix.worker.formats.limits import OverLimit
from tfmatrix.worker.messages import TensorSpec
from tfmatrix.worker.runtimes.iree import mlir

PROJECT = load_project(STORED)
GZIP = b"\x1f"


def unguarded(where, read, size=0):
    """Stands for `guard.run` in this process, with less time, to leave more for other inputs."""

    def stop(*_):
        raise OverLimit("it is over the limit on time")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, 2)
    try:
        return read()
    except (OverLimit, MemoryError) as error:
        raise BadInput(Problem(repr(error), where=where)) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def releases(folder, data):
    text = data.decode("utf-8", "replace")
    with contextlib.suppress(Invalid):
        terms = parse_terms([text])
        assert parse_terms([term.text for term in terms]) == terms
        parse_set([text])
    with contextlib.suppress(Invalid):
        parse_runtimes([text])


def case(folder, data):
    if not (folder / "cases").exists():
        shutil.copytree(STORED / "cases", folder / "cases")
    found = read_case(write(folder / "cases" / "a.yaml", data), PROJECT)
    assert case_digest(found)
    return found


def case_code(folder, data):
    write(folder / "code" / "a.yaml", b"title: a\nmodel: a.py\n")
    write(folder / "code" / "a.py", data)
    assert load_cases([folder / "code"], PROJECT)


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


def index_settings(folder, data):
    """uv's file, and after a form feed pip's."""
    for_uv, _, for_pip = data.partition(b"\f")
    files = {
        "UV_CONFIG_FILE": str(write(folder / "uv.toml", for_uv)),
        "PIP_CONFIG_FILE": str(write(folder / "pip.conf", for_pip)),
    }
    with mock.patch.dict(os.environ, files, clear=True):
        read_settings()


def inputs(folder, data):
    name = "a.json" if data.startswith(b'{"') else "a.yaml"
    json.dumps([vars(call) for call in read_inputs(write(folder / name, data))], default=str)


def arrays(folder, data):
    """The data is an .npz file, or else its one member, since a changed member fails its CRC."""
    packed = data if data.startswith(b"PK") else samples.zipped({"x.npy": data})
    (call,) = read_inputs(write(folder / "a.npz", packed))
    for value in call.inputs.values():
        read_npy(base64.b64decode(value["npy"]))


def warm_ups(folder, data):
    write(folder / WARM_UP, samples.record(data))
    with contextlib.suppress(ValueError):
        read_warm_ups(folder)


def look_at(path):
    models = find_models([path], path.parent).models
    for found in models:
        inspect_model(found)
        selection = Selection((found.path,), (), (), CheckOptions())
        find_entry_points([found], selection, lambda: path.parent)
    return models


def model(folder, data):
    look_at(write(folder / "saved_model.pb", data))


def text_model(folder, data):
    look_at(write(folder / "saved_model.pbtxt", data))


def frozen_graph(folder, data):
    look_at(write(folder / ("m.pbtxt" if data.isascii() and b"node" in data else "m.pb"), data))


def checkpoint(folder, data):
    write(folder / "m.index", bytes.fromhex("57fb808b247547db"))
    write(folder / "m.data-00000-of-00001", b"")
    look_at(write(folder / "m.meta", data))


def keras(folder, data):
    """The data is an archive, or else its two members with a line break between them."""
    metadata, _, config = data.partition(b"\n")
    packed = data if data.startswith(b"PK") else samples.keras(config, metadata)
    look_at(write(folder / "m.keras", packed))


def hdf5(folder, data):
    look_at(write(folder / "m.data", data))


def tflite(folder, data):
    path = write(folder / "m.tflite", data)
    if any(found.outline.tflite for found in look_at(path)):
        # Only a worker reads the operators, and there any of these fails the step.
        with contextlib.suppress(IndexError, struct.error, OverLimit):
            found = tflite_file.read(str(path)), tflite_file.read_subgraphs(str(path))
            tflite_graph.fill(protos.new("MetaGraphDef"), *found)


def requirements(folder, data):
    file = write(folder / "requirements.txt", data)
    guard.run("requirements.txt", lambda: read_listed(file))


def mlflow(folder, data):
    """The data is three files, with a form feed between them."""
    names = "requirements.txt", "conda.yaml", "python_env.yaml"
    for name, content in zip(names, [*data.split(b"\f"), b"", b""], strict=False):
        write(folder / name, content)
    write(folder / "m.pbtxt", b'node { name: "n" op: "NoOp" }')
    assert find_models([write(folder / "MLmodel", b"")], folder).models


def dataset(folder, data):
    names = {b"\x93": "a.npy", b"{": "a.jsonl", b"x": "a.csv", b"P": "a.parquet"}
    (found,) = read_inputs(write(folder / names.get(data[:1], "a.tfrecord"), data))
    for dtype in ("float32", "string"):
        shutil.rmtree(folder / "calls", ignore_errors=True)
        with contextlib.suppress(OverLimit):  # the guard turns it into a message
            fed = split(
                found, Takes({"x": TensorSpec(dtype)}), Wishes(labels="y"), folder / "calls"
            )
            assert fed.rows or fed.misfit or fed.unfit


def images(folder, data):
    write(folder / "images" / "a.png", data)
    (found,) = read_inputs(folder / "images")
    for spec in (TensorSpec("float32", [None, 8, 8, 3]), TensorSpec("string", [None])):
        shutil.rmtree(folder / "calls", ignore_errors=True)
        assert split(found, Takes({"x": spec}), Wishes(), folder / "calls").rows == 1


def picture(kind):
    Image.new("RGB", (4, 4)).save(content := io.BytesIO(), kind)
    return content.getvalue()


def archive(folder, data):
    path = write(folder / ("a.zip" if data.startswith(b"PK") else "a.tar"), data)
    try:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            find_models([path], Path(scratch))
    finally:
        assert {path.name for path in folder.iterdir()} <= {"a.zip", "a.tar"}


def results(folder, data):
    matrix = read_matrix(write(folder / f"matrix.json{'.gz' * (data[:1] == GZIP)}", data))
    summary(matrix.cells, None, diff(matrix, matrix))
    junit(matrix.cells)


def plan(folder, data):
    read_plan(write(folder / "plan.json", data))


def history(folder, data):
    read_history(write(folder / "history.json", data))


def ledger(folder, data):
    assert all(e.name is not None for e in read_ledger(write(folder / "b.json", data)).entries)


def messages(folder, data):
    text = data.decode("utf-8", "replace")
    line = tidy(scrub(text) + fatal_line(text))
    assert len(line) < MAX_LENGTH + 10 and line.isprintable()
    mlir.exported_functions(mlir.elide(text))
    assert mlir.diagnostics(text)


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as file:
        file.addfile(tarfile.TarInfo("m/m.pbtxt"))
        member = tarfile.TarInfo("m/g.pbtxt")
        member.size = len(samples.GRAPH)
        file.addfile(member, io.BytesIO(samples.GRAPH.encode()))
        member = tarfile.TarInfo("m/link")
        member.type, member.linkname = tarfile.SYMTYPE, "g.pbtxt"
        file.addfile(member)
    return data.getvalue()[:3072]


def binary(kind, text):
    return text_format.Parse(text, protos.new(kind)).SerializeToString(deterministic=True)


def predicting(tensor):
    shape = "tensor_shape { dim { size: 2 } }"
    request = f'inputs {{ key: "x" value {{ {shape} {tensor} }} }}'
    return binary("serving.PredictionLog", f"predict_log {{ request {{ {request} }} }}")


def stored(name):
    return (STORED / name).read_bytes()


FEATURES = 'features { feature { key: "a" value { int64_list { value: 1 } } } }'
RECORD = samples.record(binary("Example", FEATURES))
CLASSIFY = f"classify_log {{ request {{ input {{ example_list {{ examples {{ {FEATURES} }}}}}}}}}}"
ARRAYS = [samples.array(values) for values in ([[1.5, 2]], ["a", "bc"], [1j], [b"a"])]
METHODS = zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA
#: The message that each of these reads.
MESSAGES = {
    model: "SavedModel",
    frozen_graph: "GraphDef",
    checkpoint: "MetaGraphDef",
    warm_ups: "serving.PredictionLog",
}
#: Its reader is C code, which may hang or crash. It is the guard that is under test.
NATIVE = {hdf5}
#: Each parser, and what it starts from.
PARSERS = {
    releases: [
        b"2.8.0rc0, v2.15, 2.7..2.10, 2.17..nightly, ..2.6, image:a, a.whl",
        b"litert=1.2..latest",
    ],
    case_code: [
        b"import os.path\nfrom . import b\ndef export(path, n=1):\n"
        b"    open(f'v_{n}.txt').read(), 'a.yaml', 'data/*.csv'\n"
    ],
    case: [path.read_bytes() for path in STORED.glob("cases/*.yaml")]
    + [b"title: &t a\nsaved_model: archived/asset\nlinks: [*t]\nexpect: []\n<<: {repeats: 2}\n"],
    accept: [b"title: a\nsaved_model: archived/asset\nexpect:\n- {step: load, outcome: crash} # c"],
    settings: [(STORED / "matrix.yaml").read_bytes()],
    index_settings: [
        b'find-links = ["."]\n[[index]]\nname = "a"\nurl = "https://u:p@a.test"\ndefault = true\n'
        b"\f[global]\nextra-index-url = file:///b\nno-index = no\nproxy = c.test:1\n"
    ],
    inputs: [
        b'{"inputs": {"x": {"ragged": [[1]]}}}',
        b'{"signature_name": "s", "inputs": [{"b64": "YQ=="}]}',
        b'{"context": {"c": 1}, "examples": [{"x": 1}]}',
        b'{"instances": [[1, 2]]}',
        b'{"calls": [{"inputs": {"x": {"values": [1], "shape": [1]}}, "outputs": {"y": [2]}}]}',
        b"- {x: {generate: range, low: 1}, s: {sparse: {indices: [[0]], values: [1], shape: [2]}}}",
    ],
    arrays: [*ARRAYS, samples.zipped({"inputs/x.npy": ARRAYS[0], "outputs/y.npy": ARRAYS[1]})],
    warm_ups: [
        predicting("dtype: 1 float_val: 1"),
        predicting("dtype: 14 half_val: 1"),
        predicting('dtype: 7 tensor_content: "\\001\\001ab"'),
        binary("serving.PredictionLog", CLASSIFY),
    ],
    model: [
        (MODEL / "saved_model.pb").read_bytes(),
        binary("SavedModel", samples.FUNCTIONS),
        binary("SavedModel", samples.COMPOSITES),
    ],
    text_model: [samples.FUNCTIONS.encode(), samples.COMPOSITES.encode()],
    frozen_graph: [samples.GRAPH.encode(), binary("GraphDef", samples.GRAPH)],
    checkpoint: [binary("MetaGraphDef", f"graph_def {{ {samples.GRAPH} }}")],
    keras: [
        samples.keras(),
        b'{"keras_version": "3.4.1"}\n' + samples.SEQUENTIAL.encode(),
        b'{"keras_version": "2.15.0"}\n' + samples.FUNCTIONAL.encode(),
    ],
    hdf5: [
        samples.hdf5(model_config=samples.FUNCTIONAL, keras_version="2.10.0"),
        samples.hdf5({"vars/0": [1.0]}, layer_names=["a"]),
    ],
    tflite: [samples.tflite(), samples.tflite({7: []})],
    requirements: [
        b"tensorflow[and-cuda]==2.16.2 ; python_version < '3.12' \\\n --hash=a # c\n-e .\n-r b.txt",
        b'requires-python = ">=3.10"\n[[package]]\nname = "keras"\nversion = "3.4.1"\n'
        b"source = {registry = 'a'}\nresolution-markers = [\"os_name == 'posix'\"]\n",
    ],
    mlflow: [
        b"-r requirements.txt\ntensorflow>=2.15,<2.16 ; python_version < '3.12' \\\n --hash=a # c\f"
        b"dependencies: [python=3.10, 'c::tensorflow 2.15.*', pip: [keras==3.4.1]]\fpython: 3.10.1"
    ],
    dataset: [
        *(ARRAYS[0], b'{"x": [1, 2]}\n{"x": 3}\n', b'x,y\n1,"[2, 3]"\n4,5\n'),
        *(RECORD * 2, gzip.compress(RECORD, mtime=0), zlib.compress(RECORD)),
    ],
    images: [picture(kind) for kind in ("PNG", "JPEG", "TIFF", "WEBP")],
    archive: [
        *(samples.zipped({"m/m.pbtxt": samples.GRAPH}, method) for method in METHODS),
        *(tarred(), gzip.compress(tarred(), mtime=0)),
    ],
    results: [stored("checked/matrix.json"), gzip.compress(stored("checked/matrix.json"), mtime=0)],
    plan: [stored("results/plan.json")],
    history: [stored("results/history.json")],
    ledger: [stored("results/backports.json")],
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
