"""What `tools/examples.py` asks a release: run some scripts, each in a process of its own."""

import contextlib
import io
import json
import math
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

#: As a share of the largest right value, or of each. Rounding stays well below these.
_TOLERANCES = {"float16": 1.5e-2, "float64": 1.5e-9, "float32": 1e-4, "complex64": 1e-4}


def is_right(got, right):
    right = np.asarray(right)
    if right.shape != got.shape:
        return False
    tolerance = _TOLERANCES.get(got.dtype.name)
    if tolerance is None:
        return bool(np.all(got == right))
    zeros = (right == 0) & np.isrealobj(got)
    signs = np.all(np.signbit(got.real) >= (np.signbit(right.real) & zeros))
    floor = tolerance * np.max(abs(right), initial=0, where=np.isfinite(right))
    return bool(signs and np.allclose(got.astype("complex128"), right, 0, floor, equal_nan=True))


def _run(text, right, sending):
    os.chdir(tempfile.mkdtemp())
    names, printed = {}, io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            exec(text, names)
        found = is_right(names["got"], eval(right, {"np": np, "math": math, **vars(np)}))
        sending.send({"prints": printed.getvalue().splitlines()[-1], "is_right": found})
    except Exception as error:
        sending.send({"prints": f"{type(error).__name__}: {error}", "is_right": None})


def answer(path, scripts, packages=None):
    """TensorFlow has not started its runtime here, so a fork is as good as a new process."""
    sys.path += [packages] if packages else []
    os.environ.update(ORT_DISABLE_TELEMETRY="1", OPENVINO_TELEMETRY_OPTOUT="1")
    found, context = {}, multiprocessing.get_context("fork")
    for name, (text, right) in json.loads(scripts).items():
        receiving, sending = context.Pipe(False)
        process = context.Process(target=_run, args=(text, right, sending))
        process.start()
        process.join()
        found[name] = receiving.recv() if receiving.poll() else {"prints": "", "is_right": None}
    Path(path).mkdir(exist_ok=True)
    Path(path, "saved_model.pb").write_text(json.dumps(found))
