"""What `nox -s op_rows` asks a release, to learn which rows it can run."""

import contextlib
import json
import os

import op_models
import tensorflow as tf
from hinting import HINTS, read_table
from tensorflow.python.framework import kernels, op_def_registry

_ELEMENTWISE = "float32 float64 float16 bfloat16 complex64 int32 int64 int8 uint8".split()
_OTHERS = "float32 float16 complex64 int32".split()
#: Ops that only hold a graph together.
_GLUE = {"Placeholder", "Const", "Identity", "NoOp"}


def kernel_types(path):
    """For each op and device, the dtypes that each kernel allows for each attribute."""
    options = "jit_compile" if hasattr(tf.function(lambda: 0), "_jit_compile") else None
    tf.function(lambda x: x * 2, **{options or "experimental_compile": True})(tf.constant(1.0))
    found = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        device = {"CPU": "cpu", "DEFAULT": "cpu", "XLA_CPU_JIT": "xla"}.get(kernel.device_type)
        if device and not kernel.label and hasattr(tf.raw_ops, kernel.op):
            allowed = {rule.name: list(rule.allowed_values.list.type) for rule in kernel.constraint}
            found.setdefault(kernel.op, {"cpu": [], "xla": []})[device].append(allowed)
    stateless = [op for op in found if not op_def_registry.get(op).is_stateful]
    known = {*HINTS, *read_table("left_out.txt")}
    uncovered = sorted(op for op in stateless if all(found[op].values()) and op not in known)
    _leave(path, {"kernels": found, "uncovered": uncovered})


def candidates(path):
    """Each pair of op and dtype that can be traced, with its cases and the kernels it needs."""
    found = []
    for op, hint in HINTS.items():
        named = [dtype for dtype in (*_ELEMENTWISE, "complex128", "bool") if dtype in hint.options]
        for dtype in named or (_ELEMENTWISE if hint.elementwise else _OTHERS):
            if dtype == "float64" and not hint.right:
                continue  # there is no wider type to ask
            with contextlib.suppress(TypeError, ValueError):  # the op does not take the dtype
                nodes = op_models.Model(op, dtype).signature.graph.as_graph_def().node
                needs = [(n.op, _types(n)) for n in nodes if n.op == op or n.op not in _GLUE]
                found.append({"op": op, "dtype": dtype, "needs": needs, "cases": _cases(op, dtype)})
    _leave(path, found)


def _types(node):
    return {name: value.type for name, value in node.attr.items() if value.HasField("type")}


def _cases(op, dtype):
    options, cases = HINTS[op].options, ["finite"]
    # Of complex infinities, only the poles of the logarithm are agreed on.
    pole = dtype == "complex64" and op in ("Log", "Log1p")
    if pole or (dtype == "float32" and {"special", "zeros"} & options):
        cases.append("special")
    if dtype == "float32" and "empty" in options:
        cases.append("empty")
    return cases


def _leave(path, content):
    """A job that exports keeps only what it finds under this name."""
    os.mkdir(path)
    with open(os.path.join(path, "saved_model.pb"), "w") as file:
        json.dump(content, file)
