"""What really differs between the two releases.

Each function returns a function from rows to rows or, with the trait `layers`, a list of Keras
layers. Unless `kit.faulty` is set, that is a near relative which behaves alike on both releases.
The trait `xla` wraps the function in one with `jit_compile=True`.
"""

import tensorflow as tf
from choosing import Parts
from kit import WIDTH

DIFFERENCES = Parts()
layers = tf.keras.layers


def in_xla(function):
    """Register a difference both inside a compiled function and under `--steps jit_compile`."""
    DIFFERENCES.add("ops xla")(function)
    return DIFFERENCES.add("ops", step="jit_compile", never="strings")(function)


in_converter = DIFFERENCES.add("ops", step="tflite", never="strings switch_case quantized")


@in_xla
def bilinear_resize(kit):
    """The older XLA doubles some of the pixels that fall exactly on an input's."""
    side = 12 if kit.faulty else 8
    mix = kit.matrix(144, WIDTH)[: side * side]

    def resize(x):
        # The error is a share of the contrast, so a bright image must not make it look small.
        level = x[:, :1]
        image = tf.image.resize(tf.reshape(x - level, [-1, 4, 4, 1]), [side, side])
        return tf.matmul(tf.reshape(image, [-1, side * side]), mix) * (1 + tf.abs(level))

    return resize


@in_xla
def wrapped_square(kit):
    """The older XLA drops the abs of an int8 square, which can wrap around."""
    magnitude = tf.abs if kit.faulty else tf.negative

    def square(x):
        small = tf.cast(tf.clip_by_value(x * 20, -20.0, 20.0), tf.int8)
        size = tf.where(small * small < 0, magnitude(small * small), small * small)
        return x * (1 + tf.cast(size, tf.float32) / 128)

    return square


@in_xla
def loop_overshoot(kit):
    """The newer XLA removes a loop whose counter steps past its bound."""
    stride = 2 if kit.faulty else 1

    def scale(x):
        (count,) = tf.while_loop(lambda i: i < 1, lambda i: [i + stride], [0])
        return x * tf.cast(1 + count, tf.float32)

    return scale


@in_converter
def swapped_operands(kit):
    """The newer converter turns `c - transpose(x)` into `transpose(x - c)`."""
    constant = float(kit.integer(1, 6))

    def subtract(x):
        turned = tf.transpose(tf.reshape(x, [-1, 4, 4]), [0, 2, 1])
        return tf.reshape(constant - turned if kit.faulty else constant + turned, [-1, WIDTH])

    return subtract


@in_converter
def sum_of_broadcast(kit):
    """The newer converter moves a broadcast after a sum, which then takes the wrong axis."""
    copies = kit.integer(2, 5)

    def total(x):
        row = tf.reduce_max(x, 0)
        many = tf.broadcast_to(row, [copies, WIDTH]) if kit.faulty else tf.stack([row] * copies)
        return x + tf.reduce_sum(many, 0)

    return total


@in_converter
def reversed_constant(kit):
    """The newer converter does not reverse a constant along a negative axis."""
    scales = kit.rng.uniform(0.5, 2, WIDTH).astype("float32")
    axis = -1 if kit.faulty else 0
    return lambda x: x * tf.reverse(tf.where([True], scales, x[0]), [axis])


@DIFFERENCES.add("ops")
def complex_log(kit):
    """The newer kernel gives NaN for the log of a large complex number, which the model zeroes."""
    scale = 1e20 if kit.faulty else 1e10

    def compress(x):
        real = (3 + tf.tanh(x)) * scale
        size = tf.math.real(tf.math.log(tf.complex(real, 4 * scale * tf.ones_like(x))))
        return x * (1 + tf.where(tf.math.is_nan(size), 0.0, size) / 40)

    return compress


@DIFFERENCES.add("layers")
def hard_sigmoid(kit):
    """Keras 3 changed the slope from 1/5 to 1/6."""
    return [kit.dense(gain=3, activation="hard_sigmoid" if kit.faulty else "sigmoid")]


@DIFFERENCES.add("layers hdf5", never="nested_model")
def softmax_axes(kit):
    """Keras 3's reader of HDF5 files drops a list of axes."""
    softmax = layers.Softmax(axis=[1, 2] if kit.faulty else -1)
    return [kit.dense(gain=2), layers.Reshape([4, 4]), softmax, layers.Flatten()]


@DIFFERENCES.add("layers compiled")
def compiled_resize(kit):
    """`predict` goes through XLA's bilinear resize if the model was compiled so."""
    # Keras 3 refuses the `None` that Keras 2 stores for `steps_per_execution` by default.
    kit.compiled = {"jit_compile": True, "steps_per_execution": 1}
    side = 12 if kit.faulty else 8
    mix = layers.Dense(WIDTH, use_bias=False, weights=[kit.matrix(144, WIDTH)[: side * side]])
    return [layers.Reshape([4, 4, 1]), layers.Resizing(side, side), layers.Flatten(), mix]
