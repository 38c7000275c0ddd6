"""Traps that spring only when a model is converted: to ONNX, to OpenVINO, or quantized to TFLite.

A twin is the nearest model that the same conversion leaves healthy.
"""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import differences
import number_places
import numpy as np
import op_places
import tensorflow as tf
from building import build_pair
from choosing import Parts, choose, combinations
from formats import FORMATS
from kit import WIDTH

DIFFERENCES = Parts()
#: The converters keep no state, and most have no strings.
_NEVER = "state strings quantized"
#: The rows that calibrate int8 are the user's, and so decide which branches count.
_REACHED_BY_ALL = {"plain", "second_port", "second_output", "some_columns"}


def on(*ways):
    def register(function):
        for way in ways:
            never = _NEVER if way in ("onnxruntime", "openvino") else f"{_NEVER} switch_case"
            DIFFERENCES.add("ops", step=way, never=never)(function)
        return function

    return register


def _whole(x, factor):
    """Integers from -factor to factor, which no rounding of the input can move."""
    return tf.cast(tf.sign(x), tf.int32) * factor


@on("onnxruntime")
def floor_division(kit):
    """tf2onnx divides integers towards zero."""
    factor, divisor = kit.pick((7, 2), (10, 4), (5, 3))
    shift = 0 if kit.faulty else factor
    return lambda x: x * tf.cast((_whole(x, factor) + shift) // divisor, tf.float32)


@on("onnxruntime")
def floor_remainder(kit):
    """tf2onnx gives a remainder the sign of the dividend."""
    factor, divisor = kit.pick((7, 3), (10, 4), (5, 3))
    shift = 0 if kit.faulty else factor
    return lambda x: x * tf.cast(1 + (_whole(x, factor) + shift) % divisor, tf.float32)


@on("onnxruntime", "openvino")
def scatter_twice(kit):
    """Both let the last update at an index replace the others."""
    places = kit.rng.permutation(WIDTH)
    places = (places // 2 if kit.faulty else places)[:, None].astype("int32")

    def scatter(x):
        shape = tf.stack([WIDTH, tf.shape(x)[0]])
        return x + tf.transpose(tf.scatter_nd(places, tf.transpose(x), shape))

    return scatter


@on("openvino")
def wrapping_bytes(kit):
    """OpenVINO's sum of two uint8 saturates."""
    level = 200 if kit.faulty else 100

    def add(x):
        bright = tf.cast(tf.where(x > 0, level, 20), tf.uint8)
        other = tf.cast(tf.where(x > -0.5, level, 10), tf.uint8)
        return x * (1 + tf.cast(bright + other, tf.float32) / 100)

    return add


@on("openvino")
def large_ids(kit):
    """OpenVINO computes int64 in 32 bits."""
    factor = 1_000_003 if kit.faulty else 3

    def bucket(x):
        ids = tf.cast(_whole(x, 3) + 4, tf.int64) * 50_021
        return x * tf.cast(1 + ids * factor % 11, tf.float32)

    return bucket


def _with_weights(function):
    """Give a difference enough weights for the converter to quantize them."""

    def widened(kit):
        core, first, last = function(kit), kit.weights(WIDTH, 128), kit.weights(128, WIDTH)
        return lambda x: core(x) + tf.matmul(tf.matmul(x, first), last)

    widened.__name__ = function.__name__
    return widened


for _wrong in (differences.swapped_operands, differences.reversed_constant):
    on("dynamic", "float16", "int8")(_with_weights(_wrong))


@on("float16")
def large_weights(kit):
    """float16 ends at 65,504, and the converter clips what lies beyond."""
    size = kit.pick(1e6, 1e7) if kit.faulty else 1e3
    first, last = kit.matrix(WIDTH, 128) * size, kit.matrix(128, WIDTH)
    # A constant divisor would be folded into the weights.
    return lambda x: tf.matmul(tf.tanh(tf.matmul(x, first) / (size + tf.tanh(x[:, :1]))), last)


@on("dynamic", "int8")
def outlying_unit(kit):
    """One hidden unit is far larger than the others, and its scale rounds them away."""
    sizes = np.ones(128, "float32")
    sizes[kit.integer(0, 127)] = kit.pick(1e3, 1e4) if kit.faulty else 2
    first, last = kit.matrix(WIDTH, 128) * sizes, kit.matrix(128, WIDTH) / sizes[:, None]
    return lambda x: tf.matmul(tf.nn.relu(tf.matmul(x, first)), last)


def answer(path, root, move, seed, start, stop):
    """Serve `tools.asking`, which takes its answer from where a model would be."""
    places = op_places.PLACES + number_places.PLACES
    if move == "int8":
        places = [place for place in places if place.name in _REACHED_BY_ALL]
        rows = np.random.default_rng(int(seed)).uniform(-1, 1, (200, WIDTH))
        np.save(Path(root, "samples.npy"), rows.astype("float32"))
    saved = next(kind for kind in FORMATS if kind.name == "saved_model")
    own = [one for one in DIFFERENCES if one.step == move]
    possible = combinations(own, places, [replace(saved, traits=saved.traits | {move})])
    chosen = itertools.islice(enumerate(choose(possible, int(seed))), int(start), int(stop))
    built = [one for pair in chosen for one in build_pair(Path(root), int(seed), *pair)[0]]
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(built))
