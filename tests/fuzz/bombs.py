"""Files that ask for far more work than their size, which no fuzzer finds.

`python tests/fuzz/bombs.py [NAME...]` gives each to the real command, under 2 GB and 10 seconds.
"""

import gzip
import io
import os
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
from samples import (
    FUNCTIONS,
    GRAPH,
    MODEL,
    SEQUENTIAL,
    field,
    hdf5,
    keras,
    npy,
    record,
    tflite,
    zipped,
)

MB = 1 << 20
CAP_KB, CAP_SECONDS = 2_000_000, 10
SECONDS, MEMORY = "limit of 7 seconds", "limit of 1024 MB of memory"
#: Which of the two runs out first depends on the machine.
EITHER = "reading it takes over the limit of"


def spaces(megabytes):
    return [b" " * MB] * megabytes


def understated(archive):
    """A zip file whose last member claims to unpack to 100 bytes."""
    at = archive.rindex(b"PK\1\2") + 24
    return archive[:at] + struct.pack("<I", 100) + archive[at + 4 :]


def gzipped(start, megabytes, fill=b"\0"):
    return gzip.compress(start) + gzip.compress(fill * MB) * megabytes


def tar_header(size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo("m/saved_model.pb")
    member.size, member.type = size, kind
    return member.tobuf(tarfile.GNU_FORMAT)


def endless_heap():
    """The HDF5 library never gets past an object of no size in a heap of strings."""
    data = hdf5(model_config=SEQUENTIAL)
    at = data.index(b"GCOL") + 16
    return data[:at] + bytes(16) + data[at + 16 :]


def many_attributes():
    with h5py.File(data := io.BytesIO(), "w", libver="latest") as file:
        for number in range(50_000):
            file.attrs[f"a{number}"] = number
    return data.getvalue()


def shared_tables(count):
    """Every signature is the same table, and so is each of its inputs."""
    return tflite({7: [{0: [{0: b"x"}] * count, 2: b"s"}] * count})


def huge_vector():
    data = tflite({4: [{0: b"mark"}]})
    return data.replace(b"\4\0\0\0mark", b"\xff\xff\xff\x7fmark")


def nested_binary(depth):
    value = b""
    for _ in range(depth):  # an attribute names a function, which has attributes
        value = field(10, field(2, field(1, b"a") + field(2, value)))
    return field(1, field(1, b"n") + field(2, b"NoOp") + field(5, field(1, b"a") + field(2, value)))


def nested_text(depth):
    inner = 'attr { key: "a" value { func { ' * depth + "} } } " * depth
    return f'node {{ name: "n" op: "NoOp" {inner} }}'


def functions_of_empty_nodes(count):
    return field(2, field(2, field(1, b"") + field(2, field(1, b"\x1a\0" * 30_000) * count)))


def crossed_inputs(count):
    """Each of many placeholders reaches each node of a long chain."""
    nodes = [(f"p{i}", "Placeholder", []) for i in range(count)]
    nodes += [("n0", "AddN", [name for name, *_ in nodes])]
    nodes += [(f"n{i + 1}", "Neg", [f"n{i}"]) for i in range(count)]
    return b"".join(
        field(1, b"".join(map(field, [1, 2, *[3] * len(fed)], map(str.encode, [name, op, *fed]))))
        for name, op, fed in nodes
    )


def self_calling():
    calls = 'node_def { name: "l" op: "f" } node_def { name: "r" op: "f" } ret {'
    return FUNCTIONS.replace("ret {", calls)


def aliases():
    levels = (f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 10}]\n" for i in range(9))
    return "a0: &a0 x\n" + "".join(levels)


def shape(text):
    return npy(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {text}}}")


#: By file name: what makes the file, and words that its refusal must hold.
MODELS = {
    "config.keras": (lambda: keras(spaces(65)), "config.json is over the limit of 64 MB"),
    "metadata.keras": (
        lambda: keras(metadata=spaces(1100)),
        "metadata.json is over the limit of 64 MB",
    ),
    "understated.keras": (lambda: understated(keras(spaces(1900))), "cut short"),
    "bzip2.keras": (lambda: understated(keras(spaces(1100), method=zipfile.ZIP_BZIP2)), EITHER),
    "lists.keras": (lambda: keras("[" + "[]," * 20 * MB + "[]]"), "5,000,000 JSON values"),
    "deep.keras": (lambda: keras("[" * 100_000), "nested more than 200 deep"),
    "attribute.h5": (
        lambda: hdf5(model_config=" " * 65 * MB),
        "model_config is over the limit of 64 MB",
    ),
    "array.h5": (lambda: hdf5(model_config=np.zeros(1000)), "not a Keras model"),
    "attributes.h5": (many_attributes, "describes no model"),
    "heap.h5": (endless_heap, SECONDS),
    "circle.data": (lambda: hdf5({"vars": h5py.SoftLink("/vars")}), "no model here"),
    "link.data": (lambda: hdf5({"vars": h5py.ExternalLink("link.data", "/")}), "no model here"),
    "shared.tflite": (lambda: shared_tables(30_000), "over the limit of"),
    "names.tflite": (lambda: tflite({1: [{1: bytes(MB)}] * 100_000}), "5,000,000 flatbuffer items"),
    "vector.tflite": (huge_vector, "cut short"),
    "deep.pb": (lambda: nested_binary(200), "nested more than 100 deep"),
    "deep.pbtxt": (lambda: nested_text(2000), "nested more than 100 deep"),
    "deeper_than_binary.pbtxt": (lambda: nested_text(50), "nested more than 100 deep"),
    "results.pbtxt": (lambda: GRAPH.replace("i: 2", f"i: {2**60}"), "100,000 results of one node"),
    "long.pbtxt": (lambda: 'node { name: "a" op: "NoOp" }\n' * 3_000_000, SECONDS),
    "large.pbtxt": (lambda: "node " * 52 * MB, "over the limit of 256 MB"),
    "fields.pb": (lambda: b"\n\0" * 50 * MB, EITHER),
    "crossed.pb": (lambda: crossed_inputs(20_000), EITHER),
    "nodes/saved_model.pb": (lambda: functions_of_empty_nodes(40), "1,000,000 nodes"),
    "more_nodes/saved_model.pb": (lambda: functions_of_empty_nodes(2000), MEMORY),
    "bomb.zip": (lambda: zipped({"m/saved_model.pb": spaces(1100)}), "100 times its size"),
    "bomb.tar.gz": (lambda: gzipped(tar_header(20 << 30), 100), "100 times its size"),
    "name.tar.gz": (lambda: gzipped(tar_header(3 << 30, tarfile.GNUTYPE_LONGNAME), 3072), MEMORY),
    "aliases/conda.yaml": (aliases, "1000000 values"),
    "large/requirements.txt": (lambda: "a\n" * 3 * MB, "over the limit of 4 MB"),
}
#: These can be inspected, but no inputs can be made for them.
CHECKED = {
    "calls/saved_model.pbtxt": (self_calling, EITHER),
    "words.pbtxt": (lambda: GRAPH.replace("size: 2", f"size: {10**12}"), EITHER),
}
INPUTS = {
    "header.npy": (lambda: shape("(1,)" + " " * MB), "header is over the limit of 10,000 bytes"),
    "deep.npy": (lambda: shape("-" * 9000 + "1"), "header is damaged"),
    "product.npy": (lambda: shape(f"('a', {10**12})"), "header is damaged"),
    "shape.npz": (lambda: zipped({"x.npy": shape(f"({10**12},)")}), "cut short"),
    "bomb.npz": (lambda: zipped({"x.npy": spaces(100)}), "over 32 MB"),
    "understated.npz": (lambda: understated(zipped({"x.npy": spaces(1900)})), "cut short"),
    "lists.json": (lambda: "[" + "[]," * 10 * MB + "[]]", "5,000,000 JSON values"),
    "deep.json": (lambda: "[" * 100_000, "nested more than 64 deep"),
    "lists.jsonl": (lambda: "[" + "[]," * 10 * MB + "[]]", "5,000,000 JSON values"),
    "deep.jsonl": (lambda: "[" * 100_000, "nested more than 64 deep"),
    "line.csv": (lambda: "1" * 33 * MB, "over the limit of 32 MB"),
    "blank.csv": (lambda: "\n" * 200 * MB, "no rows in its first 1,000 lines"),
    "row.csv": (lambda: '"ab\n",' * 40 * MB, "no rows in its first 1,000 lines"),
    "length.tfrecord": (lambda: record(b"", 1 << 40), "over the limit of 256 MB"),
    "bomb.tfrecord.gz": (lambda: gzipped(record(b"", 1 << 30), 1025), "over the limit of 256 MB"),
    "aliases.yaml": (aliases, "1000000 values"),
    "merges.yaml": (
        lambda: "<<: [" + ",".join(f"{{k{i}: }}" for i in range(100_000)) + "]",
        "missing or null",
    ),
    "duplicates.yaml": (lambda: "a: 1\n" * 400_000, "duplicate key"),
}
MODULES = {"deep.py": (lambda: "x = " + "-" * 100_000 + "1", "too deeply nested")}
RESULTS = {
    "bomb.json.gz": (lambda: gzipped(b"", 5000, b" "), "unpacks to over"),
    "spaces.json.gz": (lambda: gzipped(b"", 1000, b" "), "unpacks to over"),
    "values.json.gz": (lambda: gzipped(b"[", 80, b"[],"), "12,000,000 values"),
    "cells.json": (lambda: '{"format": 1, "cells": [' + "0," * 5 * MB + "0]}", "cells.json: "),
    "nested.json": (lambda: "[" * 100_000, "too deeply nested"),
}
#: Each kind of file, with the command that reads it.
COMMANDS = [
    (MODELS, lambda path: ["inspect", path.parts[0]]),
    (CHECKED, lambda path: ["check", path.parts[0]]),
    (INPUTS, lambda path: ["check", MODEL, "--inputs", path]),
    (MODULES, lambda path: ["check", MODEL, "--import", path]),
    (RESULTS, lambda path: ["diff", path, path]),
]
BOMBS = {name: (*bomb, command) for some, command in COMMANDS for name, bomb in some.items()}


def plant(name, folder):
    """Write a file, and return the arguments that read it and the words to expect."""
    make, words, command = BOMBS[name]
    path, data = folder / name, make()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    if path.name in ("conda.yaml", "requirements.txt"):
        path.with_name("MLmodel").touch()
    return [*map(str, command(Path(name)))], words


def is_refused(name, folder):
    """Seconds are the processor's, so that a busy machine fails nothing."""
    arguments, words = plant(name, folder)
    capped = f'ulimit -v {CAP_KB}; exec timeout -s KILL {6 * CAP_SECONDS} "$@"'
    command = ["sh", "-c", capped, "sh", sys.executable, "-m", "tfmatrix", *arguments]
    variables = os.environ | {"TFMATRIX_CACHE": str(folder / "cache")}
    before = sum(os.times()[2:4])
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, check=False
    )
    seconds, said = sum(os.times()[2:4]) - before, done.stderr
    named = words in said and name.split("/")[0] in said
    right = done.returncode == 2 and named and seconds < CAP_SECONDS
    said = said.partition("\n")[0] if right else f"{name}: exit {done.returncode}: {said[-600:]}"
    print("ok  " if right else "FAIL", f"{seconds:4.1f} s", said, flush=True)
    return right


def main(names):
    failed = []
    for name in names or BOMBS:
        with tempfile.TemporaryDirectory() as folder:
            failed += [] if is_refused(name, Path(folder)) else [name]
    return f"Not refused as expected: {' '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
