"""Make values for a generated string input: `tf.Example`s, images or sounds, as its graph needs."""

from __future__ import annotations

import base64
import io
import random
import wave
from typing import Any, Sequence

import numpy as np
import tensorflow as tf

from ..data import examples, literals
from ..graphs.graph import Graph, node_name
from ..messages import Signature

#: A generated input is drawn from this many different values.
_VALUES = 16
_IMAGE_SIDE = 96
_SAMPLES_A_SECOND = 16_000


def likely_values(graph: Graph, signature: Any, specs: Signature) -> dict[str, Sequence[bytes]]:
    """The values for each string input that plain words would not do for."""
    keys = sorted(key for key, spec in specs.inputs.items() if spec.dtype == "string")
    if not keys:
        return {}
    ops, features = graph.ops_of(signature), examples.parsed_features(graph, signature)
    kind = next((kind for op, kind in examples.DECODERS.items() if op in ops), None)
    files = [_sound(i) if kind == "wav" else _image(kind, i) for i in range(_VALUES) if kind]
    words = [base64.urlsafe_b64encode(f) if "DecodeBase64" in ops else f for f in files]
    chance, made = random.Random(0), {}

    def draw(dtype: str) -> Any:
        if dtype == "string":
            choices = words or literals.WORDS
            return choices[int(chance.random() * len(choices))]
        return chance.random() * 2 - 1 if dtype == "float32" else int(chance.random() * 2)

    for key in keys:
        parsed = features.get(node_name(signature.inputs[key].name))
        if parsed is not None:
            made[key] = [
                examples.serialize(tf.train.Example(), parsed, draw) for _ in range(_VALUES)
            ]
        elif words:
            made[key] = words
    return dict(made)


def _image(kind: str | None, seed: int) -> bytes:
    """Coloured blocks with some noise, so that resizing and pooling leave something to see."""
    chance = np.random.RandomState(seed)
    blocks = (
        chance.randint(0, 224, [6, 6, 3]).repeat(_IMAGE_SIDE // 6, 0).repeat(_IMAGE_SIDE // 6, 1)
    )
    pixels = (blocks + chance.randint(0, 32, blocks.shape)).astype("uint8")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        encode = tf.image.encode_png if kind == "png" else tf.image.encode_jpeg
        return bytes(session.run(encode(tf.constant(pixels))))


def _sound(seed: int) -> bytes:
    """A second of one tone with some noise."""
    times = np.arange(_SAMPLES_A_SECOND) / _SAMPLES_A_SECOND
    noise = np.random.RandomState(seed).uniform(-0.05, 0.05, times.shape)
    samples = 0.5 * np.sin(2 * np.pi * 110 * (seed + 2) * times) + noise
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, _SAMPLES_A_SECOND, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return content.getvalue()
