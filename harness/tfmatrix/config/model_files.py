"""Tell from a file's first bytes, and else from its name, what kind of model it could be."""

import contextlib
import re
import sys
from pathlib import Path

from tfmatrix import wire
from tfmatrix.model.case import model_source
from tfmatrix.worker.formats import (
    CHECKPOINT,
    FROZEN_GRAPH,
    KERAS,
    Format,
    format_by_mark,
    format_by_name,
)

_FIRST_BYTES, _GRAPH_BYTES = 64, 1 << 14
#: A zip file gives the name of its first member at this offset.
_FIRST_MEMBER = 30
_KERAS_MEMBERS = (b"metadata.json", b"config.json", b"model.weights.", b"assets/")
#: The numbers of the fields `GraphDef.node` and `NodeDef.op`, and of a node's attributes.
_NODE, _OP, _ATTR = 1, 2, 5
#: What a node's name, op, inputs and device look like, and how each of its attributes starts.
_NODE_FIELDS = {
    1: re.compile(rb"[!-~]*\Z"),
    _OP: re.compile(rb"[A-Z_][\w>]*\Z"),
    3: re.compile(rb"[!-~]*\Z"),
    4: re.compile(rb"[!-~]*\Z"),
    _ATTR: re.compile(rb"(?s)\n.\w+\x12"),
}


def format_of(file: Path) -> Format | None:
    """Raises OSError if the file cannot be read."""
    named, found = format_by_name(file.name), format_by_content(file)
    if named == CHECKPOINT and found:
        # A meta graph can start as a graph does, and any part of a checkpoint can be damaged.
        alone = model_source(file, CHECKPOINT)[1] in ((), (file,))
        return found if alone and found != FROZEN_GRAPH else CHECKPOINT
    return found or named


def format_by_content(file: Path) -> Format | None:
    """An HDF5 or zip file that this takes for a model may still hold something else."""
    with file.open("rb", buffering=0) as raw:
        start = raw.read(_FIRST_BYTES)
        if start.startswith(b"\n") and _starts_a_graph(start + raw.read(_GRAPH_BYTES)):
            return FROZEN_GRAPH
    kind = format_by_mark(start)
    other_zip = kind == KERAS and not start.startswith(_KERAS_MEMBERS, _FIRST_MEMBER)
    return None if other_zip else kind


def _starts_a_graph(start: bytes) -> bool:
    """A GraphDef has no mark. It starts with nodes, each with a name, an op and most with attrs."""
    with contextlib.suppress(ValueError, IndexError):
        for node in wire.fields(start, 0, sys.maxsize):  # a node may end beyond what was read
            if (node.number, node.kind) != (_NODE, wire.LENGTH_DELIMITED):
                return False
            op = b""
            for field in wire.fields(start, node.content, node.end):
                content, form = start[field.content : field.end], _NODE_FIELDS.get(field.number)
                if form and not form.match(content):
                    return False
                op = content if field.number == _OP else op
                if op == b"NoOp" or (op and field.number == _ATTR):
                    return True
            if not op:
                return False
    return False
