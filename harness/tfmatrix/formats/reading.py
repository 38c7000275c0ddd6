"""Read any model's outline, or say what its file is if it is not a model."""

import importlib
from pathlib import Path

from tfmatrix.formats import graphs, guard, keras, protos, tflite
from tfmatrix.formats.outline import Outline, Unreadable
from tfmatrix.formats.savedmodel import reading as savedmodel
from tfmatrix.model.case import model_source
from tfmatrix.worker.formats import (
    CHECKPOINT,
    FROZEN_GRAPH,
    H5,
    KERAS,
    SAVED_MODEL,
    TFLITE,
    WEIGHTS,
    Format,
    format_by_mark,
)

_READERS = {
    SAVED_MODEL: savedmodel.read,
    KERAS: keras.read_archive,
    H5: keras.read_hdf5,
    WEIGHTS: keras.read_weights,
    TFLITE: tflite.read,
    FROZEN_GRAPH: graphs.read_frozen_graph,
    CHECKPOINT: graphs.read_checkpoint,
}
_LFS = b"version https://git-lfs"


def read_outline(path: Path, kind: Format, where: str) -> Outline:
    """Raises Unreadable, or BadInput for a damaged SavedModel."""
    if kind == KERAS and path.is_dir():
        for file in filter(Path.is_file, path.iterdir()):
            refuse_pointer(file)
    elif kind not in (SAVED_MODEL, WEIGHTS):  # weights have been read as their container before
        for file in model_source(path, kind)[1] or ():
            refuse_pointer(file)
        _refuse_other_kind(path, kind)
    # What the readers need is loaded here, once, and not in each child.
    protos.new("MetaGraphDef")
    if kind == H5:
        importlib.import_module("h5py")
    try:
        return guard.run(where, lambda: _READERS[kind](path, where))
    except guard.Refused as error:
        raise Unreadable(error.problems[0].cause, error.problems[0].hint) from None


def refuse_pointer(file: Path) -> None:
    with file.open("rb") as raw:
        if raw.read(len(_LFS)) == _LFS:
            cause = f"{file.name} is a Git LFS pointer, not the file itself"
            raise Unreadable(cause, "Run `git lfs pull` in its repository.")


def _refuse_other_kind(file: Path, kind: Format) -> None:
    with file.open("rb") as raw:
        start = raw.read(64)
    if not start:
        raise Unreadable("this file is empty", "Copy or export it again.")
    if start.lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        raise Unreadable(f"this is a web page, not {kind.title}", "Download it again.")
    if (other := format_by_mark(start)) and other != kind:
        actual = "a zip file, as a Keras archive is" if other == KERAS else other.title
        cause = f"its name is that of {kind.title}, but it is {actual}"
        raise Unreadable(cause, f"Give it the ending {other.suffixes[0]}.")
