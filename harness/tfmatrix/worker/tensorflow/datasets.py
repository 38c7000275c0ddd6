"""Turn a file of evaluation data into calls, one batch at a time."""

from __future__ import annotations

import base64
import gzip
import itertools
import json
import os
import zlib
from typing import Any, Iterator

import numpy as np
import tensorflow as tf

from ..data import examples, literals
from ..data.calls import Call
from ..data.tensors import Tensor
from ..formats import limits, rows
from ..graphs.graph import Graph
from ..job import Broken, Job, UnfitCall
from ..messages import Dataset, Signature, TensorSpec
from . import compat, signatures

DEFAULT_BATCH = 32
MAX_CALLS = 100_000
#: The length and the two checksums around each record.
_FRAME_BYTES = 16
_TOO_MANY = f"over {MAX_CALLS:,} calls; use a larger --batch or fewer rows"


def batches(job: Job[Any], dataset: Dataset, graph: Graph, name: str) -> Iterator[Call]:
    """If the signature fixes the size of a batch, the last one is filled with its last row."""
    compat.enable_eager()
    specs = signatures.specs(graph.proto)[name]
    shapes = [spec.shape for spec in specs.inputs.values() if spec.shape is not None]
    fixed = next((shape[0] if shape else 1 for shape in shapes if shape[:1] != [None]), None)
    # Images whose size the signature leaves open may differ in size.
    alone = dataset.kind == "media" and any(None in shape[1:] for shape in shapes)
    size = fixed or dataset.batch or (1 if alone else DEFAULT_BATCH)
    features = examples.parsed_features(graph, graph.signatures[name])
    parsed = [feature for some in features.values() for feature in some]
    path = os.path.join(job.inputs[dataset.role], dataset.file)
    if dataset.kind == "npy" and not fixed:
        yield from _slices(path, dataset.file, size, specs)
        return
    source = _rows(path, dataset)
    for number in itertools.count(1):
        batch = []
        for where, row in itertools.islice(source, size):
            try:
                batch.append(_inputs(row, dataset, specs, parsed))
            except (Broken, ValueError, TypeError, tf.errors.InvalidArgumentError) as error:
                raise UnfitCall(f"{where}: {getattr(error, 'message', error)}") from None
        if not batch:
            return
        if number > MAX_CALLS:
            raise UnfitCall(f"{where}: {_TOO_MANY}")
        batch += batch[-1:] * ((fixed or 0) - len(batch))
        try:
            yield Call(
                {
                    key: _stack([row[key] for row in batch], spec)
                    for key, spec in specs.inputs.items()
                }
            )
        except Broken as error:
            raise UnfitCall(f"{where}, or a row before it in its batch: {error}") from None


def _slices(path: str, name: str, size: int, specs: Signature) -> Iterator[Call]:
    """An array's rows are all alike, so they need not be read one by one."""
    table, ((key, spec),) = np.load(path, mmap_mode="r"), specs.inputs.items()
    if len(table) > size * MAX_CALLS:
        raise UnfitCall(f"{name}: {_TOO_MANY}")
    for start in range(0, len(table), size):
        try:
            shape = _tensor(key, table[start], spec, False).array.shape
            part = literals.from_array(np.array(table[start : start + size]), spec.dtype)
            batch = Tensor(part.dtype, part.array.reshape(len(part.array), *shape))
            literals.check_shape(batch, spec)
        except (Broken, ValueError) as error:
            raise UnfitCall(f"{name}, in the batch from row {start + 1}: {error}") from None
        yield Call({key: batch})


def _rows(path: str, dataset: Dataset) -> Iterator[tuple[str, Any]]:
    """Each row, with the words that say where it is."""
    name, number = dataset.file, 0
    try:
        if dataset.kind == "media":
            for file in sorted(
                os.path.join(top, n) for top, _, names in os.walk(path) for n in names
            ):
                with open(file, "rb") as content:
                    yield os.path.relpath(file, path), content.read()
        elif dataset.kind == "npy":
            for number, row in enumerate(np.load(path, mmap_mode="r"), 1):
                yield f"{name}, row {number}", row
        elif dataset.kind == "tfrecord":
            for number, record in enumerate(_records(path, dataset.compression), 1):
                yield f"{name}, record {number}", record
        else:
            joint = ", row " if dataset.kind == "request" else ":"
            for number, row in rows.read_rows(path, dataset.kind):
                yield f"{name}{joint}{number}", row
    except rows.BadRow as error:
        raise UnfitCall(f"{name}:{error.line}: {error}") from None
    except (ValueError, EOFError, zlib.error, limits.OverLimit, tf.errors.DataLossError) as error:
        cause = getattr(error, "message", error)
        raise UnfitCall(f"{name}, after record {number}: {cause}") from None


def _records(path: str, compression: str) -> Iterator[bytes]:
    """tf.data ignores a last record whose header is cut short, so the sizes are checked."""
    size = 0
    for tensor in tf.data.TFRecordDataset(path, compression):
        record = tensor.numpy()
        limits.check_bytes("a record", len(record), limits.MAX_RECORD_BYTES)
        size += len(record) + _FRAME_BYTES
        yield record
    if size != _unpacked_size(path, compression):
        raise ValueError("the file is cut short")


def _unpacked_size(path: str, compression: str) -> int | None:
    with gzip.open(path) if compression == "GZIP" else open(path, "rb") as file:
        if compression != "ZLIB":
            return file.seek(0, os.SEEK_END)
        stream = zlib.decompressobj()
        size = sum(len(stream.decompress(part)) for part in iter(lambda: file.read(1 << 16), b""))
        return size if stream.eof else None


def _inputs(row: Any, dataset: Dataset, specs: Signature, parsed: list[Any]) -> dict[str, Tensor]:
    as_text = dataset.kind == "csv"
    if dataset.feeding == "by_name":
        named = _features(row) if dataset.kind == "tfrecord" else row
        missing = sorted(set(specs.inputs) - set(named if isinstance(named, dict) else ()))
        if missing:
            raise Broken(f"this row has no value for {missing}")
        return {key: _tensor(key, named[key], spec, as_text) for key, spec in specs.inputs.items()}
    ((key, spec),) = specs.inputs.items()
    if dataset.feeding == "example":
        row, as_text = _example(row, parsed, as_text), False
    elif dataset.kind == "media" and spec.dtype != "string":
        row = _pixels(row, spec)
    elif as_text and isinstance(row, dict):
        row = list(row.values())
    return {key: _tensor(key, row, spec, as_text)}


def _features(record: bytes) -> dict[str, Any]:
    from google.protobuf.message import DecodeError

    try:
        features = tf.train.Example.FromString(record).features.feature
    except DecodeError:
        raise Broken("this record is not a tf.Example") from None
    kinds = {key: features[key].WhichOneof("kind") for key in features}
    return {key: list(getattr(features[key], kind).value) for key, kind in kinds.items() if kind}


def _example(row: dict[str, Any], parsed: list[examples.Feature], as_text: bool) -> bytes:
    example = tf.train.Example()
    for key, dtype in ((feature.key.decode(), feature.dtype) for feature in parsed):
        if row.get(key) not in (None, ""):  # the model may have a default for it
            values = _tensor(key, row[key], TensorSpec(dtype), as_text).array.reshape(-1).tolist()
            getattr(example.features.feature[key], examples.LISTS[dtype]).value[:] = values
    return bytes(example.SerializeToString(deterministic=True))


def _pixels(content: bytes, spec: TensorSpec) -> Any:
    """Values from 0 to 255, as Keras's `image_dataset_from_directory` gives them."""
    assert spec.shape is not None
    _, height, width, channels = spec.shape
    image = tf.image.decode_image(content, channels or 3, expand_animations=False)
    if height and width:
        image = tf.compat.v2.image.resize(image, [height, width])
    pixels = image.numpy().astype("float32")
    return pixels if "float" in spec.dtype else pixels.round().astype("int64")


def _tensor(key: str, value: Any, spec: TensorSpec, as_text: bool) -> Tensor:
    """One row of one input. Flat values are given the shape that the signature states."""
    try:
        if spec.kind:
            raise Broken("a dataset cannot feed a sparse or ragged input")
        if not isinstance(value, (np.ndarray, np.generic)):
            value = _plain(value, as_text and spec.dtype != "string")
            value = np.array(value, dtype=object if spec.dtype == "string" else None)
        tensor = literals.from_array(np.asarray(value), spec.dtype)
    except (Broken, ValueError) as error:
        raise Broken(f"input '{key}': {error}") from None
    if spec.shape is None:
        return tensor
    sizes = [-1 if size is None else size for size in spec.shape[1:]]
    count, known = tensor.array.size, int(np.prod([size for size in sizes if size > 0]))
    fills = count == known if -1 not in sizes else sizes.count(-1) == 1 and count % known == 0
    return (
        Tensor(tensor.dtype, tensor.array.reshape(sizes))
        if tensor.array.ndim < 2 and fills
        else tensor
    )


def _plain(value: Any, parse: bool) -> Any:
    """Decode TF Serving's `{"b64": ...}`, and with `parse` the numbers in a CSV file's cells."""
    if isinstance(value, dict) and list(value) in (["b64"], ["base64"]):
        return base64.b64decode(next(iter(value.values())), validate=True)
    if isinstance(value, list) and (parse or (value and isinstance(value[0], (dict, list)))):
        return [_plain(item, parse) for item in value]
    if not (parse and isinstance(value, str)):
        return value
    text = value.strip().lower()
    if text in ("true", "false") or text.startswith("["):
        return json.loads(text)
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text or "nan")
    except ValueError:
        raise Broken(f"{value!r:.60} is not a number") from None


def _stack(tensors: list[Tensor], spec: TensorSpec) -> Tensor:
    if len({tensor.array.shape for tensor in tensors}) > 1:
        raise Broken("the rows differ in shape, so they need --batch 1")
    array = tensors[0].array if spec.shape == [] else np.stack([t.array for t in tensors])
    stacked = Tensor(tensors[0].dtype, array)
    literals.check_shape(stacked, spec)
    return stacked
