"""Evaluation data from `--inputs`. The host reads its first row, and a worker reads it all."""

import contextlib
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from tfmatrix.errors import BadInput, Invalid, Problem
from tfmatrix.files import files_below, shown
from tfmatrix.formats import guard, npy, protos, records
from tfmatrix.model.case import Source
from tfmatrix.worker.formats import limits, rows
from tfmatrix.worker.messages import Dataset, WrittenCall

MAX_FILES = 200_000
_MEDIA = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".wav")
_TEXT_KINDS = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


@dataclass(frozen=True)
class GivenDataset:
    """A file or a folder of rows, before it is matched with a signature."""

    path: Path
    kind: str
    source: Source
    #: The names in its first row, if rows have names.
    columns: Sequence[str] = ()
    #: The shape of one row, where that is known without reading them all.
    row_shape: Sequence[int] | None = None
    signature: str | None = None
    #: It is a table with words in its first row, so it is not meant for an input of numbers.
    has_words: bool = False

    def describe(self) -> str:
        if self.columns:
            return f"its rows, with {list(self.columns)},"
        return "its rows" + (
            "" if self.row_shape is None else f", of shape {list(self.row_shape)},"
        )

    def fitted(
        self, name: str, signature: Any, parsed: set[str], role: str, batch: int | None
    ) -> WrittenCall | None:
        """The call that stands for it, or None if it is not meant for this signature.

        `parsed` has the features that the signature reads from `tf.Example`s.
        """
        feeding = (
            self._feeding(signature.inputs, parsed) if self.signature in (None, name) else None
        )
        file = "" if self.kind == "media" else self.path.name
        if not feeding:
            return None
        compression = records.compression_of(self.path) if self.kind == "tfrecord" else ""
        return WrittenCall({}, dataset=Dataset(role, file, self.kind, feeding, batch, compression))

    def _feeding(self, inputs: Any, parsed: set[str]) -> str | None:
        only = next(iter(inputs.values())) if len(inputs) == 1 else None
        takes_text = only is not None and protos.dtype_name(only.dtype) == "string"
        if takes_text and parsed and self.kind == "tfrecord":
            return "whole"
        if inputs and set(inputs) <= set(self.columns):
            return "by_name"
        if only is None:
            return None
        if takes_text and parsed:
            return "example" if parsed & set(self.columns) else None
        shape = protos.shape_of(only.tensor_shape)
        if self.kind == "media":
            fits = takes_text or (
                shape is not None and len(shape) == 4 and shape[3] in (None, 1, 3, 4)
            )
        elif self.row_shape is None:
            fits = takes_text if self.kind == "tfrecord" else not self.columns
        else:
            fits = _can_fill(self.row_shape, shape) and (takes_text or not self.has_words)
        return "whole" if fits else None


def read_dataset(path: Path) -> GivenDataset | None:
    """None if the path is not a dataset, but a file of calls."""
    if path.is_dir():
        return _media(path)
    return guard.run(shown(path), lambda: _read_file(path))


def _read_file(path: Path) -> GivenDataset | None:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    source, kind = (path.parent, (path,)), _TEXT_KINDS.get(path.suffix.lower())
    if start.startswith(npy.MAGIC):
        return GivenDataset(path, "npy", source, row_shape=_npy_shape(path, start)[1:])
    if kind:
        return text_dataset(path, kind)
    compressed = start.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x78\x01", b"\x78\xda"))
    named = re.search(r"\.(tfrecords?|tfrec|record)\b", path.name.lower())
    if named or compressed or start[4:8] == bytes(4):
        return GivenDataset(path, "tfrecord", source, _features(path))
    return None


def text_dataset(path: Path, kind: str, signature: str | None = None) -> GivenDataset:
    try:
        _, first = next(rows.read_rows(str(path), kind), (0, None))
    except rows.BadRow as error:
        raise BadInput(Problem(str(error), where=f"{shown(path)}:{error.line}")) from None
    if first is None:
        raise BadInput(Problem("this holds no rows", where=shown(path)))
    named = isinstance(first, dict) and list(first) not in (["b64"], ["base64"])
    columns, width = list(first) if named else [], [len(first)] if kind == "csv" else None
    words = kind == "csv" and named and not all(map(rows.is_number, first.values()))
    return GivenDataset(path, kind, (path.parent, (path,)), columns, width, signature, words)


def _can_fill(row: Sequence[int], wanted: list[int | None] | None) -> bool:
    """A flat row is given the input's shape, if it has as many values."""
    if wanted is None:
        return True
    if len(row) < 2 and None not in wanted[1:]:
        return math.prod(row) == math.prod(size or 0 for size in wanted[1:])
    sizes = zip(row, wanted[1:], strict=False)
    alike = len(row) == len(wanted) - 1 and all(other in (None, size) for size, other in sizes)
    return alike or (len(row) < 2 and wanted[1:].count(None) == 1)


def _media(folder: Path) -> GivenDataset:
    files = tuple(
        file
        for file in sorted(files_below(folder))
        if file.name.lower().endswith(_MEDIA)
        and not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
    )
    if not 0 < len(files) <= MAX_FILES:
        cause = f"this folder has {len(files):,} images or sounds, and must have 1 to {MAX_FILES:,}"
        hint = f"Their endings are {', '.join(_MEDIA)}. Name any other files one by one."
        raise BadInput(Problem(cause, hint, shown(folder)))
    return GivenDataset(folder, "media", (folder, files))


def _npy_shape(path: Path, start: bytes) -> list[int]:
    try:
        shape = npy.checked_shape(start, os.path.getsize(path))
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, shown(path))) from None
    if not shape or not shape[0]:
        raise BadInput(Problem("this array has no rows", where=shown(path)))
    return shape


def _features(path: Path) -> list[str]:
    try:
        first = records.first_record(path)
    except limits.OverLimit:
        raise
    except records.DAMAGE as error:
        hint = "Only a TFRecord file may be compressed."
        raise BadInput(
            Problem(f"its first record cannot be read: {error}", hint, shown(path))
        ) from None
    if first is None:
        raise BadInput(Problem("this holds no records", where=shown(path)))
    with contextlib.suppress(DecodeError):
        return sorted(protos.new("Example").FromString(first).features.feature)
    return []
