"""Read tensors inside a running model, by adding Python functions to a copy of its graph."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections import defaultdict
from typing import Any, Callable, Iterable

import tensorflow as tf
from tensorflow.python.eager import context

from ..graphs.graph import MAIN
from ..job import Job
from ..messages import Tap
from . import signatures

Report = Callable[[Tap, Any], None]
#: TensorFlow forgets a Python function when the graph that it was made in goes.
_GRAPH = tf.Graph()
_COPIES = itertools.count()


def python_node(function: Callable[..., Any], takes: Iterable[Any], gives: Any) -> Any:
    """A node that calls a Python function. It has no inputs yet."""
    with _GRAPH.as_default():
        given = [tf.compat.v1.placeholder(tf.as_dtype(dtype)) for dtype in takes]
        made = tf.compat.v1.py_func(function, given, tf.as_dtype(gives), name="tfmatrix_probe")
    node = tf.compat.v1.NodeDef()
    node.CopyFrom(made.op.node_def)
    del node.input[:]
    return node


def scopes_of(graph: Any) -> dict[str, Any]:
    """The nodes of a GraphDef, by function."""
    return {MAIN: graph.node, **{f.signature.name: f.node_def for f in graph.library.function}}


def without_xla(graph: Any) -> None:
    """XLA cannot call Python, so a graph with a probe in a compiled function runs uncompiled."""
    nodes = (node for some in scopes_of(graph).values() for node in some)
    for holder in (*graph.library.function, *nodes):
        for name in {"_XlaMustCompile", "_XlaCompile"} & set(holder.attr):
            del holder.attr[name]


def insert(graph: Any, taps: Iterable[Tap], report: Report) -> None:
    """Report each of these tensors before any node reads it. No value passes through a probe."""
    functions, scopes = {f.signature.name: f for f in graph.library.function}, scopes_of(graph)
    readers = defaultdict(list)
    for scope, nodes in scopes.items():
        for node in nodes:
            for tensor in set(node.input):
                readers[scope, _plain(tensor)].append(node)
    for tap in sorted(taps, key=repr):
        probe = scopes[tap.function].add()
        probe.CopyFrom(python_node(_reporter(tap, report), [tap.dtype], tf.bool))
        probe.input.append(tap.tensor)
        for node in readers[tap.function, _plain(tap.tensor)]:
            if node.op not in ("Merge", "NextIteration"):  # these would wait for a dead branch
                node.input.append(f"^{probe.name}")
        results = functions[tap.function].ret if tap.function else {}
        for name in [name for name in results if results[name] == tap.tensor]:
            inputs = [tap.tensor, f"^{probe.name}"]
            copy = scopes[tap.function].add(
                name=f"{probe.name}_{name}", op="Identity", input=inputs
            )
            copy.attr["T"].type = tap.dtype
            results[name] = f"{copy.name}:output:0"


def use_edited_copy(job: Job[Any], edit: Callable[[Any], None]) -> None:
    """Have a job read a copy of its SavedModel, with an edit made to the graph."""
    model, copy = job.inputs["model"], tempfile.mkdtemp(dir=job.scratch)
    saved = signatures.parse(model)
    edit(signatures.choose(saved, job.args.tags).graph_def)
    for entry in set(os.listdir(model)) - {*signatures.FILES, "fingerprint.pb"}:
        os.symlink(os.path.join(model, entry), os.path.join(copy, entry))
    with open(os.path.join(copy, "saved_model.pb"), "wb") as file:
        file.write(saved.SerializeToString())
    job.inputs["model"] = copy


def edited_function(concrete: Any, edit: Callable[[Any], None]) -> Any:
    """A copy of a traced function with an edit made to its graph. The two share their variables."""
    graph = concrete.graph.as_graph_def()
    edit(graph)
    # The runtime would keep the functions that it has under the old names.
    suffix, names = f"_{next(_COPIES)}", set(scopes_of(graph)) - {MAIN}
    for node in (node for nodes in scopes_of(graph).values() for node in nodes):
        node.op += suffix * (node.op in names)
        for called in (f for value in node.attr.values() for f in (value.func, *value.list.func)):
            if called.name in names:
                called.name += suffix
    for function in graph.library.function:
        function.signature.name += suffix
        if "api_implements" in function.attr:  # or the runtime might pick the original instead
            del function.attr["api_implements"]
        context.context().add_function_def(function)  # importing a graph does not do this
    del graph.library.gradient[:]

    def run(*given: Any) -> Any:
        tensors = map(tf.identity, (*given, *concrete.captured_inputs))
        inputs = dict(zip((tensor.name for tensor in concrete.inputs), tensors))
        outputs = [tensor.name for tensor in concrete.outputs]
        return tf.import_graph_def(graph, inputs, outputs)

    taken = concrete.inputs[: len(concrete.inputs) - len(concrete.captured_inputs)]
    specs = [tf.TensorSpec(tensor.shape, tensor.dtype) for tensor in taken]
    return tf.function(run, input_signature=specs, autograph=False)


def editor(taps: Iterable[Tap], report: Report, compiled: bool) -> Callable[[Any], None]:
    """The edit that adds probes. With `compiled`, none lies in a function that XLA compiles."""

    def edit(graph: Any) -> None:
        if not compiled:
            without_xla(graph)
        insert(graph, taps, report)

    return edit


def _reporter(tap: Tap, report: Report) -> Callable[[Any], bool]:
    def reporter(value: Any) -> bool:
        report(tap, value)
        return True

    return reporter


def _plain(tensor: str) -> str:
    return tensor[:-2] if tensor.endswith(":0") and tensor.count(":") == 1 else tensor
