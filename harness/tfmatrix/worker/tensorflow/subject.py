"""Import TensorFlow in a fork server, and prove that a new environment works."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.util
import os
import re
import sys

import numpy as np
import tensorflow as tf
from google.protobuf.internal import api_implementation

from ..job import module_named
from . import compat

#: Each job would otherwise import these after its fork.
_PRELOADED = """
    jobs.explore jobs.runners_up jobs.save runtimes.c_api runtimes.gradient runtimes.iree.importing
    runtimes.iree.xla_route runtimes.jit_compile runtimes.load runtimes.resave
    runtimes.tflite.bundled runtimes.tflite.converting subgraphs.extract
""".split()
_KERAS = re.compile(r"keras-(.+)\.dist-info")


def start() -> dict[str, str]:
    """This must not start the runtime, whose threads would not survive a fork."""
    for name in _PRELOADED:
        module_named(name)
    facts = {"tensorflow": tf.__version__, "numpy": np.__version__}
    for folder in filter(os.path.isdir, reversed(sys.path)):
        for found in filter(None, map(_KERAS.fullmatch, os.listdir(folder))):
            facts["keras"] = found.group(1)
    return {**facts, "protobuf": api_implementation.Type()}


def smoke() -> dict[str, str]:
    """Touch what breaks when numpy, protobuf or Keras do not fit, but none of the steps."""
    compat.enable_eager()
    product = tf.matmul(tf.Variable(np.eye(2, dtype="float32") * 2), [[1.0], [3.0]]).numpy()
    if product.tolist() != [[2.0], [6.0]]:
        raise RuntimeError(f"2 * [1, 3] came out as {product.tolist()}")
    proto = tf.make_tensor_proto(product)
    tf.make_ndarray(type(proto).FromString(proto.SerializeToString()))
    if importlib.util.find_spec("keras"):
        importlib.import_module("keras")
    with contextlib.suppress(Exception):  # only for its bytecode
        importlib.import_module("tensorflow_estimator.python.estimator.api._v1.estimator")
    return {"fingerprint": _fingerprint()}


def _fingerprint() -> str:
    """Changes when a package is added or removed, or a file of TensorFlow's is replaced."""
    seen = [sys.version]
    for folder in filter(os.path.isdir, sys.path):
        seen += sorted(name for name in os.listdir(folder) if name.endswith("-info"))
    for folder, folders, files in os.walk(os.path.dirname(tf.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__", "include"})
        for name in sorted(files):
            with contextlib.suppress(OSError):
                status = os.stat(os.path.join(folder, name))
                seen.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return hashlib.sha256("\n".join(seen).encode("utf-8", "replace")).hexdigest()
