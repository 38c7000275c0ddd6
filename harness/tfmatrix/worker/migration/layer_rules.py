"""How each layer of Keras 2 is written in Keras 3. A layer that no rule names is the same there.

To add a rule, add a line to `RULES`, and a layer that needs it to `tools/migrations/inside/zoo.py`.
"""

from __future__ import annotations

from typing import Any

import keras
import numpy as np

from ..tensorflow.layers import mask_of
from .drafts import Draft, Rule, becomes, only_as, renamed, without_effect
from .values import Blocked

RECURRENT = r"RNN|SimpleRNN|GRU|LSTM|ConvLSTM\dD|Bidirectional"
_LOOKUPS = "TextVectorization|StringLookup|IntegerLookup"
_ACTIVATIONS = ("activation", "recurrent_activation")
_KERNEL_KEYS = ("kernel_initializer", "kernel_regularizer", "kernel_constraint")
#: Keras 2 has saved some activations under the names of TensorFlow's functions.
_TF_NAMES = {"softmax_v2": "softmax", "log_softmax_v2": "log_softmax", "swish": "silu"}


def _hard_sigmoid(draft: Draft) -> str | None:
    """An activation may be a layer, which keeps the weights and the gradients as they are."""
    keys = [key for key in _ACTIVATIONS if draft.config.get(key) == "hard_sigmoid"]
    if keys and not hasattr(keras.layers, "Pipeline"):
        raise Blocked("Keras 2's hard_sigmoid needs the layer Pipeline, which came with Keras 3.6")
    for key in keys:
        dtype = draft.config.get("dtype")
        line = keras.layers.Rescaling(0.2, 0.5, dtype=dtype)
        draft.config[key] = keras.layers.Pipeline([line, keras.layers.ReLU(1.0, dtype=dtype)])
    words = "hard_sigmoid keeps its slope of 1/5 as a Pipeline; Keras 3's has 1/6"
    return words if keys else None


def _activation_names(draft: Draft) -> str | None:
    old = {
        key: draft.config[key] for key in _ACTIVATIONS if str(draft.config.get(key)) in _TF_NAMES
    }
    draft.config.update({key: _TF_NAMES[name] for key, name in old.items()})
    return ", ".join(f"{name} is now called {_TF_NAMES[name]}" for name in old.values()) or None


def _one_axis(draft: Draft) -> str | None:
    axis = draft.config["axis"]
    if isinstance(axis, int):
        return None
    if len(axis) > 1:
        raise Blocked(f"Keras 3 normalizes batches along one axis, and it has {list(axis)}")
    draft.config["axis"] = axis[0]
    return "its axis is a number, and no longer a list"


def _time_major(draft: Draft) -> str | None:
    own = draft.config.pop("time_major", False)
    if not (own or any(config.get("time_major") for config in draft.inner)):
        return None

    def swapped(tensor: Any) -> Any:
        return None if tensor is None else keras.ops.swapaxes(tensor, 0, 1)

    def call(layer: Any, sequences: Any, **options: Any) -> Any:
        mask = swapped(options.pop("mask", mask_of(sequences)))
        outputs = keras.tree.flatten(layer(swapped(sequences), mask=mask, **options))
        count = sequence_outputs(layer)
        return [*map(swapped, outputs[:count]), *outputs[count:]]

    draft.call = call
    return "Keras 3 has no time_major, so the first two axes are swapped before it and after it"


def sequence_outputs(layer: Any) -> int:
    """How many of a recurrent layer's first outputs are sequences."""
    return int(layer.return_sequences) * (2 if getattr(layer, "merge_mode", "") is None else 1)


def _locally_connected(draft: Draft) -> str:
    config = draft.config
    size, strides = config.pop("kernel_size"), config.pop("strides")
    if (config.pop("implementation"), config.pop("data_format")) != (1, "channels_last"):
        raise Blocked("only implementation=1 with channels_last can be written in Keras 3")
    del config["padding"]  # that implementation allows only `valid`
    places, _, filters = draft.shapes[0]
    config.update(
        equation="bpi,pio->bpo",
        output_shape=(places, config.pop("filters")),
        bias_axes="po" if config.pop("use_bias") else None,
    )

    def call(layer: Any, inputs: Any) -> Any:
        *sizes, channels = inputs.shape[1:]
        grid = np.arange(np.prod(sizes), dtype="int32").reshape(sizes)
        windows = np.lib.stride_tricks.sliding_window_view(grid, size)
        windows = windows[tuple(slice(None, None, step) for step in strides)]
        flat = keras.ops.reshape(inputs, (-1, grid.size, channels))
        patches = keras.ops.take(flat, windows.reshape(-1), axis=1)
        outputs = layer(keras.ops.reshape(patches, (-1, places, int(np.prod(size)) * channels)))
        if len(sizes) == 1:
            return outputs
        return keras.ops.reshape(outputs, (-1, *windows.shape[: len(sizes)], filters))

    old, draft.kind, draft.call = draft.kind, "EinsumDense", call
    return f"Keras 3 has no {old}, so it is an EinsumDense on the patches of its input"


def _causal(draft: Draft) -> str | None:
    if not draft.config.pop("causal", False):
        return None
    draft.call = lambda layer, *args, **options: layer(*args, use_causal_mask=True, **options)
    return "causal is now the argument use_causal_mask of its call"


def _bins_as_int64(draft: Draft) -> str | None:
    if draft.config.get("output_mode", "int") != "int":
        return None
    if draft.config.get("dtype") == "int64":  # Keras 3's `predict` would cast the inputs to that
        del draft.config["dtype"]
    draft.call = lambda layer, inputs: keras.ops.cast(layer(inputs), "int64")
    return "its bins are cast to int64, since some releases of Keras 3 give int32"


def _encoding(draft: Draft) -> str | None:
    """Keras 3 says that an encoding is float32 and gives int64, and miscounts a text's axes."""
    if draft.config["output_mode"] == "int":
        return None
    is_text = draft.kind == "TextVectorization"

    def call(layer: Any, tokens: Any) -> Any:
        encoded = keras.ops.cast(layer(tokens), "float32")
        return keras.ops.reshape(encoded, (-1, encoded.shape[-1])) if is_text else encoded

    draft.call = call
    return "ops after it give its encoding the type and the shape that it had"


def _random_crop(draft: Draft) -> str:
    draft.config.pop("seed", None)
    becomes("Resizing", crop_to_aspect_ratio=True)(draft)
    return "it is a Resizing, as it was for predicting, and no longer crops at random in training"


def _application(kind: str, module: str) -> Rule:
    return Rule(
        f"application_{kind}", kind, becomes(kind, f"keras.src.applications.{module}"), (2, 3)
    )


_BOTH = (2, 3)
#: `keras.applications` has these classes in both generations, outside `keras.layers`.
APPLICATIONS = [
    _application("LayerScale", "convnext"),
    _application("StochasticDepth", "convnext"),
    _application("CustomScaleLayer", "inception_resnet_v2"),
]
RULES = [
    Rule("input_shape", ".*", without_effect("batch_input_shape")),
    Rule("hard_sigmoid", ".*", _hard_sigmoid),
    Rule("activation_names", ".*", _activation_names),
    Rule("batch_major", RECURRENT, only_as(time_major=False)),
    Rule("time_major", RECURRENT, _time_major),
    Rule("implementation", "(GRU|LSTM)(Cell)?", without_effect("implementation"), _BOTH),
    Rule("input_length", "Embedding", without_effect("input_length")),
    Rule("groups", r"(Depthwise|Separable)Conv\dD|Conv\dDTranspose", only_as(groups=1)),
    Rule("separable", r"(Depthwise|Separable)Conv\dD", without_effect(*_KERNEL_KEYS)),
    Rule("norm_axis", "(Sync)?BatchNormalization", _one_axis),
    Rule("sync_norm", "SyncBatchNormalization", becomes("BatchNormalization", synchronized=True)),
    Rule("slope", "LeakyReLU", renamed("alpha", "negative_slope")),
    Rule("theta", "ThresholdedReLU", renamed("theta", "threshold")),
    Rule("thresholded", "ThresholdedReLU", becomes("ReLU")),
    Rule("spatial_dropout", r"SpatialDropout\dD", only_as(noise_shape=None), _BOTH),
    Rule("stateless", r"SpatialDropout\dD|Discretization", without_effect("trainable"), _BOTH),
    Rule(
        "attention", "MultiHeadAttention", without_effect("query_shape", "key_shape", "value_shape")
    ),
    Rule("causal", "(Additive)?Attention", _causal),
    Rule("locally_connected", r"LocallyConnected\dD", _locally_connected),
    Rule("random_height", "RandomHeight", becomes("RandomHeight", "keras.src.legacy.layers")),
    Rule("random_width", "RandomWidth", becomes("RandomWidth", "keras.src.legacy.layers")),
    Rule("vocabulary_size", _LOOKUPS, without_effect("vocabulary_size"), _BOTH),
    Rule("encoding", _LOOKUPS, _encoding),
    Rule("random_crop", "RandomCrop", _random_crop),
    Rule("bins", "Discretization", _bins_as_int64),
    Rule("unquantized", ".*", only_as(quantization_config=None), (3,)),
    *APPLICATIONS,
]
