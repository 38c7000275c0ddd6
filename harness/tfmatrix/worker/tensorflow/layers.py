"""Look into the layers of a live model, in the same way on Keras 2 and Keras 3."""

from __future__ import annotations

import sys
from typing import Any, Iterable, Iterator

import tensorflow as tf

#: By class, the attributes that hold the layers which it wraps.
CHILDREN = {
    "TimeDistributed": ("layer",),
    "SpectralNormalization": ("layer",),
    "Bidirectional": ("forward_layer", "backward_layer"),
    "RNN": ("cell",),
    "StackedRNNCells": ("cells",),
}


def is_a_model(layer: Any) -> bool:
    return isinstance(layer, tf.keras.Model)


def leaves_of(model: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each layer that is no model, with its name after those of the models that it lies in."""
    for layer in model.layers:
        if is_a_model(layer) and layer.layers:
            yield from leaves_of(layer, f"{prefix}{layer.name}/")
        elif type(layer).__name__ != "InputLayer":
            yield prefix + layer.name, layer


def own_variables(layer: Any, children: Iterable[Any] = ()) -> list[Any]:
    """A layer's variables, without those of its metrics and of these children."""
    others = [*tf.nest.flatten(list(children)), *getattr(layer, "metrics", ())]
    theirs = {id(one) for other in others for one in other.variables}
    own = {id(one): one for one in layer.weights if hasattr(one, "assign")}
    return [one for key, one in own.items() if key not in theirs]


def weight_name(variable: Any) -> str:
    return str(variable.name).partition(":")[0].rpartition("/")[2]


def mask_of(tensor: Any) -> Any:
    """Some releases of Keras 3 keep a tensor's mask in a table, and the others on the tensor."""
    masking: Any = sys.modules.get("keras.src.backend.common.masking")
    return masking.get_keras_mask(tensor) if masking else getattr(tensor, "_keras_mask", None)


def with_mask(tensor: Any, mask: Any) -> Any:
    masking: Any = sys.modules.get("keras.src.backend.common.masking")
    if masking:
        masking.set_keras_mask(tensor, mask)
    else:
        tensor._keras_mask = mask
    return tensor
