"""Run a TFLite file in the interpreter that comes with TensorFlow."""

from __future__ import annotations

import os
import sys
import tempfile
from collections import defaultdict
from typing import Any, Callable, Collection

import numpy as np
import tensorflow as tf

from ...data.calls import Call, Caller
from ...data.tensors import Value
from ...formats import tflite_file, tflite_graph
from ...job import Job, Unavailable, Unsupported
from ...messages import Reading, Tap
from ...tensorflow import calling, case_code
from ...tensorflow.probes import Report
from . import interpreting as interpreting


def load(job: Job[Reading]) -> Caller:
    calling.set_up(job)
    return interpreting.load(job, interpreter_class(job))


def outline(job: Job[Reading]) -> Any:
    path, meta = calling.model_path(job), tf.compat.v1.MetaGraphDef()
    tflite_graph.fill(meta, tflite_file.read(path), tflite_file.read_subgraphs(path))
    return meta


def visible_in(job: Job[Reading]) -> Callable[[Tap], bool]:
    """Only a signature's own tensors can be read, and from them whether one of its loops ran."""
    loops = _loops(calling.model_path(job))
    return lambda tap: not tap.function or (tap.function, tap.tensor) in loops


def watch(job: Job[Reading], taps: Collection[Tap], report: Report, compiled: bool) -> Caller:
    """The tensors become outputs of a copy of the file, so that the interpreter keeps them."""
    path = calling.model_path(job)
    loops, subgraphs = _loops(path), tflite_file.read_subgraphs(path)
    places: dict[Tap, tuple[int, list[int]]] = {}
    more: dict[int, list[int]] = defaultdict(list)
    for tap in sorted(taps, key=repr):
        number, index = tflite_graph.place_of(tap.tensor)
        places[tap] = number, tensors = loops.get((tap.function, tap.tensor), (number, [index]))
        computed = {i for operator in subgraphs[number].operators for i in operator.outputs}
        more[number] += [index for index in tensors if index in computed]
    job.inputs["model"] = tempfile.mkdtemp(dir=job.scratch)
    with open(os.path.join(job.inputs["model"], "model.tflite"), "wb") as file:
        file.write(tflite_file.with_more_outputs(path, more))
    loaded = interpreting.Loaded(job, interpreter_class(job))

    def call(call: Call) -> dict[str, Value]:
        outputs = loaded(call)
        for tap, (number, tensors) in places.items():
            if number == loaded.entry_point(call).subgraph:
                values = [loaded.tensor(number, index) for index in tensors]
                report(tap, _any_changed(values) if tap.function else values[0])
        return outputs

    return call


def _loops(path: str) -> dict[tuple[str, str], tuple[int, list[int]]]:
    """By its predicate, the subgraph of each loop of a signature, and its inputs and outputs."""
    subgraphs, found = tflite_file.read_subgraphs(path), {}
    for number in {entry.subgraph for entry in tflite_file.read(path).entry_points.values()}:
        for loop in (one for one in subgraphs[number].operators if one.code == tflite_file.WHILE):
            cond = int(loop.options[0])
            predicate = tflite_graph.tensor_name(cond, subgraphs[cond].outputs[0])
            found[tflite_graph.function_name(cond), predicate] = number, loop.inputs + loop.outputs
    return found


def _any_changed(values: list[Any]) -> Any:
    """Whether a loop's results differ from what it was given, as they do if its body ran."""
    pairs = zip(values, values[len(values) // 2 :])
    return np.array(any(a.size and b.size and not np.array_equal(a, b) for a, b in pairs), bool)


class _NoInterpreter(Unsupported):
    note = "no_interpreter"


def interpreter_class(job: Job[Any]) -> Any:
    if job.device.gpu:
        raise Unavailable("the TFLite interpreter computes on the CPU")
    if not hasattr(tf.lite, "Interpreter"):
        raise _NoInterpreter("this release has no TFLite interpreter, and the index has no LiteRT")
    registerers = [one for module in case_code.import_modules(job) for one in _registerers(module)]
    if not registerers:
        return tf.lite.Interpreter
    # Only this class takes them, and `tf.lite` does not export it.
    with_custom_ops = sys.modules[tf.lite.Interpreter.__module__].InterpreterWithCustomOps

    class Interpreter(with_custom_ops):  # type: ignore[misc,valid-type]
        def __init__(self, **options: Any) -> None:
            super().__init__(custom_op_registerers=registerers, **options)

    return Interpreter


def _registerers(module: Any) -> list[Any]:
    """What an imported module offers for registering its TFLite custom ops."""
    text = getattr(getattr(module, "tflite_registrar", None), "SELECT_TFTEXT_OPS", ())
    return [*getattr(module, "custom_op_registerers", ()), *text]
