"""Runs on a real Keras, and says which classes it has and which of their arguments it refuses."""

import importlib
import inspect
import json
import operator
import pkgutil
from pathlib import Path

import tensorflow as tf

_NAMESPACES = ("layers", "initializers", "regularizers", "constraints")
#: A loss and a metric can have one name, so these classes go by their namespaces too.
_OF_COMPILING = ("optimizers", "optimizers.schedules", "losses", "metrics")
#: Values for the arguments that have no default. Any other gets the number 2.
_NEEDED = {"kernel_size": 1, "rate": 0.5, "factor": 0.1, "activation": "relu", "dims": (2, 1)}
_NEEDED.update(target_shape=(2,), equation="ab,bc->ac", scale=2.0, bin_boundaries=[0.0])


def _classes():
    """Those that a file can name. A class may be importable, and still be refused there."""
    found = {}
    for space in (*_NAMESPACES, *_OF_COMPILING):
        prefix = f"{space.partition('.')[0]}." * (space in _OF_COMPILING)
        for name, one in vars(importlib.import_module(_namespace(space).__name__)).items():
            if inspect.isclass(one) and _is_deserialized(space, name):
                found[prefix + name] = one
    return found


def _namespace(space):
    return operator.attrgetter(space)(tf.keras)


def _is_deserialized(space, name):
    stored = {"module": f"keras.{space}", "class_name": name, "config": {}, "registered_name": None}
    try:
        _namespace(space).deserialize(stored)
    except Exception as error:
        return not str(error).startswith(("Could not deserialize", "Could not locate"))
    return True


def _ops():
    """Keras 3 stores each op between two layers as an object of its own."""
    if not hasattr(tf.keras, "ops"):
        return []
    package = importlib.import_module("keras.src.ops")
    names = (one.name for one in pkgutil.iter_modules(package.__path__) if "test" not in one.name)
    modules = [importlib.import_module(f"keras.src.ops.{name}") for name in names]
    return [
        f"ops.{name}" for one in modules for name, _ in inspect.getmembers(one, inspect.isclass)
    ]


def _sample(cls):
    needed = {}
    for name, one in inspect.signature(cls).parameters.items():
        if one.default is one.empty and one.kind is one.POSITIONAL_OR_KEYWORD:
            inner = {"layer": tf.keras.layers.LSTM, "cell": tf.keras.layers.LSTMCell}.get(name)
            needed[name] = (
                inner(2, **{"return_sequences": True} if name == "layer" else {})
                if inner
                else _NEEDED.get(name, 2)
            )
    return tf.keras.utils.serialize_keras_object(cls(**needed))["config"]


def _leave(path, answer):
    Path(path).mkdir(parents=True, exist_ok=True)
    (Path(path) / "saved_model.pb").write_text(json.dumps(answer))


def _samples():
    found = {}
    for name, cls in _classes().items():
        try:
            found[name] = json.loads(json.dumps(_sample(cls)))
        except Exception as error:
            found[name] = None
            print(name, error)
    return found


def samples(path):
    """By class, the arguments that this Keras writes, or None if we cannot make an instance."""
    _leave(path, {**dict.fromkeys(_ops()), **_samples()})


def refusals(path, written):
    """By class, those of the arguments that any Keras writes which this one refuses."""
    classes, others, found = _classes(), json.loads(written), {}
    for name, own in _samples().items():
        for key, value in others.get(name, {}).items() if own is not None else ():
            try:
                key in own or classes[name].from_config(json.loads(json.dumps({**own, key: value})))
            except Exception as error:
                if key in str(error).rpartition("Exception encountered")[2]:
                    found.setdefault(name, []).append(key)
    _leave(path, found)
