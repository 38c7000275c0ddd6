"""Read a Keras file's description of its model, and name the model's inputs and outputs."""

from __future__ import annotations

import json
import os
import zipfile
from typing import Any, Iterator, NamedTuple

from ..messages import TensorSpec
from . import H5, format_by_mark, limits

MAX_JSON_BYTES = 64 << 20
#: Each model inside another adds three levels.
MAX_DEPTH = 200
_MEMBERS = ("metadata.json", "config.json")


class KerasFile(NamedTuple):
    """What a `.keras` or `.h5` file says of itself."""

    #: None if the file holds only weights.
    config: dict[str, Any] | None
    keras_version: str
    #: Its optimizer, loss and metrics, if it was saved with them.
    training: dict[str, Any] | None = None


class Ends(NamedTuple):
    """A model's inputs and outputs, in the order in which Keras flattens them."""

    inputs: dict[str, TensorSpec]
    #: Empty for a subclassed model, whose file does not say.
    outputs: list[str]
    #: For each input that an Embedding looks up, how many ids there are.
    id_limits: dict[str, int]


def read(path: str) -> KerasFile:
    if os.path.isdir(path):
        return _from_members(*(_file(path, name) for name in _MEMBERS))
    with open(path, "rb") as raw:
        is_archive = format_by_mark(raw.read(8)) is not H5 and zipfile.is_zipfile(raw)
    if is_archive:
        with zipfile.ZipFile(path) as archive:
            return _from_members(*(_member(archive, name) for name in _MEMBERS))
    import h5py

    with h5py.File(path, "r") as file:
        texts = [_attribute(file, name) for name in ("model_config", "training_config")]
        version = _attribute(file, "keras_version")
    config, training = (limits.load_json(text, MAX_DEPTH) if text else None for text in texts)
    return KerasFile(config, version or "", _with_an_optimizer(training))


def _from_members(about: Any, config: Any) -> KerasFile:
    training = _with_an_optimizer(config.get("compile_config"))
    return KerasFile(config, about["keras_version"], training)


def _with_an_optimizer(training: Any) -> dict[str, Any] | None:
    has_one = training and (training.get("optimizer") or training.get("optimizer_config"))
    return dict(training) if has_one else None


def _file(folder: str, name: str) -> Any:
    with open(os.path.join(folder, name), "rb") as file:
        limits.check_bytes(f"its {name}", os.fstat(file.fileno()).st_size, MAX_JSON_BYTES)
        return limits.load_json(file.read(), MAX_DEPTH)


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    size = archive.getinfo(name).file_size
    limits.check_bytes(f"its {name}", size, MAX_JSON_BYTES)
    with archive.open(name) as member:
        # Asked for everything, zipfile inflates past the stated size before it checks.
        return limits.load_json(member.read(size), MAX_DEPTH)


def _attribute(file: Any, name: str) -> str | None:
    if name not in file.attrs:
        return None
    # The strings of an array can all point at the same bytes, so read no array.
    if file.attrs.get_id(name).shape != ():
        raise ValueError(f"its attribute {name} is not one string")
    value = file.attrs[name]
    text = value.decode() if isinstance(value, bytes) else str(value)
    limits.check_bytes(f"its attribute {name}", len(text), MAX_JSON_BYTES)
    return text


def objects_in(config: Any) -> Iterator[dict[str, Any]]:
    """Each layer, initializer, loss or other object in a description, at any depth."""
    queue = [config]
    while queue:
        value = queue.pop()
        if isinstance(value, dict):
            if isinstance(value.get("class_name"), str) and isinstance(value.get("config"), dict):
                yield value
            queue += value.values()
        elif isinstance(value, list):
            queue += value


def keras_3_name(name: str) -> str:
    """Keras 3 allows no slash in a name."""
    return name.replace("/", "__")


def layers_of(model: dict[str, Any]) -> list[dict[str, Any]]:
    config = model.get("config", {})
    return list(config if isinstance(config, list) else config.get("layers", ()))


def _name(layer: dict[str, Any]) -> str:
    """A custom layer that takes only `**kwargs` is saved with an empty config."""
    name: str = layer.get("name") or layer["config"].get("name") or layer["class_name"].lower()
    return name


def ends_of(model: dict[str, Any]) -> Ends | None:
    """None if the file does not give the shapes of the inputs, or one of them is not dense."""
    layers, config = layers_of(model), model.get("config", {})
    by_name = {_name(layer): layer for layer in layers}
    embeddings = [layer for layer in layers if layer["class_name"] == "Embedding"]
    if "input_layers" in config:
        fed = dict(_named(config["input_layers"]))
        inputs = {key: _spec(by_name[name]["config"]) for key, name in fed.items()}
        outputs = [key for key, _ in _named(config["output_layers"])]
        outputs = [f"{key}_{i}" if outputs.count(key) > 1 else key for i, key in enumerate(outputs)]
        readers = [
            (key, layer)
            for key, name in fed.items()
            for layer in embeddings
            if json.dumps(name) in json.dumps(layer.get("inbound_nodes"))
        ]
    else:  # a Sequential, or a subclass
        first = layers[0]["config"] if layers else {}
        is_input = bool(layers) and layers[0]["class_name"] == "InputLayer"
        key = _name(layers[0]) + "_input" * (not is_input) if layers else "inputs"
        built = {**model.get("build_config", {}), **(config if isinstance(config, dict) else {})}
        shape = built.get("input_shape") or built.get("build_input_shape")
        inputs = {
            key: _spec(
                {"batch_shape": shape, **first} if "batch_input_shape" not in first else first
            )
        }
        outputs = [_name(layers[-1])] if layers else []
        readers = [(key, layer) for layer in layers[is_input : is_input + 1] if layer in embeddings]
    specs = {key: spec for key, spec in inputs.items() if spec}
    ids = {key: max(int(layer["config"]["input_dim"]), 1) for key, layer in readers}
    return Ends(specs, outputs, ids) if len(specs) == len(inputs) else None


def _named(ends: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each end's key and its layer's name. The key is the name, unless a dict gives another."""
    ends = _plain(ends)
    if isinstance(ends, dict):
        for inner in sorted(ends):
            yield from _named(ends[inner], inner)
    elif ends and isinstance(ends[0], str):
        yield key or ends[0], ends[0]
    else:
        for item in ends:
            yield from _named(item)


def _spec(config: dict[str, Any]) -> TensorSpec | None:
    shape = _plain(config.get("batch_input_shape") or config.get("batch_shape"))
    sizes = isinstance(shape, list) and all(size is None or type(size) is int for size in shape)
    if not sizes or config.get("sparse") or config.get("ragged"):
        return None
    dtype = config.get("dtype")
    return TensorSpec(dtype if isinstance(dtype, str) else "float32", shape)


def _plain(value: Any) -> Any:
    """Keras marks a tuple in one of two ways."""
    if isinstance(value, dict) and value.get("class_name") == "__tuple__":
        inner = value.get("items", value.get("config"))
        return inner["value"] if isinstance(inner, dict) else inner
    return value
