"""A cause's example as a case, so that the line is written once and runs on every release."""

import numpy as np
import tensorflow as tf
from saving import save


def export(path, inputs, code, right, open_batch=False, variable=None):
    names = {"np": np, "tf": tf}
    arrays = eval(f"dict({inputs})", names)
    model = tf.Module()
    if variable:
        model.v = names["v"] = eval(variable, names)

    def spec(array):
        shape = [None, *array.shape[1:]] if open_batch and array.ndim else array.shape
        return tf.TensorSpec(shape, array.dtype)

    specs = {name: spec(array) for name, array in arrays.items()}
    save(path, lambda **tensors: eval(code, {**names, **tensors}), model, **specs)
    return [{"inputs": arrays, "outputs": {"y": eval(right, names)}}]
