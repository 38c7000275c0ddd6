"""Real evaluation data reaches the model, in batches, as the rows that the file holds."""

import gzip
import json
import re

import numpy as np
import pytest
from support import export, tfmatrix
from tfmatrix.envs.cache import cache_root
from tfmatrix.worker.data.calls import read_calls

TF = ("--tf", "2.15.1")
ROWS = [
    {"size": [i, 0.5], "city": city, "label": 1} for i, city in enumerate(("Oslo", "Köln", "a,b"))
]
CSV = 'size,city,label\n"[0, 0.5]",Oslo,1\n"[1, 0.5]",Köln,1\n"[2, 0.5]","a,b",1\n'
TABLE = [[0, 1, 2], [3, 4, 5.5], [6, 7, 8]]
TEXTS = {
    "excel.csv": "\ufeff" + CSV.replace("\n", "\r\n") + ",,\r\n",
    "rows.jsonl": "".join(json.dumps(row) + "\n\n" for row in ROWS),
    "instances.json": json.dumps(
        {"instances": [ROWS[0] | {"city": {"b64": "T3Nsbw=="}}, *ROWS[1:]]}
    ),
    "headed.csv": "a;b;c\n0;1;2\n3;4;5.5\n6;7;8\n",
    "columns.json": json.dumps({"signature_name": "matrix", "inputs": TABLE}),
    "bare.json": json.dumps({"signature_name": "matrix", "instances": TABLE}),
}


@pytest.fixture(scope="module")
def files(folder):
    export(folder / "made", "2.15.1", model=("takes_data", {}), data=("data_files", {}))
    data = folder / "made" / "data"
    for name, text in TEXTS.items():
        (data / name).write_bytes(text.encode())
    np.save(data / "table.npy", TABLE)
    return data


def check(files, folder, name, *more, **settings):
    return tfmatrix(
        folder, "check", files.parent / "model", *TF, "--inputs", files / name, *more, **settings
    )


def answers_on_disk(key, count):
    """The model gives its rows back, so the newest stored reference shows what it was fed."""
    stored = sorted(
        cache_root().glob("artifacts/*/calls.json"), key=lambda p: -p.parent.stat().st_mtime
    )
    for path in stored:
        if path.stat().st_size < 10_000:
            calls = read_calls(str(path.parent))
            if len(calls) == count and all(key in call.outputs for call in calls) and calls:
                return np.concatenate([call.outputs[key].array for call in calls]).tolist()
    return None


def given(done):
    return {
        cell["variant"]["signature"]: cell["calls"]
        for cell in done.matrix["cells"]
        if cell["inputs"] == "given"
    }


@pytest.mark.parametrize(
    "name", ["rows.gz", "rows-0-of-1", "excel.csv", "rows.jsonl", "instances.json"]
)
def test_named_rows_feed_inputs_by_name_and_as_examples(files, tmp_path, name):
    done = check(files, tmp_path, name, "--batch", 2)
    assert done.code == 0, done
    assert given(done).items() >= {("named", 2), ("examples", 2)}
    for key in ("town", "city"):
        assert answers_on_disk(key, 2) == [row["city"].encode() for row in ROWS]
    assert answers_on_disk("size", 2) == [row["size"] for row in ROWS]


@pytest.mark.parametrize("name", ["table.npy", "headed.csv", "columns.json", "bare.json"])
def test_a_table_feeds_the_only_input_of_its_width(files, tmp_path, name):
    done = check(files, tmp_path, name)
    assert given(done) == {"matrix": 1}, done
    assert answers_on_disk("rows", 1) == TABLE


def test_images_are_resized_and_the_last_fixed_batch_is_filled(files, tmp_path):
    done = check(files, tmp_path, "images", "--pixels", "0..255")
    assert given(done) == {"pixels": 2}, done
    assert answers_on_disk("mean", 2) == [[10 * i, 100, 200] for i in (0, 1, 2, 2)]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("bad.csv", b"1,1,2\n3,four,5\n", "bad.csv:2"),
        ("latin.csv", b"0,1,2\n" + b"3,4,5\n" * 5000 + b"\xe9,4,5\n", "latin.csv:5002"),
        ("gap.jsonl", b'{"size": [1, 2], "city": "a"}\n{"size": [1, 2]}\n', "gap.jsonl:2"),
        ("cut.gz", lambda whole: whole[:-12], "cut.gz.*cut short"),
        ("cut.tfrecord", lambda whole: gzip.decompress(whole) + b"\7", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_exits_2_with_its_place(files, tmp_path, name, content, said):
    (files / name).write_bytes(
        content((files / "rows.gz").read_bytes()) if callable(content) else content
    )
    done = check(files, tmp_path, name)
    assert done.code == 2, done
    assert re.search(said, done.err)
