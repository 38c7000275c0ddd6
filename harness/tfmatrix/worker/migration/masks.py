"""Give each tensor the mask that it had on its own Keras.

Keras 3 merges masks in another way, lets a mask change what a merge computes, and in some releases
drops a mask at each recurrent layer. So the mask of each output is worked out as the original did,
and the graph is corrected wherever Keras 3 has another.
"""

from __future__ import annotations

import functools
import re
from typing import Any, Callable, Sequence

import keras
from keras import ops

from ..tensorflow.layers import mask_of
from .layer_rules import RECURRENT, sequence_outputs
from .messages import Layer

MERGES = ("Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate", "Dot")
#: Their masks come from their inputs' values, in the same way on every Keras.
_SOURCES = ("Embedding", "Masking")
_ENDS = ("GlobalAveragePooling1D", "Dot")


def wanted(
    record: Layer, layer: Any, inputs: Any, given: Any, outputs: Sequence[Any], source: int
) -> list[Any]:
    """The mask of each output. `inputs` is the call's first argument, and `given` its `mask`."""
    tensors = keras.tree.flatten(inputs)
    masks = [mask_of(one) for one in tensors] if given is None else keras.tree.flatten(given)
    first, kind = masks[0], record.kind
    if record.is_custom or kind in _SOURCES:
        return [mask_of(one) for one in outputs]
    if not record.passes_masks or kind in _ENDS:
        found = []
    elif re.fullmatch(RECURRENT, kind):
        found = [first] * sequence_outputs(layer)
    elif kind == "TimeDistributed" and getattr(layer.layer, "mask_zero", False):
        found = [ops.not_equal(tensors[0], 0)]
    elif source == 3 and kind != "TimeDistributed":
        return [mask_of(one) for one in outputs]
    elif kind in MERGES:
        found = [_merged(layer, tensors, masks)]
    else:
        found = [first]
    return [*found, *[None] * (len(outputs) - len(found))]


def _merged(layer: Any, tensors: Sequence[Any], masks: Sequence[Any]) -> Any:
    """In Keras 2 a step counts only if it counts in every input."""
    present = list({id(mask): mask for mask in masks if mask is not None}.values())
    rank = len(tensors[0].shape)
    axis = getattr(layer, "axis", -1) % rank
    if not present or axis == rank - 1:
        return functools.reduce(ops.logical_and, present) if present else None
    filled = [
        ops.all(ops.ones_like(tensor, "bool"), axis=-1) if mask is None else mask
        for tensor, mask in zip(tensors, masks)
    ]
    return ops.concatenate(filled, axis)


def without(tensor: Any) -> Any:
    """An op passes no mask on."""
    return tensor if mask_of(tensor) is None else ops.copy(tensor)


def attached(tensor: Any, mask: Any, name: Callable[[], str]) -> Any:
    """A model is the one built-in layer that takes a mask, and hands it to its output unchanged."""
    layers = [
        keras.Input(batch_shape=tensor.shape, dtype=tensor.dtype),
        keras.layers.Identity(dtype=tensor.dtype),
    ]
    return keras.Sequential(layers, name=name())(without(tensor), mask=mask)
