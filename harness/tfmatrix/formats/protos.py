"""TensorFlow's messages, from descriptors that `nox -s tables` dumps from a real release."""

from __future__ import annotations

import functools
import mmap
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory, text_format
from packaging.version import InvalidVersion, Version

from tfmatrix import wire
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown

DESCRIPTORS = Path(__file__).with_name("descriptors.pb")
FILES = ("saved_model.pb", "saved_model.pbtxt")
_DTYPES = {"FLOAT": "float32", "DOUBLE": "float64", "HALF": "float16"}


@functools.cache
def _pool() -> Any:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTORS.read_bytes()).file:
        pool.Add(file)
    return pool


def new(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"tensorflow.{name}"))()


def dtype_name(number: int) -> str:
    value = _pool().FindEnumTypeByName("tensorflow.DataType").values_by_number.get(number)
    name = value.name.removeprefix("DT_").removesuffix("_REF") if value else "INVALID"
    return _DTYPES.get(name, name.lower())


def shape_of(proto: Any) -> list[int | None] | None:
    return None if proto.unknown_rank else [None if d.size < 0 else d.size for d in proto.dim]


def version_of(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def writer_of(model: Any) -> Version | None:
    """The release that a SavedModel says wrote it."""
    return version_of(model.meta_graphs[0].meta_info_def.tensorflow_version)


def parse(file: Path, proto: Any, weights: bool = False) -> bool:
    """Fill a message from a binary or a text file, and say whether that worked."""
    try:
        if file.suffix.lower() == ".pbtxt":
            text_format.Merge(file.read_text("utf-8-sig"), proto, allow_unknown_field=True)
        elif weights:
            proto.ParseFromString(file.read_bytes())
        else:
            with file.open("rb") as raw, mmap.mmap(raw.fileno(), 0, prot=mmap.PROT_READ) as data:
                proto.ParseFromString(wire.without_weights(data, proto.DESCRIPTOR))
    except (ValueError, RecursionError, message.DecodeError, text_format.ParseError):
        return False
    return True


def model_file(folder: Path) -> Path | None:
    return next((folder / name for name in FILES if (folder / name).is_file()), None)


def read_model(folder: Path, weights: bool = False, name: str | None = None) -> Any:
    """Parse a model's graph file. Without `weights`, its large constants are skipped."""
    file, model = model_file(folder), new("SavedModel")
    assert file is not None
    if not (parse(file, model, weights) and any(g.graph_def.node for g in model.meta_graphs)):
        raise BadInput(
            Problem(
                f"{file.name} is cut short, or is not a SavedModel",
                "Copy or export it again. A frozen GraphDef is not a SavedModel.",
                name or shown(folder),
            )
        )
    return model
