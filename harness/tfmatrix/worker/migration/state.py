"""Put a described model's weights, and its optimizer's state, into the model on Keras 3."""

from __future__ import annotations

from typing import Any, Callable, Mapping, Sequence

import keras
import numpy as np
from keras import tree

from ..tensorflow.layers import own_variables, weight_name
from .drafts import Draft
from .messages import Compiled, Layer
from .objects import Maker, is_an_object
from .values import Blocked, array_at, decoded

#: The attribute of a Keras 3 optimizer for each slot of a legacy one, and for those that moved.
_SLOTS = {
    "m": "_momentums _m",
    "v": "_velocities _u",
    "vhat": "_velocity_hats",
    "rms": "_velocities",
    "mg": "_average_gradients",
    "momentum": "momentums _momentums",
    "momentums": "momentums _momentums",
    "accumulator": "_accumulators",
    "linear": "_linears",
    "accum_grad": "_accumulated_grads",
    "accum_var": "_accumulated_delta_vars",
}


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
                    _assign(variable, array)
                    left = [pair for pair in left if pair[0] is not weight]
        if left or free:
            old = ", ".join(f"{weight.name} {array.shape}" for weight, array in left) or "none"
            new = ", ".join(f"{weight_name(one)} {tuple(one.shape)}" for one in free) or "none"
            raise Blocked(f"weights are left over. The original's: {old}. On Keras 3: {new}")
        for inner in layer._flatten_layers():
            if isinstance(inner, keras.layers.Normalization):
                inner.finalize_state()  # it computes with copies of its weights


def _assign(variable: Any, array: Any) -> None:
    variable.assign(keras.ops.cast(np.reshape(array, tuple(variable.shape)), variable.dtype))


def compile_(
    model: Any,
    compiled: Compiled,
    arrays: Mapping[str, Any],
    variables: Mapping[int, Any],
    maker: Maker,
    names: Mapping[str, str],
) -> list[tuple[str, str]]:
    """Compile the model as the original was, and give the changes. A failure leaves it as it is."""
    given, owner = decoded(compiled.arguments, arrays), Draft("", {}, is_legacy=compiled.is_legacy)

    def made(value: Any, space: str) -> Any:
        if isinstance(value, (list, tuple)):
            return [made(item, space) for item in value]
        if isinstance(value, dict) and not is_an_object(value):
            return {names.get(key, key): made(item, space) for key, item in value.items()}
        is_ported = isinstance(value, str) and value in maker.ported
        return maker.ported[value] if is_ported else maker.restored(value, space, owner)

    optimizer = made(given["optimizer"], "optimizers")
    counters = {key: array_at(arrays, number) for key, number in compiled.counters.items()}
    outer = _with_loss_scale(optimizer, counters)
    outer.build(model.trainable_variables)
    for key, array in counters.items():
        _assign(
            getattr(outer if hasattr(outer, key) and key != "iterations" else optimizer, key), array
        )
    for name, pairs in compiled.slots.items():
        for weight, slot in pairs:
            _fill_slot(optimizer, name, variables[weight], array_at(arrays, slot))
    count = len(getattr(model, "outputs", None) or [None])
    model.compile(
        outer,
        made(given["loss"], "losses"),
        made(given["loss_weights"], "losses"),
        made(_for_each_output(given["metrics"], count), "metrics"),
        made(_for_each_output(given["weighted_metrics"], count), "metrics"),
        steps_per_execution=given["steps_per_execution"],
        jit_compile=given["jit_compile"],
        auto_scale_loss=False,
    )
    return owner.changes


def _with_loss_scale(optimizer: Any, counters: dict[str, Any]) -> Any:
    if "loss_scale_factor" in counters:
        optimizer.loss_scale_factor = float(counters.pop("loss_scale_factor"))
    if "dynamic_scale" not in counters:
        return optimizer
    steps = int(counters.pop("dynamic_growth_steps"))
    return keras.optimizers.LossScaleOptimizer(optimizer, dynamic_growth_steps=steps)


def _fill_slot(optimizer: Any, name: str, weight: Any, array: Any) -> None:
    """Keras 2 makes some slots that it never uses, and Keras 3 leaves those out."""
    lists = (getattr(optimizer, key, None) for key in _SLOTS.get(name, name).split())
    slots = next(filter(None, lists), None)
    slot = slots[optimizer._get_variable_index(weight)] if slots else None
    if slot is not None:
        _assign(slot, array)
    elif array.any() and not ("momentum" in name and getattr(optimizer, "momentum", 1) == 0):
        raise Blocked(f"Keras 3's {type(optimizer).__name__} has no slot for its {name}")


def _for_each_output(metrics: Any, count: int) -> Any:
    """Keras 2 applies a flat list to every output, and nests the list of a lone output."""
    if not metrics or (isinstance(metrics, dict) and not is_an_object(metrics)):
        return metrics or None
    items = list(metrics) if isinstance(metrics, (list, tuple)) else [metrics]
    if not any(isinstance(item, (list, tuple)) for item in items):
        items = [items] * count
    lists = [item if isinstance(item, (list, tuple)) else [item] for item in items]
    lists = [[metric for metric in own if metric is not None] for own in lists]
    return (lists if count > 1 else lists[0]) if any(lists) else None
