"""Read the outline of a Keras archive or HDF5 file, whatever its name."""

import contextlib
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tfmatrix.formats import protos
from tfmatrix.formats.archives import UNREADABLE
from tfmatrix.formats.outline import (
    USUAL_WRITER,
    NeedsCode,
    NotAModel,
    Outline,
    Unreadable,
    Unusable,
)
from tfmatrix.worker.formats import (
    KERAS,
    MAIN_SIGNATURE,
    entry_points,
    format_by_name,
    keras_config,
)
from tfmatrix.worker.graphs.graph import Graph
from tfmatrix.worker.messages import Signature, TensorSpec

#: From each Keras on, the first TensorFlow branch whose newest patch has at least that Keras.
#: From 2.5 on, Keras 2 has TensorFlow's own numbers.
_CAME_WITH = {(2, 2): "1.15", (2, 3): "2.2", (2, 4): "2.4", (3, 0): "2.16", (3, 5): "2.17"}
_CAME_WITH |= {(3, 7): "2.18", (3, 10): "2.19", (3, 12): "2.21", (3, 14): "2.22"}
#: What Keras 2 and Keras 3 put at the top of a file of weights.
_WEIGHTS_ATTRIBUTES = {"layer_names", "layer_names0", "keras_version"}
_WEIGHTS_GROUPS = {"model_weights", "vars", "_layer_checkpoint_dependencies"}
_OF_WORDS = ("TextVectorization", "StringLookup")
_MOST_WORDS = 100
_AN_ID = re.compile(rb"-?\d{1,18}")


def read_archive(file: Path, _: str) -> Outline:
    if file.is_dir():
        return _read(file)
    if not format_by_name(file.name) and _is_other_zip(file):
        raise NotAModel("this is a zip file, but not a Keras archive", "")
    outline = _read(file)
    if not file.name.endswith(KERAS.suffixes):
        cause = "this is a Keras archive, which no Keras loads under this name"
        raise Unusable(cause, "Give it the ending .keras.")
    return outline


def read_hdf5(file: Path, _: str) -> Outline:
    try:
        return _read(file)
    except NeedsCode:
        if format_by_name(file.name) or _holds_weights(file):
            raise
        raise NotAModel("this is an HDF5 file, but not a Keras model", "") from None


def _is_other_zip(file: Path) -> bool:
    """A damaged one may have been a model."""
    try:
        with zipfile.ZipFile(file) as archive:
            return not any(name.startswith("model.weights.") for name in archive.namelist())
    except UNREADABLE:
        return False


def _holds_weights(file: Path) -> bool:
    import h5py  # slow to import, and most runs have no use for it

    def has_group(data: h5py.File, name: str) -> bool:
        """A link is not followed, since it may lead in a circle or to any other file."""
        is_own = isinstance(data.get(name, getlink=True), h5py.HardLink)
        return is_own and isinstance(data[name], h5py.Group)

    with _damage_named(), h5py.File(file, "r") as data:
        return any(name in data.attrs for name in _WEIGHTS_ATTRIBUTES) or any(
            has_group(data, name) for name in _WEIGHTS_GROUPS
        )


@contextlib.contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, TypeError, AttributeError, IndexError):
        raise Unreadable("this is cut short, or is not a Keras model", "Copy it again.") from None


def _read(file: Path) -> Outline:
    meta = protos.new("MetaGraphDef")
    with _damage_named():
        found = keras_config.read(str(file))
        ends = keras_config.ends_of(found.config) if found.config else None
        if ends:
            outputs = dict.fromkeys(ends.outputs, TensorSpec())
            signature = Signature(ends.inputs, outputs)
            entry_points.add_bare_signatures(meta, {MAIN_SIGNATURE: signature})
        words, numbers = (_vocabularies(file, found.config, kind) for kind in (False, True))
    if found.config is None:
        raise NeedsCode("an HDF5 file that describes no model, as `save_weights` writes", True)
    version = version_of(found)
    return Outline(
        [Graph(meta)],
        likely_writer=_likely_writer(version),
        loads_in_keras=True,
        has_keras_2=version < (3, 0),
        id_limits=ends.id_limits if ends else {},
        words=list(dict.fromkeys(word for own in words for word in own if word.strip())),
        known_ids=tuple(tuple(map(int, filter(_AN_ID.fullmatch, own))) for own in numbers),
        keras=found,
        compiled=found.training is not None,
        has_bytecode=any(
            one["class_name"] == "Lambda" for one in keras_config.objects_in(found.config)
        ),
    )


def _vocabularies(file: Path, config: dict[str, Any] | None, integers: bool) -> list[list[bytes]]:
    """The start of each vocabulary, which is in a layer's config or among the assets."""
    kinds = ("IntegerLookup",) if integers else _OF_WORDS
    layers = [one for one in keras_config.objects_in(config) if one["class_name"] in kinds]
    stated = (one["config"].get("vocabulary") for one in layers)
    lists = [
        [str(word).encode(errors="replace") for word in own[:_MOST_WORDS]]
        for own in stated
        if isinstance(own, list)
    ]
    if layers and zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            names = [
                n
                for n in archive.namelist()
                if n.endswith("/vocabulary.txt") and ("integer" in n) == integers
            ]
            for name in names[:_MOST_WORDS]:
                with archive.open(name) as member:
                    lists.append(member.read(1 << 12).splitlines()[:_MOST_WORDS])
    return lists


def read_weights(file: Path, _: str) -> Outline:
    """Its signature comes later, from the model that the user's function makes."""
    version = (0, 0)
    if file.suffix != ".index":
        import h5py

        with _damage_named(), h5py.File(file, "r") as data:
            # Late releases of Keras 2 write the same groups, but put no names on them.
            is_own = isinstance(data.get("vars", getlink=True), h5py.HardLink)
            is_keras_3 = is_own and "name" in data["vars"].attrs
            version = (3, 0) if is_keras_3 else version_of(keras_config.read(str(file)))
    return Outline([], likely_writer=_likely_writer(version), loads_in_keras=True)


def version_of(found: keras_config.KerasFile) -> tuple[int, int]:
    numbers = re.match(r"(\d{1,3})\.(\d{1,3})", str(found.keras_version))
    return (int(numbers[1]), int(numbers[2])) if numbers else (0, 0)


def _likely_writer(keras: tuple[int, int]) -> str:
    if (2, 5) <= keras < (3, 0):
        return f"2.{keras[1]}"
    earlier = [branch for first, branch in _CAME_WITH.items() if first <= keras]
    return earlier[-1] if earlier else USUAL_WRITER
