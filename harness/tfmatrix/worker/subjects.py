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


_KERAS = ("keras", "tf_keras")
TENSORFLOW = Subject(
    "tensorflow", "TensorFlow", ("tensorflow", "tensorflow_core", "tensorflow_estimator", *_KERAS)
)
SUBJECTS = {subject.name: subject for subject in (TENSORFLOW, Subject("iree", "IREE", ("iree",)))}
