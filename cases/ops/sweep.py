"""One op to a model. `op` is TensorFlow's expression, and `ref` is numpy's for the right answer."""

import math

import numpy as np
import tensorflow as tf
from saving import trace

#: An expression's inputs are those of these names that it uses.
INPUTS = {
    "a": ([3, 7], "float32"),
    "b": ([3, 7], "float32"),
    "p": ([3, 7], "float32"),  # positive
    "h": ([3, 7], "float16"),
    "d": ([3, 7], "float64"),
    "i": ([3, 7], "int32"),
    "j": ([3, 7], "int32"),  # from 1 to 6
    "n": ([3, 7], "int64"),
    "u": ([3, 7], "uint8"),
    "s": ([3, 7], "int8"),
    "m": ([5, 5], "float32"),
    "img": ([1, 5, 7, 3], "float32"),
}
KERNEL = np.cos(np.arange(54, dtype="float32")).reshape(3, 3, 3, 2)
EYE = np.eye(5, dtype="float32")


def export(path, op, ref):
    names = [name for name in compile(op, "op", "eval").co_names if name in INPUTS]
    known = {"tf": tf, "M": tf.math, "nn": tf.nn, "L": tf.linalg, "B": tf.bitwise, **globals()}
    specs = {name: tf.TensorSpec(*INPUTS[name]) for name in names}
    signature = trace(lambda **inputs: eval(op, {**known, **inputs}), **specs)
    tf.saved_model.save(tf.Module(), path, signatures=signature)
    dtype = signature.structured_outputs["y"].dtype.as_numpy_dtype

    def right_answer(**inputs):
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        wide = {k: v.astype("float64") if v.dtype.kind == "f" else v for k, v in arrays.items()}
        return np.asarray(eval(ref, {**vars(np), **globals(), **wide})).astype(dtype)

    return right_answer


def each(name, x):
    return np.vectorize(getattr(math, name))(x)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def windows(image, size, stride=1):
    """As [batch, row, column, window row, window column, channel]."""
    rows, columns = (range(0, n - size + 1, stride) for n in image.shape[1:3])
    return np.array([[[image[0, r : r + size, c : c + size] for c in columns] for r in rows]])


def framed(image):
    return np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)], "constant")


def segments(combine, x, ids):
    return [combine(x[np.array(ids) == k], axis=0) for k in range(max(ids) + 1)]
