"""`op_rows.py FOLDER OP:DTYPE...`: save, load and XLA for some op rows, in this one process."""

import os
import sys

import generated
import numpy as np
import tensorflow as tf


def check(path, calls, wrap=lambda function: function):
    model = tf.saved_model.load(path)
    function = wrap(model.signatures["serving_default"])
    for call in calls:
        got = function(**{key: tf.constant(value) for key, value in call["inputs"].items()})
        for key, right in call.get("outputs", {}).items():
            scale = np.max(np.abs(right.astype("complex128")), initial=0)
            np.testing.assert_allclose(got[key].numpy() * 1.0, right * 1.0, 0, 0.02 * (scale or 1))


folder, *rows = sys.argv[1:]
for row in rows:
    path = os.path.join(folder, row)
    calls = generated.finite(path, *row.split(":"))
    check(path, calls)
    check(path, calls, lambda function: tf.function(function, jit_compile=True))
