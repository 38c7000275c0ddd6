"""TensorFlow's messages, from descriptors that `nox -s tables` dumps from a real release."""

from __future__ import annotations

import contextlib
import copyreg
import functools
import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory, text_format
from packaging.version import Version

from tfmatrix import wire
from tfmatrix.errors import BadInput, Problem
from tfmatrix.files import shown
from tfmatrix.worker.formats import limits
from tfmatrix.worker.graphs.graph import Graph

DESCRIPTORS = Path(__file__).with_name("descriptors.pb")
FILES = ("saved_model.pb", "saved_model.pbtxt")
MAX_TEXT_BYTES = 256 << 20
MAX_NODES = 1_000_000
#: The protobuf library's own limit.
MAX_DEPTH = 100
_TOO_DEEP = f"its messages are nested more than {MAX_DEPTH} deep, which is the limit"
_DTYPES = {"FLOAT": "float32", "DOUBLE": "float64", "HALF": "float16"}


@functools.cache
def _pool() -> Any:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(DESCRIPTORS.read_bytes()).file:
        pool.Add(file)
    return pool


def new(name: str) -> Any:
    kind = message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"tensorflow.{name}"))
    copyreg.pickle(kind, _pickled)
    return kind()


def _pickled(proto: Any) -> tuple[Any, ...]:
    """Pickle cannot import the classes of our pool, yet messages must leave a reader's process."""
    with _limits_named():
        return _unpickled, (proto.DESCRIPTOR.full_name, proto.SerializeToString())


def _unpickled(full_name: str, data: bytes) -> Any:
    with _limits_named():
        return new(full_name.removeprefix("tensorflow.")).FromString(data)


copyreg.pickle(Graph, lambda graph: (Graph, (graph.proto,)))


@contextlib.contextmanager
def _limits_named() -> Iterator[None]:
    """The library tells its limits from damage only in its words."""
    try:
        yield
    except (RecursionError, message.Error) as error:
        if "alloc failed" in str(error):
            raise MemoryError from None
        if isinstance(error, message.DecodeError) and "MaxDepth" not in str(error):
            raise
        raise limits.OverLimit(_TOO_DEEP) from None


def dtype_name(number: int) -> str:
    value = _pool().FindEnumTypeByName("tensorflow.DataType").values_by_number.get(number)
    name = value.name.removeprefix("DT_").removesuffix("_REF") if value else "INVALID"
    return _DTYPES.get(name, name.lower())


def shape_of(proto: Any) -> list[int | None] | None:
    return None if proto.unknown_rank else [None if d.size < 0 else d.size for d in proto.dim]


def version_of(text: str) -> Version | None:
    try:
        return Version(text)
    except ValueError:  # InvalidVersion, or a number with too many digits for `int`
        return None


def writer_of(model: Any) -> Version | None:
    """The release that a SavedModel says wrote it."""
    return version_of(model.meta_graphs[0].meta_info_def.tensorflow_version)


def parse(file: Path, proto: Any, weights: bool = False) -> bool:
    """Fill a message from a binary or a text file, and say whether that worked."""
    try:
        _parse(file, proto, weights)
    except (ValueError, message.DecodeError, text_format.ParseError):
        return False
    return True


@_limits_named()
def _parse(file: Path, proto: Any, weights: bool) -> None:
    if file.suffix.lower() == ".pbtxt":
        limits.check_bytes("its text", file.stat().st_size, MAX_TEXT_BYTES)
        text_format.Merge(file.read_text("utf-8-sig"), proto, allow_unknown_field=True)
    elif weights:
        proto.ParseFromString(file.read_bytes())
    else:
        with file.open("rb") as raw, mmap.mmap(raw.fileno(), 0, prot=mmap.PROT_READ) as data:
            proto.ParseFromString(wire.without_weights(data, proto.DESCRIPTOR))


def check_nodes(metas: Sequence[Any]) -> None:
    """A node can take two bytes of a file, and a hundred times that of our memory."""
    count = len(metas)
    for meta in metas:
        functions = meta.graph_def.library.function
        count += len(meta.graph_def.node) + len(meta.object_graph_def.nodes) + len(functions)
        limits.check_count("nodes", count, MAX_NODES)
        count += sum(len(function.node_def) for function in functions)
    limits.check_count("nodes", count, MAX_NODES)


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
    check_nodes(model.meta_graphs)
    return model
