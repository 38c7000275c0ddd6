"""Warm-up requests are read as TF Serving reads them, and none is skipped in silence."""

import gzip
import math
import struct

import pytest
from tfmatrix.formats import protos
from tfmatrix.formats.records import checksum
from tfmatrix.usermodels.given import WARM_UP, read_warm_ups
from tfmatrix.usermodels.literals import from_tensor_proto
from tfmatrix.worker.data.literals import build_calls
from tfmatrix.worker.messages import Signature, TensorSpec, WrittenCall

DTYPES = {protos.dtype_name(number): number for number in range(1, 24)}
LONG = b"w" * 300


def tensor(dtype, shape, **fields):
    dims = [{"size": size} for size in shape]
    return type(protos.new("TensorProto"))(
        dtype=DTYPES[dtype], tensor_shape={"dim": dims}, **fields
    )


def log(**fields):
    return type(protos.new("serving.PredictionLog"))(**fields).SerializeToString()


def predict(value):
    return log(predict_log={"request": {"inputs": {"x": value}}})


def framed(*records):
    parts = (part for one in records for part in (struct.pack("<Q", len(one)), one))
    return b"".join(part + checksum(part) for part in parts)


def read(folder, content):
    (folder / WARM_UP).parent.mkdir()
    (folder / WARM_UP).write_bytes(content)
    return read_warm_ups(folder)


GOOD = predict(tensor("float32", [1], float_val=[1]))


@pytest.mark.parametrize(
    ("dtype", "fields", "values"),
    [
        ("string", {"tensor_content": b"\1\0\2abc"}, [b"a", b"", b"bc"]),
        ("string", {"tensor_content": b"\xac\2\1" + LONG + b"\0"}, [LONG, b"\0"]),
        ("string", {"string_val": [b"a", b"b"]}, [b"a", b"b", b"b"]),
        ("string", {}, [b""]),
        ("float32", {"float_val": [1, 2, 3]}, [1, 2]),
        ("float32", {"float_val": [9], "tensor_content": struct.pack("<2f", 1, 2)}, [1, 2]),
        ("float32", {"tensor_content": bytes(8)}, []),
        ("float16", {"half_val": [0x13C00, 0x4000]}, [1, 2, 2]),
        ("bfloat16", {"half_val": [0x3F80, 0xC000]}, [1, -2, -2]),
        ("bfloat16", {"tensor_content": b"\x80\x3f\0\xc0"}, [1, -2]),
        ("complex64", {"scomplex_val": [1, -2, 3]}, [1 - 2j, 1 - 2j]),
        ("complex64", {}, [0j]),
        (
            "complex128",
            {"tensor_content": struct.pack("<4d", 0.1, 1e-30, 0, math.inf)},
            [0.1 + 1e-30j, complex(0, math.inf)],
        ),
        ("int8", {"int_val": [200, -200]}, [-56, 56]),
        ("qint8", {"int_val": [3]}, [3, 3]),
        ("uint64", {"uint64_val": [2**64 - 1]}, [2**64 - 1]),
        ("bool", {"tensor_content": b"\0\1"}, [False, True]),
    ],
)
def test_the_worker_gets_the_values_that_tensorflow_decodes(dtype, fields, values):
    written = WrittenCall({"x": from_tensor_proto(tensor(dtype, [len(values)], **fields))})
    (call,) = build_calls([written], Signature({"x": TensorSpec(dtype)}, {}))
    assert call.inputs["x"].array.tolist() == values


@pytest.mark.parametrize(
    ("dtype", "content"),
    [
        *(("string", content) for content in (b"\1\2ab", b"\1\2abcd", b"\1", b"\x80\x80")),
        *(("float32", bytes(size)) for size in (4, 7, 12)),
        ("complex64", bytes(8)),
        ("bool", b"\0\2"),
    ],
)
def test_content_that_tensorflow_refuses_is_refused(dtype, content):
    with pytest.raises(ValueError, match="does not fit"):
        from_tensor_proto(tensor(dtype, [2], tensor_content=content))


def test_every_record_is_read_up_to_the_limit(tmp_path):
    assert read_warm_ups(tmp_path) == []
    records = (predict(tensor("int32", [], int_val=[i])) for i in range(1, 1001))
    calls = read(tmp_path, framed(*records))
    assert [(c.number, *c.inputs["x"]["values"]) for c in calls] == [(i, i) for i in range(1, 1001)]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b"\xff", " is not a PredictionLog"),
        (b"", ": it holds no request"),
        (log(session_run_log={}), ": a session_run_log cannot be replayed"),
        (log(predict_streamed_log={}), ": a predict_streamed_log cannot be replayed"),
        (log(classify_log={}), ": its request has no examples"),
        (log(multi_inference_log={}), ": its request has no tasks"),
        (predict(tensor("variant", [])), ": a tensor of dtype variant"),
        (predict(tensor("float32", [-1, -1])), ": a tensor's shape has an unknown size"),
        (predict(tensor("float32", [10**8])), ": the requests up to here hold over"),
    ],
)
def test_a_late_record_that_cannot_be_replayed_is_an_error(tmp_path, record, cause):
    with pytest.raises(ValueError, match=f"^record 21{cause}"):
        read(tmp_path, framed(*[GOOD] * 20, record))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (framed(*[GOOD] * 1001), "over 1000 records"),
        (framed(*[GOOD] * 20)[:-1], "cut short"),
        (framed(*[GOOD] * 20) + b"\1", "cut short"),
        (framed(GOOD, GOOD)[:-4] + bytes(4), "checksum"),
        (framed(GOOD) + framed(GOOD)[:8] + bytes(4) + framed(GOOD)[12:], "record's length"),
        (gzip.compress(framed(GOOD), mtime=0), "not a TFRecord file"),
    ],
    ids=["many", "cut", "tail", "checksum", "length", "gzip"],
)
def test_a_file_that_tf_serving_refuses_is_an_error(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)


def test_a_folder_in_place_of_the_file_is_an_error(tmp_path):
    (tmp_path / WARM_UP).mkdir(parents=True)
    with pytest.raises(ValueError, match="not a file"):
        read_warm_ups(tmp_path)
