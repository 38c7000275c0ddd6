"""Put a described model's weights into the model on Keras 3."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

import keras
import numpy as np
from keras import tree

from ..tensorflow.layers import own_variables, weight_name
from .messages import Layer
from .values import Blocked, array_at


class Weights:
    """Pairs each described weight with a variable, and assigns it."""

    def __init__(self, records: Sequence[Layer], arrays: Mapping[str, Any]) -> None:
        self._records, self._arrays = records, arrays
        #: By the number of a weight's array.
        self.variables: dict[int, Any] = {}

    def fill(self, record: Layer, layer: Any) -> None:
        children = {key: getattr(layer, key) for key in record.children}
        for key, places in record.children.items():
            for place, child in zip(tree.flatten(places), tree.flatten(children[key])):
                if not self._records[place].graph:
                    self.fill(self._records[place], child)
        if not (record.weights or record.is_custom):
            return
        free = own_variables(layer, children.values())
        left = [(one, array_at(self._arrays, one.array)) for one in record.weights]
        fits: list[Callable[[str, Any, Any], bool]] = [
            lambda name, array, one: name == weight_name(one) and array.shape == tuple(one.shape),
            lambda name, array, one: array.shape == tuple(one.shape),
            lambda name, array, one: name == weight_name(one) and array.size == np.prod(one.shape),
        ]
        for fit in fits:
            for weight, array in list(left):
                at = next((i for i, one in enumerate(free) if fit(weight.name, array, one)), None)
                if at is not None:
                    variable = self.variables[weight.array] = free.pop(at)
                    assign(variable, array)
                    left = [pair for pair in left if pair[0] is not weight]
        if left or free:
            old = ", ".join(f"{weight.name} {array.shape}" for weight, array in left) or "none"
            new = ", ".join(f"{weight_name(one)} {tuple(one.shape)}" for one in free) or "none"
            raise Blocked(f"weights are left over. The original's: {old}. On Keras 3: {new}")
        for inner in layer._flatten_layers():
            if isinstance(inner, keras.layers.Normalization):
                inner.finalize_state()  # it computes with copies of its weights


def assign(variable: Any, array: Any) -> None:
    variable.assign(keras.ops.cast(np.reshape(array, tuple(variable.shape)), variable.dtype))
