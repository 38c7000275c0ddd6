"""`openvino`: have OpenVINO read a SavedModel, compile it for the CPU, and run it."""

from __future__ import annotations

import importlib
import os
import shutil
import traceback
from typing import Any

import numpy as np

from ..data.calls import Caller
from ..formats import MAIN_SIGNATURE
from ..job import Job, Refused, Unavailable
from ..messages import Converted, Reading, Using
from . import names

_PRECISION = "INFERENCE_PRECISION_HINT"
_FILE = "model.xml"
#: TensorFlow's numbers for its complex types.
_COMPLEX = (8, 18)


def export(job: Job[Reading]) -> None:
    """OpenVINO cannot be told which graph or signature to read, so its copy has only one."""
    from ..tensorflow import signatures
    from . import exporting

    source = exporting.saved_model(job, os.path.join(job.scratch, "exported"))
    saved, copy = signatures.parse(source), os.path.join(job.output, "saved_model")
    graph = signatures.choose(saved, job.args.tags or None)
    only = type(saved)(saved_model_schema_version=1, meta_graphs=[graph])
    kept, signature = only.meta_graphs[0], graph.signature_def[job.args.signature]
    if any(
        one.dtype in _COMPLEX
        for side in (signature.inputs, signature.outputs)
        for one in side.values()
    ):
        raise Unavailable("OpenVINO has no complex types, and we do not feed it pairs of floats")
    for name in [name for name in kept.signature_def if not name.startswith("__saved_model_")]:
        del kept.signature_def[name]
    kept.signature_def[MAIN_SIGNATURE].CopyFrom(signature)
    kept.meta_info_def.tags[:] = ["serve"]
    left_out = shutil.ignore_patterns(*signatures.FILES, "fingerprint.pb")
    shutil.copytree(source, copy, ignore=left_out, copy_function=shutil.copyfile)
    os.chmod(copy, 0o755)
    with open(os.path.join(copy, "saved_model.pb"), "wb") as file:
        file.write(only.SerializeToString(deterministic=True))
    names.of_signature(signature).write(job)


def start() -> None:
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    importlib.import_module("openvino")


def convert(job: Job[None]) -> Converted:
    import openvino

    job.phase("convert")
    try:
        model = openvino.convert_model(job.inputs["saved_model"])
    except Exception as error:  # each starts with the same lines of C++, and names the ops last
        _, found, summary = str(error).partition("Summary:")
        if not found:
            raise
        traceback.print_exc()
        name = type(error).__name__
        raise Refused(f"{name}: {' '.join(summary.replace('--', '').split())}", name) from None
    # Without the float16 weights that it gives by default, the file holds what is in memory.
    folder = job.product("openvino")
    openvino.save_model(model, os.path.join(folder, _FILE), compress_to_fp16=False)
    return Converted(sum(entry.stat().st_size for entry in os.scandir(folder)))


def load(job: Job[Using]) -> Caller:
    import openvino

    wanted, path = job.args.options["precision"], os.path.join(job.inputs["openvino"], _FILE)
    job.phase("load")
    compiled = openvino.compile_model(path, "CPU", {_PRECISION: wanted} if wanted else {})
    job.result.computed_on = [f"the CPU in {compiled.get_property(_PRECISION).get_type_name()}"]

    def run(arrays: dict[int, Any]) -> Any:
        return compiled({place: _typed(array) for place, array in arrays.items()})

    inputs, outputs = (
        [one.get_names() for one in side] for side in (compiled.inputs, compiled.outputs)
    )
    return names.caller(job, inputs, outputs, run)


def _typed(array: Any) -> Any:
    return array.astype(str) if array.dtype.kind == "O" else array


def smoke() -> None:
    import openvino

    ops = importlib.import_module(
        "openvino.opset8" if hasattr(openvino, "opset8") else "openvino.runtime.opset8"
    )
    x = ops.parameter([1], np.float32)
    compiled = openvino.compile_model(openvino.Model([ops.negative(x)], [x]), "CPU")
    assert compiled([np.ones(1, "float32")])[0].tolist() == [-1]
