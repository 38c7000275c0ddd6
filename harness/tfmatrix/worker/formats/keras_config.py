"""Read a Keras file's description of its model, and name the model's inputs and outputs."""

from __future__ import annotations

import json
import zipfile
from typing import Any, Iterator, NamedTuple

from ..messages import TensorSpec
from . import H5, format_by_mark

MAX_CONFIG_BYTES = 64 << 20


class KerasFile(NamedTuple):
    """What a `.keras` or `.h5` file says of itself."""

    #: None if the file holds only weights.
    config: dict[str, Any] | None
    keras_version: str


class Ends(NamedTuple):
    """A model's inputs and outputs, in the order in which Keras flattens them."""

    inputs: dict[str, TensorSpec]
    #: Empty for a subclassed model, whose file does not say.
    outputs: list[str]
    #: For each input that an Embedding looks up, how many ids there are.
    id_limits: dict[str, int]


def read(path: str) -> KerasFile:
    with open(path, "rb") as raw:
        is_archive = format_by_mark(raw.read(8)) is not H5 and zipfile.is_zipfile(raw)
    if is_archive:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("config.json").file_size > MAX_CONFIG_BYTES:
                raise ValueError(f"its config.json is over {MAX_CONFIG_BYTES >> 20} MB")
            about, config = (json.loads(archive.read(f"{n}.json")) for n in ("metadata", "config"))
        return KerasFile(config, about["keras_version"])
    import h5py

    with h5py.File(path, "r") as file:
        config, version = file.attrs.get("model_config"), file.attrs.get("keras_version", "")
    version = version.decode() if isinstance(version, bytes) else str(version)
    return KerasFile(None if config is None else json.loads(config), version)


def layers_of(model: dict[str, Any]) -> list[dict[str, Any]]:
    config = model.get("config", {})
    return list(config if isinstance(config, list) else config.get("layers", ()))


def ends_of(model: dict[str, Any]) -> Ends | None:
    """None if the file does not give the shapes of the inputs, or one of them is not dense."""
    layers, config = layers_of(model), model.get("config", {})
    by_name = {layer["config"]["name"]: layer for layer in layers}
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
        key = first["name"] if is_input else f"{first['name']}_input" if layers else "inputs"
        built = {**model.get("build_config", {}), **(config if isinstance(config, dict) else {})}
        shape = built.get("input_shape") or built.get("build_input_shape")
        inputs = {
            key: _spec(
                {"batch_shape": shape, **first} if "batch_input_shape" not in first else first
            )
        }
        outputs = [layers[-1]["config"]["name"]] if layers else []
        readers = [(key, layer) for layer in layers[is_input : is_input + 1] if layer in embeddings]
    specs = {key: spec for key, spec in inputs.items() if spec}
    limits = {key: layer["config"]["input_dim"] for key, layer in readers}
    return Ends(specs, outputs, limits) if len(specs) == len(inputs) else None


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
