"""What the Keras 3 cases share. Each model is seeded, and gives its answers before it is loaded."""

import functools

import keras

layers = keras.layers


def exported(build):
    """Turn a function that makes a model into one that exports it."""

    @functools.wraps(build)
    def export(path):
        keras.utils.set_random_seed(0)
        model = build()
        model.save(path)
        return lambda x: model(x, training=False)

    return export


def stack(shape, *parts, dtype="float32"):
    return keras.Sequential([keras.Input(shape, dtype=dtype, name="x"), *parts])


def compiled(model, loss="mean_squared_error", optimizer=None):
    model.compile(optimizer or keras.optimizers.SGD(0.1), loss)
    return model
