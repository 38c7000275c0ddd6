"""Call a TFLite interpreter. TensorFlow's and LiteRT's have the same methods."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from typing import Any, Mapping, Sequence

import numpy as np

from ...data.calls import Call, Caller
from ...data.tensors import Value, from_numpy
from ...formats import TFLITE, path_to_read, tflite_file
from ...job import Job, Unsupported
from ...messages import Reading
from .. import names
from .messages import Interpreting

FILE = "model.tflite"


def load(job: Job[Any], make: Any) -> Caller:
    """Load a file that was converted or that exists already. `make` is the interpreter's class."""
    if not job.args.options.get("delegates", True):
        make = _without_delegates(make)
    return _converted(job, make) if "tflite" in job.inputs else Loaded(job, make)


def _without_delegates(make: Any) -> Any:
    """The interpreter with its built-in kernels alone, which XNNPACK's otherwise replace."""
    kinds = getattr(sys.modules[make.__mro__[-2].__module__], "OpResolverType", None)
    plain = getattr(kinds, "BUILTIN_WITHOUT_DEFAULT_DELEGATES", None)
    if plain is None:
        raise Unsupported("this release's interpreter has no switch for its delegates")

    class Interpreter(make):  # type: ignore[misc]
        def __init__(self, model_path: str) -> None:
            super().__init__(model_path=model_path, experimental_op_resolver_type=plain)

    return Interpreter


def _converted(job: Job[Interpreting], make: Any) -> Caller:
    renamed, path = names.read(job), os.path.join(job.inputs["tflite"], FILE)
    job.phase("run")
    interpreter = make(model_path=path)
    known = interpreter.get_signature_list() if hasattr(interpreter, "get_signature_list") else ()
    runners = functools.lru_cache(None)(interpreter.get_signature_runner) if known else None

    @functools.lru_cache(None)
    def unsigned() -> tflite_file.EntryPoint:
        interpreter.allocate_tensors()
        return next(iter(tflite_file.read(path).entry_points.values()))

    def run(signature: str, arrays: dict[str, Any]) -> Any:
        if runners and job.args.signature in known:
            return runners(signature or job.args.signature)(**arrays)
        if renamed:
            return _invoke(interpreter, unsigned(), arrays)
        return _by_position(interpreter, arrays, job.args.outputs)

    def call(call: Call) -> dict[str, Value]:
        arrays = call.arrays()
        if not renamed:
            return _finished(interpreter, run(call.signature, arrays))
        results = run("", {name: arrays[key] for key, name in renamed.inputs.items()})
        return _finished(interpreter, {k: results[name] for k, name in renamed.outputs.items()})

    return call


class Loaded:
    """A file that exists already, as a function from a call to its outputs."""

    def __init__(self, job: Job[Reading], make: Any) -> None:
        path, self._name = str(path_to_read(job.inputs["model"], TFLITE)), job.args.signature
        self._entry_points = tflite_file.read(path).entry_points
        entry = self._entry_points.get(self._name)
        if entry and entry.subgraph and not hasattr(make, "get_signature_runner"):
            raise Unsupported("this release's interpreter runs only a file's first signature")
        job.phase("load")
        self._interpreter = make(model_path=path)
        if not (entry and entry.subgraph):
            self._interpreter.allocate_tensors()
        self._runners: dict[str, Any] = {}
        if _needs_runners(self._interpreter, self._entry_points):
            self._interpreter = make(model_path=path)
            names = self._interpreter.get_signature_list()
            self._runners = {name: self._interpreter.get_signature_runner(name) for name in names}

    def __call__(self, call: Call) -> dict[str, Value]:
        runner, arrays = self._runners.get(call.signature or self._name), call.arrays()
        if runner:
            return _finished(self._interpreter, runner(**arrays))
        return _finished(
            self._interpreter, _invoke(self._interpreter, self.entry_point(call), arrays)
        )

    def entry_point(self, call: Call) -> tflite_file.EntryPoint:
        return self._entry_points[call.signature or self._name]

    def tensor(self, subgraph: int, index: int) -> Any:
        """A tensor's value after a call. It is empty if the interpreter has none to give."""
        try:
            return self._interpreter.get_tensor(index, *([subgraph] if subgraph else []))
        except (ValueError, TypeError):
            return np.zeros([0], bool)


def _needs_runners(interpreter: Any, entry_points: Mapping[str, tflite_file.EntryPoint]) -> bool:
    """Signatures are called by name if there are several, or if their inputs must be resized.

    A delegate that has been fitted to the file's own shapes does not always follow a resize.
    """
    named = interpreter.get_signature_list() if hasattr(interpreter, "get_signature_list") else {}
    theirs = {name: {*ends["inputs"], *ends["outputs"]} for name, ends in named.items()}
    if theirs != {name: {*one.inputs, *one.outputs} for name, one in entry_points.items()}:
        return False  # the file has no signatures, or their keys have been stripped
    specs = [spec for entry in entry_points.values() for spec in entry.signature.inputs.values()]
    several = any(entry.subgraph for entry in entry_points.values())
    return several or any(None in (spec.shape or ()) for spec in specs)


def _finished(interpreter: Any, results: Mapping[str, Any]) -> dict[str, Value]:
    """Take a call's outputs, and reset any fused RNN, so that the next row starts afresh."""
    outputs: dict[str, Value] = {key: from_numpy(array) for key, array in results.items()}
    with contextlib.suppress(RuntimeError):  # the first subgraph has not run, so it has no state
        interpreter.reset_all_variables()
    return outputs


def _by_position(
    interpreter: Any, arrays: dict[str, Any], outputs: Sequence[str]
) -> dict[str, Any]:
    """Before 2.5 there are no signatures, and the order of tensors is nowhere promised."""
    takes, gives = interpreter.get_input_details(), interpreter.get_output_details()
    if {len(arrays), len(outputs), len(takes), len(gives)} != {1}:
        raise Unsupported("without signatures, only one input and one output can be paired")
    (array,) = arrays.values()
    interpreter.resize_tensor_input(takes[0]["index"], array.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(takes[0]["index"], array)
    interpreter.invoke()
    return {outputs[0]: interpreter.get_tensor(gives[0]["index"])}


def _invoke(interpreter: Any, entry: tflite_file.EntryPoint, arrays: dict[str, Any]) -> Any:
    shapes = {one["index"]: tuple(one["shape"]) for one in interpreter.get_input_details()}
    resized = [key for key, index in entry.inputs.items() if shapes[index] != arrays[key].shape]
    for key in resized:
        interpreter.resize_tensor_input(entry.inputs[key], list(arrays[key].shape))
    if resized:
        interpreter.allocate_tensors()
    for key, index in entry.inputs.items():
        interpreter.set_tensor(index, arrays[key])
    interpreter.invoke()
    return {key: interpreter.get_tensor(index) for key, index in entry.outputs.items()}
