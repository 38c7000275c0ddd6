"""Prove that an environment works before any cell depends on it, and say what it is."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.util
import os
import platform
import sys

from . import child, protocol


def import_subject(subject: str) -> dict[str, str]:
    """Import without starting a runtime, whose threads would not survive a fork."""
    facts = {"python": platform.python_version()}
    if subject == "iree":
        import iree.runtime  # noqa: F401

        return facts
    import tensorflow as tf
    from google.protobuf.internal import api_implementation

    return {**facts, "tensorflow": tf.__version__, "protobuf": api_implementation.Type()}


def main(subject: str) -> None:
    facts = import_subject(subject)
    # Importing here what jobs will import also writes its bytecode, which a container cannot.
    child.preload(subject)
    if subject == "iree":
        from .steps import iree_tools

        iree_tools.smoke()
    else:
        _try_tensorflow()
        facts["fingerprint"] = _fingerprint()
    child.write_all(1, protocol.encode("ready", facts=facts))


def _try_tensorflow() -> None:
    """Touch what breaks when numpy, protobuf or Keras do not fit, but none of the steps."""
    import numpy as np
    import tensorflow as tf

    from . import compat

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


def _fingerprint() -> str:
    """Changes when a package is added or removed, or a file of TensorFlow's is replaced."""
    import tensorflow as tf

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
