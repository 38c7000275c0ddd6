"""The wrong answers of docs/ops.md, shown with TensorFlow alone. It prints what each gives.

Nothing here comes from the op rows: the inputs are new, and so are the right answers.
"""

import inspect
import json
import math

import numpy as np
import tensorflow as tf

BIG = 2**31 - 1
TALL = [[3e20, 0], [4e20, 5e20]]


def raw(name, *constants, output=None, **attributes):
    op = getattr(tf.raw_ops, name)

    def apply(*inputs):
        found = op(**dict(zip(inspect.signature(op).parameters, inputs + constants)), **attributes)
        return found if output is None else found[output]

    return apply


def diagonal_of_r(x):
    return tf.abs(tf.linalg.diag_part(tf.linalg.qr(x)[1]))


#: By op and step: the function, the dtype, the inputs and the right answer.
FINDINGS = {
    "ConjugateTranspose jit_compile": (
        raw("ConjugateTranspose", [1, 0]),
        "float32",
        [[[1, 2], [3, 4]]],
        [[1, 3], [2, 4]],
    ),
    "SqrtGrad jit_compile": (raw("SqrtGrad"), "complex64", [1j, 1], 0.5j),
    "Ndtri jit_compile": (raw("Ndtri"), "float32", [1e-10], -6.3613409),
    "ResizeNearestNeighbor jit_compile": (
        raw("ResizeNearestNeighbor", [2, 3], align_corners=True),
        "int32",
        [[[[[2**24 + 1]] * 2] * 2]],
        2**24 + 1,
    ),
    "SelfAdjointEigV2 jit_compile": (
        raw("SelfAdjointEigV2", output=0),
        "complex64",
        [[[2, 1j, 0], [-1j, 2, 1j], [0, -1j, 2]]],
        [2 - 2**0.5, 2, 2 + 2**0.5],
    ),
    "Sin jit_compile": (raw("Sin"), "complex64", [1e-10j], 1e-10j),
    "MatrixInverse jit_compile": (
        raw("MatrixInverse"),
        "float32",
        [[[1e-22, 2e-22], [3e-22, 4e-22]]],
        [[-2e22, 1e22], [1.5e22, -5e21]],
    ),
    "Svd jit_compile": (
        raw("Svd", output=0, compute_uv=False),
        "float32",
        [TALL],
        [45**0.5 * 1e20, 5**0.5 * 1e20],
    ),
    "Mean jit_compile": (raw("Mean", 0), "int32", [[BIG, BIG]], BIG),
    "Expm1 jit_compile": (raw("Expm1"), "float64", [-1.1e-4], math.expm1(-1.1e-4)),
    "Log1p jit_compile": (raw("Log1p"), "complex64", [1e20], math.log(1e20)),
    "Tan jit_compile": (raw("Tan"), "complex64", [1 + 100j], 1j),
    "Asinh jit_compile": (raw("Asinh"), "complex64", [1e20], math.log(2e20)),
    "Pow jit_compile": (raw("Pow"), "complex64", [1e20, 0.5], 1e10),
    "Round load": (raw("Round"), "int32", [7], 7),
    "Mean load": (raw("Mean", 0), "float16", [[6e4, 6e4]], 6e4),
    "EuclideanNorm load": (raw("EuclideanNorm", 0), "float16", [[300, 400]], 500),
    "Qr load": (diagonal_of_r, "float16", [[[300, 0], [400, 500]]], [500, 300]),
    "Elu load": (raw("Elu"), "float32", [-1e-10], -1e-10),
    "Erf load": (raw("Erf"), "float64", [1e200], 1),
    "Erfinv load": (raw("Erfinv"), "float64", [1e-20], 1e-20 * math.pi**0.5 / 2),
    "SqrtGrad load": (raw("SqrtGrad"), "float32", [2e38, 2e38], 0.5),
    "Sqrt load float32": (raw("Sqrt"), "float32", [3e38], 3e38**0.5),
    "Sqrt load complex64": (raw("Sqrt"), "complex64", [2e38 + 1e38j], (2e38 + 1e38j) ** 0.5),
    "Asinh load": (raw("Asinh"), "complex64", [1e20], math.log(2e20)),
    "Rsqrt load": (raw("Rsqrt"), "complex64", [3e-30 + 4e-30j], 4e14 - 2e14j),
    "Log load": (raw("Log"), "complex64", [3e20 + 4e20j], math.log(5e20) + math.atan2(4, 3) * 1j),
    "DivNoNan load": (raw("DivNoNan"), "complex64", [1e-30, 1e-30], 1),
    "RealDiv load": (raw("RealDiv"), "complex64", [1e20, 1e20], 1),
    "Sigmoid load": (raw("Sigmoid"), "complex64", [100 + 1j], 1),
    "Sign load": (raw("Sign"), "complex64", [1.2e38 + 1.6e38j], 0.6 + 0.8j),
    "FloorDiv load": (raw("FloorDiv"), "int32", [-BIG, BIG], -1),
}


def wrong_answer(step, function, dtype, inputs, right):
    """What the function gives, if that is wrong. Scalars are repeated to fill a vector register."""
    tensors = [tf.constant(np.array(x if np.ndim(x) else [x] * 16, dtype)) for x in inputs]
    known = inspect.signature(tf.function).parameters
    flag = "jit_compile" if "jit_compile" in known else "experimental_compile"
    try:
        got = tf.function(function, autograph=False, **{flag: step != "load"})(*tensors).numpy()
    except tf.errors.OpError:
        return None
    tolerance = {"int32": 0, "float64": 1.5e-9, "float16": 1.5e-2}.get(dtype, 1e-4)
    errors = abs(got.astype("complex128") - right)
    if np.all(errors <= tolerance * np.max(np.abs(right))):
        return None
    return str(got.flat[np.argmax(errors)])


def try_each():
    for name, (function, dtype, inputs, right) in FINDINGS.items():
        op, step = name.split()[:2]
        wrong = wrong_answer(step, function, dtype, inputs, right)
        yield {"row": {"op": op, "dtype": dtype}, "step": step, "wrong": wrong}


if __name__ == "__main__":
    print(json.dumps(list(try_each())))
