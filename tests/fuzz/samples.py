"""Small sound files of each format, and the parts to build unsound ones from."""

import io
import json
import struct
import zipfile
from pathlib import Path

import h5py
import numpy as np
from tfmatrix.formats.records import checksum

STORED = Path(__file__).resolve().parents[1] / "formats" / "1"
MODEL = STORED / "cases" / "archived" / "asset"

_INPUT = {"class_name": "InputLayer", "config": {"name": "x", "batch_shape": [None, 2]}}
_EMBEDDING = {
    "class_name": "Embedding",
    "config": {"name": "y", "input_dim": 5},
    "inbound_nodes": [[["x", 0, 0, {}]]],
}
_LAYERS = {"layers": [_INPUT, _EMBEDDING]}
_ENDS = {"input_layers": {"ids": ["x", 0, 0]}, "output_layers": [["y", 0, 0]]}
SEQUENTIAL = json.dumps({"class_name": "Sequential", "config": _LAYERS})
FUNCTIONAL = json.dumps({"class_name": "Functional", "config": _LAYERS | _ENDS})

GRAPH = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: 7 } }
  attr { key: "shape" value { shape { dim { size: -1 } dim { size: 2 } } } } }
node { name: "k" op: "Const" attr { key: "value" value { tensor { dtype: 7 string_val: "a" } } } }
node { name: "t" op: "LookupTableImportV2" input: "k" input: "k" }
node { name: "g" op: "GatherV2" input: "k" input: "x" }
node { name: "i" op: "Identity" input: "g:0" }
node { name: "y" op: "Split" input: "i" attr { key: "num_split" value { i: 2 } } }
node { name: "e" op: "ParseExampleV2" input: "x" input: "k" input: "k" input: "k" input: "k"
  input: "k" attr { key: "Tdense" value { list { type: 1 } } }
  attr { key: "dense_shapes" value { list { shape { dim { size: 1 } } } } } }
"""
#: A SavedModel with no signatures, whose one function stands for them.
FUNCTIONS = """
meta_graphs {
  meta_info_def { tags: "serve" tensorflow_version: "2.15.1" }
  graph_def { node { name: "n" op: "NoOp" } library { function {
    signature { name: "f" input_arg { name: "a" } output_arg { name: "b" } }
    node_def { name: "c" op: "XlaCallModule" input: "a" attr { key: "version" value { i: 9 } } }
    ret { key: "b" value: "c:output:0" } } } }
  object_graph_def {
    nodes { children { node_id: 1 local_name: "call" } }
    nodes { function { concrete_functions: "f" } }
    concrete_functions { key: "f" value {
      canonicalized_input_signature { tuple_value {
        values { tensor_spec_value { name: "a" dtype: 1 shape { dim { size: 2 } } } } } }
      output_signature { tensor_spec_value { dtype: 1 } } } } }
}
"""
#: A SavedModel whose signature takes a sparse, a ragged and a dense tensor.
COMPOSITES = """
meta_graphs {
  graph_def { node { name: "x" op: "Placeholder"
    attr { key: "shape" value { shape { dim { size: 2 } } } } } }
  signature_def { key: "s" value {
    inputs { key: "a" value { name: "x:0" dtype: 1 } }
    inputs { key: "b" value { coo_sparse { values_tensor_name: "x:0" } dtype: 1
      tensor_shape { dim { size: 2 } dim { size: 2 } } } }
    inputs { key: "c" value { composite_tensor { type_spec { type_spec_class: 3 }
      components { name: "x:0" dtype: 1 }
      components { name: "x:0" dtype: 9 tensor_shape { dim { size: 3 } } } } } }
    outputs { key: "y" value { name: "x:0" dtype: 1 } } } }
}
"""


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """A member is its content, or a list of pieces."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                for piece in content if isinstance(content, list) else [content]:
                    member.write(piece.encode() if isinstance(piece, str) else piece)
    return data.getvalue()


def keras(config=SEQUENTIAL, metadata='{"keras_version": "3.4.1"}', **options):
    return zipped({"metadata.json": metadata, "config.json": config}, **options)


def hdf5(links=(), **attributes):
    with h5py.File(data := io.BytesIO(), "w", libver="latest") as file:
        file.attrs.update(attributes)
        file.update(links)
    return data.getvalue()


def array(values):
    np.save(data := io.BytesIO(), values)
    return data.getvalue()


def npy(header):
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header.encode()


def record(data, length=None):
    parts = (len(data) if length is None else length).to_bytes(8, "little"), data
    return b"".join(part + checksum(part) for part in parts)


def field(number, content):
    """A length-delimited field of a protobuf message."""
    length, size = b"", len(content)
    while size > 0x7F:
        length, size = length + bytes([size & 0x7F | 0x80]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


def flatbuffer(root):
    """A dict is a table by field number. An object that is met twice is written once."""
    data, places, waiting = bytearray(b"\0\0\0\0TFL3"), {}, [(0, root)]
    for pointer, value in waiting:  # breadth first, so that every offset leads forwards
        if id(value) not in places:
            if isinstance(value, dict):
                slots = [4 + 4 * n if n in value else 0 for n in range(8)]
                data += struct.pack("<10H", 20, 36, *slots)
                head, items = 20, [value.get(n, 0) for n in range(8)]
            else:
                head, items = len(value), [] if isinstance(value, bytes) else value
            places[id(value)] = len(data)
            data += struct.pack("<I", head)
            data += value + bytes(-len(value) % 4) if isinstance(value, bytes) else b""
            for item in items:
                waiting += [] if isinstance(item, int) else [(len(data), item)]
                data += struct.pack("<i", item if isinstance(item, int) else 0)
        struct.pack_into("<I", data, pointer, places[id(value)] - pointer)
    return bytes(data)


def tflite(changes=()):
    """One addition, with a signature and the version of its runtime."""
    tensors = [{0: [1, 2], 3: b"x", 7: [-1, 2]}, {0: [1, 2], 3: b"y"}]
    subgraph = {0: tensors, 1: [0], 2: [1], 3: [{1: [0, 0], 2: [1]}]}
    signature = {0: [{0: b"in"}], 1: [{0: b"out", 1: 1}], 2: b"serve"}
    notes = [{0: b"min_runtime_version"}]
    model = {1: [{1: b"FlexAdd"}], 2: [subgraph], 4: [{0: b"2.3.0"}], 6: notes, 7: [signature]}
    return flatbuffer(model | dict(changes))
