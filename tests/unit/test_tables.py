"""Evaluation data as people save it gives the clean file's rows, or a message with the cause."""

import gzip
import io
import json
import zlib

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from tfmatrix.datasets.batches import split
from tfmatrix.datasets.given import Wishes
from tfmatrix.datasets.table import Takes
from tfmatrix.errors import BadInput
from tfmatrix.formats import protos, records
from tfmatrix.usermodels.given import read_inputs
from tfmatrix.worker.data.calls import LABELS, read_calls
from tfmatrix.worker.data.datasets import calls_of
from tfmatrix.worker.data.examples import Feature
from tfmatrix.worker.messages import Dataset, TensorSpec

STRINGS = TensorSpec("string", [None])
SHOP = Takes(
    {"name": STRINGS, "price": TensorSpec("float32", [None]), "count": TensorSpec("int64", [None])}
)
THREE = Takes({"x": TensorSpec("float32", [None, 3])})
ONE = Takes({"x": TensorSpec("float32", [None, 1])})
OPEN = Takes({"x": TensorSpec("float32", [None, None])})
TEXT = Takes({"text": STRINGS})
FEATURES = [Feature(b"age", "float32", 1), Feature(b"pixels", "float32", 2)]
EXAMPLES = Takes({"examples": STRINGS}, FEATURES, parses=True)
INT8 = Takes({"x": TensorSpec("int8", [1, 2], scale=1 / 255, zero_point=-128)})

GOODS = {"name": ["Zoë".encode(), b"Bo"], "price": [1.5, 1234.5], "count": [3, 4]}
NUMBERS = {"x": [[1.5, 2, 3], [4, 5, 6.5]]}
SENTENCES = {"text": [b"good film", b"bad, slow film"]}


def read(folder, name, content, takes, **wishes):
    """What was fed, and each input's rows."""
    path = folder / name
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    (dataset,) = read_inputs(path)
    fed = split(dataset, takes, Wishes(**wishes), folder / f"calls{len(list(folder.iterdir()))}")
    if fed.unfit:
        raise BadInput(fed.unfit)
    calls = read_calls(str(fed.folder)) if fed.folder else []
    rows = {
        key: [row for call in calls for row in call.inputs[key].array[: call.rows].tolist()]
        for key in takes.inputs
    }
    return fed, rows


def parquet(**columns):
    pyarrow.parquet.write_table(pa.table(columns), content := io.BytesIO())
    return content.getvalue()


def tfrecord(*contents):
    def checked(data):
        return data + records.checksum(data)

    return b"".join(checked(len(one).to_bytes(8, "little")) + checked(one) for one in contents)


def example(**features):
    made = protos.new("Example")
    for key, value in features.items():
        kind = "bytes_list" if isinstance(value, bytes) else "float_list"
        getattr(made.features.feature[key], kind).value[:] = np.atleast_1d(value).tolist()
    return made.SerializeToString(deterministic=True)


CLEAN = "name,price,count\nZoë,1.5,3\nBo,1234.5,4\n"
JSON_LINES = "".join(
    json.dumps({"name": name, "price": price, "count": count}) + "\r\n\r\n"
    for name, price, count in (("Zoë", 1.5, 3), ("Bo", 1234.5, 4))
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,\r\n"),
        ("a.csv", CLEAN.replace("\n", "\r").rstrip()),
        ("a.csv", CLEAN.replace("name,price,count", "NAME, Price ,Count")),
        ("a.csv", CLEAN.replace("\n", ",,\n")),
        ("a.csv", "name,price,count\nZoë,1.5,3,\nBo,1234.5,4,\n"),
        ("a.csv", ',name,price,count,note\n0,Zoë,1.5,3,a\n1,Bo,1234.5,4.0,"b\nc"\n'),
        ("a.csv", '"name","price","count"\n"1","Zoë",1.5,3\n"2","Bo","1,234.5",4\n'),
        ("a.csv", "Eval set, March\n\n" + CLEAN),
        ("a.csv", "Eval set,,\n,,\n" + CLEAN),
        ("a.csv", "Exported,2027,1\n" + CLEAN),
        ("a.csv", "\n" + CLEAN.replace("\n", "\n \n\n")),
        ("a.csv", "name;price;count\nZoë;1,5;3\nBo;1.234,5;4\n"),
        ("a.csv", 'name,price,count\nZoë,"1,5",3\nBo,"1\u00a0234,5",4\n'),
        ("a.csv", "sep=|\n" + CLEAN.replace(",", "|")),
        ("a.tsv", CLEAN.replace(",", "\t")),
        ("a.tsv", '"name"\t"price"\t"count"\n"Zoë"\t1,5\t3\n"Bo"\t1234,5\t4\n'),
        ("a.txt", CLEAN),
        ("a.csv.gz", gzip.compress(CLEAN.encode())),
        ("a.jsonl", "\ufeff" + JSON_LINES),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.replace("name", "Name").encode())),
        ("a.parquet", parquet(Name=["Zoë", "Bo"], price=[1.5, 1234.5], count=[3, 4], z=[1, 2])),
    ],
    ids=lambda value: "" if len(value) > 12 else None,
)
def test_named_columns_give_the_clean_files_rows(tmp_path, name, content):
    fed, rows = read(tmp_path, name, content, SHOP)
    assert (fed.rows, rows) == (2, GOODS)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("1.5,2,3\n4,5,6.5\n", "column 1,column 2,column 3"),
        ("1,5;2;3\n4;5;6,5\n", "column 1,column 2,column 3"),
        ("1.5 2 3\n4 5 6.5\n", "column 1,column 2,column 3"),
        ("March\n1.5,2,3\n4,5,6.5\n", "column 1,column 2,column 3"),
        ("1.5,2,3,setosa\n4,5,6.5,virginica\n", "column 1,column 2,column 3"),
        ("a,b,c,Label\n1.5,2,3,0\n4,5,6.5,1\n", "a,b,c"),
        ("id,a,b,c,y\n7,1.5,2,3,0\n9,4,5,6.5,1\n", "a,b,c"),
        (",a,b,c\n0,1.5,2,3\n1,4,5,6.5\n", "a,b,c"),
        ("Unnamed: 0,a,b,c\n0,1.5,2,3\n1,4,5,6.5\n", "a,b,c"),
        ("Eval set,,\na,b,c\n1.5,2,3\n4,5,6.5\n", "a,b,c"),
        ("# a b c label\n1.5 2 3 0\n4 5 6.5 1\n", "a,b,c"),
        ('"a" "b" "c" "kind"\n"1" 1.5 2 3 "p"\n"2" 4 5 6.5 "q"\n', "a,b,c"),
        ("x,y,z\n1.5,2,3\n4,5,6.5\n", "x,y,z"),
        ("0,1,2\n1.5,2,3\n4,5,6.5\n", "0,1,2"),
        (",0,1,2,label\n0,1.5,2,3,1\n1,4,5,6.5,0\n", "0,1,2"),
        ('image,label\n"[1.5, 2, 3]",0\n"[4, 5, 6.5]",1\n', "image"),
    ],
)
@pytest.mark.parametrize("takes", [THREE, OPEN], ids=["fixed", "open"])
def test_no_label_or_index_is_fed_as_a_feature(tmp_path, content, columns, takes):
    fed, rows = read(tmp_path, "a.csv", content, takes)
    assert (",".join(fed.fed["x"]), rows) == (columns, NUMBERS)


def test_a_first_row_with_a_gap_is_data(tmp_path):
    rows = read(tmp_path, "a.csv", "1,,3\n4,NA,6\n", THREE)[1]["x"]
    np.testing.assert_array_equal(rows, [[1, np.nan, 3], [4, np.nan, 6]])


def test_a_comma_in_a_lone_column_is_a_decimal_one(tmp_path):
    for content in ("1,5\n2,5\n", "x\n1,5\n2,5\n", "price\n1,5\n2,5\n"):
        assert read(tmp_path, "a.csv", content, ONE)[1] == {"x": [[1.5], [2.5]]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'good film\n"bad, slow film"\n'),
        ("a.csv", "good film\nbad, slow film\n"),
        ("a.csv", 'id,Review,label\n1,good film,pos\n2,"bad, slow film",neg\n'),
        ("a.tsv", "text\ngood film\nbad, slow film\n"),
        ("a.txt", "good film\r\n\r\nbad, slow film"),
        ("a.txt", "sentence\tlabel\ngood film\t1\nbad, slow film\t0\n"),
        ("a.jsonl", '"good film"\n{"b64": "YmFkLCBzbG93IGZpbG0="}\n'),
        ("a.tfrecord", tfrecord(*SENTENCES["text"])),
        ("a-0-of-1", zlib.compress(tfrecord(*(example(text=t) for t in SENTENCES["text"])))),
        ("a.gz", b"".join(gzip.compress(tfrecord(t)) for t in SENTENCES["text"])),
    ],
    ids=lambda value: "" if len(value) > 12 else None,
)
def test_every_sentence_is_fed(tmp_path, name, content):
    assert read(tmp_path, name, content, TEXT)[1] == SENTENCES


def test_a_tsv_file_has_no_quoting(tmp_path):
    content = 'name\tprice\tcount\n"Big Tom\t1\t3\n"Big" Al\t2\t4\nsix foot 2"\t9\t9\n'
    names = read(tmp_path, "a.tsv", content, SHOP)[1]["name"]
    assert names == [b'"Big Tom', b'"Big" Al', b'six foot 2"']


def test_columns_become_the_features_of_an_example(tmp_path):
    fed, rows = read(tmp_path, "a.csv", 'AGE,Pixels\n20,"[1, 2]"\n,"[3, 4]"\n', EXAMPLES)
    assert rows["examples"] == [example(age=20, pixels=[1, 2]), example(pixels=[3, 4])]
    assert read(tmp_path, "b.csv", "age\n20\n", EXAMPLES)[0].notes == (
        "no column for the feature 'pixels'",
    )
    assert fed.fed == {"age": ("AGE",), "pixels": ("Pixels",)}


@pytest.mark.parametrize(
    ("name", "content", "takes", "said"),
    [
        ("a.csv", ",a,b\n0,0.5,0.6\n1,0.7,0.8\n", THREE, "2 columns of numbers"),
        ("a.csv", "a,b,label\n1,2,0\n", THREE, "2 columns of numbers"),
        ("a.csv", "a,b,c,d\n1,2,3,4\n", THREE, "name the label with --labels"),
        ("a.csv", "name,price,Count,COUNT\na,1,2,3\n", SHOP, "the same name"),
        ("a.csv", "title,review\na b,c d\n", TEXT, "2 columns of text"),
        ("a.tfrecord", tfrecord(example(sentence=b"a")), TEXT, "parses no records"),
    ],
)
def test_what_can_be_fed_in_two_ways_or_none_is_not_fed(tmp_path, name, content, takes, said):
    assert said in read(tmp_path, name, content, takes)[0].misfit


ROWS = "1.5,2,3\n" * 150_000


@pytest.mark.parametrize(
    ("name", "content", "takes", "said"),
    [
        ("a.csv", "1,5\n2,5\n", OPEN, r"a\.csv:1: .*two ways"),
        ("a.csv", "a;b;c\n1;2;3\n1,234;5;6\n", THREE, r"a\.csv:3: .*two ways"),
        ("a.csv", "1,5;2;3\n4.5;5;6\n", THREE, r"a\.csv:2: .*decimal commas"),
        ("a.csv", "1,2,3\n\n \n3,four,5\n", THREE, r"a\.csv:4: .*'four' is not a number"),
        ("a.csv", 'a,b,c,d\n1,2,3,"x\ny"\n1,2\n', THREE, r"a\.csv:4: .*2 columns, not 4"),
        ("a.csv", ROWS + "1,2\n", THREE, r"a\.csv:150001: .*2 columns, not 3"),
        ("a.csv", ROWS.encode() + b"\xe9,2,3\n", THREE, r"a\.csv:150001: .*UTF-8"),
        ("a.csv", 'text\none\n"two\nthree\n', TEXT, r"a\.csv:3: .*never closed"),
        ("a.csv", CLEAN + "Al,1,\n", SHOP, r"a\.csv:4: .*'count'.*missing"),
        ("a.csv", CLEAN.encode("cp1252"), SHOP, r"a\.csv:2: .*UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), SHOP, r"a\.csv:1: .*UTF-8"),
        ("a.txt", "name".encode("utf-16-le"), SHOP, r"a\.txt:1: .*UTF-8"),
        ("a.csv", "a,b,c\n", THREE, "no rows"),
        ("a.csv.gz", gzip.compress(ROWS.encode())[:-40], THREE, "cut short"),
        ("a.jsonl", "\n{'a': 1}\n", THREE, r"a\.jsonl:2: .*JSON"),
        ("a.jsonl", '{"x": [1, 2, 3]}\n{"y": 1}\n', THREE, r"a\.jsonl:2: .*no value"),
        ("a.json", '{"x": 1}\n{"x": 2}\n', THREE, r"a\.json:2: .*\n.*\.jsonl"),
        ("a.xlsx", b"PK", THREE, "Excel"),
        ("a.parquet", b"PAR1 PAR1", THREE, "not a Parquet file"),
        ("a.npy", "1,2,3\n", THREE, r"not a \.npy file"),
        ("a.tfrecord", "", TEXT, "no records"),
        ("a.tfrecord", "a,b,c\n1,2,3\n" * 5, TEXT, "not a TFRecord file"),
        ("a.tfrecord", tfrecord(b"a", b"whole")[:-3], TEXT, "after record 1: .*cut short"),
        ("a.tfrecord", tfrecord(b"whole").replace(b"whole", b"whale"), TEXT, "checksum"),
        ("a.csv", "300.5,200\n", INT8, "most values lie outside 0 to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, name, content, takes, said):
    with pytest.raises(BadInput, match=said):
        read(tmp_path, name, content, takes)


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.integers(-9999, 9999), min_size=3, max_size=3), min_size=1, max_size=9),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.booleans(), min_size=5, max_size=5),
)
def test_any_mix_of_habits_gives_the_same_rows(tmp_path_factory, numbers, mark, end, habits):
    title, index, label, commas, gaps = habits
    table = (np.array(numbers) / 4).tolist()
    cells = [[f"{x:.2f}".replace(".", ".,"[commas and mark != ","]) for x in row] for row in table]
    lines = [[""] * index + ["A", "b", "c"] + ["label"] * label]
    lines += [[str(i)] * index + row + ["1"] * label for i, row in enumerate(cells)]
    text = (end * (1 + gaps)).join(["Eval set"] * title + [mark.join(line) for line in lines])
    assert read(tmp_path_factory.mktemp("t"), "a.csv", text, THREE, batch=2)[1] == {"x": table}


@pytest.mark.parametrize(
    ("content", "integers"),
    [("0.2,1\n", [-77, 127]), ("1,0\n", [127, -128]), ("-77,127\n", [-77, 127])],
)
def test_real_values_are_quantized_with_the_scale_and_the_zero_point(tmp_path, content, integers):
    assert read(tmp_path, "a.csv", content, INT8)[1] == {"x": [integers]}


def test_labels_and_row_numbers_go_with_each_batch(tmp_path):
    takes = Takes({"x": TensorSpec("float32", [2, 1])})
    fed, _ = read(tmp_path, "a.csv", "a,Kind\n1,0\n2,1.0\n3,cat\n", takes, labels="kind")
    calls = read_calls(str(fed.folder))
    assert [call.labels[LABELS].array.tolist() for call in calls] == [[b"0", b"1"], [b"cat"]]
    assert [(call.first_row, call.rows) for call in calls] == [(1, 2), (3, 1)]
    assert calls[1].inputs["x"].array.tolist() == [[3], [3]]


def test_a_batch_ends_where_the_rows_change_their_length(tmp_path):
    fed, rows = read(tmp_path, "a.parquet", parquet(ids=[[1, 2], [3, 4], [5]]), OPEN)
    assert (rows, len(read_calls(str(fed.folder)))) == ({"x": [[1, 2], [3, 4], [5]]}, 2)


@pytest.mark.parametrize(
    ("spec", "stated", "wanted"),
    [
        (TensorSpec("float32", [None, 2, 2, 3]), None, [51, 0.2, -0.6]),
        (TensorSpec("float32", [None, 8, 8]), (0, 2), [0.4]),
        (TensorSpec("uint8", [1, 2, 2, 1]), None, [51]),
        (TensorSpec("int8", [1, 2, 2, 3], scale=1 / 255, zero_point=-128), None, [-77]),
    ],
)
def test_images_of_every_type_are_fed_in_each_likely_range(tmp_path, spec, stated, wanted):
    for number, ending in enumerate(["PNG", "bmp", "gif", "tif", "webp", "jpg", "avif"]):
        (folder := tmp_path / "photos" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.new("L", (5, 9), 51).save(folder / f"{number}.{ending}", lossless=True, quality=100)
    Image.fromarray(np.full((4, 4), 51 * 257, "uint16")).save(folder / "deep.png")
    (folder / "photo.heic").touch()
    fed, _ = read(tmp_path, "photos", None, Takes({"x": spec}), pixels=stated)
    assert (fed.rows, fed.labels, fed.notes) == (8, "subfolder", ("1 other file left out (.heic)",))
    for pixels, value in zip(fed.pixels, wanted, strict=True):
        for call in calls_of(Dataset("data", pixels), {"data": str(fed.folder)}, {"x": spec}):
            np.testing.assert_allclose(call.inputs["x"].array, value, rtol=1e-6)
