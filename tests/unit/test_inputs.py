"""Files as people write and keep them, and the limits past which they are refused."""

import codecs
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from support import COMMAND, ROOT, tfmatrix, write_case
from tfmatrix.config.project import load_project
from tfmatrix.errors import BadInput
from tfmatrix.files import files_below
from tfmatrix.formats import protos
from tfmatrix.usermodels.given import _examples, _requests, read_inputs

MODEL = ROOT / "tests" / "formats" / "1" / "cases" / "archived" / "asset"
ENCODINGS = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}
SETTINGS = """\
profiles:
  à moi: &mine
    tf: [2.10, 2.15.0, 2.8.0rc0]
    steps: [load]
  other: {<<: *mine, devices: [cpu-onednn]}
"""
AS_TYPED = """\
profiles:
  à moi: {tf: "2.10, v2.15.0, 2.8.0-rc0", steps: Load}
  other: {tf: [2.10, V2.15.0, 2.8.0-RC0], steps: LOAD, devices: cpu-onednn}
"""


def meaning(folder):
    profiles = load_project(folder).profiles
    return [
        ([(span.low, span.high) for span in p.tf], p.steps, p.devices)
        for p in (profiles["à moi"], profiles["other"])
    ]


@pytest.mark.parametrize("how", ENCODINGS)
def test_settings_read_alike(tmp_path, how):
    (tmp_path / "matrix.yaml").write_text(SETTINGS)
    (other := tmp_path / "mes modèles").mkdir()
    (other / "matrix.yml").write_bytes(ENCODINGS[how](AS_TYPED))
    assert meaning(other) == meaning(tmp_path)


@pytest.mark.parametrize("how", ENCODINGS)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("é 1.yml", "- inputs:\n    <<: {on: [1e-4], no: é}\n    y: &y 2\n  outputs: {y: *y}\n"),
        ("b.JSON", '{\n\t"inputs": {"on": [1e-4], "no": "\\u00e9", "y": 2},\n"outputs": {"y": 2}}'),
    ],
)
def test_inputs_read_alike(tmp_path, how, name, text):
    (tmp_path / name).write_bytes(ENCODINGS[how](text))
    (call,) = read_inputs(tmp_path / name)
    assert (call.inputs, call.outputs) == ({"on": [1e-4], "no": "é", "y": 2}, {"y": 2})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"x": 1,\n "x": 2}', "a.json:2: duplicate key 'x'"),
        ('{"inputs": {"x": 1},\n\t"output": {}}', "a.json, at output: unknown key 'output'"),
        ('{"x": 1,\n "y": [[1], []]}', "a.json, at y: 'y': the rows differ"),
        ('{"x": 1,\n "y": 2,}', "a.json:2: not valid JSON"),
        ('{"x": ' + "[" * 700 + "]" * 700 + "}", "a.json:1: nested more than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_json_gets_file_place_and_cause(tmp_path, text, words):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(BadInput) as caught:
        read_inputs(tmp_path / "a.json")
    assert words in str(caught.value)


def laughs(seed):
    levels = (f"  l{i + 1}: &l{i + 1} [{', '.join([f'*l{i}'] * 9)}]\n" for i in range(4))
    return f"params:\n  l0: &l0 {seed}\n" + "".join(levels)


HUGE = {
    "file": (lambda: "#" * (17 << 20), "larger than 16 MB"),
    "values": (lambda: "params: {a: [" + "1," * 7_000_000 + "]}", "over 1000000 values"),
    "aliases": (lambda: laughs([1] * 1000), "over 1000000 values"),
    "aliased text": (lambda: laughs("x" * 100_000), "or 16 MB"),
    "nesting": (lambda: "params: " + "[" * 1_000_000, " nest"),
    "digits": (lambda: "repeats: " + "9" * 1_000_000 + "x", "integer"),
    "sweep": (lambda: f"sweep: { {k: [*range(50)] for k in 'abcdefgh'} }", "the limit is 10000"),
    "tensor": (lambda: "calls: {inputs: {x: {generate: range, shape: [99999, 99999]}}}", "over"),
}


@pytest.mark.parametrize("name", HUGE)
def test_past_a_limit_a_file_is_refused_in_bounded_memory(tmp_path, name):
    make, words = HUGE[name]
    write_case(tmp_path, "a", make())
    limited = ["sh", "-c", 'ulimit -v 400000 && exec "$@"', "sh", *COMMAND, "validate", "a.yaml"]
    done = subprocess.run(limited, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr[:6] == "a.yaml"
    assert words in done.stderr


def tar_of(path, name, **fields):
    member = tarfile.TarInfo(name)
    for key, value in fields.items():
        setattr(member, key, value)
    path.write_bytes(member.tobuf() + bytes(1024))


@pytest.mark.parametrize(
    ("member", "words"),
    [
        ({"name": "../escaped"}, "lies outside the archive"),
        ({"name": "/escaped"}, "lies outside the archive"),
        ({"name": "a", "type": tarfile.SYMTYPE, "linkname": "../.."}, "not safe to unpack"),
        ({"name": "a", "type": tarfile.LNKTYPE, "linkname": "../a.tar"}, "not safe to unpack"),
        ({"name": "a", "type": tarfile.FIFOTYPE}, "not safe to unpack"),
        ({"name": "a", "size": 65 << 30}, "it holds over 64 GB"),
    ],
)
def test_a_tar_keeps_to_its_folder_and_its_limit(tmp_path, member, words):
    tar_of(tmp_path / "a.tar", **member)
    done = tfmatrix(tmp_path, "inspect", "a.tar")
    assert done.code == 2, done
    assert words in done.err


def test_a_zip_whose_names_clash_is_bad_input(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a", "")
        archive.writestr("a/b", "")
    assert tfmatrix(tmp_path, "inspect", "a.zip").code == 2


def test_an_asset_may_link_into_a_store_of_the_models_own_but_not_beyond(tmp_path):
    model, blobs = tmp_path / "hub" / "snapshot", tmp_path / "hub" / "blobs"
    shutil.copytree(MODEL, blobs)
    shutil.copytree(blobs, model, copy_function=os.symlink)
    (model / "variables" / "loop").symlink_to("..")
    (tmp_path / "a.yaml").write_text("title: a\nsaved_model: hub/snapshot\n")
    commands = (("inspect", model), ("validate", "a.yaml"))
    assert [tfmatrix(tmp_path, *command).code for command in commands] == [0, 0]
    assert len(files_below(model)) == len(files_below(MODEL))

    (model / "assets" / "more.txt").symlink_to(tmp_path / "a.yaml")
    for command in commands:
        done = tfmatrix(tmp_path, *command)
        assert done.code == 2
        assert "'assets/more.txt' is a link out" in done.err


def test_a_warm_up_request_for_several_signatures_with_a_shared_context():
    log = protos.new("serving.PredictionLog")
    request = log.multi_inference_log.request
    for name in ("classify", "regress"):
        request.tasks.add().model_spec.signature_name = name
    given = request.input.example_list_with_context
    given.context.features.feature["user"].int64_list.value.append(7)
    given.examples.add().features.feature["item"].int64_list.value.append(8)
    (encoded,) = _examples(request.input)
    assert sorted(type(given.context).FromString(encoded).features.feature) == ["item", "user"]
    assert [call.signature for call in _requests(log)] == [
        "classify",
        "regress",
    ]
