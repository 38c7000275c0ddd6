import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from tfmatrix.worker.compare.comparison import Comparison
from tfmatrix.worker.compare.difference import allowance_of
from tfmatrix.worker.data.calls import Call, Rule
from tfmatrix.worker.data.literals import build_calls
from tfmatrix.worker.data.tensors import MOST_INLINE_VALUES, Tensor, from_json, make, to_json
from tfmatrix.worker.job import Broken
from tfmatrix.worker.messages import Signature, TensorSpec, WrittenCall

DTYPES = "bool int8 uint64 int64 float16 float32 float64 complex64 complex128".split()
shapes = npst.array_shapes(min_dims=0, min_side=0, max_side=3)
numbers = st.sampled_from(DTYPES).flatmap(
    lambda dtype: npst.arrays(dtype, shapes).map(lambda array: Tensor(dtype, array))
)
strings = st.lists(st.binary()).map(lambda items: make("string", items))
bfloats = st.lists(st.floats(width=32)).map(lambda items: make("bfloat16", items))
dense = numbers | strings | bfloats
rows = st.lists(st.lists(st.integers(-9, 9), max_size=3), max_size=4)


def difference(got, reference, tolerance=None):
    """What is wrong, or None; and the drift."""
    call = Call({}, {"y": reference}, stated=["y"])
    found = Comparison([call], [{"y": got}], {"y": Rule(tolerance)}).outputs["y"]
    return found.message, found.drift


def text_of(tensor):
    return json.dumps(to_json(tensor, "unused"))


def composite(kind, written):
    """As a case writes it."""
    if kind == "sparse":
        indices = [[i, j] for i, row in enumerate(written) for j in range(len(row))]
        values = [item for row in written for item in row]
        written = {"indices": indices, "values": values, "shape": [len(written), 3]}
    spec = TensorSpec(kind=kind, parts=[TensorSpec("int64")] * (3 if kind == "sparse" else 2))
    (call,) = build_calls([WrittenCall({"x": {kind: written}})], Signature({"x": spec}, {}))
    return call.inputs["x"]


kinds = st.sampled_from(["ragged", "sparse"])


@given(dense | st.builds(composite, kinds, rows))
def test_a_tensor_survives_json_exactly_and_matches_itself(tensor):
    back = from_json(json.loads(text_of(tensor)), "unused")
    assert text_of(back) == text_of(tensor)
    assert difference(back, tensor)[0] is None


def test_a_large_tensor_gets_a_file_of_its_own(tmp_path):
    tensor = make("float32", np.arange(2 * MOST_INLINE_VALUES).reshape(2, -1))
    stored = to_json(tensor, str(tmp_path / "t"))
    assert "values" not in stored
    assert np.array_equal(from_json(stored, str(tmp_path)).array, tensor.array)


@given(dense, dense)
def test_without_tolerance_only_equal_tensors_match(one, other):
    a, b = one.array, other.array
    equal = (one.dtype, a.shape) == (other.dtype, b.shape) and (
        a.tolist() == b.tolist()
        if one.dtype == "string"
        else all(np.array_equal(f(a), f(b), equal_nan=True) for f in (np.real, np.imag))
    )
    assert (difference(one, other, 0)[0] is None) == equal


@given(dense.filter(lambda tensor: tensor.array.size), st.data())
def test_one_changed_element_is_found_wherever_it_is(tensor, data):
    flat = tensor.array.reshape(-1).copy()
    at = data.draw(st.integers(0, flat.size - 1))
    if tensor.dtype == "string":
        flat[at] += b"\0"
    elif flat.dtype.kind in "fc":
        flat[at] = 0 if np.isnan(flat[at]) else np.nan
    else:
        flat[at] = not flat[at]
    assert difference(Tensor(tensor.dtype, flat.reshape(tensor.array.shape)), tensor)[0]


@given(kinds, rows, rows)
def test_composites_match_only_with_the_same_rows(kind, one, other):
    assert (difference(composite(kind, one), composite(kind, other))[0] is None) == (one == other)


def f32(data):
    return make("float32", data)


@pytest.mark.parametrize(
    ("got", "reference", "words"),
    [
        (f32([1000, 0.2]), f32([1000, 0]), "got 0.2 at [1], expected 0.0"),
        (f32([1e-9]), f32([2e-9]), "drift 0.5"),
        (f32([1e-5]), f32([0]), "drift"),
        (f32([[1]]), f32([1]), "shape [1, 1], expected [1]"),
        (make("float64", [1]), f32([1]), "dtype float64"),
        (f32([np.nan, 1]), f32([1, np.nan]), "got nan at [0]"),
        (f32(np.inf), f32(-np.inf), "got inf"),
        (make("int64", [2**62 + 1]), make("int64", [2**62]), "got 4611686018427387905"),
        (make("string", b"a\0"), make("string", b"a"), "got b'a\\x00'"),
        (make("complex64", [1 + 1j]), make("complex64", [1 - 1j]), "drift"),
    ],
)
def test_a_difference_is_found(got, reference, words):
    assert words in difference(got, reference)[0]


def test_drift_is_relative_to_each_value_and_kept_on_a_pass():
    fault, drift = difference(f32([1000, 50, 5e-7, np.inf]), f32([1000, 50, 0, np.inf]))
    assert (fault, drift) == (None, pytest.approx(5e-5))
    assert difference(f32([1e-8]), f32([0]))[0] is None
    assert difference(f32([1.1]), f32([1]), tolerance=0.2)[0] is None


def test_tolerance_follows_the_width():
    found = [
        allowance_of(Rule(), name).tolerance
        for name in ("bfloat16", "float16", "float32", "float64")
    ]
    assert found == pytest.approx([4.6e-2, 1.5e-2, 1e-4, 1.5e-9], rel=0.03)


def test_bfloat16_rounds_to_nearest_even():
    assert make("bfloat16", [1.00390625, 1.01171875]).array.tolist() == [1.0, 1.015625]
    assert make("bfloat16", 3.14159).array.tolist() == 3.140625


def inputs(written, **specs):
    specs = {key: TensorSpec(dtype, shape) for key, (dtype, shape) in specs.items()}
    return build_calls([WrittenCall(written)], Signature(specs, {}))[0].inputs


@pytest.mark.parametrize(
    ("written", "dtype", "words"),
    [
        ({"x": [1, 2, 3]}, "float32", "shape [3] does not fit the signature's [2]"),
        ({"z": [1, 2]}, "float32", "no input 'z'"),
        ({}, "float32", "also needs the inputs ['x']"),
        ({"x": [1.5, 2]}, "int32", "1.5 is not a value of dtype int32"),
        ({"x": [300, 2]}, "uint8", "300 is not a value"),
        ({"x": [90000, 2]}, "float16", "90000 is too large for dtype float16"),
        ({"x": [1, 2]}, "string", "put it in quotes"),
        ({"x": {"ragged": [[1], []]}}, "int32", "takes a dense tensor"),
    ],
)
def test_inputs_that_contradict_the_signature_are_broken(written, dtype, words):
    with pytest.raises(Broken) as caught:
        inputs(written, x=(dtype, [2]))
    assert words in str(caught.value)


def test_generated_inputs_are_seeded_and_differ_by_key():
    spec = ("float32", [None, 2])
    first, again = inputs(None, a=spec, b=spec), inputs(None, a=spec, b=spec)
    assert first["a"].array.shape == (3, 2)
    assert text_of(first["a"]) == text_of(again["a"]) != text_of(first["b"])


def test_an_empty_tensor_keeps_its_shape():
    built = inputs({"x": {"values": [], "shape": [0, 4]}}, x=("float32", [None, 4]))
    assert built["x"].array.shape == (0, 4)
