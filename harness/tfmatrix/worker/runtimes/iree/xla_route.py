"""The `xla` route of `iree`: ask XLA for a signature's StableHLO, and put the weights into it.

TensorFlow's own way of freezing a graph is not used, since it spoils a lookup inside a loop.
"""

from __future__ import annotations

import json
import os
import re
from typing import Any, Sequence

import numpy as np
import tensorflow as tf

from ...data.calls import Call, read_calls
from ...data.tensors import Tensor
from ...graphs import ops
from ...job import Job, Unavailable, Unsupported
from ...messages import Reading
from ...tensorflow import calling
from . import mlir
from .messages import Interface

#: XLA fixes every shape, so each set of input shapes among the calls needs a module of its own.
MAX_MODULES = 8


def import_model(job: Job[Reading]) -> Interface:
    calls = read_calls(job.inputs["calls"])
    of_calls = [_specs(call) for call in calls]
    distinct = list(dict.fromkeys(of_calls))
    if not 0 < len(distinct) <= MAX_MODULES:
        raise Unsupported(f"the xla route takes calls with 1 to {MAX_MODULES} sets of shapes")
    model = calling.load(job, "import")
    _require_stablehlo()
    signature = calling.signature_of(model, job)
    inputs, outputs = sorted(calls[0].inputs), sorted(signature.structured_outputs)

    def in_order(*given: Any) -> list[Any]:
        answers = signature(**dict(zip(inputs, given)))
        return [answers[key] for key in outputs]

    os.mkdir(os.path.join(job.output, "mlir"))
    for number, specs in enumerate(distinct):
        compiled = tf.function(in_order, jit_compile=True)
        traced = compiled.get_concrete_function(*specs)
        _refuse_state(traced.graph.as_graph_def())
        text = compiled.experimental_get_compiler_ir(*specs)(stage="stablehlo")
        weights = [_value_of(captured, traced.variables) for captured in traced.captured_inputs]
        takes, gives = mlir.main_types(text)
        shapes = [[*map(str, given.shape)] for given in (*specs, *weights)]
        if len(gives) != len(outputs) or shapes != [re.findall(r"(\d+)x", kind) for kind in takes]:
            raise Unsupported("XLA has dropped or changed an argument, so we cannot pair them")
        with open(mlir.module_path(job.output, "mlir", number=number), "w") as file:
            file.write(mlir.with_constants(mlir.without_paths(text), [*map(_literal, weights)]))
    return Interface("main", inputs, outputs, modules=list(map(distinct.index, of_calls)))


def _specs(call: Call) -> tuple[Any, ...]:
    values = [call.inputs[key] for key in sorted(call.inputs)]
    dense = [value for value in values if isinstance(value, Tensor) and value.dtype != "string"]
    if len(dense) < len(values):
        raise Unavailable("we cannot pass strings or composite tensors to IREE's runtime")
    return tuple(tf.TensorSpec(value.array.shape, value.dtype) for value in dense)


def _value_of(captured: Any, variables: Sequence[Any]) -> Any:
    if captured.dtype != tf.resource:
        return captured.numpy()
    for variable in (variable for variable in variables if variable.handle is captured):
        return variable.numpy()
    raise Unsupported("the xla route cannot put a table or another resource into the module")


def _literal(value: Any) -> str:
    array = np.asarray(value)
    if array.dtype == bool and array.size:
        return json.dumps(array.tolist())
    return f'"0x{array.tobytes().hex().upper()}"' if array.size else ""


def _require_stablehlo() -> None:
    try:
        trivial = tf.function(lambda x: -x, jit_compile=True)
        trivial.experimental_get_compiler_ir(tf.constant(1.0))(stage="stablehlo")
    except ValueError as error:
        if "Invalid stage" not in str(error):
            raise
        raise Unsupported("this release's XLA cannot give its StableHLO") from None


def _refuse_state(graph: Any) -> None:
    nodes = [*graph.node, *(node for one in graph.library.function for node in one.node_def)]
    for node in (node for node in nodes if ops.WRITES.match(node.op) or ops.TABLES.match(node.op)):
        raise Unsupported(f"the xla route makes constants of variables, so it cannot do {node.op}")
