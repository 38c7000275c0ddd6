"""Split a file of rows into calls for one signature, and write them where a worker reads them."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from tfmatrix.datasets import media, row_files, text_files
from tfmatrix.datasets.feeding import Feeding, feeding_of
from tfmatrix.datasets.given import Fed, GivenDataset, Kind, Wishes
from tfmatrix.datasets.table import Block, Misfit, Table, Takes
from tfmatrix.datasets.values import BAD_VALUE, Values
from tfmatrix.errors import BadInput, Problem, is_disk_full
from tfmatrix.files import shown
from tfmatrix.worker.data.calls import LABELS, Call, write_calls
from tfmatrix.worker.data.tensors import Tensor

DEFAULT_BATCH = 32
MAX_CALLS = 100_000
MAX_BYTES = 64 << 30
_DELIMITED = (Kind.CSV, Kind.TSV, Kind.TEXT)


class _Rows(NamedTuple):
    """Rows whose values have one shape, by input. Their labels have the key None."""

    size: int
    arrays: dict[str | None, Any]


def split(dataset: GivenDataset, takes: Takes, wishes: Wishes, folder: Path) -> Fed:
    """Write the calls to `folder`. Raises BadInput only if the file itself is damaged."""
    try:
        return _split(dataset, takes, wishes, folder)
    except (OSError, EOFError, zlib.error, pa.ArrowInvalid) as error:
        if is_disk_full(error):
            raise
        cause = f"this is cut short or damaged: {error}"
        raise BadInput(Problem(cause, "Copy it again.", shown(dataset.path))) from None


def _split(dataset: GivenDataset, takes: Takes, wishes: Wishes, folder: Path) -> Fed:
    table = None
    try:
        table = _table(dataset, takes, wishes.labels)
        labels = media.LABEL if dataset.kind is Kind.MEDIA else wishes.labels
        feeding = feeding_of(table, takes, labels)
    except Misfit as misfit:
        return Fed(misfit=str(misfit), columns=_names(table))
    writer = _Writer(dataset, table, takes, feeding)
    try:
        write_calls(str(folder), writer.calls(wishes.batch))
    except _Unfit as unfit:
        return Fed(unfit=unfit.problem, by_name=feeding.by_name)
    if not writer.count:
        raise BadInput(Problem("this holds no rows", where=shown(dataset.path)))
    return writer.fed(folder, wishes)


def _table(dataset: GivenDataset, takes: Takes, labels: str | None) -> Table:
    path, kind = dataset.path, dataset.kind
    may_be_lines = kind is Kind.TEXT and takes.takes_text and not takes.features
    if may_be_lines and not all("\t" in one for one in text_files.head_of(path) if one.strip()):
        return text_files.plain_lines(path)
    if kind in _DELIMITED:
        return text_files.delimited(path, kind is Kind.TSV, takes, labels)
    if kind is Kind.MEDIA:
        return media.folder_of(path, dataset.files, dataset.others, takes)
    if kind is Kind.TFRECORD:
        return row_files.tfrecord(path, takes, labels)
    readers = {
        Kind.JSON_LINES: row_files.json_lines,
        Kind.REQUEST: row_files.request,
        Kind.PARQUET: row_files.parquet,
        Kind.NPY: row_files.array,
    }
    return readers[kind](path)


def _names(table: Table | None) -> tuple[str, ...]:
    return tuple(column.name for column in table.columns if column.name) if table else ()


@dataclass
class _Unfit(Exception):
    problem: Problem


class _Writer:
    """Makes the calls of one file for one signature."""

    def __init__(self, dataset: GivenDataset, table: Table, takes: Takes, feeding: Feeding) -> None:
        self._dataset, self._table, self._takes, self._feeding = dataset, table, takes, feeding
        self._values = Values(is_text=dataset.kind in _DELIMITED)
        self._are_pixels = dataset.kind is Kind.MEDIA and not takes.takes_text
        labels = [] if feeding.labels is None else [feeding.labels]
        self._read = [*(index for some in feeding.columns.values() for index in some), *labels]
        self.count = 0

    def calls(self, batch: int | None) -> Iterator[Call]:
        """If the signature fixes the size of a batch, a short one is filled with its last row."""
        specs = self._takes.inputs
        shapes = [spec.shape for spec in specs.values() if spec.shape is not None]
        fixed = next((shape[0] if shape else 1 for shape in shapes if shape[:1] != [None]), None)
        alone = self._are_pixels and any(None in shape[1:] for shape in shapes)
        size, written = fixed or batch or (1 if alone else DEFAULT_BATCH), 0
        for number, rows in enumerate(self._batches(size), 1):
            written += sum(array.nbytes for array in rows.arrays.values())
            if number > MAX_CALLS or written > MAX_BYTES:
                cause = f"this is over the limit of {MAX_CALLS:,} calls or {MAX_BYTES >> 30} GB"
                hint = "Use a larger --batch, or fewer rows."
                raise _Unfit(Problem(cause, hint, shown(self._dataset.path)))
            taken = np.minimum(np.arange(fixed), rows.size - 1) if fixed else slice(None)
            inputs = {
                key: Tensor(
                    "uint8" if self._are_pixels else spec.dtype,
                    rows.arrays[key].reshape(()) if spec.shape == [] else rows.arrays[key][taken],
                )
                for key, spec in specs.items()
            }
            labels = {LABELS: Tensor("string", rows.arrays[None])} if None in rows.arrays else {}
            file, first = self._dataset.path.name, self.count + 1
            self.count += rows.size
            yield Call(inputs, labels=labels, file=file, first_row=first, rows=rows.size)

    def _batches(self, size: int) -> Iterator[_Rows]:
        """A batch ends early where the rows change their shape."""
        waiting: list[_Rows] = []
        count = 0
        for rows in (one for b in self._table.blocks(self._read) for one in self._converted(b)):
            if waiting and _shapes(rows) != _shapes(waiting[0]):
                yield _joined(waiting)
                waiting, count = [], 0
            start = 0
            while start < rows.size:
                stop = min(rows.size, start + size - count)
                waiting.append(
                    _Rows(stop - start, {k: a[start:stop] for k, a in rows.arrays.items()})
                )
                count, start = count + stop - start, stop
                if count == size:
                    yield _joined(waiting)
                    waiting, count = [], 0
        if waiting:
            yield _joined(waiting)

    def _converted(self, block: Block) -> Iterator[_Rows]:
        """A block that fails is halved, down to the row at fault, or to rows of one shape."""
        count, doing = len(block.places), [""]
        try:
            found = _Rows(count, self._arrays(block, doing))
        except BAD_VALUE as error:
            if count == 1:
                where, hint = self._table.where(block.places[0]), getattr(error, "hint", "")
                raise _Unfit(Problem(f"{doing[0]}{error}", hint, where)) from None
        else:
            yield found
            return
        yield from self._converted(block.part(0, count // 2))
        yield from self._converted(block.part(count // 2, count))

    def _arrays(self, block: Block, doing: list[str]) -> dict[str | None, Any]:
        cells, takes = iter(block.cells), self._takes
        fed = {key: [next(cells) for _ in some] for key, some in self._feeding.columns.items()}
        arrays: dict[str | None, Any] = {}
        for key, spec in takes.inputs.items():
            if self._feeding.as_example:
                features = {name: column for name, (column,) in fed.items()}
                fed[key] = [self._values.examples(features, takes.feature_types)]
            doing[0] = f"input '{key}': "
            arrays[key] = (
                fed[key][0] if self._are_pixels else self._values.input(key, fed[key], spec)
            )
        if self._feeding.labels is not None:
            doing[0] = "--labels: "
            arrays[None] = self._values.labels(next(cells))
        return arrays

    def fed(self, folder: Path, wishes: Wishes) -> Fed:
        table, feeding, notes = self._table, self._feeding, list(self._table.notes)
        bare = self._dataset.kind is Kind.MEDIA or (len(table.columns) == 1 and not _names(table))
        names = [column.name or f"column {i}" for i, column in enumerate(table.columns, 1)]
        notes += ["numbers with decimal commas"] * (self._values.numbers.mark == ",")
        for key, real in self._values.are_real.items():
            how = "quantized with its scale and zero point" if real else "fed as quantized integers"
            notes.append(f"'{key}' {how}")
        if feeding.as_example:
            lacking = sorted(self._takes.feature_types.keys() - feeding.columns.keys())
            notes += [f"no column for the feature '{name}'" for name in lacking]
        only, read = self._takes.only, set(self._read)
        return Fed(
            folder,
            self.count,
            {k: tuple(names[i] for i in some if not bare) for k, some in feeding.columns.items()},
            tuple(c.name for i, c in enumerate(table.columns) if c.name and i not in read),
            None if feeding.labels is None else names[feeding.labels],
            tuple(notes),
            tuple(media.pixel_ranges(only, wishes.pixels)) if only and self._are_pixels else (),
        )


def _shapes(rows: _Rows) -> list[tuple[int, ...]]:
    return [array.shape[1:] for array in rows.arrays.values()]


def _joined(parts: list[_Rows]) -> _Rows:
    arrays = {key: np.concatenate([one.arrays[key] for one in parts]) for key in parts[0].arrays}
    return _Rows(sum(one.size for one in parts), arrays)
