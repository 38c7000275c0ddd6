"""The registry of the kinds of file that hold a model, and the readers that the host shares.

The host and the worker must agree on the names of a model's inputs and outputs, so both use these
modules. They need nothing of TensorFlow.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple


class Format(NamedTuple):
    """One kind of model file."""

    name: str
    title: str
    #: The endings of its main file, the usual one first. A SavedModel is a folder and has none.
    suffixes: tuple[str, ...]
    #: The step that loads it as its users do.
    loader: str

    @property
    def module(self) -> str:
        """The loader's module in the worker, which has `watch`, and `outline` for a file."""
        return "runtimes." + {"tflite_load": "tflite.bundled"}.get(self.loader, self.loader)


SAVED_MODEL = Format("saved_model", "a SavedModel", (), "load")
KERAS = Format("keras", "a Keras archive", (".keras",), "keras_load")
H5 = Format("h5", "a Keras HDF5 file", (".h5", ".hdf5"), "keras_load")
TFLITE = Format("tflite", "a TFLite file", (".tflite", ".lite"), "tflite_load")
FROZEN_GRAPH = Format("frozen_graph", "a frozen graph", (".pb", ".pbtxt"), "session")
CHECKPOINT = Format("checkpoint", "a checkpoint", (".meta", ".index"), "session")
#: The formats that hold a whole model, and so can be written by a case.
WHOLE = {kind.name: kind for kind in (SAVED_MODEL, KERAS, H5, TFLITE, FROZEN_GRAPH, CHECKPOINT)}
#: An HDF5 file or a checkpoint whose model is made by a function of the user's.
WEIGHTS = Format("weights", "a file of weights", (), "keras_load")
FORMATS = {**WHOLE, WEIGHTS.name: WEIGHTS}

#: The roles, among a job's inputs, of an MLflow folder's custom objects and of the code they need.
PICKLES, PICKLES_CODE = "pickles", "pickles_code"

KERAS_MEMBERS = ("config.json", "metadata.json", "model.weights.h5", "model.weights.json")
#: How the files of some kinds start.
_MARKS = {H5: rb"\x89HDF", KERAS: rb"PK\x03\x04", TFLITE: rb"(?s)...\x00TFL3"}

#: What the one entry point of a file is called, if the file gives it no name.
MAIN_SIGNATURE = "serving_default"
#: The same outputs of a graph, with values for the placeholders that have defaults too.
OPTIONAL_SIGNATURE = "with_optional_inputs"


def path_to_write(folder: str, kind: Format) -> str:
    """What an export function is given. For a checkpoint that is the prefix of its files."""
    if kind is SAVED_MODEL:
        return folder
    return os.path.join(folder, "model" if kind is CHECKPOINT else f"model{kind.suffixes[0]}")


def path_to_read(folder: str, kind: Format) -> str | None:
    """What a loader is given for the model in this folder, or None if there is no such model."""
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    if kind is SAVED_MODEL:
        return folder if {"saved_model.pb", "saved_model.pbtxt"} & set(names) else None
    if kind is KERAS and is_keras_folder(folder):
        return folder
    if kind is WEIGHTS and len(names) > 1:
        kind = CHECKPOINT
    found = [name for end in kind.suffixes for name in names if name.lower().endswith(end)]
    if not found and kind is not CHECKPOINT and len(names) == 1:
        # A file keeps the name that its owner gave it, which Keras may refuse.
        found = [name for name in names if os.path.isfile(os.path.join(folder, name))]
    if not found:
        return None
    return os.path.join(folder, os.path.splitext(found[0])[0] if kind is CHECKPOINT else found[0])


def is_keras_folder(folder: str) -> bool:
    """Whether it holds the members of a Keras archive, as `save(zipped=False)` leaves them."""
    has = {name: os.path.isfile(os.path.join(folder, name)) for name in KERAS_MEMBERS}
    return has["config.json"] and has["metadata.json"] and sum(has.values()) > 2


def format_by_name(file_name: str) -> Format | None:
    """The kind of model that a file's name says it is."""
    return next(
        (kind for kind in FORMATS.values() if file_name.lower().endswith(kind.suffixes)), None
    )


def format_by_mark(start: bytes) -> Format | None:
    """The kind that a file's first bytes fit. Any zip file fits KERAS, and any HDF5 file H5."""
    return next((kind for kind, mark in _MARKS.items() if re.match(mark, start)), None)
