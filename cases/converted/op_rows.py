"""The export function of the op rows that go to ONNX Runtime and OpenVINO."""

import sys
from pathlib import Path

# This file is not in `ops`, where any change to it would make every op row run again.
sys.path.append(str(Path(__file__).parents[1] / "ops"))

import op_models
from saving import trace


def export(path, op, dtype, inputs):
    model = op_models.Model(op, dtype, empty=inputs == "empty")
    calls = {
        "ordinary": lambda: model.finite_calls(extreme=False),
        "finite": model.finite_calls,
        "special": model.special_calls,
        "empty": model.ordinary_calls,
    }[inputs]()
    specs = model.signature.structured_input_signature[1]
    model.signature = trace(lambda **given: _renamed(model._serve(**given)), **specs)
    model.save(path)
    return [{**c, "outputs": _renamed(c["outputs"])} if "outputs" in c else c for c in calls]


def _renamed(outputs):
    """tf2onnx refuses an output that has the name of an input, which is often `y` too."""
    return {f"out{key[1:]}": value for key, value in outputs.items()}
