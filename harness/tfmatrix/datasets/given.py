"""Recognise a file of evaluation data, and have it split for each signature that may take it.

The table libraries are imported only in the child process that reads a file.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from tfmatrix.datasets.table import Takes
from tfmatrix.errors import BadInput, Invalid, Problem
from tfmatrix.files import files_below, shown
from tfmatrix.formats import guard, npy

MAX_FILES = 200_000
_MEDIA = ".jpg .jpeg .jfif .png .gif .bmp .webp .tif .tiff .avif .ppm .pgm .wav".split()
#: These are no tables that we read, whatever their first bytes are.
_OTHER_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "an Excel workbook"),
    ".ods": "a spreadsheet",
    **dict.fromkeys((".pkl", ".pickle"), "a pickle"),
    **dict.fromkeys((".feather", ".arrow"), "an Arrow file"),
}


class Kind(Enum):
    """The kinds of evaluation data."""

    CSV = auto()
    TSV = auto()
    #: Lines for a text input, and a table for any other.
    TEXT = auto()
    JSON_LINES = auto()
    REQUEST = auto()
    PARQUET = auto()
    NPY = auto()
    TFRECORD = auto()
    MEDIA = auto()


_BY_ENDING = {
    ".csv": Kind.CSV,
    **dict.fromkeys((".tsv", ".tab"), Kind.TSV),
    ".txt": Kind.TEXT,
    **dict.fromkeys((".jsonl", ".ndjson"), Kind.JSON_LINES),
    **dict.fromkeys((".parquet", ".pq"), Kind.PARQUET),
}


@dataclass(frozen=True)
class GivenDataset:
    """A file or a folder of rows, before it is matched with a signature."""

    path: Path
    kind: Kind
    #: The signature that a request names.
    signature: str | None = None
    #: In a folder: the images and sounds, and all else.
    files: Sequence[Path] = field(default=(), compare=False, repr=False)
    others: Sequence[Path] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Wishes:
    """The options that say how rows are fed."""

    batch: int | None = None
    labels: str | None = None
    pixels: tuple[float, float] | None = None


@dataclass(frozen=True)
class Fed:
    """What came of splitting a dataset for a signature."""

    #: The calls. There are none if it is a misfit, or unfit.
    folder: Path | None = None
    rows: int = 0
    #: By input or feature, the columns that feed it.
    fed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    left_out: Sequence[str] = ()
    labels: str | None = None
    notes: Sequence[str] = ()
    #: For images, the ranges of pixels to try.
    pixels: Sequence[tuple[float, float]] = ()
    #: Why it is not meant for the signature, and the names of its columns.
    misfit: str = ""
    columns: Sequence[str] = ()
    #: It is meant for the signature, surely so if `by_name`, but a row does not fit.
    unfit: Problem | None = None
    by_name: bool = False


def read_dataset(path: Path) -> GivenDataset | None:
    """None if the path is not a dataset, but a file of calls."""
    if path.is_dir():
        return _media(path)
    with path.open("rb") as file:
        start = file.read(1 << 16)
    ending = Path(re.sub(r"\.gz(ip)?$", "", path.name.lower())).suffix
    if ending in _OTHER_FORMATS:
        cause = f"this is {_OTHER_FORMATS[ending]}, which tfmatrix does not read"
        raise BadInput(Problem(cause, "Save it as CSV or Parquet.", shown(path)))
    if start.startswith(npy.MAGIC) or ending == ".npy":
        guard.run(shown(path), lambda: _check_array(path, start))
        return GivenDataset(path, Kind.NPY)
    if start.startswith(b"PAR1\x15") or ending in _BY_ENDING:
        return GivenDataset(path, _BY_ENDING.get(ending, Kind.PARQUET))
    compressed = start.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x78\x01", b"\x78\xda"))
    named = re.search(r"\.(tfrecords?|tfrec|record)\b", path.name.lower())
    is_records = named or compressed or start[4:8] == bytes(4)
    return GivenDataset(path, Kind.TFRECORD) if is_records else None


def _media(folder: Path) -> GivenDataset:
    visible = [
        file
        for file in sorted(files_below(folder))
        if not any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)
    ]
    files = [file for file in visible if file.suffix.lower() in _MEDIA]
    if not 0 < len(files) <= MAX_FILES:
        cause = f"this folder has {len(files):,} images or sounds, and must have 1 to {MAX_FILES:,}"
        hint = f"Their endings are {', '.join(_MEDIA)}. Name any other files one by one."
        raise BadInput(Problem(cause, hint, shown(folder)))
    others = [file for file in visible if file.suffix.lower() not in _MEDIA]
    return GivenDataset(folder, Kind.MEDIA, files=files, others=others)


def _check_array(path: Path, start: bytes) -> None:
    if not start.startswith(npy.MAGIC):
        hint = "Write it with numpy.save, or give it the ending of its format."
        raise BadInput(Problem("this is not a .npy file", hint, shown(path)))
    try:
        shape = npy.checked_shape(start, os.path.getsize(path))
    except Invalid as error:
        raise BadInput(Problem(str(error), error.hint, shown(path))) from None
    if not shape or not shape[0]:
        raise BadInput(Problem("this array has no rows", where=shown(path)))


class Splitter:
    """Splits each dataset once for all the signatures that take the same inputs."""

    def __init__(self, wishes: Wishes, new_folder: Callable[[], Path]) -> None:
        self.wishes, self._new_folder = wishes, new_folder
        self._done: dict[tuple[GivenDataset, str], Fed] = {}

    def split(self, dataset: GivenDataset, takes: Takes) -> Fed:
        def work() -> Fed:
            from tfmatrix.datasets.batches import split

            return split(dataset, takes, self.wishes, folder)

        if (dataset, repr(takes)) not in self._done:
            folder = self._new_folder() / "calls"
            # A small image still takes its time to be resized.
            size = sum(file.stat().st_size + 4096 for file in dataset.files or [dataset.path])
            self._done[dataset, repr(takes)] = guard.run(shown(dataset.path), work, size)
        return self._done[dataset, repr(takes)]
