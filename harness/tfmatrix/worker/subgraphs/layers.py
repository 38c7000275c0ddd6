"""For `explain`: find the first layer of a Keras file that differs, and make a file of it alone.

The writer keeps each layer's outputs. The reader then runs its own model, but hands each layer the
writer's outputs of those before it, so that no layer is blamed for another's error.
"""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from dataclasses import replace
from typing import Any, Callable, Iterator

import numpy as np
import tensorflow as tf

from ..data.calls import Call
from ..data.tensors import Tensor
from ..formats import FORMATS, keras_config, path_to_write
from ..job import Job, Unsupported
from ..messages import Signature, TensorSpec
from ..runtimes import keras_load
from ..tensorflow import calling
from ..tensorflow.custom_objects import KERAS_PACKAGES
from ..tensorflow.layers import leaves_of, mask_of, own_variables, with_mask
from .making_up import Maker, holds_a_setting
from .messages import Contents, Isolating, Part, Parts, Recording, Subgraph
from .one_call import chosen_call, how_it_differs, write_call

_VALUES = "values.npz"
#: Takes a call's key, its layer, its arguments, and a function that makes it. Gives its outputs.
Watcher = Callable[[str, Any, "tuple[Any, Any]", Callable[[], Any]], Any]


class _Found(BaseException):
    """Ends the model's call. Keras would rewrite an `Exception`."""


def record(job: Job[Recording]) -> Parts:
    values, parts = {}, {}

    def keep(key: str, layer: Any, given: Any, call: Callable[[], Any]) -> Any:
        outputs = call()
        values.update(_arrays(key, given, outputs))
        parts[key] = _part(key, layer)
        return outputs

    _run(job, job.args, keep)
    np.savez(os.path.join(job.product("recorded"), _VALUES), **values)
    return Parts(list(parts.values()))


def locate(job: Job[Recording]) -> Parts:
    kept, found = np.load(os.path.join(job.inputs["recorded"], _VALUES)), []
    mask_changers: list[Part] = []

    def compare(key: str, layer: Any, given: Any, call: Callable[[], Any]) -> Any:
        try:
            outputs = call()
        except Exception as error:
            found.append(_part(key, layer, f"call raises {type(error).__name__}"))
            raise _Found from None
        own = _arrays(key, given, outputs)
        if f"{key} 0" not in kept:
            return outputs

        def is_same(name: str) -> bool:
            return name not in kept or name not in own or np.array_equal(kept[name], own[name])

        narrow = "16" in str(getattr(layer, "compute_dtype", ""))
        tolerance = max(job.args.tolerance, 0.02 * narrow)
        names = [f"{key} {place}" for place in range(len(tf.nest.flatten(outputs)))]
        names = [name for name in names if name in kept and name in own]
        for how in filter(None, (how_it_differs(kept[n], own[n], tolerance) for n in names)):
            if mask_changers and not is_same(f"{key} given"):
                words = f"mask differs, which changes what {layer.name} gives"
                found.append(replace(mask_changers[-1], how=words, by_its_mask=True))
            else:
                found.append(_part(key, layer, f"output {how}"))
            raise _Found
        if is_same(f"{key} given") and not is_same(f"{key} mask"):
            mask_changers.append(_part(key, layer))
        forced = [
            _forced(one, kept, f"{key} {i}") for i, one in enumerate(tf.nest.flatten(outputs))
        ]
        return tf.nest.pack_sequence_as(outputs, forced)

    _run(job, job.args, compare)
    return Parts(found)


def isolate(job: Job[Isolating]) -> Subgraph:
    args, seen = job.args, []

    def take(key: str, layer: Any, given: Any, call: Callable[[], Any]) -> Any:
        if key == args.part.key:
            seen.append((layer, given))
            raise _Found
        return call()

    original = _run(job, args.recording, take, args.trains)
    if not seen or type(seen[0][0]).__module__.split(".")[0] not in KERAS_PACKAGES:
        raise Unsupported("only a layer of Keras's own can be saved without your code")
    (layer, given), maker = seen[0], Maker()
    counts: Counter[str] = Counter()

    def value_like(array: Any, kind: str) -> Any:
        is_made_up = args.style is not None and (array.dtype.kind != "b" or kind == "input")
        counts["made_up" if is_made_up else kind] += array.size
        dtype = "string" if array.dtype.kind == "O" else array.dtype.name
        return maker.value(Tensor(dtype, array), args.style or 0).array if is_made_up else array

    copy = type(layer).from_config(layer.get_config())
    arrays = [value_like(np.array(one), "input") for one in _tensors(given)]
    model = _model_around(copy, given, arrays, args.part.by_its_mask)
    for old, new in zip(own_variables(layer), own_variables(copy)):
        made = value_like(np.array(old.numpy()), "variable")
        new.assign(np.abs(made) if "variance" in old.name else made)
    if args.trains:
        model.compile(
            type(original.optimizer).from_config(original.optimizer.get_config()),
            "mean_squared_error",
        )
    path = path_to_write(job.product("model"), FORMATS[job.model.format])
    model.save(path)
    config = keras_config.read(path).config or {}
    ends = keras_config.ends_of(config)
    assert ends is not None
    fed = [tf.constant(array) for array in arrays]
    returned = tf.keras.models.load_model(path, compile=False)(fed if fed[1:] else fed[0])
    inputs = dict(zip(ends.inputs, map(calling.from_tensorflow, fed)))
    right = dict(zip(ends.outputs, map(calling.from_tensorflow, tf.nest.flatten(returned))))
    write_call(job, Call(inputs, right, list(right)), args.recording.tolerance)
    settings = _count_config(layer.get_config(), counts)
    made_up, signature = counts.pop("made_up", 0), dict.fromkeys(right, TensorSpec())
    contents = Contents(int(made_up), settings, {k: int(n) for k, n in counts.items() if n})
    shapes = [list(array.shape) for array in arrays]
    ops = {args.part.name: args.part.kind}
    return Subgraph(ops, Signature(ends.inputs, signature), {}, shapes, contents, 0, ())


def _run(job: Job[Any], which: Recording, watcher: Watcher, compile: bool = False) -> Any:
    calling.set_up(job)
    open_, call = keras_load.opener(job), chosen_call(job, which)
    job.phase("load")
    opened = open_(compile)
    job.phase("call")
    with _watching(opened.model, watcher), contextlib.suppress(_Found):
        opened(opened.given(calling.feed(call)))
    return opened.model


@contextlib.contextmanager
def _watching(model: Any, watcher: Watcher) -> Iterator[None]:
    """Python looks `__call__` up on the class, and some layers have one of their own."""
    leaves = list(leaves_of(model))
    paths = {id(layer): path for path, layer in reversed(leaves)}
    calls: Counter[str] = Counter()
    inside: list[Any] = []

    def watched(plain: Any) -> Any:
        def call(layer: Any, *args: Any, **options: Any) -> Any:
            if inside or id(layer) not in paths:
                return plain(layer, *args, **options)
            path = paths[id(layer)]
            calls[path] += 1
            inside.append(layer)
            try:
                key, given = f"{path}#{calls[path]}", (args, options)
                return watcher(key, layer, given, lambda: plain(layer, *args, **options))
            finally:
                inside.pop()

        return call

    plain_calls = {type(layer): type(layer).__call__ for _, layer in leaves}
    try:
        for kind, plain in plain_calls.items():
            kind.__call__ = watched(plain)
        yield
    finally:
        for kind, plain in plain_calls.items():
            kind.__call__ = plain


def _part(key: str, layer: Any, how: str = "") -> Part:
    return Part(key, type(layer).__name__, layer.name, how)


def _stated(options: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a call, without those that Keras fills in."""
    filled = ("training", "mask", "query_mask", "value_mask", "key_mask")
    return {key: one for key, one in options.items() if key not in filled and one is not None}


def _tensors(given: Any) -> list[Any]:
    args, options = given
    values = tf.nest.flatten([args, _stated(options)])
    return [one for one in values if isinstance(one, tf.Tensor)]


def _given_mask(given: Any) -> Any:
    masks = [*tf.nest.flatten(given[1].get("mask")), *map(mask_of, _tensors(given)[:1])]
    return next((mask for mask in masks if mask is not None), None)


def _arrays(key: str, given: Any, outputs: Any) -> dict[str, Any]:
    """A call's outputs, the mask that it was given and the one that it gives. No mask is empty."""
    tensors = tf.nest.flatten(outputs)
    found = {
        f"{key} {place}": np.array(tf.cast(one, "float32") if one.dtype == tf.bfloat16 else one)
        for place, one in enumerate(tensors)
        if isinstance(one, tf.Tensor) and one.dtype != tf.string
    }
    for name, mask in (("given", _given_mask(given)), ("mask", mask_of(tensors[0]))):
        found[f"{key} {name}"] = np.flatnonzero(np.logical_not([] if mask is None else mask))
    return found


def _forced(tensor: Any, kept: Any, name: str) -> Any:
    if name not in kept or not isinstance(tensor, tf.Tensor):
        return tensor
    right, mask = tf.cast(tf.constant(kept[name]), tensor.dtype), mask_of(tensor)
    return right if mask is None else with_mask(right, mask)


def _model_around(layer: Any, given: Any, arrays: list[Any], shows_its_mask: bool) -> Any:
    """A mask comes from a Masking before the layer, and shows in a mean after it."""
    keras, (args, options), mask = tf.keras, given, _given_mask(given)
    inputs = [
        keras.Input(array.shape[1:], dtype=tf.as_dtype(array.dtype).name, name=f"x{place}")
        for place, array in enumerate(arrays)
    ]
    before = []
    if mask is not None and arrays[0].ndim == len(mask.shape) + 1:
        arrays[0][~np.array(mask)], before = 0, [keras.layers.Masking(name="tfmatrix_mask")]
    after = [keras.layers.GlobalAveragePooling1D(name="tfmatrix_mean")] * shows_its_mask
    options = _stated(options)
    is_plain = len(args) == 1 and isinstance(args[0], tf.Tensor) and not options
    if is_plain:
        return keras.Sequential([inputs[0], *before, layer, *after])
    fed = iter([*(one(inputs[0]) for one in before), *inputs[len(before) :]])
    args, options = tf.nest.map_structure(
        lambda one: next(fed) if isinstance(one, tf.Tensor) else one, [list(args), options]
    )
    outputs = layer(*args, **options)
    for one in after:
        outputs = one(tf.nest.flatten(outputs)[0])
    return keras.Model(inputs, outputs)


def _count_config(config: Any, counts: Counter[str], key: str = "") -> int:
    """Count its settings. A vocabulary, a list of means or a Lambda's code is no setting."""
    if isinstance(config, dict):
        return sum(_count_config(value, counts, name) for name, value in config.items())
    if not isinstance(config, (list, tuple, np.ndarray)) and key not in ("function", "code"):
        return int(isinstance(config, (int, float)))
    items = tf.nest.flatten(config.tolist() if isinstance(config, np.ndarray) else config)
    sizes = [0 if one is None else one for one in items]
    if all(isinstance(one, (int, float)) for one in sizes) and key != "vocabulary":
        if holds_a_setting(np.array(sizes)):
            return len(sizes)
    elif any(isinstance(one, dict) for one in config):
        return sum(_count_config(one, counts) for one in config)
    counts["constant"] += len(sizes)
    return 0
