"""Tensors as numpy arrays, and how they are stored."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
from typing import Any, NamedTuple, Union

import numpy as np

#: A tensor with more values than this is stored in a file of its own, and not in the JSON.
MOST_INLINE_VALUES = 10_000
_MOST_INLINE_BYTES = 1 << 20
#: A larger file is mapped, so that it takes no memory until it is read.
_MAPPED_BYTES = 4 << 20
# numpy has no bfloat16, and float32 holds every one exactly. Its byte arrays drop trailing NULs,
# so strings are held as objects.
_HELD_AS = {"bfloat16": "float32", "string": "object"}
_QUANTISED = ("qint8", "quint8", "qint16", "quint16", "qint32")


class Tensor(NamedTuple):
    """A dense tensor."""

    dtype: str  # TensorFlow's name for it
    array: Any


class Composite(NamedTuple):
    """A sparse or a ragged tensor, as its dense parts."""

    kind: str  # sparse: indices, values, dense shape; ragged: values, then each level's splits
    parts: list[Tensor]


Value = Union[Tensor, Composite]


@functools.lru_cache(None)
def held_as(dtype: str) -> Any:
    if not (dtype in _HELD_AS or dtype in np.sctypeDict):
        with contextlib.suppress(ImportError):  # it teaches numpy float8, int4 and their kin
            importlib.import_module("ml_dtypes")
    return np.dtype(dtype[1:] if dtype in _QUANTISED else _HELD_AS.get(dtype, dtype))


def make(dtype: str, data: Any) -> Tensor:
    with np.errstate(over="ignore"):
        array = np.array(data, dtype=held_as(dtype))
    if dtype == "bfloat16":
        bits = array.view("uint32").astype("uint64")
        nearest_even = (bits + 0x7FFF + ((bits >> np.uint64(16)) & np.uint64(1))).astype("uint64")
        rounded = np.array(nearest_even & np.uint64(0xFFFF0000)).astype("uint32").view("float32")
        array = np.where(np.isnan(array), array, rounded)
    return Tensor(dtype, array)


def from_numpy(value: Any) -> Tensor:
    """Copy a runtime's result, which may lie in memory that the runtime uses again."""
    array = np.array(value, object if isinstance(value, bytes) else None)
    dtype = "string" if array.dtype.kind in "SO" else array.dtype.name
    return Tensor(dtype, array.astype(held_as(dtype), copy=False))


def to_json(value: Value, stem: str, packed: bool = False) -> dict[str, Any]:
    """Describe a tensor. A large one's values are written to a file that starts with `stem`.

    With `packed`, the values are added to the end of that file, however few they are.
    """
    if isinstance(value, Composite):
        stems = (stem if packed else f"{stem}-{i}" for i in range(len(value.parts)))
        parts = [to_json(part, next(stems), packed) for part in value.parts]
        return {"kind": value.kind, "parts": parts}
    stored: dict[str, Any] = {"dtype": value.dtype, "shape": list(value.array.shape)}
    flat = value.array.reshape(-1)
    lengths = [len(item) for item in flat] if value.dtype == "string" else None
    if packed or flat.size > MOST_INLINE_VALUES or sum(lengths or ()) > _MOST_INLINE_BYTES:
        with open(f"{stem}.npy", "ab") as file:
            stored["file"] = os.path.basename(file.name)
            stored.update({"offset": file.tell()} if packed else {})
            if lengths is None:
                np.save(file, flat.reshape(value.array.shape))
            else:  # numpy would pickle them, so their lengths are saved, and then their bytes
                np.save(file, np.array(lengths, "int64"))
                file.writelines(flat)
    elif lengths is not None:
        stored["values"] = [item.decode("latin-1") for item in flat]
    elif flat.dtype.kind == "c":
        stored["values"] = np.stack([flat.real, flat.imag], 1).reshape(-1).tolist()
    else:
        stored["values"] = flat.tolist()
    return stored


def from_json(stored: dict[str, Any], folder: str) -> Value:
    if "parts" in stored:
        return Composite(stored["kind"], [_tensor(part, folder) for part in stored["parts"]])
    return _tensor(stored, folder)


def _tensor(stored: dict[str, Any], folder: str) -> Tensor:
    dtype, held = stored["dtype"], held_as(stored["dtype"])
    path = os.path.join(folder, stored.get("file", ""))
    if "file" in stored and ("offset" in stored or dtype == "string"):
        with open(path, "rb") as file:
            file.seek(stored.get("offset", 0))
            flat = np.load(file)
            if dtype == "string":
                flat = np.array([file.read(length) for length in flat], dtype=object)
    elif "file" in stored:
        mapped = os.path.getsize(path) > _MAPPED_BYTES
        flat = np.asarray(np.load(path, mmap_mode="c" if mapped else None))
    elif dtype == "string":
        flat = np.array([item.encode("latin-1") for item in stored["values"]], dtype=object)
    elif held.kind == "c":
        flat = np.array(stored["values"], np.finfo(held).dtype).view(held)
    else:
        flat = np.array(stored["values"], held)
    if flat.dtype.kind == "V":  # a file keeps only the size of a type that is not numpy's own
        flat = flat.view(held)
    return Tensor(dtype, flat.reshape(stored["shape"]))


def fits(shape: list[int], wanted: list[int | None] | None) -> bool:
    return wanted is None or (
        len(shape) == len(wanted) and all(w in (None, size) for size, w in zip(shape, wanted))
    )


def parts_of(value: Value) -> list[Tensor]:
    return value.parts if isinstance(value, Composite) else [value]
