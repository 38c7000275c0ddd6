"""`steps.py FOLDER STEPS CASE...`: the four steps by hand, in this one process."""

import json
import os
import sys

import numpy as np
import tensorflow as tf
from models import export


def check(path, call, wrap=lambda function: function):
    model = tf.saved_model.load(path)
    x = tf.constant(call["inputs"]["x"], tf.float32)
    got = wrap(model.signatures["serving_default"])(x=x)["y"]
    np.testing.assert_allclose(got, call["outputs"]["y"], rtol=1e-4)


def run(step, path, case):
    if step == "save":
        export(path, **case["params"])
    elif step == "load":
        check(path, case["calls"])
    elif step == "resave":
        model = tf.saved_model.load(path)
        tf.saved_model.save(model, path + "-again", signatures=dict(model.signatures))
        check(path + "-again", case["calls"])
    else:
        check(path, case["calls"], lambda function: tf.function(function, jit_compile=True))


folder, steps, *files = sys.argv[1:]
for name in files:
    with open(name) as file:
        case = json.load(file)
    for step in steps.split(","):
        run(step, os.path.join(folder, os.path.basename(name)), case)
