"""An artifact's calls as plain numbers, which a maintainer can read."""

from __future__ import annotations

import base64
import json
import struct
from typing import Any

from harness.run.attempt import Attempt

_CODES = {
    "bool": "?",
    "float16": "e",
    "bfloat16": "f",
    "float32": "f",
    "float64": "d",
    "complex64": "f",
    "complex128": "d",
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
}


def plain_calls(attempt: Attempt) -> list[dict[str, Any]]:
    """Each tensor as its dtype, its shape and its values in a flat list."""
    stored = attempt.runner.store.folder(attempt.calls().folder) / "calls.json"
    return [
        {
            "inputs": {key: _plain(value) for key, value in inputs.items()},
            "outputs": {key: _plain(value) for key, value in (reference or {}).items()},
        }
        for inputs, reference, _ in json.loads(stored.read_text())
    ]


def _plain(value: dict[str, Any]) -> dict[str, Any]:
    if "parts" in value:
        return {"kind": value["kind"], "parts": [_plain(part) for part in value["parts"]]}
    dtype = value["dtype"]
    if dtype == "string":
        values: list[Any] = [base64.b64decode(item).decode("latin-1") for item in value["data"]]
    else:
        unpacked = struct.iter_unpack(
            "<" + _CODES[dtype.lstrip("q")], base64.b64decode(value["data"])
        )
        values = [number for (number,) in unpacked]
    return {"dtype": dtype, "shape": value["shape"], "values": values}
