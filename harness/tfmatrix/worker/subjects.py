"""The registry of subjects: the things with releases that steps test.

Each has a package below `steps`, whose modules run in its environments. The module `subject` in
that package imports it (`start`) and tries it (`smoke`).
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Subject:
    """Something that is tested, such as TensorFlow."""

    #: The name of its package below `steps`.
    name: str
    title: str
    #: The top-level modules whose exceptions are its own, and not the case's or ours.
    modules: tuple[str, ...]
    #: For a runtime, the packages that share its version numbers. A release has them all.
    packages: tuple[str, ...] = ()
    #: What its releases before some version need, although their wheels do not say so.
    unstated: tuple[tuple[str, str], ...] = ()


_KERAS = ("keras", "tf_keras")
TENSORFLOW = Subject(
    "tensorflow", "TensorFlow", ("tensorflow", "tensorflow_core", "tensorflow_estimator", *_KERAS)
)
RUNTIMES = {
    "iree": Subject("iree", "IREE", ("iree",), ("iree-base-compiler", "iree-base-runtime")),
    "litert": Subject(
        "litert", "LiteRT", ("ai_edge_litert",), ("ai-edge-litert",), (("1.1", "numpy<2"),)
    ),
}
SUBJECTS = {TENSORFLOW.name: TENSORFLOW, **RUNTIMES}
