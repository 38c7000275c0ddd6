"""Hiding places that are made of the layers which Keras 2 and Keras 3 both have.

Keras 3 refuses Keras 2's recurrent layers, and its functional models in `.keras` files. Such a
model has no healthy twin, so there is no state here, and only HDF5 has the trait `functional`.
"""

import numpy as np
import tensorflow as tf
from choosing import Parts
from kit import WIDTH, serving

PLACES = Parts()
keras, layers = tf.keras, tf.keras.layers


def _input(name="x", width=WIDTH, **options):
    return keras.Input([width], name=name, **options)


def _stack(*stacked):
    return keras.Sequential([_input(), *stacked])


def _core(kit, x):
    for layer in kit.core():
        x = layer(x)
    return x


def _affine(scale, offset, x):
    """Apply `scale * x + offset` to one column, with the numbers kept among the weights."""
    return layers.Dense(1, weights=[np.float32([[scale]]), np.float32([offset])])(x)


def _gated(kit, x, gate):
    return layers.Add()([kit.dense()(x), layers.Multiply()([gate, _core(kit, x)])])


@PLACES.add("layers")
def plain(kit):
    return serving(_stack(*kit.core()), x=kit.rows())


@PLACES.add("layers")
def nested_model(kit):
    return serving(_stack(kit.dense(), _stack(*kit.core()), kit.dense()), x=kit.rows())


@PLACES.add("layers")
def constant_output(kit):
    """The model expects inputs around a mean, and clips all that lie far below it."""
    mean = 3 + kit.limit()
    clip = [layers.Rescaling(1.0, 1 - mean), layers.ReLU(max_value=2.0)]
    return serving(_stack(*clip, *kit.core()), x=kit.rows() + mean)


@PLACES.add("layers functional")
def second_output(kit):
    x = _input()
    heads = [kit.dense()(x) for _ in range(kit.integer(1, 4))]
    return serving(keras.Model(x, [*heads, _core(kit, x)]), x=kit.rows())


@PLACES.add("layers functional")
def some_columns(kit):
    x = _input()
    few = layers.Cropping1D((5, WIDTH - 7))(layers.Reshape([WIDTH, 1])(_core(kit, x)))
    wide = kit.dense(kit.integer(50, 400), gain=0.2)(x)
    return serving(
        keras.Model(x, layers.Concatenate()([wide, layers.Flatten()(few)])), x=kit.rows()
    )


@PLACES.add("layers functional")
def relu_gate(kit):
    x, level, limit, sign = _input(), _input("level", 1), kit.limit(), kit.pick(1, -1)
    gate = layers.ReLU(max_value=1.0)(_affine(sign, -limit, level))
    model = keras.Model([x, level], _gated(kit, x, gate))
    return serving(model, x=kit.rows(), level=np.full((8, 1), sign * (limit + 2), "float32"))


@PLACES.add("layers functional")
def threshold(kit):
    """The threshold is in a layer's configuration."""
    x, level, limit = _input(), _input("level", 1), kit.limit()
    gate = layers.ReLU(max_value=1.0)(layers.ReLU(threshold=limit)(level))
    model = keras.Model([x, level], _gated(kit, x, gate))
    return serving(model, x=kit.rows(), level=np.full((8, 1), limit + 1, "float32"))


@PLACES.add("layers functional")
def narrow_window(kit):
    x, level, low = _input(), _input("level", 1), kit.limit()
    edges = [_affine(1, -low, level), _affine(-1, low + 2, level)]
    model = keras.Model([x, level], _gated(kit, x, layers.ReLU()(layers.Minimum()(edges))))
    return serving(model, x=kit.rows(), level=np.full((8, 1), low + 1, "float32"))


@PLACES.add("layers functional")
def integer_mode(kit):
    """One row of an embedding opens the gate."""
    x, mode, table = _input(), _input("mode", 1, dtype="int32"), np.zeros((kit.integer(8, 60), 1))
    wanted = kit.integer(2, len(table) - 1)
    table[wanted] = 1
    embedding = layers.Embedding(len(table), 1)
    gate = layers.Flatten()(embedding(mode))
    embedding.set_weights([table])
    model = keras.Model([x, mode], _gated(kit, x, gate))
    return serving(model, x=kit.rows(), mode=np.full((8, 1), wanted, "int32"))


@PLACES.add("layers functional")
def saturated_output(kit):
    """The model expects inputs around a mean, and gives zero far below it."""
    x, mean = _input(), 100 + kit.limit()
    centred = layers.Rescaling(1.0, -mean)(x)
    total = layers.Add()([centred, _core(kit, layers.Activation("tanh")(centred))])
    return serving(keras.Model(x, layers.ReLU()(total)), x=kit.rows() + mean)
