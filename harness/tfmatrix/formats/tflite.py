"""Read the outline of a `.tflite` file."""

import struct
from pathlib import Path

from tfmatrix.formats import protos
from tfmatrix.formats.outline import USUAL_WRITER, Outline, Unreadable
from tfmatrix.model.versions import branch, branch_name
from tfmatrix.worker.formats import entry_points, tflite_file
from tfmatrix.worker.graphs.graph import Graph


def read(file: Path, _: str) -> Outline:
    try:
        found = tflite_file.read(str(file))
    except (ValueError, IndexError, struct.error):
        raise Unreadable("this is cut short, or is not a TFLite file", "Copy it again.") from None
    meta = protos.new("MetaGraphDef")
    signatures = {name: entry.signature for name, entry in found.entry_points.items()}
    entry_points.add_bare_signatures(meta, signatures)
    writer, oldest = (protos.version_of(v or "") for v in (found.written_by, found.oldest_runtime))
    likely = branch_name(oldest) if oldest and branch(oldest) > (2, 15) else USUAL_WRITER
    return Outline([Graph(meta)], str(writer) if writer else None, likely, tflite=found)
