"""Turn the values in a model's configs and calls into JSON and arrays, and back."""

from __future__ import annotations

import inspect
from typing import Any, Callable, Mapping

import numpy as np
import tensorflow as tf

from .messages import Marked


class Blocked(Exception):
    """Something cannot be migrated. The message says why, as a sentence about the layer."""


def why(error: Exception) -> str:
    if isinstance(error, Blocked):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def is_symbolic(value: Any) -> bool:
    return hasattr(value, "_keras_history")


class Encoder:
    """Numbers the arrays and the symbolic tensors that it meets."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self._variables: dict[int, int] = {}
        #: Each is kept, so that its id is not used again.
        self._tensors: dict[int, tuple[int, Any]] = {}

    def tensor(self, tensor: Any) -> int:
        return self._tensors.setdefault(id(tensor), (len(self._tensors), tensor))[0]

    def array(self, value: Any) -> int:
        array = np.asarray(value.numpy() if hasattr(value, "numpy") else value)
        self.arrays.append(array.astype("float32") if array.dtype.name == "bfloat16" else array)
        return len(self.arrays) - 1

    def variable(self, variable: Any) -> int:
        # Under mixed precision, a layer of Keras 2 holds a wrapper of its variable.
        key = id(getattr(variable, "_variable", variable))
        if key not in self._variables:
            self._variables[key] = self.array(variable)
        return self._variables[key]

    def __call__(self, value: Any) -> Any:
        if is_symbolic(value):
            return Marked("tensor", self.tensor(value))
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, bytes):
            return value.decode()
        if value is None or isinstance(value, (bool, int, float, str)):
            return value
        if value is Ellipsis:
            return Marked("ellipsis")
        if isinstance(value, slice):
            return Marked("slice", self([value.start, value.stop, value.step]))
        if isinstance(value, tf.DType):
            return value.name
        if isinstance(value, tf.TensorShape):
            return value.as_list()
        if isinstance(value, tuple):
            return Marked("tuple", [self(item) for item in value])
        if isinstance(value, (list, range)):
            return [self(item) for item in value]
        if isinstance(value, Mapping):
            return self._mapping(value)
        if isinstance(value, np.ndarray) or hasattr(value, "numpy"):
            array = np.asarray(value.numpy() if hasattr(value, "numpy") else value)
            is_text = array.dtype.kind in "OSU"
            return self(array.tolist()) if is_text else Marked("array", self.array(array))
        if inspect.isfunction(value):
            return {"class_name": "function", "config": value.__name__, "module": value.__module__}
        if hasattr(value, "get_config"):
            kind, config = type(value), self(value.get_config())
            return {"class_name": kind.__name__, "config": config, "module": kind.__module__}
        raise Blocked(f"it holds a {type(value).__name__}, which has no config")

    def _mapping(self, value: Mapping[str, Any]) -> Any:
        """Keras has marks of its own in the configs that it has nested."""
        mark: Any = value.get("class_name")
        inner: Any = value.get("config", value.get("items"))
        if mark == "__tuple__":
            return self(tuple(inner["value"] if isinstance(inner, Mapping) else inner))
        if mark in ("__numpy__", "__tensor__"):
            return self(np.array(inner["value"], inner["dtype"]))
        return {key: self(item) for key, item in value.items()}


def decoded(value: Any, arrays: Mapping[str, Any], tensor: Callable[[int], Any] = int) -> Any:
    if isinstance(value, list):
        return [decoded(item, arrays, tensor) for item in value]
    if isinstance(value, dict):
        return {key: decoded(item, arrays, tensor) for key, item in value.items()}
    if not isinstance(value, Marked):
        return value
    if value.kind == "tensor":
        return tensor(value.value)
    if value.kind == "array":
        return array_at(arrays, value.value)
    if value.kind == "ellipsis":
        return Ellipsis
    items = decoded(value.value, arrays, tensor)
    return tuple(items) if value.kind == "tuple" else slice(*items)


def array_at(arrays: Mapping[str, Any], number: int) -> Any:
    return arrays[f"arr_{number}"]
