"""`onnxruntime`: convert with tf2onnx's own command, and run the file in ONNX Runtime."""

from __future__ import annotations

import base64
import importlib
import os
import sys
from typing import Any

import numpy as np

from ..data.calls import Caller
from ..job import Job, Unavailable
from ..messages import Converted, Using
from . import names

_FILE = "model.onnx"
#: An ONNX file whose one op negates one float, from `x` to `y`.
_NEGATE = "CAc6MgoLCgF4EgF5IgNOZWcSAWdaDwoBeBIKCggIARIECgIIAWIPCgF5EgoKCAgBEgQKAggBQgQKABAN"


def convert(job: Job[Using]) -> Converted:
    from tf2onnx import convert as command

    from ..tensorflow import signatures
    from . import exporting

    folder = exporting.saved_model(job, os.path.join(job.scratch, "exported"))
    graph = signatures.meta_graph(folder, job.args.tags or None)
    tag, *more = graph.meta_info_def.tags
    if more:
        raise Unavailable("tf2onnx's command takes a graph with one tag")
    path = os.path.join(job.product("onnxruntime"), _FILE)
    flags = {"saved-model": folder, "tag": tag, "signature_def": job.args.signature, "output": path}
    sys.argv[1:] = [f"--{flag}={value}" for flag, value in flags.items()]
    command.main()
    names.of_signature(graph.signature_def[job.args.signature]).write(job)
    return Converted(os.path.getsize(path))


def start() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    importlib.import_module("onnxruntime").disable_telemetry_events()


def load(job: Job[Using]) -> Caller:
    job.phase("load")
    session = _session(os.path.join(job.inputs["onnxruntime"], _FILE))
    inputs, outputs = (
        [[one.name] for one in side] for side in (session.get_inputs(), session.get_outputs())
    )

    def run(arrays: dict[int, Any]) -> Any:
        return session.run(None, {inputs[place][0]: array for place, array in arrays.items()})

    return names.caller(job, inputs, outputs, run)


def smoke() -> None:
    (found,) = _session(base64.b64decode(_NEGATE)).run(None, {"x": np.ones(1, "float32")})
    assert found.tolist() == [-1]


def _session(model: str | bytes) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
