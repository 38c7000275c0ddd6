"""Turn a model's random layers off, since each generation of Keras draws other numbers."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Any, Iterator

_NOISE_LAYERS = {"Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"}
_AUGMENTS = re.compile(r"Rand[A-Z]|Random[A-Z]|MixUp|CutMix|AugMix")


def layers_in(model: Any) -> list[Any]:
    return list(model._flatten_layers() if hasattr(model, "_flatten_layers") else model.submodules)


def rates_of(model: Any) -> dict[str, float]:
    """What is compared in place of the draws. Only the layers that a file names count."""
    rates = {}
    for layer in getattr(model, "layers", ()):
        rates.update(rates_of(layer))
        for owner in (layer, getattr(layer, "cell", None)):
            rates.update(
                {f"the {key} of {layer.name}": getattr(owner, key) for key in _rates(owner)}
            )
    return rates


@contextlib.contextmanager
def turned_off(model: Any) -> Iterator[bool]:
    """Gives whether there was anything to turn off."""
    changes: list[tuple[Any, str, Any]] = []
    for layer in layers_in(model):
        changes += [(layer, key, 0.0) for key in _rates(layer) if getattr(layer, key)]
        if _augments(layer):
            changes.append((layer, "call", _for_inference(layer.call)))
    with _changed(changes):
        yield bool(changes)


@contextlib.contextmanager
def watched(model: Any) -> Iterator[set[int]]:
    """Gathers the random layers that are called for training.

    Those inside Keras's own attention are left out, since its releases build that in other ways.
    """
    active: set[int] = set()

    def spy(layer: Any, call: Any) -> Any:
        @functools.wraps(call)
        def noting(*args: Any, **options: Any) -> Any:
            if options.get("training") is True:
                active.add(id(layer))
            return call(*args, **options)

        return noting

    layers = layers_in(model)
    inner = {id(getattr(layer, "_dropout_layer", None)) for layer in layers}
    random = (one for one in layers if _augments(one) or _NOISE_LAYERS & _built_in_classes(one))
    with _changed([(one, "call", spy(one, one.call)) for one in random if id(one) not in inner]):
        yield active


@contextlib.contextmanager
def _changed(changes: list[tuple[Any, str, Any]]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for layer, key, value in changes:  # past `__setattr__`, which would track the value
            stack.callback(vars(layer).__setitem__, key, getattr(layer, key))
            vars(layer)[key] = value
        yield


def _augments(layer: Any) -> bool:
    return any(map(_AUGMENTS.match, _built_in_classes(layer)))


def _built_in_classes(layer: Any) -> set[str]:
    return {one.__name__ for one in type(layer).__mro__ if "keras" in one.__module__}


def _rates(layer: Any) -> list[str]:
    is_noise = _NOISE_LAYERS & _built_in_classes(layer)
    keys = ("rate", "stddev") if is_noise else ("dropout", "recurrent_dropout")
    return [key for key in keys if type(getattr(layer, "__dict__", {}).get(key)) in (int, float)]


def _for_inference(call: Any) -> Any:
    @functools.wraps(call)
    def without_training(inputs: Any, *_: Any, **options: Any) -> Any:
        return call(inputs, **{**options, "training": False})

    return without_training
