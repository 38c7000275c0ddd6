"""Reading evaluation data and Keras's descriptions, which needs no TensorFlow."""

import gzip
import zlib

import numpy as np
import pytest
from tfmatrix.errors import BadInput
from tfmatrix.formats import records
from tfmatrix.usermodels.given import read_inputs
from tfmatrix.worker.formats import keras_config, rows


def tfrecord(*contents):
    def checked(data):
        return data + records.checksum(data)

    return b"".join(checked(len(one).to_bytes(8, "little")) + checked(one) for one in contents)


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        zlib.compress,
        lambda data: gzip.compress(data, mtime=0),  # as TensorFlow writes it
        lambda data: gzip.compress(data[:20]) + gzip.compress(data[20:]),  # joined with `cat`
    ],
)
@pytest.mark.parametrize("size", [0, 0x088B1F])  # the second length reads as gzip's magic number
def test_the_first_record_is_read_however_the_file_is_packed(tmp_path, pack, size):
    contents = [b"a" * size, b"second"]
    (path := tmp_path / "eval-0-of-1.tfrecord").write_bytes(pack(tfrecord(*contents)))
    assert records.first_record(path) == contents[0]
    path.write_bytes(pack(tfrecord(contents[0])[:-3]))
    with pytest.raises(records.DAMAGE):
        records.first_record(path)


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("csv", "1,2\n\n3,4", [(1, ["1", "2"]), (3, ["3", "4"])]),
        ("csv", '\ufeffa; b\r\n1;"x;\r\ny"\r\n;\r\n', [(3, {"a": "1", "b": "x;\r\ny"})]),
        ("csv", "a\tb\n1\t2\n", [(2, {"a": "1", "b": "2"})]),
        ("jsonl", '\ufeff{"a": 1}\r\n\r\n[2]', [(1, {"a": 1}), (3, [2])]),
        ("request", '{"context": {"c": 1}, "examples": [{"a": 2}]}', [(1, {"c": 1, "a": 2})]),
    ],
)
def test_rows_keep_their_lines(tmp_path, kind, text, expected):
    (tmp_path / "rows").write_bytes(text.encode())
    assert list(rows.read_rows(str(tmp_path / "rows"), kind)) == expected


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", b"a,a\n1,2\n", r"a\.csv:1.*same name"),
        ("a.csv", "a,b\n1,2\n".encode("utf-16"), r"a\.csv:1.*UTF-8"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.jsonl", b"\n{'a': 1}\n", r"a\.jsonl:2.*JSON"),
        ("a.tfrecord", b"", "no records"),
        ("eval-0-of-1", tfrecord(b"whole")[:14], "cut short"),
        ("a.tfrecord", tfrecord(b"whole").replace(b"whole", b"whale"), "checksum"),
        ("a.npy", None, "cut short"),
    ],
)
def test_a_bad_dataset_is_refused_with_its_cause(tmp_path, name, content, said):
    np.save(tmp_path / "a.npy", [[1.5, 2]])
    path = tmp_path / name
    path.write_bytes(path.read_bytes()[:-1] if content is None else content)
    with pytest.raises(BadInput, match=said):
        read_inputs(path)


def layer(kind, name, reads=(), **config):
    return {"class_name": kind, "config": {"name": name, **config}, "inbound_nodes": list(reads)}


def test_a_functional_models_ends_take_the_keys_of_its_dicts():
    config = {
        "layers": [
            layer("InputLayer", "ids", batch_shape=[None, 7], dtype="int32"),
            layer("InputLayer", "side", batch_input_shape=[None, 2]),
            layer("Embedding", "words", [["ids", 0, 0]], input_dim=50),
        ],
        "input_layers": {"z": ["ids", 0, 0], "a": ["side", 0, 0]},
        "output_layers": [["words", 0, 0], ["words", 0, 1]],
    }
    ends = keras_config.ends_of({"config": config})
    inputs = [(key, spec.dtype, spec.shape) for key, spec in ends.inputs.items()]
    assert inputs == [("a", "float32", [None, 2]), ("z", "int32", [None, 7])]
    assert (ends.outputs, ends.id_limits) == (["words_0", "words_1"], {"z": 50})


@pytest.mark.parametrize("config", [{}, {"batch_shape": [None, 2], "sparse": True}])
def test_inputs_that_the_file_does_not_describe_are_not_guessed(config):
    assert (
        keras_config.ends_of({"config": {"layers": [layer("InputLayer", "x", **config)]}}) is None
    )
