"""Put each awkward value in the place of each value of a sound file: refused or taken, no more."""

import copy
import json

import pytest
import yaml
from parsers import STORED, case, feed, results, settings
from tfmatrix.config.document import plain, read_document

LONG = "x" * 5000
AWKWARD = [
    *("", "\0", "a\0.py:b", LONG, "9" * 5000 + ".1", "~nobody-at-all/a", "/", "²", "{"),
    *(-1, 10**30, float("nan"), None, True, [], [[]], {}, {"": None}),
]


def sound(name):
    data = plain(read_document(STORED / name).data)
    if "saved_model" in data:  # it is read from the top of `cases`
        data["saved_model"] = "archived/asset"
    if "requires" in data:
        data["requires"].pop("python", None)  # as a number, 3.10 would be 3.1
        data.get("written_by", {}).pop("python", None)
    return data


def places(data, at=()):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(min(len(data), 1)):
            yield (*at, key)
            yield from places(data[key], (*at, key))


def spoilt(data):
    for *above, last in places(data):
        for value in AWKWARD:
            inner = whole = copy.deepcopy(data)
            for key in above:
                inner = inner[key]
            inner[last] = value
            yield whole


@pytest.mark.parametrize(
    ("parser", "name"),
    [
        (case, "cases/every_step.yaml"),
        (case, "cases/every_need.yaml"),
        (case, "cases/archived/asset.yaml"),
        (settings, "matrix.yaml"),
        (results, "checked/matrix.json"),
    ],
)
def test_no_value_makes_a_traceback(tmp_path, parser, name):
    data = sound(name)
    dump = json.dumps if parser is results else lambda d: yaml.dump(d, Dumper=yaml.CSafeDumper)
    assert feed(parser, tmp_path, dump(data).encode())
    assert {feed(parser, tmp_path, dump(d).encode()) for d in spoilt(data)} == {True, False}
