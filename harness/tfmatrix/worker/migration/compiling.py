"""Compile the model on Keras 3 as its original was, with the optimizer's state."""

from __future__ import annotations

from typing import Any, Mapping, Sequence

import keras

from ..formats.keras_config import keras_3_name
from .drafts import Draft
from .messages import Compiled
from .objects import Maker, is_an_object
from .values import Blocked, array_at, decoded
from .weights import assign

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
        assign(
            getattr(outer if hasattr(outer, key) and key != "iterations" else optimizer, key), array
        )
    for name, pairs in compiled.slots.items():
        for weight, slot in (pair for pair in pairs if pair[0] in variables):
            _fill_slot(optimizer, name, variables[weight], array_at(arrays, slot))
    outputs = getattr(model, "output_names", None) or [""]

    def metrics(key: str) -> Any:
        lists = _for_each_output(given[key], outputs, names, given["loss"], owner)
        return made(lists if lists is None or outputs[1:] else lists[0], "metrics")

    model.compile(
        outer,
        made(given["loss"], "losses"),
        made(given["loss_weights"], "losses"),
        metrics("metrics"),
        metrics("weighted_metrics"),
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
        assign(slot, array)
    elif array.any() and not ("momentum" in name and getattr(optimizer, "momentum", 1) == 0):
        raise Blocked(f"Keras 3's {type(optimizer).__name__} has no slot for its {name}")


def _for_each_output(
    metrics: Any, outputs: Sequence[str], names: Mapping[str, str], loss: Any, owner: Draft
) -> list[list[Any]] | None:
    """A list of metrics for each output. Keras 2 applies a flat list to all of them."""

    def spread(value: Any) -> list[Any]:
        if isinstance(value, dict) and not is_an_object(value):
            named = {names.get(key, key): item for key, item in value.items()}
            return [named.get(name) for name in outputs] if outputs[1:] else [[*named.values()]]
        is_each = isinstance(value, (list, tuple)) and len(value) == len(outputs) > 1
        is_flat = (
            value is metrics and is_each and not any(isinstance(i, (list, tuple)) for i in value)
        )
        return list(value) if is_each and not is_flat else [value] * len(outputs)

    lists = [
        [_metric(one, output, own_loss, len(outputs), owner) for one in _flat(own)]
        for output, own, own_loss in zip(outputs, spread(metrics), spread(loss))
    ]
    return lists if any(lists) else None


def _flat(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [one for item in value for one in _flat(item)]
    return [] if value is None else [value]


def _metric(metric: Any, output: str, loss: Any, count: int, owner: Draft) -> Any:
    """Keras 2 has put the output's name before a metric's, and Keras 3 would do so again."""
    if metric in ("ce", "crossentropy"):
        said = str(loss).lower()
        kind = next((one for one in ("sparse", "binary") if one in said), "")
        function = {"sparse": "sparse_categorical", "": "categorical"}.get(kind, kind)
        config = {"fn": getattr(keras.metrics, f"{function}_crossentropy"), "name": metric}
        owner.changes.append(("crossentropy", f"its metric {metric} is {function}_crossentropy"))
        return {"class_name": "MeanMetricWrapper", "config": config}
    name = (
        metric["config"].get("name")
        if is_an_object(metric) and isinstance(metric["config"], dict)
        else None
    )
    if count > 1 and name and keras_3_name(name).startswith(f"{output}_"):
        bare = keras_3_name(name)[len(output) + 1 :]
        return {**metric, "config": {**metric["config"], "name": bare}}
    return metric
