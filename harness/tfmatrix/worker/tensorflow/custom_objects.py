"""Gather the classes and functions that Keras needs to restore a model with custom objects."""

from __future__ import annotations

import inspect
import os
import pickle
import sys
from typing import Any

import tensorflow as tf

from ..formats import PICKLES, PICKLES_CODE
from ..job import Job
from . import case_code

KERAS_PACKAGES = ("keras", "tf_keras", "tensorflow", "tensorflow_core")
#: Keras 2 replaces any argument that is the name of a custom function, such as "concat".
_GENERAL = (*KERAS_PACKAGES, "builtins", "numpy")
#: Keras 2 has this layer, but finds it in a file only among the custom objects.
_UNLISTED = "SpectralNormalization"
_NAMESPACES = "activations constraints initializers layers losses metrics models optimizers"


def imported(job: Job[Any]) -> dict[str, Any]:
    """What the user's modules define, and what they import unless Keras has that name itself."""
    own, borrowed = {}, {}
    for module in case_code.import_modules(job):
        if _package(module.__name__) in KERAS_PACKAGES:
            continue
        for name, value in vars(module).items():
            home = str(getattr(value, "__module__", ""))
            if callable(value) and f"{home}.".startswith(f"{module.__name__}."):
                own[name] = value
            elif name == _UNLISTED or (_is_borrowed(home) and _is_new_to_keras(name, value)):
                borrowed[name] = value
    return {**borrowed, **own}


def pickled(job: Job[Any]) -> dict[str, Any]:
    """Those of an MLflow folder. The host gives them to no job that is not confined."""
    found: dict[str, Any] = {}
    if PICKLES_CODE in job.inputs:
        sys.path.append(job.inputs[PICKLES_CODE])
    for folder, _, names in os.walk(job.inputs[PICKLES]) if PICKLES in job.inputs else ():
        for name in sorted(names, reverse=True):  # the model's own win over the global ones
            with open(os.path.join(folder, name), "rb") as file, case_code.blaming_removed_api():
                found.update(pickle.load(file) or {})
    return found


def _is_borrowed(module: str) -> bool:
    """The layers of `keras.applications` are custom objects, although Keras has their code."""
    return _package(module) not in _GENERAL or ".applications." in module


def _package(module: str) -> str:
    return module.partition(".")[0]


def _is_new_to_keras(name: str, value: Any) -> bool:
    spaces = (getattr(tf.keras, space) for space in _NAMESPACES.split())
    is_code = inspect.isclass(value) or inspect.isfunction(value)
    return is_code and not any(hasattr(space, name) for space in spaces)
