"""Tensors apart from TensorFlow, and their exact form in JSON."""

from __future__ import annotations

import base64
import json
from typing import Any, NamedTuple, Union

import numpy as np

# numpy has no bfloat16, and float32 holds every one exactly. Its byte arrays drop trailing NULs,
# so strings are held as objects.
_HELD_AS = {"bfloat16": "float32", "string": "object"}
_QUANTISED = ("qint8", "quint8", "qint16", "quint16", "qint32")


class Tensor(NamedTuple):
    dtype: str  # TensorFlow's name for it
    array: Any


class Composite(NamedTuple):
    kind: str  # sparse: indices, values, dense shape; ragged: values, then each level's splits
    parts: list[Tensor]


Value = Union[Tensor, Composite]


def held_as(dtype: str) -> Any:
    return np.dtype(dtype[1:] if dtype in _QUANTISED else _HELD_AS.get(dtype, dtype))


def make(dtype: str, data: Any) -> Tensor:
    array = np.array(data, dtype=held_as(dtype))
    if dtype == "bfloat16":
        bits = array.view("uint32").astype("uint64")
        nearest_even = (bits + 0x7FFF + ((bits >> np.uint64(16)) & np.uint64(1))).astype("uint64")
        rounded = np.array(nearest_even & np.uint64(0xFFFF0000)).astype("uint32").view("float32")
        array = np.where(np.isnan(array), array, rounded)
    return Tensor(dtype, array)


def to_json(value: Value) -> dict[str, Any]:
    if isinstance(value, Composite):
        return {"kind": value.kind, "parts": [to_json(part) for part in value.parts]}
    if value.dtype == "string":
        data: Any = [_text(item) for item in value.array.flat]
    else:
        data = _text(value.array.astype(value.array.dtype.newbyteorder("<")).tobytes())
    return {"dtype": value.dtype, "shape": list(value.array.shape), "data": data}


def from_json(stored: dict[str, Any]) -> Value:
    if "parts" in stored:
        return Composite(stored["kind"], [_tensor(part) for part in stored["parts"]])
    return _tensor(stored)


def _tensor(stored: dict[str, Any]) -> Tensor:
    dtype = stored["dtype"]
    if dtype == "string":
        flat = np.array([base64.b64decode(item) for item in stored["data"]], dtype=object)
    else:
        raw = base64.b64decode(stored["data"])
        flat = np.frombuffer(raw, held_as(dtype).newbyteorder("<")).astype(held_as(dtype))
    return Tensor(dtype, flat.reshape(stored["shape"]))


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


class Call(NamedTuple):
    inputs: dict[str, Value]
    #: None when there is nothing to compare with.
    reference: dict[str, Value] | None
    #: Literal outputs may name only some of the signature's.
    partial: bool = False


def write_calls(path: str, calls: list[Call]) -> None:
    def each(values: dict[str, Value] | None) -> Any:
        return None if values is None else {key: to_json(value) for key, value in values.items()}

    rows = [[each(call.inputs), each(call.reference), call.partial] for call in calls]
    with open(path, "w") as file:
        json.dump(rows, file, sort_keys=True)


def read_calls(path: str) -> list[Call]:
    def each(values: Any) -> Any:
        return None if values is None else {key: from_json(value) for key, value in values.items()}

    with open(path) as file:
        return [Call(each(inputs), each(ref), partial) for inputs, ref, partial in json.load(file)]
